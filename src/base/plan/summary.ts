/** The base's state for its page and the API. */
import { sayReason } from '../../core/messages/gates/index.ts'
import { trainBranch } from '../../github/base/names.ts'
import type { BaseSummary, RunPhase, RunSummary } from '../../services/base.ts'
import { count, iso, list, when } from '../../text/words.ts'
import { suspectOf } from './blame.ts'
import { isFrozen, isRed, lineOf, mayGo, rides, waitingOf, waitingToUpdate } from './line.ts'
import { placesOf, runsAlone } from './next-run.ts'
import { isGoing } from './runs.ts'
import { type BaseState, type Run, runUrl } from './state.ts'
import { runShownFor, troubleOf } from './view.ts'

export function summaryOf(state: BaseState, base: string, now: number): BaseSummary {
  const { known, turn, problem, heads, train } = state
  const runs = train.runs
    .filter(({ phase }) => phase !== 'landed')
    .sort((a, b) => a.length - b.length)
  const landing = runs.find(({ id }) => id === state.landing?.run)
  const front = landing ?? runShownFor(state, 0)
  const expected = expectedTimes(state, now)
  const line = lineOf(state).map(({ number, head, priority, since }) => ({
    number,
    sha: head,
    priority,
    since: iso(since),
  }))
  return {
    tip: known?.tip ?? null,
    read_at: known && iso(known.at),
    problem,
    health: healthOf(state),
    train: known?.train ?? 'off',
    long_lived: known?.longLived ?? null,
    line: line.map((one, index) => {
      const at = expected[index]
      return {
        ...one,
        run: runShownFor(state, index)?.id ?? null,
        expected_at: at ? iso(at) : null,
      }
    }),
    runs: runs.map((run) => runSummary(state, run, base)),
    waits_for: whyItWaits(state, base, now),
    one_at_a_time: now < state.oneAtATimeUntil,
    untested_tip: state.untestedTip === state.tip.sha,
    batch: front ? runSummary(state, front, base) : null,
    waiting: line.slice(front?.length ?? 0),
    set_aside: [...state.entries.values()].flatMap((entry) => {
      const setback = rides(state, entry) && heads[entry.head]?.setback
      if (!setback) return []
      const about = { ...setback, base }
      const { reason } = sayReason(about)
      return { number: entry.number, sha: entry.head, code: setback.code, reason }
    }),
    update_turn: turn && {
      number: turn.number,
      until: iso(turn.until),
      waiting: waitingToUpdate(state).map(({ number }) => number),
    },
    recent: state.recent.map(({ at, ...rest }) => ({ ...rest, at: iso(at) })),
  }
}

function healthOf(state: BaseState): BaseSummary['health'] {
  const { known, health, problem } = state
  const about = { failing: Object.keys(health.failing), merges_since_green: health.merges }
  if (isRed(state)) return { state: 'red', ...about }
  if (known && !known.pauses) return { state: 'unwatched', ...about }
  if (!known || problem || health.hidden) return { state: 'unknown', ...about }
  return { state: health.untried ? 'untried' : 'green', ...about }
}

function runSummary(state: BaseState, run: Run, base: string): RunSummary {
  const { id, members, length, commit, since } = run
  const landing = state.landing?.run === id ? state.landing : null
  return {
    id,
    phase: landing?.phase ?? (run.phase as RunPhase),
    members: members.map(({ number, head }, index) => ({
      number,
      sha: head,
      landed: index < members.length - length,
    })),
    branch: run.published ? trainBranch(base, id) : null,
    commit: commit ?? null,
    url: runUrl(state, commit),
    since: iso(landing?.since ?? since),
  }
}

/** For each place in line, when it lands if every run passes and takes as long as the last one did. */
function expectedTimes(state: BaseState, now: number): (number | null)[] {
  const { train, runTakes, known } = state
  if (known?.train !== 'on' || runTakes === null || isFrozen(state, now)) return []
  if (lineOf(state).some((entry) => troubleOf(state, entry))) return []
  const endOf = (run: Run): number => (isGoing(run) ? Math.max(run.since + runTakes, now) : now)
  const hopeful = train.runs.filter((run) => isGoing(run) || run.phase === 'passed')
  const times = train.members.map((_, index) =>
    Math.min(now + runTakes, ...hopeful.filter(({ length }) => length > index).map(endOf)),
  )
  // When each place is next free.
  let places = hopeful.filter(isGoing).map(endOf)
  while (places.length < placesOf(state, now)) places.push(now)
  let room = 0
  let barred = train.members.some(({ alone }) => alone)
  for (const entry of waitingOf(state)) {
    const alone = runsAlone(state, entry, now)
    const ahead = times.at(-1) ?? now
    if (room > 0 && !alone) {
      room--
      times.push(ahead)
      continue
    }
    if (alone || barred) places = places.map((at) => Math.max(at, ahead))
    const end = (places.sort((a, b) => a - b).shift() as number) + runTakes
    places.push(end)
    times.push(Math.max(end, ahead))
    room = alone ? 0 : known.size - 1
    barred = alone
  }
  return times
}

function whyItWaits(state: BaseState, base: string, now: number): BaseSummary['waits_for'] {
  const { train, landing, outage } = state
  const line = lineOf(state)
  if (line.length === 0 || landing) return null
  if (!line.some((entry) => mayGo(state, entry, now)))
    return isFrozen(state, now)
      ? { code: 'freeze', reason: `${base} is frozen.` }
      : { code: 'red-base', reason: `Only a fix lands until ${base} is green.` }
  const trouble = line.map((entry) => troubleOf(state, entry)).find(Boolean)
  if (trouble) {
    const about = { ...trouble, base, url: null }
    const { reason } = sayReason(about)
    if (trouble.code === 'train-base-moves') return { code: 'base-moves', reason }
    const pause =
      outage && now < outage.until ? ` The next try is at ${when(iso(outage.until))}.` : ''
    return { code: 'outage', reason: reason + pause }
  }
  const suspect = suspectOf(train)
  if (suspect) {
    const last = train.members[suspect.length - 1]?.number
    const reason = `${list(suspect.last.names) || 'CI'} did not pass on the line up to #${last}. Clearhead is finding out whether that was a flake, and otherwise what caused it.`
    return { code: 'search', reason }
  }
  const going = train.runs.filter(isGoing).length
  if (going === 0) return null
  const waiting = waitingOf(state)
  const barrier = train.members.find(({ alone }) => alone) ?? (waiting[0]?.alone && waiting[0])
  if (barrier && waiting.length > 0)
    return {
      code: 'barrier',
      reason: `#${barrier.number} must be tested alone, so no run reaches past it.`,
    }
  if (waiting.length > 0 && going >= placesOf(state, now))
    return {
      code: 'places',
      reason: `CI has ${count(going, 'run')} going, which is the most at one time.`,
    }
  return { code: 'ci', reason: `CI has ${count(going, 'run')} going.` }
}
