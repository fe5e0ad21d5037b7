/**
 * Remembers who the last pass found to be outsiders (people with no part in the pull request or its
 * repository). A webhook from one of them can then be recognised without a request to GitHub.
 */
import type { Policy } from '../../policy/index.ts'
import type { Account } from '../inputs/account.ts'
import type { Snapshot } from '../inputs/snapshot.ts'
import type { Trust } from './trust.ts'

/** All logins are in lower case. */
export interface KnownOutsiders {
  outsiders: string[]
  /** If it is set, every other person is an outsider. */
  insiders?: string[]
  /** The author, if they lack write access. */
  author?: string
}

const MAX_REMEMBERED = 200

export function knownOutsidersOf(
  actors: Account[],
  writers: Map<string, unknown> | null,
  {
    policy,
    trust,
    pull,
    teams,
  }: { policy: Policy; trust: Trust } & Pick<Snapshot, 'pull' | 'teams'>,
): KnownOutsiders {
  const loginOf = ({ login }: Account): string => login.toLowerCase()
  const named = (policy.review.reviewers ?? []).flatMap((entry) => teams[entry] ?? entry)
  const involved = [...actors.filter((one) => !trust.isOutsider(one)), ...trust.contributors]
  return {
    outsiders: actors
      .filter((one) => trust.isOutsider(one))
      .map(loginOf)
      .slice(-MAX_REMEMBERED),
    insiders: writers ? [...writers.keys(), ...named, ...involved.map(loginOf)] : undefined,
    author: trust.authorIsOutsider ? loginOf(pull.author) : undefined,
  }
}

export function isKnownOutsider({ outsiders, insiders }: KnownOutsiders, login: string): boolean {
  if (login.endsWith('[bot]')) return false
  return insiders ? !insiders.includes(login) : outsiders.includes(login)
}
