/** Reads the pull requests whose branch is this one's base: the one that finished it, or its parent in a stack. */
import { type Account, isApp } from '../../core/inputs/account.ts'
import { MAX_STACK_DEPTH, type Parent, type Stack } from '../../core/inputs/base.ts'
import { type Access, type Snapshot, trunkOf } from '../../core/inputs/snapshot.ts'
import { matchesBranch, type Policy } from '../../policy/index.ts'
import { allFinished } from '../../util/lists.ts'
import type { GitHub, RepoName } from '../client/client.ts'
import { accountOf, type RawActor, WHO, WHO_FRAGMENT } from '../client/graphql.ts'
import type { Lookups } from '../client/lookups.ts'
import { readRules } from '../repo/rules.ts'
import type { LivePull } from './read.ts'

const FIELDS = `nodes { number state isDraft mergedAt closedAt headRefOid baseRefName isCrossRepository author ${WHO} }`
const LATEST = 'headRefName: $branch, first: 10, orderBy: { field: UPDATED_AT, direction: DESC }'

const PARENTS = `
query Parents($owner: String!, $repo: String!, $branch: String!, $ref: String!) {
  repository(owner: $owner, name: $repo) {
    ref(qualifiedName: $ref) {
      target { oid } refUpdateRule { requiredApprovingReviewCount }
      merged: associatedPullRequests(states: MERGED, ${LATEST}) { ${FIELDS} }
      closed: associatedPullRequests(states: CLOSED, ${LATEST}) { ${FIELDS} }
      open: associatedPullRequests(states: OPEN, headRefName: $branch, first: 10) { ${FIELDS} }
    }
  }
} ${WHO_FRAGMENT}`.replace(/\s+/g, ' ')

interface RawParent {
  number: number
  state: 'OPEN' | 'CLOSED' | 'MERGED'
  isDraft: boolean
  mergedAt: string | null
  closedAt: string | null
  headRefOid: string
  baseRefName: string
  isCrossRepository: boolean
  author: RawActor
}

export interface RawRules {
  refUpdateRule: { requiredApprovingReviewCount: number | null } | null
}

interface RawBranch extends RawRules, Record<'merged' | 'closed' | 'open', { nodes: RawParent[] }> {
  target: { oid: string } | null
}

/** A branch, and this repository's pull requests from it. */
interface Branch extends RawRules {
  name: string
  tip: string | undefined
  open: RawParent[]
  /** The latest first. */
  ended: RawParent[]
}

