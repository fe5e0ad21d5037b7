import { prose, withoutCode } from '../text/markdown.ts'
import { bugbot } from './bugbot.ts'
import { claude } from './claude.ts'
import { coderabbit } from './coderabbit.ts'
import { codex } from './codex.ts'
import { copilot } from './copilot.ts'
import { gemini } from './gemini.ts'
import { greptile } from './greptile.ts'
import { readPerson } from './people.ts'
import { found, NONE, naming } from './reading.ts'
import type { Reading, Reviewer, Text } from './types.ts'
import { readVerdict } from './verdict.ts'

/** Keyed by the name that a policy uses. */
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
  const own = bot ? REVIEWERS[bot].read(text) : readPerson(text)
  const verdict = text.kind === 'review' || text.kind === 'comment' ? readVerdict(text.body) : null
  if (!verdict || (own.type === 'none' && own.void)) return own

  if (verdict.type === 'finding') {
    const others = own.type === 'finding' ? own.findings : []
    return naming(verdict.sha ?? own.sha, found([...verdict.findings, ...others]))
  }
  if (own.type === 'clean') return verdict
  if (own.type === 'none') return own.wrapper || verdict.type === 'none' ? own : verdict
  // The small remarks that a person writes beside a SHIP are its advisories.
  const advisory =
    !bot &&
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
