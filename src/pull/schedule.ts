/** What each end of a pass leaves in memory: what it saw, and when to look or poll again. Pure. */

import { anyWaitsFor, waitsFor } from '../core/gates/registry.ts'
import { usesLine } from '../core/inputs/base.ts'
import { isSuiteKey, sameContext, suiteKey } from '../core/inputs/checks.ts'
import type { Reaction } from '../core/inputs/snapshot.ts'
import { holdingGates } from '../core/status/status.ts'
import { GitHubError, Moved, OutOfRequests } from '../github/client/errors.ts'
import { usesReactions } from '../github/gather/gather.ts'
import { botProfile, listedBots, type Policy } from '../policy/index.ts'
import type { Demand } from '../services/quota.ts'
import { messageOf } from '../services/services.ts'
import { digest } from '../util/digest.ts'
import { pauseAfter } from '../util/retry.ts'
import { earliest, MINUTE, SECOND } from '../util/time.ts'
import { type LastPass, type Memory, type PassEnd, Paused, type PendingWake } from './memory.ts'
import type { DecidedPull, Pass } from './pass/pass.ts'

/** How long a check's webhook may run ahead of GitHub's API. */
const CHECK_LAG = 60_000
/** How long a pass may go on over several invocations. */
const RESUMED_FOR = 60_000
/** After this many reads in a row that the pull request changed under, that is a fault. */
const MAX_RESTARTS = 6
/** A pass is safe to repeat, so one that D1 fails in passing is, before that counts as a fault. */
const MAX_REPEATS = 2
const REPEAT_AFTER = 200
/** The failures that D1's documentation says to retry. The query may have taken effect all the same. */
const TRANSIENT =
  /Network connection lost|caused object to be reset|reset because its code was updated|transient issue on remote node/

export type Changes = Partial<Memory>

/** What the steps of a pass asked for. */
type Wishes = Pick<Pass, 'nextPassTimes' | 'lagging' | 'restarted' | 'baseView'>

export function digestOfReactions(reactions: Reaction[] | null): string {
  return digest(JSON.stringify(reactions)).slice(0, 16)
}

/** What the wake that a pass takes up changes. */
export function atStart({ refusal }: Memory, wake: PendingWake | undefined, now: number): Changes {
  if (!wake) return {}
  return {
    ...(wake.finished.length > 0 && {
      expected: { checks: wake.finished, until: now + CHECK_LAG },
    }),
    // What the unfinished pass looked up may be what has changed.
    ...((wake.fresh || !!wake.since) && { resumedFrom: undefined }),
    ...(wake.retry && refusal && { refusal: { ...refusal, retryAt: 0 } }),
  }
}

/** The overtaking event has stored a wake. That may be delayed, if it is from an author who is an outsider. */
export function afterOvertaking(now: number): Changes {
  return { resumedFrom: undefined, lookAt: now + 30_000 }
}

/** `end` is absent if the error is a fault: one of another kind, or one that keeps happening. */
export function afterError(
  memory: Memory,
  error: unknown,
  began: number,
  now: number,
): { changes: Changes; end?: PassEnd } {
  if (error instanceof OutOfRequests) {
    // The next invocation has a new allowance, and what this one looked up is stored.
    const resumedFrom = memory.resumedFrom ?? began
    const end = began - resumedFrom < RESUMED_FOR ? 'unfinished' : undefined
    return { changes: { resumedFrom, lookAt: now }, end }
  }
  if (error instanceof Moved) {
    const restarts = (memory.restarts ?? 0) + 1
    const changes = {
      resumedFrom: undefined,
      restarts,
      lookAt: now + pauseAfter('restart', restarts),
    }
    return { changes, end: restarts < MAX_RESTARTS ? 'unfinished' : undefined }
  }
  const repeats = (memory.repeats ?? 0) + 1
  if (repeats > MAX_REPEATS || !TRANSIENT.test(messageOf(error))) return { changes: {} }
  return { changes: { repeats }, end: { until: now + REPEAT_AFTER } }
}

export function afterFault(memory: Memory, error: unknown, problem: string, now: number): Changes {
  const failures = memory.failures + 1
  const limitedUntil = error instanceof GitHubError ? error.retryAt : null
  return {
    problem,
    failures,
    failingSince: failures === 1 ? now : memory.failingSince,
    lookAt:
      error instanceof Paused
        ? error.until
        : (limitedUntil ?? now + pauseAfter('failure', failures)),
    // Clearhead could not watch the gates, so the time for which they have passed starts again.
    passing: undefined,
    poll: undefined,
    resumedFrom: undefined,
  }
}

