/** One read of the base, and what the state keeps of it. */
import { isNamed, passed } from '../../core/inputs/checks.ts'
import type { TrainMode } from '../../core/messages/gates/base.ts'
import type { BaseCommit, CommitCi } from '../../github/base/read.ts'
import { isRed } from './line.ts'
import { healthOf, type Rules } from './results.ts'
import type { BaseState } from './state.ts'

/** How long GitHub's API may go on showing a branch as it was, or deny a new one. */
export const API_LAG = 30_000
/** How long a check's webhook may run ahead of GitHub's API. */
const CHECK_LAG = 60_000
const MAX_RED_HISTORY = 50

export interface Reading {
  /** When the read began. */
  at: number
  base: string
  url: string
  policy: string
  rules: Rules
  /** The rule of GitHub's that prevents a train, if there is one. */
  prevents: 'strict' | 'queue' | null
  /** Only a long-lived base gets a train. */
  longLived: boolean
  tip: BaseCommit
  /** The tip's first parents, as far as they were read. */
  older: BaseCommit[]
  /** For each run, `commit` is the one that Clearhead built, and `at` is where its branch points. */
  runs: { commit: string; at: string | null; ci: CommitCi | null }[]
  /** The commit that the last merge call made. `of` is the head that it merged, if GitHub was asked for that. */
  landed: { sha: string; tree: string; of?: string } | null
  frozenUntil: number | null
}

export function noteReading(state: BaseState, reading: Reading, now: number): void {
  const { at, base, url, policy, rules, prevents, longLived, tip, older, frozenUntil } = reading
  const { mode, merge } = rules.policy
  const train: TrainMode = merge.train.enabled && longLived ? (prevents ?? 'on') : 'off'
  const pauses = merge.pause_on_red
  const wasRed = isRed(state)
  const size = train === 'on' ? merge.train.batch : 1
  const limits = {
    size,
    parallel: merge.train.parallel,
    timeout: merge.train.timeout_minutes * 60_000,
  }
  state.known = { at, tip: tip.sha, url, policy, train, longLived, ...limits, pauses, frozenUntil }
  state.health = pauses
    ? healthOf([tip, ...older], base, rules, state.health)
    : { failing: {}, merges: [] }
  state.unshown = pauses ? state.unshown.filter((one) => isUnshown(one, reading)) : []
  noteRedHistory(state, tip.sha, at)

  const red = isRed(state)
  if (red === wasRed || !pauses || mode === 'observe') return
  const { failing, merges } = state.health
  state.news.push({
    kind: 'health',
    red,
    key: `${tip.sha}:${now}`,
    names: Object.keys(failing),
    merges,
  })
}

function noteRedHistory(state: BaseState, tip: string, at: number): void {
  const { failing, merges } = state.health
  const red = isRed(state) ? { tip, names: Object.keys(failing), merges } : null
  if (JSON.stringify(red) !== JSON.stringify(state.redHistory.at(-1)?.red ?? null))
    state.redHistory = [...state.redHistory, { at, red }].slice(-MAX_RED_HISTORY)
}

function isUnshown({ sha, name, at }: BaseState['unshown'][number], reading: Reading): boolean {
  const commit = [reading.tip, ...reading.older].find((one) => one.sha === sha)
  // A commit that the base does not have is the train's, or is on a fork's branch that has the base's name.
  if (!commit) return at >= reading.at
  const shown = commit.checks.some(
    (check) => isNamed(check, name) && check.conclusion && !passed(check),
  )
  return !shown && reading.at < at + CHECK_LAG
}