export interface BranchReader {
  github: GitHub
  lookups: Lookups
  name: RepoName
  live: LivePull
  policy: Policy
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

export async function requiresPulls(
  { github, lookups, name }: BranchReader,
  branch: string,
  classic: RawRules | null,
): Promise<boolean> {
  // This is all that shows of whether classic protection requires pull requests.
  if (typeof classic?.refUpdateRule?.requiredApprovingReviewCount === 'number') return true
  return lookups.get({ key: `requires-pulls:${branch}`, shared: true }, async () => {
    const rules = await readRules(github, name, branch)
    return !!rules?.some(({ type }) => type === 'pull_request')
  })
}

const endOf = ({ mergedAt, closedAt }: RawParent): number => Date.parse(mergedAt ?? closedAt ?? '')

/** Costs one request in a pass, and one more with `again`. */
export function readBranch(
  { github, lookups, name }: BranchReader,
  branch: string,
  { again = false } = {},
): Promise<Branch | null> {
  const key = `branch:${branch}`
  if (again) lookups.forget(key)
  return lookups.get({ key, keep: 0 }, async () => {
    const { ref } = (
      await github.graphql<{ repository: { ref: RawBranch | null } }>(
        PARENTS,
        { ...name, branch, ref: `refs/heads/${branch}` },
        ['refUpdateRule'],
      )
    ).repository
    if (!ref) return null
    const here = ({ isCrossRepository }: RawParent): boolean => !isCrossRepository
    const ended = [...ref.merged.nodes, ...ref.closed.nodes].filter(here)
    return {
      name: branch,
      tip: ref.target?.oid,
      refUpdateRule: ref.refUpdateRule,
      open: ref.open.nodes.filter(here),
      ended: ended.sort((a, b) => endOf(b) - endOf(a)),
    }
  })
}

interface People {
  accessOf: (login: string) => Promise<Access>
  /** False for everyone if the author is an outsider, whose pull requests form no stack. */
  onAuthorsSide: (account: Account) => boolean
}

/** Costs a request only where the base is not known to be long-lived, and more only in a stack. */
export async function readBelow(
  reader: BranchReader,
  people: People,
): Promise<Pick<Snapshot, 'finished' | 'stack'>> {
  const { live, policy } = reader
  const base = mayFinish(live, policy) && (await readBranch(reader, live.pull.base))
  if (!base) return {}
  const stack = await stackOn(reader, base, people)
  if (stack) return { stack }
  const last = await finisherOf(reader, base, people)
  return last ? { finished: { number: last.number, into: last.baseRefName, at: endOf(last) } } : {}
}

/** The merged pull request since which nothing has happened to the branch. */
async function finisherOf(
  reader: BranchReader,
  branch: Branch,
  people: People,
): Promise<RawParent | undefined> {
  const last = branch.ended.find((one) => one.mergedAt && one.headRefOid === branch.tip)
  return last && !(await isInUse(reader, branch, people)) ? last : undefined
}

async function isInUse(
  reader: BranchReader,
  branch: Branch,
  { accessOf }: People,
): Promise<boolean> {
  // Anyone can open a pull request from a public branch, and an outsider's does not bring it back.
  const writes = async (author: Account): Promise<boolean> =>
    isApp(author) || ['write', 'admin'].includes(await accessOf(author.login.toLowerCase()))
  const uses = await allFinished([
    requiresPulls(reader, branch.name, branch),
    ...branch.open.map(({ author }) => !!author && writes(accountOf(author))),
  ])
  return uses.includes(true)
}

async function stackOn(reader: BranchReader, base: Branch, people: People): Promise<Stack | null> {
  const { pull, branch } = reader.live
  if (!branch) return null
  const ours = ({ author }: Link): boolean => people.onAuthorsSide(accountOf(author))
  const earlier = (other: RawParent): boolean => ours(other) && other.number < pull.number
  const stack = (raw: RawParent, more: Pick<Stack, 'fault'>, into = raw.baseRefName): Stack => ({
    branch: branch.name,
    parent: parentOf(raw, into),
    ...more,
  })

  const parents = base.open.filter(earlier)
  const open = parents.find(({ isDraft }) => !isDraft) ?? parents[0] ?? base.open.find(ours)
  if (open) {
    shareLinks(reader, base)
    const fault = await faultBelow(reader, open, ours)
    // A later pull request is no parent, but the first member of a loop is based on one.
    const stacked = earlier(open) || (fault && fault !== 'too-deep')
    if (!stacked || (await requiresPulls(reader, base.name, base))) return null
    return stack(open, { ...(fault && { fault }) })
  }

  // A branch that went on after its pull request, and before this one, has a new use.
  const current = (other: RawParent): boolean =>
    endOf(other) >= pull.createdAt || other.headRefOid === base.tip
  const candidates = base.ended.filter((one) => earlier(one) && current(one))
  const ended = candidates.find(({ mergedAt }) => mergedAt) ?? candidates[0]
  // Its work may have merged with someone else's pull request, or a later one.
  const superseded = !ended?.mergedAt && base.ended.some((one) => one.mergedAt && current(one))
  if (!ended || superseded || (await isInUse(reader, base, people))) return null
  return stack(ended, {}, await liveBranch(reader, ended.baseRefName, people))
}

function parentOf(raw: RawParent, into: string): Parent {
  const { number, state, isDraft } = raw
  if (state === 'OPEN') return { number, state: isDraft ? 'draft' : 'open', into }
  return { number, state: state === 'MERGED' ? 'merged' : 'closed', endedAt: endOf(raw), into }
}

/** An open pull request, as a step in a stack. */
type Link = Pick<RawParent, 'number' | 'baseRefName' | 'author'>

const linksKey = (branch: string): string => `links:${branch}`

function linksOf(branch: Branch | null): Link[] {
  return (branch?.open ?? []).map(({ number, baseRefName, author }) => ({
    number,
    baseRefName,
    author,
  }))
}

/** The members of a stack share what each has read of its base, so that a stack does not cost by its square. */
function shareLinks({ lookups }: BranchReader, base: Branch): void {
  const [key, links] = [linksKey(base.name), linksOf(base)]
  if (JSON.stringify(lookups.entry(key)?.value) !== JSON.stringify(links))
    lookups.remember(key, links, true)
}

/** A loop that shared answers show may have been mended since, so it is confirmed. */
async function faultBelow(
  reader: BranchReader,
  first: Link,
  ours: (other: Link) => boolean,
): Promise<Stack['fault']> {
  const fresh = async (branch: string): Promise<Link[]> => linksOf(await readBranch(reader, branch))
  const shared = (branch: string): Promise<Link[]> =>
    reader.lookups.get({ key: linksKey(branch), shared: true }, () => fresh(branch))
  const fault = await followDown(reader, first, async (branch) => (await shared(branch)).find(ours))
  if (!fault || fault === 'too-deep') return fault
  return followDown(reader, first, async (branch) => (await fresh(branch)).find(ours))
}

/** Follows the open pull requests down from `first`, until one leads out of the stack. */
async function followDown(
  { live, policy }: BranchReader,
  first: Link,
  openFrom: (branch: string) => Promise<Link | undefined>,
): Promise<Stack['fault']> {
  const seen = [live.pull.number]
  for (let next: Link | undefined = first; next; next = await openFrom(next.baseRefName)) {
    if (seen.includes(next.number)) return { loop: seen.slice(seen.indexOf(next.number)) }
    seen.push(next.number)
    if (seen.length - 1 > MAX_STACK_DEPTH) return 'too-deep'
    if (isKnownToLast(next.baseRefName, live, policy)) return undefined
  }
  return undefined
}

/** The branch itself, or where its work went if it is finished. */
async function liveBranch(reader: BranchReader, first: string, people: People): Promise<string> {
  let name = first
  for (let depth = 0; depth < MAX_STACK_DEPTH; depth++) {
    const branch =
      !isKnownToLast(name, reader.live, reader.policy) && (await readBranch(reader, name))
    const last = branch && (await finisherOf(reader, branch, people))
    if (!last) break
    name = last.baseRefName
  }
  return name
}
