/**
 * A pull request's object as a state machine. `step` takes the state and one event, and says what to
 * store and what to do. It does no I/O, so a race is a short list of events.
 *
 * - Calls interleave at every await, but alarms run one at a time. So a call only stores a wake, and
 *   only an alarm leads to a pass.
 * - A wake stays in storage until a pass has dealt with it.
 * - A wake that arrives during a pass overtakes it. That pass then lets nothing in: no green check, no
 *   place in the queue and no merge.
 * - Every alarm ends with `idle`, which sets the next one.
 */

import { isSuiteKey, passed, sameContext } from '../core/inputs/checks.ts'
import type { Fact } from '../core/inputs/facts.ts'
import { matchesName } from '../policy/index.ts'
import { mergeDemands } from '../services/quota.ts'
import type { CheckEvent, Report, Wake } from '../services/wake.ts'
import { earliest, SECOND } from '../util/time.ts'
import type { Deferral, LastPass, Memory, PassEnd, PendingWake, Polled } from './memory.ts'
import { countOutsiderPass, demandOf, isNewMember, paceOf } from './outsiders.ts'
import { pollDelay } from './schedule.ts'

/** How long a wake may wait that only says that a check which does not matter has started. */
const COLLECTED_FOR = 30_000
const MAX_FINISHED = 200

export interface PullState {
  /** Stored under `mail`: the wakes that no pass has taken up yet. */
  mail?: PendingWake
  memory?: Memory
  /** Set during a pass. It is not stored, because a restart ends the pass. */
  running?: {
    /** The wakes that the pass took up. */
    mail?: PendingWake
    overtaken: boolean
    /** The wakes since it began, as long as each only said that a check had started. */
    started: CheckEvent[] | null
  }
}

export type PullEvent =
  | { kind: 'wake'; wake: Wake; overtakes: boolean }
  | { kind: 'alarm' }
  | ({ kind: 'polled' } & Polled)
  /** The pass is about to take a place at this base, which it must give back even after a restart. */
  | { kind: 'joining'; base: string }
  | { kind: 'passed'; end: PassEnd; memory: Memory }
  /** The object's own storage failed during a pass. Cloudflare runs the alarm again. */
  | { kind: 'crashed'; mail?: PendingWake }
  /** `outboxAt` is when a notification must next be sent. */
  | { kind: 'idle'; outboxAt: number | null }
  /** `owes`: the outcome of a merge call is still unknown. */
  | { kind: 'forget'; owes: boolean }

export interface Step {
  state: PullState
  /** By key, in one transaction. Null deletes the key. */
  store?: Record<string, Fact | PendingWake | Memory | null>
  /** Deletes every key. */
  clear?: true
  /** `ring-by` leaves an earlier alarm as it is. `answer` is for those who asked for the pass. */
  action?:
    | { kind: 'ring-by' | 'ring-at'; at: number }
    | { kind: 'poll'; memory: Memory }
    | { kind: 'pass'; memory: Memory; mail?: PendingWake }
    | { kind: 'answer'; report: Report }
    | { kind: 'try-forgetting' }
}

export function step(state: PullState, event: PullEvent, now: number): Step {
  switch (event.kind) {
    case 'wake':
      return onWake(state, event.wake, event.overtakes, now)
    case 'alarm':
      return onAlarm(state, now)
    case 'polled':
      return onPolled(state, event)
    case 'joining': {
      const memory = { ...memoryOf(state.memory, state.running?.mail), base: event.base }
      return { state: { ...state, memory }, store: { memory } }
    }
    case 'passed':
      return typeof event.end === 'object'
        ? onPutOff(state, event.memory, event.end, now)
        : onPassed(state, event.memory, event.end, now)
    case 'crashed':
      return { state: { memory: state.memory, mail: state.mail ?? event.mail } }
    case 'idle':
      return onIdle(state, event.outboxAt, now)
    case 'forget':
      return onForget(state, event.owes, now)
  }
}

