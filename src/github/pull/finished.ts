/** Finds out whether a pull request's base is finished: merged by its own pull request, and unused since. */
import { type Account, isApp } from '../../clearance/inputs/account.ts'
import { type Access, type Snapshot, trunkOf } from '../../clearance/inputs/snapshot.ts'
import { matchesBranch, type Policy } from '../../policy/index.ts'
import { allFinished } from '../../util/all-finished.ts'
import type { GitHub, RepoName } from '../client/client.ts'
import { accountOf, type RawActor, WHO, WHO_FRAGMENT } from '../client/graphql.ts'
import { readRules } from '../repo/rules.ts'
import type { LivePull } from './read.ts'

const QUERY = `
query Parents($owner: String!, $repo: String!, $branch: String!, $ref: String!) {
  repository(owner: $owner, name: $repo) {
    ref(qualifiedName: $ref) {
      target { oid } refUpdateRule { requiredApprovingReviewCount }
      merged: associatedPullRequests(states: MERGED, headRefName: $branch, first: 10, orderBy: { field: UPDATED_AT, direction: DESC }) {
        nodes { number mergedAt headRefOid baseRefName isCrossRepository }
      }
      open: associatedPullRequests(states: OPEN, headRefName: $branch, first: 10) {
        nodes { isCrossRepository author ${WHO} }
      }
    }
  }
} ${WHO_FRAGMENT}`.replace(/\s+/g, ' ')

type Listed<T> = { nodes: (T & { isCrossRepository: boolean })[] }

interface RawBranch {
  target: { oid: string } | null
  refUpdateRule: { requiredApprovingReviewCount: number | null } | null
  merged: Listed<{ number: number; mergedAt: string; headRefOid: string; baseRefName: string }>
  open: Listed<{ author: RawActor }>
}

/** A branch's rules can make it long-lived too, but those take a request. */
export function isKnownToLast(branch: string, live: LivePull, { merge }: Policy): boolean {
  return branch === live.defaultBranch || matchesBranch(merge.long_lived, branch)
}

/** Whether the pull request would merge into a branch that is not known to be long-lived. */
export function mayFinish(live: LivePull, policy: Policy): boolean {
  const { base, state } = live.pull
  return state === 'open' && !isKnownToLast(base, live, policy) && trunkOf(live.pull) === base
}

export async function readFinished(
  github: GitHub,
  name: RepoName,
  branch: string,
  accessOf: (login: string) => Promise<Access>,
): Promise<Snapshot['finished']> {
  const { ref } = (
    await github.graphql<{ repository: { ref: RawBranch | null } }>(
      QUERY,
      { ...name, branch, ref: `refs/heads/${branch}` },
      ['refUpdateRule'],
    )
  ).repository
  const parent = ref?.merged.nodes.find(
    ({ headRefOid, isCrossRepository }) => !isCrossRepository && headRefOid === ref.target?.oid,
  )
  if (!ref || !parent) return undefined
  // This is all that shows of whether classic protection requires pull requests.
  if (typeof ref.refUpdateRule?.requiredApprovingReviewCount === 'number') return undefined

  // Anyone can open a pull request from a public branch, and an outsider's does not bring it back.
  const writes = async (author: Account): Promise<boolean> =>
    isApp(author) || ['write', 'admin'].includes(await accessOf(author.login.toLowerCase()))
  const open = ref.open.nodes.filter(({ isCrossRepository }) => !isCrossRepository)
  const [rules, ...inUse] = await allFinished([
    readRules(github, name, branch),
    ...open.map(({ author }) => !!author && writes(accountOf(author))),
  ])
  if (inUse.includes(true) || rules?.some(({ type }) => type === 'pull_request')) return undefined
  return { number: parent.number, into: parent.baseRefName, at: Date.parse(parent.mergedAt) }
}
