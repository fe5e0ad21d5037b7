/** What a review bot that is awaited has done so far, and what to do about it. */
import type { Reviewer } from '../../reviewers/types.ts'
import { sentence, short, when } from '../../text/words.ts'
import { type Coded, type Head, wordsFrom } from './coded.ts'
import { type PlacementReason, sayPlacement } from './placements.ts'

type Bot = { bot: string }
type Answer = Bot & { reaction: boolean; where: PlacementReason }
type Ask = Bot & { request: Reviewer['request'] }
type Due = { at: string }

const answer = ({ bot, reaction }: Answer): string => `${bot}'s ${reaction ? '👍' : 'clean answer'}`

export const BOT_STATES = {
  silent: ({ bot, head }: Bot & Head) => `${bot} has not reviewed ${short(head)}.`,
  requested: ({ bot, head }: Bot & Head) =>
    `${bot} was asked to review ${short(head)}, and has not answered.`,
  reviewing: ({ bot, head }: Bot & Head) => `${bot} is reviewing ${short(head)}.`,
  findings: ({ bot, head }: Bot & Head) => `${bot} raised findings on ${short(head)}.`,
  reviewed: ({ bot, head }: Bot & Head) =>
    `${bot} reviewed ${short(head)}, but did not approve it.`,
  empty: ({ bot, head }: Bot & Head) =>
    `${bot}'s review of ${short(head)} announced findings, but GitHub shows none.`,
  ambiguous: (p: Answer) =>
    `${answer(p)} is ambiguous: it names no ${p.where.code === 'maybe-earlier-base' ? 'base' : 'commit'}, and came ${sayPlacement(p.where)}.`,
  stale: (p: Answer) =>
    `${answer(p)} ${'sha' in p.where ? 'is for' : 'came'} ${sayPlacement(p.where)}.`,
  unavailable: ({ bot, head, notice }: Bot & Head & { notice: string }) =>
    sentence(`${bot} is unavailable for ${short(head)}: ${notice}`),
  'timed-out': ({ bot, head, at }: Bot & Head & Due) =>
    `${bot} is unavailable for ${short(head)}: no answer by ${when(at)}.`,
}

export const byHand = ({ request }: Pick<Ask, 'request'>): string =>
  'comment' in request
    ? `comment "${request.comment}"`
    : `request a review from ${request.reviewer}`

/** Each is a sentence without its full stop, so that a gate can add an alternative. */
export const BOT_ADVICE = {
  wait: ({ bot }: Bot) => `Wait for ${bot}`,
  'wait-or-ask': (p: Ask) => `Wait for ${p.bot} (to ask it, ${byHand(p)})`,
  'wait-for-ci': ({ bot }: Bot) => `Wait for CI to pass, when Clearhead asks ${bot}`,
  'wait-for-retry': ({ bot, at }: Bot & Due) =>
    `Wait until ${when(at)}, when Clearhead asks ${bot} again`,
  ask: (p: Ask) => `Ask ${p.bot} for a review: ${byHand(p)}`,
  'ask-later': (p: Ask & Due) => `After ${when(p.at)}, ${byHand(p)}`,
  'fix-or-answer': (p: Ask) => `Push a fix, or answer the findings and ${byHand(p)}`,
  'no-token': (p: Ask) =>
    `REVIEW_REQUEST_TOKEN is not set, so Clearhead cannot ask ${p.bot}: ${byHand(p)}`,
  'request-refused': (p: Ask & { message: string }) =>
    `GitHub refused Clearhead's request (${p.message}): ${byHand(p)}`,
}

export type BotState = Coded<typeof BOT_STATES>
export type BotAdvice = Coded<typeof BOT_ADVICE>
export const sayBotState = wordsFrom(BOT_STATES)
export const sayBotAdvice = wordsFrom(BOT_ADVICE)

export interface AwaitedBot {
  state: BotState
  /** Its latest text that Clearhead does not recognise. */
  unrecognised?: { url: string | null }
  /** What its stand-in has done so far, or why that may not stand in. */
  standIn?: Bot & ({ state: BotState } | { bar: StandInBar })
}

/** Why a stand-in may not review this head. */
export type StandInBar =
  'authors-side' | 'answered' | 'paused' | 'instructed' | 'flooded' | 'declined' | 'not-asked'

const BARS: Record<StandInBar, (first: string) => string> = {
  'authors-side': () => "it is on the author's side",
  answered: (first) => `${first} has already reviewed this head`,
  paused: (first) => `${first} was paused, and not by a trusted person`,
  instructed: (first) =>
    `a comment from the author's side or an outsider gave ${first} instructions`,
  flooded: (first) => `many pushes or requests may have used up ${first}'s limit`,
  declined: (first) => `${first}'s notice is about this pull request, and not about an outage`,
  'not-asked': (first) => `${first} has yet to be asked about this head`,
}

function sayStandIn({ state, standIn }: AwaitedBot): string | undefined {
  if (!standIn) return undefined
  return 'bar' in standIn
    ? `${standIn.bot} does not stand in, because ${BARS[standIn.bar](state.bot)}.`
    : `${standIn.bot} stands in. ${sayBotState(standIn.state)}`
}

function sayUnrecognised({ state, unrecognised }: AwaitedBot): string | undefined {
  const link = unrecognised?.url ? `: ${unrecognised.url}` : '.'
  return unrecognised && `${state.bot} posted something that Clearhead does not recognise${link}`
}

export function sayAwaited(bots: AwaitedBot[]): string {
  return bots
    .flatMap((bot) => [sayBotState(bot.state), sayStandIn(bot) ?? [], sayUnrecognised(bot) ?? []])
    .flat()
    .join(' ')
}