function onWake(state: PullState, wake: Wake, overtakes: boolean, now: number): Step {
  const { mail: old, memory, running } = state
  const { address, number, check, sender, by } = wake
  if (sender && sender === memory?.app?.login) return { state }
  const others = (old?.finished ?? []).filter(({ name }) => name !== check?.name)
  const finished = check?.conclusion ? [check] : []
  const delay = check ? checkDelay(check, memory?.seen, [...others, ...finished], !!running) : 0
  if (delay === null) return { state }

  const pace = paceOf(wake, memory, old, now)
  const facts = memory?.full || pace?.keepsFacts === false ? [] : (wake.facts ?? [])
  const own: PendingWake = {
    address,
    number,
    dueAt: now + (pace?.delay ?? delay),
    fresh: !!wake.fresh && !pace,
    retry: !!wake.retry,
    since: wake.since || undefined,
    demand: mergeDemands(undefined, demandOf(wake, memory)),
    finished,
    outsiders: pace ? +(facts.length > 0) : undefined,
    members: by && isNewMember(by, memory) ? [by.login.toLowerCase()] : undefined,
    origin: wake.origin,
  }
  const mail = old ? joinWakes({ ...old, finished: others }, own) : own
  return {
    state: {
      mail,
      memory,
      running: running && {
        ...running,
        overtaken: running.overtaken || (overtakes && (pace?.overtakes ?? true)),
        started: check && !check.conclusion && running.started ? [...running.started, check] : null,
      },
    },
    store: {
      ...Object.fromEntries(facts.map((fact) => [`fact:${fact.key}`, fact])),
      ...(JSON.stringify(mail) !== JSON.stringify(old) && { mail }),
    },
    action: { kind: 'ring-by', at: Math.max(mail.dueAt, now) },
  }
}

function joinWakes(old: PendingWake, newer: PendingWake): PendingWake {
  const replaced = new Set(newer.finished.map(({ name }) => name))
  const demand = mergeDemands(old.demand, newer.demand)
  const asksMore = JSON.stringify(demand) !== JSON.stringify(old.demand)
  const asksAgainAt = asksMore ? undefined : old.asksAgainAt
  return {
    ...newer,
    dueAt: Math.min(old.dueAt, Math.max(newer.dueAt, asksAgainAt ?? 0)),
    asksAgainAt,
    fresh: old.fresh || newer.fresh,
    retry: old.retry || newer.retry,
    since: Math.max(old.since ?? 0, newer.since ?? 0) || undefined,
    demand,
    finished: [...old.finished.filter(({ name }) => !replaced.has(name)), ...newer.finished].slice(
      -MAX_FINISHED,
    ),
    outsiders:
      old.outsiders === undefined ? newer.outsiders : old.outsiders + (newer.outsiders ?? 0),
    members: old.members ? [...new Set([...old.members, ...(newer.members ?? [])])] : newer.members,
    origin: newer.origin ?? old.origin,
  }
}

function onAlarm(state: PullState, now: number): Step {
  const { mail, memory } = state
  if ((earliest([mail?.dueAt, memory?.lookAt]) ?? Infinity) <= now) return beginPass(state)
  if (!memory?.poll || memory.poll.at > now) return { state }
  const delay = pollDelay(now - memory.poll.since)
  if (delay === null) return beginPass(state)
  const polling = { ...memory, poll: { ...memory.poll, at: now + delay } }
  return { state: { ...state, memory: polling }, action: { kind: 'poll', memory: polling } }
}

function onPolled(state: PullState, { changed, notBefore = 0, notes }: Polled): Step {
  const memory = state.memory && { ...pollingAfter(state.memory, notBefore), ...notes }
  return changed ? beginPass({ ...state, memory }) : { state: { ...state, memory } }
}

function pollingAfter(memory: Memory, at: number): Memory {
  const { poll } = memory
  return poll ? { ...memory, poll: { ...poll, at: Math.max(poll.at, at) } } : memory
}

function beginPass({ mail, memory }: PullState): Step {
  return {
    state: { memory, running: { mail, overtaken: false, started: [] } },
    action: { kind: 'pass', memory: memoryOf(memory, mail), mail },
  }
}

/** An object with no memory runs a pass only for a wake, which says whose object it is. */
function memoryOf(memory: Memory | undefined, mail: PendingWake | undefined): Memory {
  if (memory) return memory
  const { address, number } = mail as PendingWake
  return { address, number, lookAt: null, changedAt: 0, failures: 0, lags: 0 }
}

function onPassed(
  state: PullState,
  after: Memory,
  end: Exclude<PassEnd, Deferral>,
  now: number,
): Step {
  const taken = state.running?.mail
  const missing = end === 'missing'
  const mail = end === 'done' ? postponed(state, after, now) : state.mail
  const memory = missing ? undefined : countOutsiderPass(after, taken, now)
  const report = { problem: after.problem ?? null, missing }
  return {
    state: { mail, memory },
    store: { memory: memory ?? null, ...(taken && !mail && { mail: null }) },
    action: end === 'unfinished' ? undefined : { kind: 'answer', report },
  }
}

