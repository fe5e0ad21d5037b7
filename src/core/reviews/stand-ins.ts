/**
 * Decides when one bot reviews a head in place of another, which is unavailable. The first bot is the
 * owners' choice, so an outage counts only if the author's side and outsiders did not bring it about.
 */

import { standInOf } from '../../policy/index.ts'
import { mentionsIn } from '../../text/mentions.ts'
import { MINUTE } from '../../util/time.ts'
import type { Basics } from '../basics.ts'
import type { Account } from '../inputs/account.ts'
import { isApp } from '../inputs/account.ts'
import { factsOf } from '../inputs/facts.ts'
import type { StandInBar } from '../messages/bots.ts'
import type { Request } from '../trust/requests.ts'
import { byLogin } from '../trust/rules.ts'
import type { BotStanding } from './bots.ts'

export interface StandIn {
  bot: BotStanding
  /** Null if it stands in. */
  bar: StandInBar | null
}

type Context = Pick<Basics, 'snapshot' | 'ledger' | 'heads' | 'trust'>

/** Notices that blame the change or whoever asked, both of which the author's side chooses. */
const DECLINED = /skip|too (?:large|many)|no reviewable|any files|exceeds|cancel|who requested/i
const LIMITED = /limit|quota|credits|trial has ended|deactivated|sunset/i
const FAILED = /error|fail|went wrong|timed.out|couldn't run|unable to/i
const PAUSED = /pause/i
const STOPS = /\b(?:pause|ignore|skip|stop|disable|mute)\b/i
const RESUMES = /\bresume\b/i

/** More pushes and requests than an agent makes in honest work, and enough to use up a rate limit. */
const FLOOD = { requestsOnHead: 2, lasts: 60 * MINUTE, pushes: 5, pushedWithin: 10 * MINUTE }
/** For this long, what a bot posts may be what a comment told it to post. */
const OBEYS_FOR = 30 * MINUTE

/** Null unless `first` is unavailable and the policy names a stand-in for it. */
export function standInFor(first: BotStanding, bots: BotStanding[], c: Context): StandIn | null {
  const bot = bots.find(({ name }) => name === standInOf(first.policy))
  return bot && first.state === 'unavailable' ? { bot, bar: barTo(bot, first, c) } : null
}

function barTo(standIn: BotStanding, first: BotStanding, c: Context): StandInBar | null {
  if (!c.trust.mayClear(standIn.name)) return 'authors-side'
  if (hasObjected(first)) return 'answered'
  const requests = c.trust.requestsTo(accountOf(first), Infinity)
  const pause = standingPause(requests)
  if ((pause && !isTrusted(pause.by, c)) || isStoppedInDescription(first, c)) return 'paused'
  const doubtful = requests.filter(({ by, at }) => at <= first.since && !isTrusted(by, c))
  if (isInstructed(first, doubtful, c)) return 'instructed'
  if (isFlooded(first, doubtful, c)) return 'flooded'
  return barOfOutage(first, !!pause, c)
}

const accountOf = ({ profile }: BotStanding): Account => byLogin(profile.logins[0] ?? '')

function isTrusted(account: Account, { trust }: Context): boolean {
  return trust.may('lift', account)
}

/** Asking until the bot's quota ends must not trade its verdict for another's. */
function hasObjected({ signals }: BotStanding): boolean {
  return signals.some(
    ({ kind, status, nonBlocking }) =>
      status === 'counted' && (kind === 'findings' || kind === 'reviewed') && !nonBlocking,
  )
}

function standingPause(requests: Request[]): Request | undefined {
  const last = requests.findLast(({ calls }) => STOPS.test(calls) || RESUMES.test(calls))
  return last && STOPS.test(last.calls) ? last : undefined
}

/** CodeRabbit, for one, reviews nothing while the description says "@coderabbitai ignore". */
function isStoppedInDescription(first: BotStanding, { snapshot, trust }: Context): boolean {
  return snapshot.description.text
    .split('\n')
    .some(
      (line) =>
        STOPS.test(line) && trust.addresses({ mentions: mentionsIn(line) }, accountOf(first)),
    )
}

/** A bot that chats can be told to post a notice, or to keep quiet. */
function isInstructed(first: BotStanding, doubtful: Request[], { heads }: Context): boolean {
  const from = first.outage?.notice === null ? heads.oldestCovered.at : first.since - OBEYS_FOR
  return doubtful.some(({ at, plain }) => at >= from && !plain)
}

function isFlooded({ since }: BotStanding, doubtful: Request[], { heads }: Context): boolean {
  const asked = doubtful.flatMap(({ at }) => (at > since - FLOOD.lasts ? heads.at(at).index : []))
  const pushes = heads.all.filter(({ at }) => at <= since && at > since - FLOOD.pushedWithin)
  return (
    pushes.length > FLOOD.pushes ||
    asked.some((head) => asked.filter((other) => other === head).length > FLOOD.requestsOnHead)
  )
}

/** A notice that Clearhead cannot classify allows no stand-in. */
function barOfOutage(first: BotStanding, pausedByTrusted: boolean, c: Context): StandInBar | null {
  const notice = first.outage?.notice ?? null
  if (notice !== null) {
    if (PAUSED.test(notice)) return pausedByTrusted ? null : 'paused'
    if (DECLINED.test(notice)) return 'declined'
    if (LIMITED.test(notice)) return null
    if (!FAILED.test(notice)) return 'declined'
  }
  return hadItsChance(first, c) ? null : 'not-asked'
}

/**
 * Whether silence or an error is the bot's own failure. Many bots review no push unless they are asked,
 * and ignore outsiders, Apps and edited comments.
 */
function hadItsChance({ signals }: BotStanding, c: Context): boolean {
  const { snapshot, heads, trust } = c
  const disturbedAt = Math.max(0, ...disturbances(c))
  const isHeard = (by: Account): boolean =>
    !isApp(by) && !(trust.authorIsOutsider && trust.isAuthor(by))
  const asked = signals.some(
    ({ kind, status, at, by, record }) =>
      kind === 'request' &&
      status === 'counted' &&
      at > disturbedAt &&
      at >= heads.current.at &&
      isHeard(by) &&
      (!record || (record.live && !record.post.edited)),
  )
  return asked || (heads.all.length === 1 && !disturbedAt && isHeard(snapshot.pull.author))
}

/** A review fails if its pull request is closed or a draft, and the description can tell a bot to skip it. */
function disturbances(c: Context): number[] {
  const { snapshot, ledger } = c
  const returns = snapshot.events.filter(({ kind }) => kind === 'reopened' || kind === 'ready')
  const edits = factsOf(ledger.facts, 'description').filter(
    ({ at, by }) => at > snapshot.pull.createdAt && (!by || mayHaveSilenced(by, c)),
  )
  return [...returns, ...edits].map(({ at }) => at)
}

/** Review bots write their summaries into the description. */
function mayHaveSilenced(editor: Account, c: Context): boolean {
  return c.trust.onAuthorsSide(editor) || !(c.trust.bot(editor) || isTrusted(editor, c))
}
