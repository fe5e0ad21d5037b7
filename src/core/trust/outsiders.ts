/**
 * Outsiders are people with no part in a pull request or its repository. This file says how much they may
 * use, and remembers who they are, so that a webhook from one is recognised without a request to GitHub.
 */
import type { Policy } from '../../policy/index.ts'
import type { Account } from '../inputs/account.ts'
import type { Snapshot } from '../inputs/snapshot.ts'
import type { Trust } from './trust.ts'

/** What all outsiders may use between them. */
export const OUTSIDERS_GET = {
  /** Of an installation's hourly quota, and how many requests at once on top of that. */
  shareOfQuota: 0.15,
  burst: 250,
  /** Calls to the API or the pages that make the App ask GitHub, for each installation. */
  callsAnHour: 30,
  /** Passes in a row on one pull request before each further one is delayed. */
  promptPasses: 8,
  /** Events whose facts are stored between two passes. */
  eventsBetweenPasses: 20,
  /** Stored posts on one pull request, of each of these: the first that address a bot, the last such, and others. */
  postsOfAKind: 10,
  /** Facts of a pull request that one of them opened. */
  facts: 1000,
  /** Refusals on one pull request, after which their commands are ignored. */
  refusals: 10,
  /** Answers to `help` and `status`, for an author. */
  answers: 3,
}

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
