/** Reads a base branch: its latest commits with their results, and the branch and commit of each run of its train. */

import { type Check, passed, type RequiredCheck, type Suite } from '../../core/inputs/checks.ts'
import { allFinished } from '../../util/lists.ts'
import { parseCheck, type RawCi, readAllChecks, rollupFields } from '../ci/checks.ts'
import { type CiReader, readStatuses, replacedBy, withRunApp, withStatusApp } from '../ci/hidden.ts'
import {
  HIDDEN_CI_FIELDS,
  parseSuites,
  type RawSuites,
  readSuitePages,
  suiteFields,
} from '../ci/suites.ts'
import { GitHubError } from '../client/errors.ts'
import { type Oid, WHO_FRAGMENT } from '../client/graphql.ts'
import { withSmallerForm } from '../client/timeouts.ts'
import { type PolicyFile, policyFileOf } from '../repo/policy-file.ts'
import { policyFields, type RawPolicy } from '../repo/policy-query.ts'

export interface CommitCi {
  sha: string
  checks: Check[]
  /** Null when GitHub did not list them all. `branch` is the one that a workflow ran on. */
  suites: (Suite & { branch: string | null })[] | null
}

export interface BaseCommit extends CommitCi {
  tree: string
  /** The pull request that brought it in. */
  pull: number | null
}

interface LiveBase {
  repoId: number
  url: string
  policyFile: PolicyFile
  /** The tip and then its first parents. Empty if the branch is gone. */
  commits: BaseCommit[]
  /** It is the default branch, or its classic protection requires pull requests. */
  lasts: boolean
  /** For each run, where its branch points, and the results on the commit that Clearhead built. */
  runs: { at: string | null; ci: CommitCi | null }[]
  /** The commit `landed`, or the one that merged the pull request `landing`, whose head was `of`. */
  landed: { sha: string; tree: string; of?: string } | null
}

interface Wanted {
  base: string
  depth: number
  runs: { branch: string; commit: string }[]
  landed?: string
  landing?: number
}

const MAX_PAGES = 5
/** Older commits are read only as far as their first page. */
const PAGED_COMMITS = 2
/** How many commits one query asks for, once GitHub has given up on a deeper one. */
const SMALL_DEPTH = 4
const NO_COMMIT = '0'.repeat(40)

const CI = `${suiteFields('first: 100')} ${rollupFields('first: 100')}`
const HISTORY = `history(first: $depth) { nodes {
  tree { oid } parents(first: 1) { nodes { oid } }
  associatedPullRequests(first: 5) { nodes { number state } } ${CI}
} }`

function queryFor(runs: number): string {
  const each = (text: (n: number) => string): string =>
    Array.from({ length: runs }, (_, n) => text(n)).join(' ')
  return `
query Base($owner: String!, $repo: String!, $base: String!, $depth: Int!,
    ${each((n) => `$branch${n}: String!, $commit${n}: GitObjectID!,`)}
    $landed: GitObjectID!, $landing: Int!, $withLanded: Boolean!, $withLanding: Boolean!,
    $checks: Boolean = true) {
  repository(owner: $owner, name: $repo) {
    databaseId url defaultBranchRef { name } ${policyFields('HEAD')}
    base: ref(qualifiedName: $base) {
      refUpdateRule { requiredApprovingReviewCount } target { oid ... on Commit { ${HISTORY} } }
    }
    ${each((n) => `branch${n}: ref(qualifiedName: $branch${n}) { target { oid } }`)}
    ${each((n) => `built${n}: object(oid: $commit${n}) { ... on Commit { ${CI} } }`)}
    landed: object(oid: $landed) @include(if: $withLanded) { ... on Commit { oid tree { oid } } }
    landing: pullRequest(number: $landing) @include(if: $withLanding) { headRefOid mergeCommit { oid tree { oid } } }
  }
} ${WHO_FRAGMENT}`.replace(/\s+/g, ' ')
}

const OLDER_QUERY = `
query OlderCommits($owner: String!, $repo: String!, $from: GitObjectID!, $depth: Int!, $checks: Boolean = true) {
  repository(owner: $owner, name: $repo) { object(oid: $from) { ... on Commit { ${HISTORY} } } }
} ${WHO_FRAGMENT}`.replace(/\s+/g, ' ')

type RawResults = RawSuites & Pick<RawCi, 'statusCheckRollup'>
interface RawCommit extends RawResults {
  tree: { oid: string }
  parents: { nodes: Oid[] }
  associatedPullRequests: { nodes: { number: number; state: string }[] } | null
}
type RawHistory = { history: { nodes: RawCommit[] } }
type RawLanded = { oid: string; tree: { oid: string } } | null
interface Answer {
  repository: RawPolicy & {
    databaseId: number
    url: string
    defaultBranchRef: { name: string } | null
    base: {
      refUpdateRule: { requiredApprovingReviewCount: number | null } | null
      target: { oid: string } & RawHistory
    } | null
    [branch: `branch${number}`]: { target: Oid } | null
    [built: `built${number}`]: RawResults | null
    landed?: RawLanded
    landing?: { headRefOid: string; mergeCommit: RawLanded }
  }
}

export function readBase(reader: CiReader, wanted: Wanted): Promise<LiveBase> {
  const { depth } = wanted
  if (depth <= SMALL_DEPTH) return readInParts(reader, wanted, depth)
  return withSmallerForm(reader.github, reader.lookups, (small) =>
    readInParts(reader, wanted, small ? SMALL_DEPTH : depth),
  )
}

