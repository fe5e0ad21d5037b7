/** Reads CI: its share of the snapshot query, and what only further requests can tell. */

import { GHOST } from '../../core/inputs/account.ts'
import {
  CHECK_NAME,
  type Check,
  type CiEvidence,
  passed,
  type RequiredCheck,
  type Suite,
} from '../../core/inputs/checks.ts'
import type { Fact } from '../../core/inputs/facts.ts'
import type { Pull } from '../../core/inputs/snapshot.ts'
import { digest } from '../../util/digest.ts'
import { allFinished } from '../../util/lists.ts'
import type { GitHub, RepoName } from '../client/client.ts'
import {
  accountOf,
  type Oid,
  PAGE,
  type Page,
  type RawActor,
  readPages,
  WHO,
  WHO_FRAGMENT,
} from '../client/graphql.ts'
import {
  appAccount,
  type CiReader,
  hidingTest,
  learnUsualApps,
  readStatuses,
  replacedBy,
  statusCheck,
  withRunApp,
  withStatusApp,
} from './hidden.ts'
import {
  HIDDEN_CI_FIELDS,
  parseSuites,
  type RawSuites,
  readForeignSuites,
  readSuites,
  suiteFields,
} from './suites.ts'

export { HIDDEN_CI_FIELDS } from './suites.ts'

/** Not for good, in case GitHub had not listed the newest run yet. */
const FOREIGN_FOR = 10 * 60_000

/** Fields of a pull request. `$first` is true for the first request of a read. */
export function checkFields(paging: string): string {
  // The rollup is null until something has reported, so the suites are reached another way.
  return `suites: commits(last: 1) @include(if: $first) {
    nodes { commit { ${suiteFields('first: 100')} } }
  }
  potentialMergeCommit @include(if: $first) {
    parents(first: 2) { nodes { oid } } ${rollupFields('first: 100')}
  }
  ${rollupFields(paging)}`
}

/** A pull request and a commit both have these fields. */
export function rollupFields(paging: string): string {
  return `statusCheckRollup @include(if: $checks) {
    commit { oid }
    contexts(${paging}) {
      totalCount ${PAGE}
      nodes {
        __typename
        ... on CheckRun {
          databaseId name status conclusion title startedAt completedAt
          checkSuite {
            databaseId app { databaseId slug } workflowRun { event workflow { databaseId } }
          }
        }
        ... on StatusContext { context state description createdAt creator ${WHO} }
      }
    }
  }`
}

type RawCheck =
  | {
      __typename: 'CheckRun'
      databaseId: number
      name: string
      status: string
      conclusion: string | null
      title: string | null
      startedAt: string | null
      completedAt: string | null
      checkSuite: {
        databaseId: number
        app: { databaseId: number; slug: string } | null
        workflowRun: { event: string; workflow: { databaseId: number } } | null
      }
    }
  | {
      __typename: 'StatusContext'
      context: string
      state: string
      description: string | null
      createdAt: string
      creator: RawActor
    }

export interface RawCi {
  headRepository: { nameWithOwner: string } | null
  suites?: { nodes: ({ commit: RawSuites } | null)[] }
  statusCheckRollup?: { commit: Oid; contexts: Page<RawCheck> } | null
  potentialMergeCommit?: (Pick<RawCi, 'statusCheckRollup'> & { parents: { nodes: Oid[] } }) | null
}

const COMMIT_QUERY = `
query Rollup($owner: String!, $repo: String!, $sha: GitObjectID!, $after: String, $checks: Boolean = true) {
  repository(owner: $owner, name: $repo) {
    object(oid: $sha) { ... on Commit { ${rollupFields('first: 100, after: $after')} } }
  }
} ${WHO_FRAGMENT}`.replace(/\s+/g, ' ')

/** A commit keeps its rollup when its branch is deleted, which a pull request may not. */
export async function readCommitRollup(
  github: GitHub,
  { owner, repo }: RepoName,
  sha: string,
  after: string | null,
): Promise<RawCi['statusCheckRollup']> {
  type Answer = { repository: { object: Pick<RawCi, 'statusCheckRollup'> | null } }
  const variables = { owner, repo, sha, after }
  const { repository } = await github.graphql<Answer>(COMMIT_QUERY, variables, HIDDEN_CI_FIELDS)
  return repository.object?.statusCheckRollup
}

/** A commit's checks, given their first page. Null if they fill more than `most` pages. */
export async function readAllChecks(
  { github, name }: CiReader,
  sha: string,
  first: Page<RawCheck> | undefined,
  most: number,
): Promise<RawCheck[] | null> {
  if (!first) return []
  if ((first.totalCount ?? 0) > most * 100) return null
  const next = async (after: string | null) =>
    (await readCommitRollup(github, name, sha, after))?.contexts
  const { nodes, whole } = await readPages(next, most, first)
  return whole ? nodes : null
}

