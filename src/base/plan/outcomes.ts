/** Notes what a read of GitHub shows of each run. */
import { trainBranch } from '../../github/base/names.ts'
import { DAY, MINUTE } from '../../util/time.ts'
import { remember } from './heads.ts'
import { demandsOf } from './line.ts'
import { API_LAG, type Reading } from './reading.ts'
import { judgeControl, judgeRun, NO_RESULTS, type Verdict } from './results.ts'
import { dropRun, endRun, failuresAt, loseBranch, membersOf, unproven } from './runs.ts'
import { type BaseState, type Failure, type Run, runUrl } from './state.ts'

/** So many failed runs keep their branches, in case someone presses GitHub's Re-run. */
const FAILED_RUNS_WATCHED = 3
/** A run that is seen cancelled this soon after a newer one began was cancelled by that one. */
const CANCELS_WITHIN = 5 * MINUTE
const ONE_AT_A_TIME_FOR = 7 * DAY

/** Every read judges every run again, because a branch can move and checks can be run again. */
export function noteResults(state: BaseState, reading: Reading, now: number): void {
  for (const run of state.train.runs) {
    if (!state.train.runs.includes(run)) continue
    // One that is still being built at the next read was cut off by a restart or an error.
    if (run.phase === 'building') dropRun(state, run, 'interrupted', now)
    else if (hasBranch(run)) noteRun(state, run, reading, now)
  }
  const failed = state.train.runs.filter(({ phase }) => phase === 'failed')
  for (const run of failed.slice(0, -FAILED_RUNS_WATCHED)) endRun(state, run, 'failed', now)
}

export function hasBranch(run: Run): run is Run & { commit: string } {
  return !!run.commit && run.phase !== 'landed'
}

function noteRun(state: BaseState, run: Run, reading: Reading, now: number): void {
  const seen = reading.runs.find(({ commit }) => commit === run.commit)
  if (!seen) return
  const age = run.phase === 'testing' ? now - run.since : Infinity
  if (seen.at !== run.commit) {
    // Its pass belongs to the tree, and stopping halfway would leave the base on an untested one.
    if (run.begun && run.phase === 'passed') return
    if (run.phase === 'failed') endRun(state, run, 'failed', now)
    else if (seen.at) loseBranch(state, run, 'branch-moved', now)
    else if (age < API_LAG) return
    else if (run.published) loseBranch(state, run, 'branch-deleted', now)
    else dropRun(state, run, 'interrupted', now)
    return
  }
  run.published = true
  const { rules, base } = reading
  const branch = trainBranch(base, run.id)
  run.demands = demandsOf(state, run)
  const all = seen.ci ? judgeRun(seen.ci, branch, run.demands, rules, age) : NO_RESULTS
  const verdict = run.asks ? judgeControl(all, run.asks, rules, age) : all
  const { names } = verdict
  const url = runUrl(state, run.commit)
  const minutes = rules.policy.merge.train.timeout_minutes

  if (verdict.state === 'passed') notePass(state, run, verdict, now)
  else if (verdict.state === 'skipped') stall(run, { code: 'train-skipped', names, url })
  else if (verdict.state === 'cancelled' && wasCancelledByNewer(state, run, now)) {
    state.oneAtATimeUntil = now + ONE_AT_A_TIME_FOR
    dropRun(state, run, 'interrupted', now)
  } else if (verdict.state !== 'awaited') noteFailure(state, run, verdict.state, verdict, now)
  // Someone has pressed Re-run, or CI has begun at last.
  else if (run.phase === 'passed' || (run.phase !== 'testing' && verdict.busy))
    Object.assign(run, { phase: 'testing', since: now })
  else if (run.phase !== 'testing' || age < minutes * MINUTE) return
  else if (!verdict.busy) stall(run, { code: 'train-silent', names, minutes, url })
  else {
    noteFailure(state, run, 'timeout', { ...verdict, names: verdict.pending }, now)
    endRun(state, run, 'failed', now)
  }
}

function stall(run: Run, setback: Run['setback']): void {
  Object.assign(run, { phase: 'stalled', setback })
}

/** A concurrency group that all the train's branches share lets only the newest run finish. */
function wasCancelledByNewer({ runCount, lastRunAt }: BaseState, run: Run, now: number): boolean {
  return run.phase === 'testing' && run.id < runCount && now <= lastRunAt + CANCELS_WITHIN
}

function notePass(state: BaseState, run: Run, { succeeded }: Verdict, now: number): void {
  const { train } = state
  run.succeeded = succeeded
  const skipped = run.length > 0 ? unproven(train, run.length, run) : []
  if (skipped.length > 0) {
    stall(run, { code: 'train-skipped', names: skipped, url: runUrl(state, run.commit) })
    return
  }
  if (run.phase === 'passed') return
  if (run.phase === 'testing' && run.length > 0) state.runTakes = now - run.since
  Object.assign(run, { phase: 'passed', endedAt: now })
  if (run.length > 0) state.outage = null

  const checks = failuresAt(train, run.length)
    .filter(({ kind }) => kind === 'failed')
    .flatMap(({ names, actions }) =>
      names.map((name) => ({ name, actions: actions.includes(name) })),
    )
    .filter(({ name }) => succeeded.includes(name))
  if (checks.length > 0 && run.tree) state.news.push({ kind: 'flake', tree: run.tree, checks })
}

function noteFailure(
  state: BaseState,
  run: Run,
  kind: Failure['kind'],
  { names, results, actions }: Verdict,
  now: number,
): void {
  const { train } = state
  const ofThisRun = train.failures.filter((failure) => failure.run === run.id)
  // A re-run gives new results. While one of the old ones stands, it is still the same try.
  const isSameTry = (failure: Failure): boolean =>
    kind !== 'timeout' &&
    (results.length === 0 || failure.results.some((result) => results.includes(result)))
  const same = ofThisRun.find(isSameTry)
  if (same) {
    same.names = [...new Set([...same.names, ...names])]
    same.results = [...new Set([...same.results, ...results])]
    same.actions = [...new Set([...same.actions, ...actions])]
  } else {
    const url = runUrl(state, run.commit)
    const from = Math.max(run.since, ofThisRun.at(-1)?.at ?? 0)
    const about = { run: run.id, length: run.length, url, from, at: now }
    train.failures.push({ ...about, kind, names, results, actions })
    for (const { head } of membersOf(train, run)) remember(state, head, { failed: true }, now)
  }
  Object.assign(run, { phase: 'failed', begun: undefined })
}
