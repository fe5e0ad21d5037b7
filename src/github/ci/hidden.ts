/** GitHub shows only the newest result of each check. This reads the older ones, where they may matter. */
import {
  type Check,
  type CiEvidence,
  hasStarted,
  isAnyones,
  isIdle,
  passed,
} from '../../clearance/inputs/checks.ts'
import { type Fact, factsOf, resultFacts } from '../../clearance/inputs/facts.ts'
import type { Pull } from '../../clearance/inputs/snapshot.ts'
import { botOfCheck } from '../../reviewers/index.ts'
import { digest } from '../../util/digest.ts'
import { DAY } from '../../util/durations.ts'
import { onRefusal } from '../client/errors.ts'
import type { Lookups } from '../client/lookups.ts'
import type { Schema } from '../client/schema.ts'
import { appAccount, type CiReader } from './sources.ts'

const USUAL_APPS = 'status-apps'
const MAX_CONTEXTS = 200
const MAX_PAGES = 15
/** No workflow can start, fail and be run again in less time than this. */
const SHORTEST_RUN = 5000

/**
 * Notes each App that alone has posted under a name. `checks` have their `replaced` where it was read.
 */
export function learnUsualApps(lookups: Lookups, checks: Check[]): void {
  const usual = usualApps(lookups)
  const known = usual.size
  for (const check of checks) {
    const name = check.name.toLowerCase()
    const alone = check.replaced?.length === 0 && !isAnyones(check)
    if (alone && !usual.has(name) && usual.size < MAX_CONTEXTS) usual.set(name, check.by.login)
  }
  if (usual.size > known) lookups.remember(USUAL_APPS, [...usual], true)
}

function usualApps(lookups: Lookups): Map<string, string> {
  return new Map(lookups.recall<[string, string][]>(USUAL_APPS, 30 * DAY))
}

/**
 * Gives a test for whether it is worth a request to see what a passing status replaced. It is not,
 * if the status is from the App that usually posts it, and no other account is known to have failed it.
 */
export function hidingTest(
  lookups: Lookups,
  { author, committers, head }: Pull,
  facts: Fact[],
): (status: Check) => boolean {
  const usual = usualApps(lookups)
  return (status) => {
    const [name, { login }] = [status.name.toLowerCase(), status.by]
    const wrote = [author, ...committers].some((one) => one.login === login)
    const failedByOther = factsOf(facts, 'result').some(
      (fact) =>
        fact.sha === head &&
        fact.suite === null &&
        fact.name.toLowerCase() === name &&
        fact.login !== login,
    )
    return passed(status) && (wrote || failedByOther || usual.get(name) !== login)
  }
}

/**
 * The head's failures as facts. A result whose job did not run may hide one, and a skip may then pass.
 * `unread` are the results for which GitHub did not say what they hide.
 */
export async function readResults(
  reader: CiReader,
  { checks, suites }: CiEvidence,
  sha: string,
  facts: Fact[],
): Promise<{ results: Fact[]; unread: Check[] }> {
  const mayHaveRun = ({ suite, startedAt }: Check): boolean => {
    const createdAt = suites?.find(({ id }) => id === suite)?.createdAt ?? 0
    return (startedAt ?? Infinity) > createdAt + SHORTEST_RUN
  }
  const own = (checks ?? []).filter(({ name }) => !botOfCheck(name))
  const hiding = own.some(isIdle)
    ? own.filter((check) => (isIdle(check) || !hasStarted(check)) && mayHaveRun(check))
    : []
  const key = `runs:${sha}:${digest(hiding.map(({ id }) => id).join()).slice(0, 12)}`
  const hidden =
    hiding.length > 0
      ? await reader.lookups
          .get({ key, keep: DAY }, () => readHiddenRuns(reader, sha, hiding))
          .catch(onRefusal(null, 403, 404, 413))
      : []
  const results = resultFacts(sha, [...(hidden ?? []), ...(checks ?? [])], facts)
  return { results, unread: hidden ? [] : hiding }
}

type Ended = Parameters<typeof resultFacts>[1][number]

async function readHiddenRuns(
  { github, name }: CiReader,
  ref: string,
  hiding: Check[],
): Promise<Ended[]> {
  const route = 'GET /repos/{owner}/{repo}/commits/{ref}/check-runs'
  const check_name = hiding.length === 1 ? hiding[0]?.name : undefined
  const params = { ...name, ref, check_name, filter: 'all' }
  const runs = await github.list<Schema<'check-run'>>(route, params, MAX_PAGES, 'check_runs')
  const timeOf = (time: string | null): number | null => (time ? Date.parse(time) : null)
  return runs
    .filter((run) =>
      hiding.some((one) => one.suite === run.check_suite?.id && one.name === run.name),
    )
    .map((run) => ({
      id: run.id,
      suite: run.check_suite?.id ?? null,
      name: run.name,
      conclusion: run.conclusion,
      startedAt: timeOf(run.started_at),
      completedAt: timeOf(run.completed_at),
      by: appAccount(run.app?.slug ?? ''),
    }))
}
