/** Reads CI: its share of the snapshot query, and what only further requests can tell. */
import { GHOST, isApp } from '../clearance/account.ts'
import type { Check, CiEvidence, RequiredCheck } from '../clearance/checks.ts'
import type { Pull } from '../clearance/snapshot.ts'
import type { GitHub, RepoName } from './client.ts'
import { accountOf, type Oid, PAGE, type Page, type RawActor, WHO } from './graphql.ts'
import { allFinished, DAY, type Lookups } from './lookups.ts'
import { readAppId } from './rules.ts'

/** GitHub may refuse these. Without the Actions permission a run's workflow is hidden, and its suite stands in. */
export const HIDDEN_CI_FIELDS = ['workflowRun']

/** Fields of a pull request. `$first` is true for the first request of a read. */
export function checkFields(paging: string): string {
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

export type RawCheck =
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
  statusCheckRollup?: { commit: Oid; contexts: Page<RawCheck> } | null
}

/** `pages` are the answers of one read, in order. */
export function parseCi(pages: RawCi[], head: string): CiEvidence {
  const checked = pages[0]?.statusCheckRollup?.commit?.oid ?? head
  const nodes = pages.flatMap((page) => page.statusCheckRollup?.contexts.nodes ?? [])
  return { checks: checked === head ? nodes.map(parseCheck) : null }
}

function parseCheck(raw: RawCheck): Check {
  if (raw.__typename === 'StatusContext') {
    const at = Date.parse(raw.createdAt)
    const pending = raw.state === 'PENDING' || raw.state === 'EXPECTED'
    return {
      kind: 'status',
      id: at,
      name: raw.context,
      app: null,
      origin: '',
      suite: null,
      conclusion: pending ? null : raw.state.toLowerCase(),
      title: raw.description ?? '',
      by: accountOf(raw.creator),
      startedAt: at,
      completedAt: pending ? null : at,
    }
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
    by: app ? { id: GHOST.id, login: `${app.slug}[bot]` } : GHOST,
    startedAt: raw.startedAt ? Date.parse(raw.startedAt) : null,
    completedAt: raw.completedAt ? Date.parse(raw.completedAt) : null,
  }
}

/** A status names its creator's account, while a rule pins an App's id. */
export async function completeCi(
  { github, lookups }: { github: GitHub; lookups: Lookups; name: RepoName },
  { checks }: CiEvidence,
  _pull: Pull,
  required: RequiredCheck[],
): Promise<CiEvidence> {
  const pinned = new Set(required.flatMap(({ name, app }) => (app ? name : [])))
  const resolved = checks?.map(async (check) => {
    if (check.kind === 'run' || !pinned.has(check.name) || !isApp(check.by)) return check
    const lookup = { key: `app:${check.by.login}`, shared: true, keep: DAY }
    return { ...check, app: await lookups.get(lookup, () => readAppId(github, check.by.login)) }
  })
  return { checks: resolved ? await allFinished(resolved) : null }
}
