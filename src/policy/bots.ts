/**
 * Describes every bot that a policy lists in one way, whether Clearhead has a parser for it (a
 * built-in bot) or knows it only from the policy (a configured bot).
 */
import { BOT_NAMES, botNamed, botOfCheck, isBuiltIn, REVIEWERS } from '../reviewers/index.ts'
import type { Reviewer } from '../reviewers/types.ts'
import type { BotPolicy } from './schema.ts'

type Listing = { bots: Record<string, BotPolicy | undefined> }

export type BotProfile = Pick<
  Reviewer,
  'title' | 'logins' | 'checks' | 'request' | 'fullRequest' | 'reacts'
>

export function botProfile({ bots }: Listing, name: string): BotProfile {
  if (isBuiltIn(name)) return REVIEWERS[name]
  const { login = '', ask, check } = bots[name] ?? {}
  return {
    title: name,
    logins: [login],
    checks: check ? [check] : [],
    request: ask ? { comment: ask } : { reviewer: login },
    reacts: false,
  }
}

/** The built-in bots come first, in a fixed order. */
export function listedBots({ bots }: Listing): [name: string, bot: BotPolicy][] {
  const names = [...BOT_NAMES, ...Object.keys(bots).filter((name) => !isBuiltIn(name))]
  return names.flatMap((name) => {
    const bot = bots[name]
    return bot ? [[name, bot]] : []
  })
}

/** The policy's name for the bot with this login. Null if the policy does not list it. */
export function listedBot({ bots }: Listing, login: string): string | null {
  if (!login.endsWith(']')) return null
  const builtIn = botNamed(login)
  if (builtIn) return bots[builtIn] ? builtIn : null
  const account = login.toLowerCase()
  return Object.keys(bots).find((name) => bots[name]?.login === account) ?? null
}

/** The bot that its `on_unavailable` names, if it names one. */
export function standInOf({
  on_unavailable: name,
}: Pick<BotPolicy, 'on_unavailable'>): string | null {
  return name === 'escalate' || name === 'proceed' ? null : name
}

type NamedCheck = { name: string; by: { login: string } }

/** The listed bot whose review this check reports. Anyone can use the name, so the account must match. */
export function reviewOfCheck(policy: Listing, { name, by }: NamedCheck): string | null {
  const bot = listedBot(policy, by.login)
  return bot && botProfile(policy, bot).checks.includes(name) ? bot : null
}

/** The bot whose check this is, or looks like. Such a check is a review, and not CI. */
export function botBehindCheck(policy: Listing, check: NamedCheck): string | null {
  return botOfCheck(check.name) ?? reviewOfCheck(policy, check)
}
