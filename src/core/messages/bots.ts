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
    `${answer(p)} is ambiguous: it names no commit, and came ${sayPlacement(p.where)}.`,
  stale: (p: Answer) =>
    `${answer(p)} ${'sha' in p.where ? 'is for' : 'came'} ${sayPlacement(p.where)}.`,
  unavailable: ({ bot, head, notice }: Bot & Head & { notice: string }) =>
    sentence(`${bot} is unavailable for ${short(head)}: ${notice}`),
  'timed-out': ({ bot, head, at }: Bot & Head & Due) =>
    `${bot} is unavailable for ${short(head)}: no answer by ${when(at)}.`,
}

const byHand = ({ request }: Ask): string =>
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
}

export function sayAwaited(bots: AwaitedBot[]): string {
  const sentences = bots.map(({ state, unrecognised }) => {
    if (!unrecognised) return sayBotState(state)
    const link = unrecognised.url ? `: ${unrecognised.url}` : '.'
    return `${sayBotState(state)} ${state.bot} posted something that Clearhead does not recognise${link}`
  })
  return sentences.join(' ')
}
