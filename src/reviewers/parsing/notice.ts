/**
 * Recognises a bot's notice: a text that says that it is still reviewing, or that it cannot review.
 */
import { type Line, scan } from '../../text/markdown.ts'
import { excerpt } from '../../text/quote.ts'
import type { Reading } from '../types.ts'
import { NONE, PROGRESS, plain } from './reading.ts'

const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 }
const WAIT =
  /\b(?:wait|available in|try again in|retry in|resets? in)(?: up to| about| for)? ((?:\d{1,5} ?(?:second|minute|hour|day)s?(?:,? and |,? )?){1,4})/i

/** `notice` is the text that may state when to come back. */
export function unavailable(reason: string, notice = ''): Reading {
  const wait = WAIT.exec(notice.replaceAll('*', ''))?.[1]?.toLowerCase()
  const reading = { type: 'unavailable', reason: excerpt(plain(reason)) } as const
  if (!wait) return reading
  let retryAfterSeconds = 0
  for (const [, count, unit = ''] of wait.matchAll(/(\d+) ?([smhd])/g)) {
    retryAfterSeconds += Number(count) * (SECONDS[unit] ?? 0)
  }
  return { ...reading, retryAfterSeconds }
}

/** The first line that a reader sees. An alert box counts, though it is written as a quote. */
export function opening(lines: readonly Line[]): string {
  const [first, second] = lines.filter(
    ({ kind, text }) => (kind === 'prose' || kind === 'quote') && text,
  )
  if (first?.kind === 'prose') return plain(first.text)
  return /^\[![A-Z]+\]$/.test(first?.text ?? '') ? plain(second?.text) : ''
}

/** Only the opening line makes a notice, since reviews quote these phrases too. */
export function refusal(lines: readonly Line[], phrase: RegExp, body: string): Reading | null {
  const line = opening(lines)
  return phrase.test(line) ? unavailable(line, body) : null
}

/** What a check says by its state alone. Success says nothing: bots report it whatever happened. */
export function checkState(check: { conclusion: string | null; body: string }): Reading {
  const { conclusion, body } = check
  if (conclusion === null || conclusion === 'pending') return PROGRESS
  if (conclusion === 'success' || conclusion === 'neutral') return NONE
  return unavailable(opening(scan(body)) || `Its check ended as ${conclusion}`, body)
}