/** CI starts during the first pass, before it is known which checks matter. Afterwards that wake can wait. */
function postponed(
  { mail, running }: PullState,
  after: Memory,
  now: number,
): PendingWake | undefined {
  const { seen, passing, problem, runs } = after
  const isGreen = runs?.head?.conclusion === 'success'
  if (!mail || !running?.started?.length || passing || problem || isGreen) return mail
  const delays = running.started.map((check) => checkDelay(check, seen, mail.finished, false))
  return { ...mail, dueAt: Math.max(mail.dueAt, now + (earliest(delays) ?? COLLECTED_FOR)) }
}

/**
 * The wake stays pending, with all that it asked for. A newer one brings the pass forward again,
 * but a burst of them asks the quota only once a second.
 */
function onPutOff(
  state: PullState,
  after: Memory,
  { until, problem }: Deferral,
  now: number,
): Step {
  const taken = state.running?.mail && {
    ...state.running.mail,
    dueAt: until,
    asksAgainAt: now + SECOND,
  }
  const mail = taken && state.mail ? joinWakes(taken, state.mail) : (taken ?? state.mail)
  const memory = {
    ...pollingAfter(after, until),
    lookAt: !taken || (after.lookAt ?? Infinity) <= now ? until : after.lookAt,
    problem: problem ?? after.problem,
  }
  return {
    state: { mail, memory },
    store: { memory, ...(mail && { mail }) },
    action: problem ? { kind: 'answer', report: { problem, missing: false } } : undefined,
  }
}

function onIdle(state: PullState, outboxAt: number | null, now: number): Step {
  const { lookAt, poll, forgetAt = 0 } = state.memory ?? {}
  const next = earliest([
    outboxAt,
    state.mail?.dueAt,
    lookAt,
    poll?.at,
    forgetAt > now ? forgetAt : null,
  ])
  // workerd drops fractions, and never fires an alarm set for the running one's millisecond.
  if (next !== null)
    return { state, action: { kind: 'ring-at', at: Math.ceil(Math.max(next, now + 1)) } }
  return { state, action: forgetAt || !state.memory ? { kind: 'try-forgetting' } : undefined }
}

/** Everything that must last is in D1, so a later wake simply starts afresh. */
function onForget(state: PullState, owes: boolean, now: number): Step {
  const { lookAt = null, forgetAt = 0 } = state.memory ?? {}
  const busy = state.mail || state.running || lookAt !== null || owes || forgetAt > now
  return busy ? { state } : { state: {}, clear: true }
}

// What a webhook says about a check, and how soon that needs a pass. Pure.

/**
 * How soon a check's event needs a pass, or null for never. An event that leaves `ci` waiting only changes
 * some words, so it is collected for a while. `finished` includes this event.
 */
export function checkDelay(
  event: CheckEvent,
  lastPass: LastPass | undefined,
  finished: CheckEvent[],
  running: boolean,
): number | null {
  if (event.suite && !suiteMatters(event, lastPass)) return null
  if (event.sha !== lastPass?.sha) return event.conclusion ? 0 : SECOND
  const { matter, awaited } = lastPass.checks
  if (matter && event.suite) return matter.length > 0 ? 0 : null
  if (event.suite && !awaited.includes(event.name)) return 0
  // A status's context may differ in letter case from the name that a rule gives it.
  const name = event.name.toLowerCase()
  if (matter && !matter.some((pattern) => matchesName(pattern.toLowerCase(), name))) return null
  if (running) return event.conclusion ? 0 : SECOND
  if (!event.conclusion && awaited.includes(event.name)) return COLLECTED_FOR
  if (event.conclusion && !passed(event)) return 0
  const left = awaited.filter((name) => !finished.some((check) => sameContext(check.name, name)))
  // A required check needs only its own result, and not the end of its suite.
  if (left.every((name) => matter && isSuiteKey(name))) return 0
  return matter && !awaited.includes(event.name) ? SECOND : COLLECTED_FOR
}

/** The end of most suites says nothing that their check runs have not said, and must cost no pass. */
function suiteMatters(event: CheckEvent, lastPass: LastPass | undefined): boolean {
  // A suite that is not awaited itself may replace one that is.
  if (lastPass?.checks.awaited.some(isSuiteKey)) return true
  return !passed(event) && (event.suite?.runs === 0 || !lastPass?.checks.matter)
}