/** `part` is how many commits each query asks for. */
async function readInParts(
  reader: CiReader,
  { base, depth, runs, landed, landing }: Wanted,
  part: number,
): Promise<LiveBase> {
  const variables = {
    ...reader.name,
    base: `refs/heads/${base}`,
    depth: part,
    ...Object.fromEntries(runs.map(({ branch }, n) => [`branch${n}`, `refs/heads/${branch}`])),
    ...Object.fromEntries(runs.map(({ commit }, n) => [`commit${n}`, commit])),
    landed: landed ?? NO_COMMIT,
    landing: landing ?? 0,
    withLanding: !!landing,
    withLanded: !!landed,
  }
  const { repository: raw } = await reader.github.graphql<Answer>(
    queryFor(runs.length),
    variables,
    [...HIDDEN_CI_FIELDS, 'refUpdateRule'],
  )
  const tip = raw.base?.target
  const line = tip ? firstParents(tip.oid, tip) : []
  for (let asked = part; asked < depth; asked += part) {
    const from = line.at(-1)?.parents.nodes[0]?.oid
    if (!from) break
    const { repository } = await reader.github.graphql<{
      repository: { object: RawHistory | null }
    }>(OLDER_QUERY, { ...reader.name, from, depth: part }, HIDDEN_CI_FIELDS)
    line.push(...firstParents(from, repository.object))
  }
  const made = raw.landing?.mergeCommit ?? raw.landed

  const commitOf = async (commit: RawCommit, index: number): Promise<BaseCommit> => ({
    ...(await resultsOn(reader, commit, index < PAGED_COMMITS)),
    tree: commit.tree.oid,
    pull:
      commit.associatedPullRequests?.nodes.find(({ state }) => state === 'MERGED')?.number ?? null,
  })
  const runOf = async (n: number): Promise<LiveBase['runs'][number]> => {
    const built = raw[`built${n}`]
    const ci = built ? await resultsOn(reader, built, true) : null
    return { at: raw[`branch${n}`]?.target?.oid ?? null, ci }
  }
  const [commits, results] = await allFinished([
    allFinished(line.map(commitOf)),
    allFinished(runs.map((_, n) => runOf(n))),
  ])
  return {
    repoId: raw.databaseId,
    url: raw.url,
    policyFile: policyFileOf(raw),
    commits,
    lasts:
      raw.defaultBranchRef?.name === base ||
      typeof raw.base?.refUpdateRule?.requiredApprovingReviewCount === 'number',
    runs: results,
    landed: made ? { sha: made.oid, tree: made.tree.oid, of: raw.landing?.headRefOid } : null,
  }
}

/** A history also lists the commits that a merge commit brought in. */
function firstParents(sha: string, listed: RawHistory | null): RawCommit[] {
  const bySha = new Map(listed?.history.nodes.map((commit) => [commit.oid, commit]))
  const line: RawCommit[] = []
  for (let at = bySha.get(sha); at; at = bySha.get(at.parents.nodes[0]?.oid ?? '')) line.push(at)
  if (line.length === 0) throw new GitHubError('GraphQL', 502, `it did not list the commit ${sha}`)
  return line
}

async function resultsOn(reader: CiReader, raw: RawResults, whole: boolean): Promise<CommitCi> {
  const { github, name } = reader
  const sha = raw.oid
  const first = raw.statusCheckRollup?.contexts
  const nodes = whole ? await readAllChecks(reader, sha, first, MAX_PAGES) : (first?.nodes ?? [])
  // Anyone can start workflows on a base's tip, so too many results are unknown, and no error.
  if (!nodes) return { sha, checks: [], suites: null }
  const pages =
    whole && raw.checkSuites?.pageInfo.hasNextPage ? await readSuitePages(github, name, sha) : [raw]
  const branches = new Map(
    pages
      .flatMap((one) => one?.checkSuites?.nodes ?? [])
      .map((suite) => [suite?.databaseId, suite?.branch?.name]),
  )
  const suites = parseSuites(pages, sha)?.map((suite) => ({
    ...suite,
    branch: branches.get(suite.id) ?? null,
  }))
  return { sha, checks: nodes.map(parseCheck), suites: suites ?? null }
}

/** Gives each doubted status the statuses of other accounts that it replaced. */
export async function withReplaced<T extends CommitCi>(
  reader: CiReader,
  ci: T,
  isDoubted: (check: Check) => boolean,
): Promise<T> {
  if (!ci.checks.some(isDoubted)) return ci
  const all = (await readStatuses(reader, ci.sha)) ?? []
  const checks = ci.checks.map((check) =>
    isDoubted(check) ? { ...check, replaced: replacedBy(check, all) ?? null } : check,
  )
  return { ...ci, checks }
}

/** Finds the App behind each pinned result, and the trusted statuses that a newer one has replaced. */
export async function completeResults(
  reader: CiReader,
  ci: CommitCi,
  required: RequiredCheck[],
  isTrusted: (check: Check) => boolean,
): Promise<CommitCi> {
  const pinned = new Set(required.flatMap(({ name, app }) => (app ? name.toLowerCase() : [])))
  const statuses = ci.checks.filter(({ kind }) => kind === 'status')
  const doubted = statuses.some((status) => !isTrusted(status)) || statuses.every(passed)
  const all = statuses.length > 0 && doubted ? await readStatuses(reader, ci.sha) : undefined
  const checks = ci.checks.map((check): Check => {
    if (check.kind === 'run' || all === undefined) return check
    const history = all && replacedBy(check, all)
    if (!history) return { ...check, replaced: null }
    const [newest = check, ...replaced] = [check, ...history].filter(isTrusted)
    return { ...newest, replaced }
  })
  const withApp = async (check: Check): Promise<Check> => {
    if (check.kind === 'run') return withRunApp(reader, check)
    return pinned.has(check.name.toLowerCase()) ? withStatusApp(reader, check) : check
  }
  return { ...ci, checks: await allFinished(checks.map(withApp)) }
}
