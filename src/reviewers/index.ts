/** Lists the review bots that Clearhead knows, and sends each text to the parser for its author. */

import { prose, withoutCode } from '../text/markdown.ts'
import { withoutFirstCall } from '../text/mentions.ts'
import { bugbot } from './bots/bugbot.ts'
import { claude } from './bots/claude.ts'
import { coderabbit } from './bots/coderabbit.ts'
import { codex } from './bots/codex.ts'
import { copilot } from './bots/copilot.ts'
import { gemini } from './bots/gemini.ts'
import { greptile } from './bots/greptile.ts'
import { readApp } from './parsing/apps.ts'
import { gradedByTitle, readPerson } from './parsing/human-review.ts'
import {
  bounded,
  covering,
  found,
  MAX_BOT_FINDINGS,
  MAX_PERSON_FINDINGS,
  NONE,
  naming,
} from './parsing/reading.ts'
import { readVerdict } from './parsing/verdict.ts'
import { withUnread } from './scan/unread.ts'
import type { Reading, Reviewer, Text } from './types.ts'

/** The known bots, keyed by the name that a policy uses for each. */
export const REVIEWERS = {
  codex,
  coderabbit,
  copilot,
  gemini,
  bugbot,
  greptile,
  claude,
} satisfies Record<string, Reviewer>

export type BotName = keyof typeof REVIEWERS
export const BOT_NAMES = Object.keys(REVIEWERS) as [BotName, ...BotName[]]

export function isBuiltIn(name: string): name is BotName {
  return Object.hasOwn(REVIEWERS, name)
}

/** `login` is in REST spelling. A person can register a bot's name, but never with `[bot]`. */
export function botNamed(login: string): BotName | null {
  const account = login.toLowerCase()
  return BOT_NAMES.find((bot) => REVIEWERS[bot].logins.includes(account)) ?? null
}

/** Anyone can give a check this name: `readText` trusts it only from the bot's own account. */
export function botOfCheck(name: string): BotName | null {
  return BOT_NAMES.find((bot) => REVIEWERS[bot].checks.includes(name)) ?? null
}

export function readText(login: string, text: Text): Reading {
  const bot = botNamed(login)
  // An App may run other checks besides its review.
  if (text.kind === 'check' && botOfCheck(text.name) !== bot) return NONE
  if (bot) return bounded(readBot(REVIEWERS[bot], text), MAX_BOT_FINDINGS)
  const isApp = login.endsWith('[bot]')
  const reading = withVerdict(isApp ? readApp(text) : readPerson(text), text, false)
  return bounded(reading, isApp ? MAX_BOT_FINDINGS : MAX_PERSON_FINDINGS)
}

/**
 * Reads the summary that a bot keeps in a description. The author may have written text between the
 * bot's markers beforehand, so the result is never `clean`.
 */
export function readSummary(name: BotName, description: string): Reading {
  const bot = REVIEWERS[name]
  if (!bot.inDescription) return NONE
  const { start, end } = bot.inDescription
  const readings = description
    .split(start)
    .slice(1)
    .map((part) => readBot(bot, { kind: 'comment', body: part.split(end, 1)[0] ?? '' }))
  const findings = readings.flatMap((one) => (one.type === 'finding' ? one.findings : []))
  // Sections that name different commits leave the summary with none, so its time places it.
  const [sha, other] = new Set(readings.flatMap((one) => one.sha ?? []))
  const reading = findings.length > 0 ? bounded(found(findings), MAX_BOT_FINDINGS) : NONE
  return naming(other ? undefined : sha, reading)
}

function readBot(bot: Reviewer, text: Text): Reading {
  const read = bot.read(text)
  const opensThread = text.kind === 'inline' && read.type === 'finding'
  const parsed = opensThread ? { ...read, findings: read.findings.map(gradedByTitle) } : read
  const reading = withVerdict(withUnread(parsed, text, bot.vocabulary), text, true)
  if (reading.type !== 'none' || reading.wrapper || reading.void || reading.declined) return reading
  if (text.kind !== 'review' && text.kind !== 'comment') return reading
  const [first] = prose(text.body)
  // A comment that opens with a mention or a quote answers someone.
  const chats =
    text.kind === 'comment' && (/^\W{0,2}@\w/.test(first ?? '') || /^> [^[]/.test(text.body))
  const known = !text.body.trim() || chats || bot.chatter.test(text.body) || readVerdict(text.body)
  return known ? reading : { ...reading, unrecognised: true }
}

/** Combines what a text says in words with its structured verdict, if it has one. */
function withVerdict(own: Reading, text: Text, byKnownBot: boolean): Reading {
  const verdict = text.kind === 'review' || text.kind === 'comment' ? readVerdict(text.body) : null
  if (!verdict || (own.type === 'none' && own.void)) return own

  if (verdict.type === 'finding') {
    const others = own.type === 'finding' ? own.findings : []
    const range = { sha: verdict.sha ?? own.sha, since: own.since }
    return covering(range, found([...verdict.findings, ...others]))
  }
  if (own.type === 'clean') return covering({ since: own.since }, verdict)
  if (own.type === 'none') return own.wrapper || verdict.type === 'none' ? own : verdict
  // The small remarks that a person writes beside a SHIP are its advisories.
  const advisory =
    !byKnownBot &&
    own.type === 'finding' &&
    own.findings.every(({ severity }) => severity === 'minor' || severity === 'nit')
  return advisory && verdict.type === 'clean' ? verdict : own
}

/** The bots whose review this comment may start. They read raw text, so a quoted trigger counts. */
export function triggersIn(body: string): BotName[] {
  return BOT_NAMES.filter((bot) => REVIEWERS[bot].trigger?.test(body))
}

/** The bots that this comment really asks: outside quotes, code and HTML comments. */
export function requestsIn(body: string): BotName[] {
  const triggered = triggersIn(body)
  if (triggered.length === 0) return triggered
  const lines = prose(body).map(withoutCode)
  return triggered.filter((bot) =>
    lines.some((line) => {
      // Plain words ask only at the start of a line: "the last bugbot run" asks for nothing.
      const match = REVIEWERS[bot].trigger?.exec(line)
      return match && (match.index === 0 || match[0].startsWith('@'))
    }),
  )
}

/** Whether a text holds any word beside its triggers or, if it has none, beside its first call. */
export function saysMore(body: string): boolean {
  const triggers = triggersIn(body).flatMap((bot) => REVIEWERS[bot].trigger ?? [])
  const rest = triggers[0]
    ? triggers.reduce((text, trigger) => text.replace(trigger, ''), body)
    : withoutFirstCall(body)
  return /[\p{L}\p{N}]/u.test(rest.replace(/\b(?:please|review)\b/gi, ''))
}
