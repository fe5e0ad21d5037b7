/** Tells whether two accounts are the same, or belong to the same bot. */
import { type BotName, botNamed } from '../../reviewers/index.ts'
import { type Account, isApp, isGhost } from '../inputs/account.ts'

/** Accounts under which a review bot writes code. */
const CODING_ACCOUNTS = new Map<string, BotName>([['copilot-swe-agent[bot]', 'copilot']])

export function distinct(accounts: Account[]): Account[] {
  return [...new Map(accounts.map((account) => [account.id, account])).values()]
}

export function byLogin(login: string): Account {
  return { id: -1, login }
}

/** A check run names its App by login alone, and a person keeps their id through a rename. */
export function sameAccount(a: Account, b: Account): boolean {
  if (isGhost(a) || isGhost(b)) return false
  if (a.id > 0 && b.id > 0) return a.id === b.id
  return a.login.toLowerCase() === b.login.toLowerCase()
}

/** All accounts of one bot are one actor. */
export function sameActor(a: Account, b: Account): boolean {
  if (sameAccount(a, b)) return true
  if (!isApp(a) || !isApp(b)) return false
  const botOf = ({ login }: Account): string =>
    botNamed(login) ?? CODING_ACCOUNTS.get(login.toLowerCase()) ?? login.toLowerCase()
  return botOf(a) === botOf(b)
}