/** `routine`: no event led to this pass. */
export function afterSuccess(
  memory: Memory,
  wishes: Wishes,
  decided: DecidedPull,
  routine: boolean,
  now: number,
): Changes {
  const { live, decision, snapshot } = decided
  const { policy } = decided.activePolicy
  const { plan, state } = decision
  const { pull, checks, suites, reactions } = snapshot
  const open = pull.state === 'open'

  const shown = [
    ...(checks ?? []),
    ...(suites ?? []).map(({ id, conclusion }) => ({ name: suiteKey(id), conclusion })),
  ]
  const unshown = (memory.expected?.checks ?? []).filter(
    ({ sha, name, conclusion }) =>
      sha === pull.head &&
      !shown.some((check) => sameContext(check.name, name) && check.conclusion === conclusion),
  )
  const awaitsApi = open && unshown.length > 0 && now <= (memory.expected?.until ?? 0)
  // The base's object has it read again before its turn, so until then nothing is urgent or needs confirming.
  const inLine = anyWaitsFor(decision.gates, 'line') && !wishes.baseView?.permit
  // Asking after each landing ahead of it would cost a run requests by the square of its length.
  const mayWait =
    inLine && !!wishes.baseView?.landing && anyWaitsFor(decision.gates, 'mergeability')
  const lagging =
    wishes.lagging ||
    (open && plan.lagging && !mayWait) ||
    (state === 'merged' && !live.pull.merged)
  // Each merge into the base makes GitHub work out mergeability anew.
  const lags = memory.seen?.baseTip === live.baseTip ? memory.lags : 0
  const urgent = !inLine && !!(plan.passingSince || awaitsApi)
  const lag = (lagging || awaitsApi) && pauseAfter(urgent ? 'urgentLag' : 'lag', lags + 1)

  const { pollSince } = plan
  const pause = pollSince === null ? null : pollDelay(now - pollSince)
  const poll =
    pollSince === null || pause === null
      ? undefined
      : { since: pollSince, at: now + pause, digest: digestOfReactions(reactions) }

  const needed = earliest([
    ...wishes.nextPassTimes,
    open ? plan.nextPassAt : null,
    lag ? now + lag : null,
  ])
  // The base's object wakes it when its turn comes.
  const awaitsTurn = anyWaitsFor(decision.gates, 'update-turn')
  const waits = pull.queue === 'entered' ? 'queue' : awaitsTurn ? 'turn' : 'alone'
  // The sweep sees only open pull requests, and a burst of events can make the pause for a lag very long.
  const unwatched = open ? escapesSweep(decided) : lagging
  const heartbeat = unwatched ? now + heartbeatDelay(now - memory.changedAt, waits) : null
  const confirmation = open && !routine && !inLine ? now + CONFIRM_AFTER : null
  const lookAt = earliest([needed, heartbeat, confirmation])
  const close = state === 'cleared' || (state === 'waiting' && decision.actor === 'machine')
  const priority = lookAt !== needed ? 'background' : close || !open ? 'urgent' : 'ordinary'
  const author = memory.crowd?.author
  const demand: Demand =
    author && !close && state !== 'merged'
      ? { guests: { logins: [author], priority } }
      : { own: priority }
  const forgetAt = state === 'merged' || state === 'closed' ? now + KEPT_AFTER[state] : undefined
  const merges = open && policy.mode === 'merge' && (decision.auto_merge.eligible || plan.merge)
  // A review bot's own check is a signal, required or not.
  const matter = plan.checks.matter && [...plan.checks.matter, ...botChecks(policy)]
  const seen: LastPass = {
    sha: pull.head,
    base: pull.base,
    baseTip: live.baseTip,
    mode: policy.mode,
    reactions: usesReactions(policy),
    close,
    settles: policy.merge.settle_seconds > 0,
    landing: merges && plan.passingSince !== null && pull.queue === 'none' && !usesLine(policy),
    checks: open ? { ...plan.checks, matter } : { matter: [], awaited: [] },
  }
  return {
    lookAt,
    demand,
    poll,
    forgetAt,
    seen,
    expected: awaitsApi ? memory.expected : undefined,
    lags: lag ? lags + 1 : 0,
    restarts: wishes.restarted ? memory.restarts : undefined,
    failures: 0,
    problem: undefined,
    repeats: undefined,
    resumedFrom: undefined,
  }
}

/** Whether what holds the pull request can end, or what clears it can, without the sweep noticing. */
function escapesSweep({ live, decision }: DecidedPull): boolean {
  const holding = holdingGates(decision.gates).filter((gate) => !waitsFor(gate, 'time'))
  const { awaited } = decision.plan.checks
  if (live.fingerprint.partial || live.pull.queue === 'entered') return true
  if (holding.length === 0) return decision.plan.merge || decision.state !== 'cleared'
  // The base's object wakes those who wait in its line.
  if (holding.every((gate) => waitsFor(gate, 'line'))) return false
  // While a person must act, nothing else matters, and what people do moves `updatedAt`.
  return holding.every((gate) => {
    if (waitsFor(gate, 'checks', 'passing-checks')) return awaited.some(isSuiteKey)
    return gate.actor === 'machine' || waitsFor(gate, 'current-branch')
  })
}

function botChecks(policy: Policy): string[] {
  return listedBots(policy).flatMap(([name]) => botProfile(policy, name).checks)
}

// How long to wait before the next pass or poll. These functions are pure.

/** The sweep cannot see a change in the same second as a read, so each burst of events ends with one more. */
const CONFIRM_AFTER = 2 * MINUTE

/** How long the object outlives its pull request. Late webhooks arrive meanwhile, and a closed one may reopen. */
const KEPT_AFTER = { merged: 5 * MINUTE, closed: 24 * 60 * MINUTE }

/** One that waits for all those ahead of it looks seldom, or a line would cost requests by its square. */
const SHORTEST_HEARTBEAT = { alone: CONFIRM_AFTER, queue: 5 * MINUTE, turn: 30 * MINUTE }

/** For a pull request that waits for something which the sweep cannot see. */
function heartbeatDelay(unchangedFor: number, waits: keyof typeof SHORTEST_HEARTBEAT): number {
  return Math.min(Math.max(unchangedFor, SHORTEST_HEARTBEAT[waits]), 24 * 60 * MINUTE)
}

/** Null once a reaction is so late that it is not worth polling for. */
export function pollDelay(awaitedFor: number): number | null {
  if (awaitedFor < 10 * MINUTE) return 15 * SECOND
  return awaitedFor < 120 * MINUTE ? awaitedFor / 10 : null
}
