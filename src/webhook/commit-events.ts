/** Finds the pull requests that an event about a commit concerns. */

import { CHECK_NAME, suiteKey } from '../core/inputs/checks.ts'
import { type Fact, resultFacts } from '../core/inputs/facts.ts'
import { appAccount, statusCheck } from '../github/ci/hidden.ts'
import { ACTIONS_SLUG } from '../github/ci/suites.ts'
import type { Services } from '../services/services.ts'
import type { CheckEvent } from '../services/wake.ts'
import { openWithHead } from '../store/pulls.ts'
import type { Address } from '../store/repos.ts'
import * as payloads from './commit-payloads.ts'
import type { PullEvent } from './pull-events.ts'

export const COMMIT_EVENTS = ['check_run', 'check_suite', 'status', 'merge_group']

export async function commitEvents(
  services: Services,
  address: Address,
  event: string,
  action: string | undefined,
  payload: unknown,
): Promise<PullEvent[]> {
  const numbersOf = async (sha: string): Promise<number[]> =>
    (await openWithHead(services.db, address.id, sha)).map(({ number }) => number)
  const about = (numbers: number[], check: CheckEvent, facts?: Fact[]): PullEvent[] =>
    numbers.map((number) => ({ number, check, facts }))
  const isUs = (app?: { id?: number | null } | null): boolean =>
    `${app?.id}` === `${services.settings.GITHUB_APP_ID}`.trim()
  // "Re-run" on our own check asks us to look again. Anything else about it is our own echo.
  const aboutUs = async (sha: string): Promise<PullEvent[]> =>
    action === 'rerequested'
      ? (await numbersOf(sha)).map((number) => ({ number, fresh: true, retry: true }))
      : []
  // A fork's pull request is never listed, and one into another repository may be.
  const concerned = async (sha: string, pulls: payloads.ListedPull[]): Promise<number[]> => {
    const listed = pulls.filter(({ base, head }) => base.repo.id === address.id && head.sha === sha)
    return listed[0] ? listed.map(({ number }) => number) : numbersOf(sha)
  }

  if (event === 'merge_group') {
    const { head_sha: sha, head_ref } = payloads.mergeGroup.parse(payload).merge_group
    const number = Number(/\/pr-(\d+)-[0-9a-f]+$/.exec(head_ref)?.[1])
    const fact = { kind: 'group', key: `group:${sha}`, at: services.now(), sha } as const
    return number ? [{ number, facts: action === 'checks_requested' ? [fact] : [] }] : []
  }
  if (event === 'status') {
    const { sha, context: name, state, created_at, sender } = payloads.status.parse(payload)
    const status = statusCheck(name, state, created_at, sender)
    const check = { sha, name, conclusion: status.conclusion }
    return about(await numbersOf(sha), check, resultFacts(sha, [status], []))
  }
  if (event === 'check_suite') {
    const suite = payloads.checkSuite.parse(payload).check_suite
    const { head_sha: sha, app, conclusion } = suite
    if (isUs(app)) return aboutUs(sha)
    if (app?.slug !== ACTIONS_SLUG || action !== 'completed' || !conclusion) return []
    return about(await concerned(sha, suite.pull_requests), {
      sha,
      name: suiteKey(suite.id),
      conclusion,
      suite: { runs: suite.latest_check_runs_count },
    })
  }
  if (event !== 'check_run') return []

  const run = payloads.checkRun.parse(payload).check_run
  const { id, name, head_sha: sha, app } = run
  if (name === CHECK_NAME && isUs(app)) return aboutUs(sha)
  const conclusion = run.status === 'completed' ? (run.conclusion ?? null) : null
  const times = { startedAt: run.started_at, completedAt: run.completed_at }
  const source = { suite: run.check_suite?.id ?? 0, by: appAccount(app?.slug ?? '') }
  const facts = resultFacts(sha, [{ id, name, conclusion, ...times, ...source }], [])
  return about(await concerned(sha, run.pull_requests), { sha, name, conclusion }, facts)
}