/** `pages` are the answers of one read, in order. */
export function parseCi(pages: RawCi[], head: string): CiEvidence {
  const checked = pages[0]?.statusCheckRollup?.commit?.oid ?? head
  const nodes = pages.flatMap((page) => page.statusCheckRollup?.contexts.nodes ?? [])
  return {
    checks: checked === head ? [...nodes.map(parseCheck), ...onTestMerge(pages[0], head)] : null,
    headRepo: pages[0]?.headRepository?.nameWithOwner,
    suites: parseSuites([pages[0]?.suites?.nodes[0]?.commit], head),
  }
}

/** Some CI reports on GitHub's test merge commit. That is replaced unannounced, so its results can only hold. */
function onTestMerge(page: RawCi | undefined, head: string): Check[] {
  const commit = page?.potentialMergeCommit
  if (!commit?.parents.nodes.some((parent) => parent?.oid === head)) return []
  const checks = commit.statusCheckRollup?.contexts.nodes.map(parseCheck) ?? []
  return checks.filter((check) => !passed(check))
}

export function parseCheck(raw: RawCheck): Check {
  if (raw.__typename === 'StatusContext') {
    const status = statusCheck(raw.context, raw.state, raw.createdAt, accountOf(raw.creator))
    return { ...status, title: raw.description ?? '' }
  }
  const { databaseId: suite, app, workflowRun: run } = raw.checkSuite
  return {
    kind: 'run',
    id: raw.databaseId,
    name: raw.name,
    app: app?.databaseId ?? null,
    // Each run of a workflow gets a new suite, so there the workflow is what stays the same.
    origin: run ? `${run.workflow.databaseId}:${run.event}` : `${suite}`,
    suite,
    conclusion: raw.status === 'COMPLETED' ? (raw.conclusion?.toLowerCase() ?? null) : null,
    title: raw.title ?? '',
    by: app ? appAccount(app.slug) : GHOST,
    startedAt: raw.startedAt ? Date.parse(raw.startedAt) : null,
    completedAt: raw.completedAt ? Date.parse(raw.completedAt) : null,
  }
}

/**
 * Makes no request in the ordinary case. What it does read is reused within a pass while the rollup
 * stays the same, because a merge may follow only a read that needed no further request.
 */
export async function completeCi(
  reader: CiReader,
  { checks, suites, headRepo }: CiEvidence,
  pull: Pull,
  required: RequiredCheck[],
  facts: Fact[],
): Promise<CiEvidence> {
  if (!checks) return { checks, suites }
  const { github, lookups, name } = reader
  const once = <T>(what: string, read: () => Promise<T>): Promise<T> =>
    lookups.get(
      { key: `${what}:${pull.head}:${digest(JSON.stringify(checks.filter(isOthers)))}`, keep: 0 },
      read,
    )
  const pinned = new Set(required.flatMap(({ name, app }) => (app ? name.toLowerCase() : [])))
  const withApp = async (status: Check): Promise<Check> =>
    pinned.has(status.name.toLowerCase()) ? withStatusApp(reader, status) : status

  const mayHide = hidingTest(lookups, pull, facts)
  const complete = async (check: Check): Promise<Check> => {
    if (check.kind === 'run') return withRunApp(reader, check)
    const status = await withApp(check)
    if (!mayHide(check)) return status
    const all = await once('statuses', () => readStatuses(reader, pull.head))
    const replaced = all && replacedBy(check, all)
    return { ...status, replaced: replaced ? await allFinished(replaced.map(withApp)) : null }
  }
  const [completed, allSuites] = await allFinished([
    allFinished(checks.map(complete)),
    suites ?? once('suites', () => readSuites(github, name, pull.head)),
  ])
  learnUsualApps(lookups, completed)
  return withoutOtherForks(reader, { checks: completed, suites: allSuites }, pull.head, headRepo)
}

async function withoutOtherForks(
  { github, lookups, name }: CiReader,
  { checks, suites }: { checks: Check[]; suites: Suite[] | null },
  sha: string,
  headRepo: string | undefined,
): Promise<CiEvidence> {
  const newest = suites?.findLast(({ maybeFork }) => maybeFork)
  if (!suites || !newest || !headRepo) return { checks, suites }
  const foreign = await lookups.get({ key: `foreign-suites:${newest.id}`, keep: FOREIGN_FOR }, () =>
    readForeignSuites(github, name, sha, headRepo),
  )
  return {
    checks: checks.filter(({ suite }) => suite === null || !foreign.includes(suite)),
    suites: suites.filter(({ id }) => !foreign.includes(id)),
  }
}

/** Clearhead's own check changes between the two reads that lead to a merge. */
function isOthers({ name }: Check): boolean {
  return name !== CHECK_NAME
}
