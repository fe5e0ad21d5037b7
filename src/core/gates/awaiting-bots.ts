/** What to say and do while a gate waits for a review bot. */

import { isBuiltIn } from '../../reviewers/index.ts'
import { iso } from '../../text/words.ts'
import { earliest } from '../../util/time.ts'
import type { GateContext } from '../context.ts'
import { factsOf } from '../inputs/facts.ts'
import type { AwaitedBot, BotAdvice, BotState } from '../messages/bots.ts'
import type { BotStanding } from '../reviews/bots.ts'
import type { Actor, Notice, Plan } from './gate.ts'

export const MAX_ASKS = 2

interface BotWait extends Pick<Plan, 'ask' | 'nextPassAt' | 'pollSince'> {
  awaited: AwaitedBot
  advice: BotAdvice
  actor: Actor
  escalates: boolean
  unavailable: boolean
  /** The bot is unavailable, although it was asked twice. */
  givenUp: boolean
  /** The comment that tells an owner, if it comes to that. */
  notice: Notice
}

/** Who is to follow each piece of advice. */
const ADVICE_FOR: Record<BotAdvice['code'], Actor> = {
  wait: 'machine',
  'wait-or-ask': 'machine',
  'wait-for-ci': 'machine',
  'wait-for-retry': 'machine',
  'ask-later': 'machine',
  ask: 'author',
  'fix-or-answer': 'author',
  'no-token': 'author',
  'request-refused': 'author',
}

/** The bot that reviews this head in that bot's place, if any does. */
export function standingIn(c: GateContext, { name }: BotStanding): BotStanding | null {
  const standIn = c.standIns.get(name)
  return standIn && !standIn.bar ? standIn.bot : null
}

/** The wait for a bot, or for its stand-in for as long as that one may answer. */
export function awaiting(c: GateContext, bot: BotStanding, ciPassed: boolean): BotWait {
  const own = awaitingItself(c, bot, ciPassed)
  const standIn = c.standIns.get(bot.name)
  if (!standIn) return own
  const { title, state, outage } = standIn.bot
  if (standIn.bar)
    return { ...own, awaited: { ...own.awaited, standIn: { bot: title, bar: standIn.bar } } }
  const other = awaitingItself(c, standIn.bot, ciPassed)
  const isOut = state === 'unavailable' && (other.givenUp || outage?.notice !== null)
  const awaited = { ...own.awaited, standIn: { bot: title, state: other.awaited.state } }
  // The first bot may still answer, and its 👍 has no webhook.
  const pollSince = earliest([own.pollSince, other.pollSince])
  return { ...(isOut ? own : other), awaited, pollSince }
}

export function awaitingItself(c: GateContext, bot: BotStanding, ciPassed: boolean): BotWait {
  const { advice, now, at } = askingFor(c, bot, ciPassed)
  const retries = ['wait', 'wait-for-ci', 'wait-for-retry'].includes(advice.code)
  const givenUp = bot.state === 'unavailable' && !retries && timesAsked(c, bot) >= MAX_ASKS
  const escalates = givenUp && bot.policy.on_unavailable !== 'proceed'
  const polled = bot.profile.reacts && !c.snapshot.pull.draft && bot.state !== 'findings'
  const state = stateOf(bot, c.heads.current.sha)
  return {
    awaited: {
      state,
      ...(bot.unrecognised && { unrecognised: { url: bot.unrecognised.url ?? null } }),
    },
    advice,
    actor: escalates ? 'owner' : ADVICE_FOR[advice.code],
    escalates,
    unavailable: bot.state === 'unavailable',
    givenUp,
    notice: {
      key: `unavailable:${bot.name}:${c.heads.current.sha}`,
      reason: { code: 'outage', state },
    },
    ask: now ? [bot.name] : [],
    nextPassAt: earliest([bot.deadline, bot.emptyAt, at]),
    pollSince: polled ? bot.since : null,
  }
}

/** What several waits ask of the pass together. */
export function planOfWaits(waits: BotWait[]): Pick<Plan, 'ask' | 'nextPassAt' | 'pollSince'> {
  return {
    ask: waits.flatMap(({ ask }) => ask),
    nextPassAt: earliest(waits.map(({ nextPassAt }) => nextPassAt)),
    pollSince: earliest(waits.map(({ pollSince }) => pollSince)),
  }
}

function stateOf(
  { title: bot, state, signal, signals, outage }: BotStanding,
  head: string,
): BotState {
  if (outage) {
    const { notice, until } = outage
    return notice === null
      ? { code: 'timed-out', bot, head, at: iso(until) }
      : { code: 'unavailable', bot, head, notice }
  }
  if (
    state === 'reviewing' ||
    state === 'requested' ||
    state === 'empty' ||
    state === 'findings' ||
    state === 'reviewed'
  )
    return { code: state, bot, head }
  const answer = state === 'ambiguous' ? signal : signals.findLast(({ kind }) => kind === 'clean')
  if (!answer) return { code: 'silent', bot, head }
  const code = state === 'ambiguous' ? 'ambiguous' : 'stale'
  return { code, bot, reaction: answer.form === 'reaction', where: answer.why }
}

