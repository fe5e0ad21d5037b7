/** Who may do what. An account that holds none of the roles listed for an act has no power over it. */

import { type BotName, botNamed } from '../../reviewers/index.ts'
import { type Account, isApp, isGhost } from '../inputs/account.ts'

/** An account can hold several roles on one pull request. A deleted account holds none. */
export const ROLES = [
  /** It raised the obstacle in question, and nobody else is known to act under its login. */
  'source',
  /** It has the source's login, and that login is not listed as shared. An agent may still be using it. */
  'same-login',
  /** A person with write access who is not on the author's side, an agent identity or shared. */
  'trusted-person',
  /** An App in `authority.apps` that is not on the author's side. */
  'listed-app',
  /** An owner on the author's side, where `authority.allow_author` is set. */
  'allowed-owner',
  /** The author, a pusher, or the identity of an agent that the description ever named. */
  'author-side',
  /** Any account that is known to be outside the author's side. */
  'independent',
  /** It has write access, or is an App in `review.reviewers` or `authority.apps`. */
  'writer',
  /** GitHub Actions, or a login in `ci.reporters`. */
  'ci-reporter',
] as const
export type Role = (typeof ROLES)[number]

export const MAY = {
  /** Remove a blocking label, dismiss a review, or resolve, edit or delete a finding. */
  lift: ['source', 'trusted-person', 'listed-app', 'allowed-owner'],
  'resolve-after-push': ['source', 'trusted-person', 'listed-app', 'author-side'],
  /** GitHub itself lets only Apps and people with write access report. */
  'report-ci': ['independent', 'ci-reporter'],
  /** The account must also be a reviewer, or a bot whose role is `clears`. */
  'clear-external-lane': ['independent'],
  /** Ask a bot for a review, in a way that suspends its answer and restarts its timeout. */
  'ask-for-review': ['author-side', 'writer'],
  /** Approve a change that needs a person. */
  'supply-person': ['trusted-person'],
  hold: ['writer'],
  /** From the author's side, such a release counts only once a person has approved. */
  'release-own-hold': ['same-login'],
} as const satisfies Record<string, readonly Role[]>

export type Act = keyof typeof MAY
export const ACTS = Object.keys(MAY) as Act[]

// Tells whether two accounts are the same, or belong to the same bot.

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
