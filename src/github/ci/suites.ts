/** Reads a commit's check suites, and keeps those of GitHub Actions. */

import type { Suite } from '../../core/inputs/checks.ts'
import { excerpt } from '../../text/quote.ts'
import type { GitHub, RepoName, Tolerated } from '../client/client.ts'
import { onRefusal } from '../client/errors.ts'
import { PAGE, type Page, readPages } from '../client/graphql.ts'
import type { Schema } from '../client/schema.ts'

export const ACTIONS_SLUG = 'github-actions'
const MAX_PAGES = 5

/** GitHub hides a private App, a fork's branch, and without the Actions permission a run's workflow. */
export const HIDDEN_CI_FIELDS: Tolerated[] = [
  'workflowRun',
  { field: 'branch', type: 'FORBIDDEN' },
  { field: 'app', type: 'FORBIDDEN' },
  { field: 'checkSuites', type: 'FORBIDDEN' },
]

/** Fields of a commit. */
export function suiteFields(paging: string): string {
  return `oid checkSuites(${paging}) {
    ${PAGE}
    nodes {
      databaseId status conclusion createdAt app { slug } branch { name }
      workflowRun { event workflow { databaseId name } }
    }
  }`
}

const QUERY = `
query Suites($owner: String!, $repo: String!, $sha: GitObjectID!, $after: String) {
  repository(owner: $owner, name: $repo) {
    object(oid: $sha) { ... on Commit { ${suiteFields('first: 100, after: $after')} } }
  }
}`.replace(/\s+/g, ' ')

interface RawSuite {
  databaseId: number
  status: string
  conclusion: string | null
  createdAt: string
  app: { slug: string } | null
  branch: { name: string } | null
  workflowRun: { event: string; workflow: { databaseId: number; name: string } } | null
}

export interface RawSuites {
  oid: string
  checkSuites: Page<RawSuite | null> | null
}

/** Null unless `pages` hold every suite of `sha`. */
export function parseSuites(pages: (RawSuites | null | undefined)[], sha: string): Suite[] | null {
  const nodes = pages.flatMap((page) => (page?.oid === sha && page.checkSuites?.nodes) || [null])
  const known = nodes.filter((node) => node !== null)
  if (known.length < nodes.length || pages.at(-1)?.checkSuites?.pageInfo.hasNextPage) return null
  // GitHub makes a suite for every App that could report, and most of those stay queued for ever.
  return known.filter((raw) => raw.app?.slug === ACTIONS_SLUG || raw.workflowRun).map(parseSuite)
}

function parseSuite(raw: RawSuite): Suite {
  const { databaseId, status, conclusion, createdAt, branch, workflowRun: run } = raw
  // GitHub names no branch for a fork's run, and usually asks for approval of it.
  const maybeFork =
    !!run?.event.startsWith('pull_request') && (!branch || conclusion === 'ACTION_REQUIRED')
  return {
    id: databaseId,
    workflow: run && {
      id: run.workflow.databaseId,
      name: excerpt(run.workflow.name, 80),
      event: run.event,
    },
    status: status.toLowerCase(),
    conclusion: status === 'COMPLETED' ? (conclusion?.toLowerCase() ?? null) : null,
    createdAt: Date.parse(createdAt),
    ...(maybeFork && { maybeFork }),
  }
}

/** For a head whose suites the snapshot query did not give whole. */
export async function readSuites(
  github: GitHub,
  name: RepoName,
  sha: string,
): Promise<Suite[] | null> {
  return parseSuites(await readSuitePages(github, name, sha), sha)
}

export async function readSuitePages(
  github: GitHub,
  name: RepoName,
  sha: string,
): Promise<(RawSuites | null)[]> {
  const pages: (RawSuites | null)[] = []
  await readPages(async (after) => {
    type Answer = { repository: { object: RawSuites | null } }
    const { repository } = await github.graphql<Answer>(
      QUERY,
      { ...name, sha, after },
      HIDDEN_CI_FIELDS,
    )
    pages.push(repository.object)
    return repository.object?.checkSuites
  }, MAX_PAGES)
  return pages
}

/** GitHub's schema omits that `head_repository` is null once the fork is deleted. */
type RestRun = Omit<Schema<'workflow-run'>, 'head_repository'> & {
  head_repository: Schema<'minimal-repository'> | null
}

/**
 * The suites of `sha` that ran for a fork other than `headRepo`. Anyone can start those, by opening
 * a pull request with the same commit. A run that GitHub does not list is not among them.
 */
export async function readForeignSuites(
  github: GitHub,
  name: RepoName,
  sha: string,
  headRepo: string,
): Promise<number[]> {
  const own = [headRepo, `${name.owner}/${name.repo}`].map((repo) => repo.toLowerCase())
  const route = 'GET /repos/{owner}/{repo}/actions/runs'
  const runs = await github
    .list<RestRun>(route, { ...name, head_sha: sha }, MAX_PAGES, 'workflow_runs')
    .catch(onRefusal([], 403, 404))
  return runs
    .filter((run) => !own.includes(run.head_repository?.full_name.toLowerCase() ?? ''))
    .flatMap((run) => run.check_suite_id ?? [])
}