interface Asking {
  advice: BotAdvice
  /** Clearhead asks in this pass. */
  now?: true
  /** When it will ask, or when the advice changes. */
  at?: number
}

/** Clearhead's own requests about this commit on this base. */
function asksOnHead({ ledger, heads }: GateContext, name: string) {
  const mine = ({ bot, sha, at }: { bot: string; sha: string; at: number }): boolean =>
    bot === name && sha === heads.current.sha && at >= heads.retargetedAt
  const refusals = factsOf(ledger.facts, 'ask-refusal').filter(mine)
  const sent = factsOf(ledger.facts, 'ask').filter(mine).length - refusals.length
  return { sent, refusal: refusals.at(-1) }
}

/** How often Clearhead, the author's side and other writers have asked the bot about this head. */
function timesAsked(c: GateContext, { name, signals, profile }: BotStanding): number {
  const count = (kind: string): number =>
    signals.filter((signal) => signal.kind === kind && signal.status === 'counted').length
  // Clearhead does not read who was requested as a reviewer, but each further refusal answers a request.
  const unseen = 'reviewer' in profile.request ? count('unavailable') - 1 : 0
  return Math.max(asksOnHead(c, name).sent, count('request'), unseen)
}

/**
 * Whether a review of this commit began or ended, and gave no answer that Clearhead can use. A change of
 * base voids the answer, and GitHub sends no push that would start another review. A stand-in that reviews no push
 * has to be asked in the first bot's place.
 */
function needsAskingAgain(c: GateContext, bot: BotStanding): boolean {
  const { heads, bots } = c
  const { state, answered, policy } = bot
  const standsIn = bots.some((first) => standingIn(c, first) === bot)
  const retargeted = heads.all[heads.oldestCovered.index - 1]?.sha === heads.current.sha
  if (state === 'silent') return retargeted || (standsIn && !policy.on_push)
  return answered || state === 'unavailable' || state === 'ambiguous' || state === 'empty'
}

/** The first request needs `request: true`. So does any for an outsider, since it spends the token user's quota. */
function asksItself(c: GateContext, bot: BotStanding): boolean {
  const { name, policy } = bot
  if (c.policy.mode === 'observe' || c.snapshot.pull.draft) return false
  const knowsHow = isBuiltIn(name) || !!policy.ask
  return policy.request || (knowsHow && !c.trust.authorIsOutsider && needsAskingAgain(c, bot))
}

/** Whether Clearhead has the means to ask this bot about this head, and has not used up its tries. */
export function mayAskNow(c: GateContext, bot: BotStanding): boolean {
  const { sent, refusal } = asksOnHead(c, bot.name)
  return asksItself(c, bot) && c.ledger.settings.reviewRequests && !refusal && sent < MAX_ASKS
}

function askingFor(c: GateContext, standing: BotStanding, ciPassed: boolean): Asking {
  const { title: bot, state, name } = standing
  const byHand = { bot, request: standing.profile.request }
  if (state === 'reviewing' || state === 'requested') return { advice: { code: 'wait', bot } }
  if (state === 'findings') return { advice: { code: 'fix-or-answer', ...byHand } }
  if (state === 'reviewed') return { advice: { code: 'ask', ...byHand } }
  const due = standing.outage?.until ?? (state === 'ambiguous' ? standing.quietAt : 0)
  const early = c.now < due

  if (mayAskNow(c, standing)) {
    if (early) return { advice: { code: 'wait-for-retry', bot, at: iso(due) }, at: due }
    if (!ciPassed) return { advice: { code: 'wait-for-ci', bot } }
    // A request dated in the second of a push may be for either head, and so would its answer be.
    const distinct = c.heads.current.at + 1000
    return {
      advice: { code: 'wait', bot },
      ...(c.now < distinct ? { at: distinct } : { now: true }),
    }
  }
  if (early) return { advice: { code: 'ask-later', ...byHand, at: iso(due) }, at: due }
  const { refusal } = asksOnHead(c, name)
  if (refusal) return { advice: { code: 'request-refused', ...byHand, message: refusal.message } }
  if (standing.policy.request && asksItself(c, standing) && !c.ledger.settings.reviewRequests)
    return { advice: { code: 'no-token', ...byHand } }
  const mayStillAnswer = state === 'silent' && standing.deadline && !needsAskingAgain(c, standing)
  return { advice: { code: mayStillAnswer ? 'wait-or-ask' : 'ask', ...byHand } }
}
