/** What to say and do while a gate waits for a review bot. */

import { iso } from '../../text/words.ts'
import { earliest } from '../../util/time.ts'
import type { GateContext } from '../context.ts'
import { factsOf } from '../inputs/facts.ts'
import type { AwaitedBot, BotAdvice, BotState } from '../messages/bots.ts'
import type { BotStanding } from '../reviews/bots.ts'
import type { Actor, Notice, Plan } from './gate.ts'

const MAX_ASKS = 2

interface BotWait extends Pick<Plan, 'ask' | 'nextPassAt' | 'pollSince'> {
  awaited: AwaitedBot
  advice: BotAdvice
  actor: Actor
  escalates: boolean
  /** The bot is at work, or Clearhead will ask it by itself. */
  retries: boolean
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

export function awaiting(c: GateContext, bot: BotStanding, ciPassed: boolean): BotWait {
  const { advice, now, at } = askingFor(c, bot, ciPassed)
  const retries = ['wait', 'wait-for-ci', 'wait-for-retry'].includes(advice.code)
  const escalates =
    bot.state === 'unavailable' && bot.policy.on_unavailable === 'escalate' && !retries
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
    retries,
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

function asksOnHead({ ledger, heads }: GateContext, name: string) {
  const mine = (fact: { bot: string; sha: string }): boolean =>
    fact.bot === name && fact.sha === heads.current.sha
  return {
    asks: factsOf(ledger.facts, 'ask').filter(mine).length,
    refusal: factsOf(ledger.facts, 'ask-refusal').findLast(mine),
  }
}

function asksItself(c: GateContext, { policy }: BotStanding): boolean {
  return policy.request && c.policy.mode !== 'observe' && !c.snapshot.pull.draft
}

/** Whether Clearhead has the means to ask this bot about this head, and has not used up its tries. */
export function mayAskNow(c: GateContext, bot: BotStanding): boolean {
  const { asks, refusal } = asksOnHead(c, bot.name)
  return asksItself(c, bot) && c.ledger.settings.reviewRequests && !refusal && asks < MAX_ASKS
}

function askingFor(c: GateContext, standing: BotStanding, ciPassed: boolean): Asking {
  const { title: bot, state, name } = standing
  const byHand = { bot, request: standing.profile.request }
  if (state === 'reviewing' || state === 'requested') return { advice: { code: 'wait', bot } }
  if (state === 'findings') return { advice: { code: 'fix-or-answer', ...byHand } }
  if (state === 'reviewed') return { advice: { code: 'ask', ...byHand } }
  const due = standing.outage?.until ?? (state === 'ambiguous' ? standing.quietAt : 0)
  const early = c.now < due

  const { refusal } = asksOnHead(c, name)
  const automatic = asksItself(c, standing)
  if (automatic && !c.ledger.settings.reviewRequests)
    return { advice: { code: 'no-token', ...byHand } }
  if (automatic && refusal)
    return { advice: { code: 'request-refused', ...byHand, message: refusal.message } }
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
  return {
    advice: { code: state === 'silent' && standing.deadline ? 'wait-or-ask' : 'ask', ...byHand },
  }
}
