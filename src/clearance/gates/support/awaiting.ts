/** What to say and do while a gate waits for a review bot. */
import { REVIEWERS } from '../../../reviewers/index.ts'
import { sentence, short, when } from '../../../text/words.ts'
import type { GateContext } from '../../context.ts'
import { factsOf } from '../../inputs/facts.ts'
import type { BotStanding } from '../../reviews/bots.ts'
import { earliest, type GateResult, wait } from './result.ts'

const MAX_ASKS = 2

export function awaiting(c: GateContext, bot: BotStanding, ciPassed: boolean): GateResult {
  const asking = askingFor(c, bot, ciPassed)
  const escalates =
    bot.state === 'unavailable' && bot.policy.on_unavailable === 'escalate' && !asking.now
  const polled = REVIEWERS[bot.name].reacts && !c.snapshot.pull.draft && bot.state !== 'findings'
  return {
    ...wait(describe(c, bot) + unrecognised(bot), asking.next),
    escalates,
    ask: asking.now ? [bot.name] : [],
    nextPassAt: earliest([bot.deadline, bot.emptyAt, asking.at]),
    pollSince: polled ? bot.since : null,
  }
}

/** The comment that tells an owner. */
export function outageNotice(c: GateContext, bot: BotStanding, outcome: GateResult): GateResult {
  const key = `unavailable:${bot.name}:${c.heads.current.sha}`
  const fallback = `An approval from a reviewer outside the author's side ends this, and so does a later answer from ${bot.title}.`
  return { ...outcome, notices: [{ key, lines: [describe(c, bot), fallback] }] }
}

function unrecognised({ title, unrecognised: post }: BotStanding): string {
  if (!post) return ''
  return ` ${title} posted something that Clearhead does not recognise${post.url ? `: ${post.url}` : '.'}`
}

function describe(
  { heads }: GateContext,
  { title, state, signal, signals, outage }: BotStanding,
): string {
  const head = short(heads.current.sha)
  const answer = (form?: string): string => (form === 'reaction' ? '👍' : 'clean answer')
  if (outage) return sentence(`${title} is unavailable for ${head}: ${outage.reason}`)
  if (state === 'reviewing') return `${title} is reviewing ${head}.`
  if (state === 'requested') return `${title} was asked to review ${head}, and has not answered.`
  if (state === 'empty')
    return `${title}'s review of ${head} announced findings, but GitHub shows none.`
  if (state === 'findings') return `${title} raised findings on ${head}.`
  if (state === 'ambiguous') {
    return `${title}'s ${answer(signal?.form)} is ambiguous: it names no commit, and came ${signal?.why}.`
  }
  const old = signals.findLast((other) => other.kind === 'clean')
  if (!old) return `${title} has not reviewed ${head}.`
  const link = /^[0-9a-f]{7}/.test(old.why) ? 'is for' : 'came'
  return `${title}'s ${answer(old.form)} ${link} ${old.why}.`
}

interface Asking {
  /** Clearhead asks in this pass. */
  now: boolean
  /** When it will, or when the advice changes. */
  at: number | null
  next: string
}

function askingFor(c: GateContext, bot: BotStanding, ciPassed: boolean): Asking {
  const { title, state, policy, name } = bot
  const later = (next: string, at: number | null = null): Asking => ({ now: false, at, next })
  if (state === 'reviewing' || state === 'requested') return later(`Wait for ${title}`)

  const how = REVIEWERS[name].request
  const byHand =
    'comment' in how ? `comment "${how.comment}"` : `request a review from ${how.reviewer}`
  const ask = `Ask ${title} for a review: ${byHand}`
  if (state === 'findings') return later(`Push a fix, or answer the findings and ${byHand}`)
  const due = bot.outage?.until ?? (state === 'ambiguous' ? bot.quietAt : 0)
  const early = c.now < due

  const mine = (fact: { bot: string; sha: string }): boolean =>
    fact.bot === name && fact.sha === c.heads.current.sha
  const asks = factsOf(c.ledger.facts, 'ask').filter(mine)
  const refusal = factsOf(c.ledger.facts, 'ask-refusal').findLast(mine)
  const automatic = policy.request && c.policy.mode !== 'observe' && !c.snapshot.pull.draft
  if (automatic && !c.ledger.settings.reviewRequests) {
    return later(`REVIEW_REQUEST_TOKEN is not set, so Clearhead cannot ask ${title}: ${byHand}`)
  }
  if (automatic && refusal)
    return later(`GitHub refused Clearhead's request (${refusal.message}): ${byHand}`)
  if (automatic && asks.length < MAX_ASKS) {
    if (early) return later(`Wait until ${when(due)}, when Clearhead asks ${title} again`, due)
    if (!ciPassed) return later(`Wait for CI to pass, when Clearhead asks ${title}`)
    // A request dated in the second of a push may be for either head, and so would its answer be.
    const distinct = c.heads.current.at + 1000
    if (c.now < distinct) return later(`Wait for ${title}`, distinct)
    return { now: true, at: null, next: `Wait for ${title}` }
  }
  if (early) return later(`After ${when(due)}, ${byHand}`, due)
  return later(
    state === 'silent' && bot.deadline ? `Wait for ${title} (to ask it, ${byHand})` : ask,
  )
}
