/**
 * Works out the state of each review bot on the current head. The latest signal decides: a new
 * request after a clean answer means that the bot is awaited again.
 */

import {
  type BotPolicy,
  type BotProfile,
  botProfile,
  listedBots,
  type Policy,
} from '../../policy/index.ts'
import { isAnswer, quietAt, type Signal } from '../heads/attribution.ts'
import type { Post } from '../inputs/snapshot.ts'
import { type BotContext, botSignals } from './bot-signals.ts'
import { REVIEW_LAG } from './bot-texts.ts'

export interface BotStanding {
  name: string
  title: string
  profile: BotProfile
  policy: BotPolicy
  signals: Signal[]
  state:
    | 'clean'
    | 'findings'
    | 'reviewed'
    | 'reviewing'
    | 'requested'
    | 'ambiguous'
    | 'empty'
    | 'silent'
    | 'unavailable'
  /** The signal behind `state`. */
  signal: Signal | null
  /** It has reviewed this head and raised nothing that blocks. */
  clears: boolean
  answered: boolean
  /** When the present state began. */
  since: number
  /** When waiting for it runs out. Null if nothing has started a review. */
  deadline: number | null
  /** When a review that announced findings and shows none stops counting as under way. */
  emptyAt: number | null
  /** The bot's latest text on this head that Clearhead could not interpret. */
  unrecognised: Post | null
  /** Of `ambiguous`: until this time, another such answer would be ambiguous too. */
  quietAt: number
  /** Of `unavailable`: the bot's notice, or null after a timeout, and when asking again makes sense. */
  outage: { notice: string | null; until: number } | null
}

export function botStandings(policy: Policy, context: BotContext): BotStanding[] {
  return listedBots(policy).map(([name, bot]) =>
    standingOf(name, bot, botProfile(policy, name), context),
  )
}

function standingOf(
  name: string,
  policy: BotPolicy,
  profile: BotProfile,
  context: BotContext,
): BotStanding {
  const { heads, snapshot, now } = context
  const { signals, history, thumbHistory, unrecognised, ...started } = botSignals(
    name,
    policy,
    context,
  )
  const latest = signals.findLast((signal) => signal.status === 'counted') ?? null
  const starts = started.starts.filter((start) => start.head.index >= heads.oldestCovered.index)
  const began = [...starts.map((start) => start.at), ...(latest ? [latest.at] : [])]
  const standing: BotStanding = {
    name,
    title: profile.title,
    profile,
    policy,
    signals,
    state: 'silent',
    signal: latest,
    clears: false,
    answered: false,
    since: Math.max(heads.oldestCovered.at, snapshot.pull.createdAt, ...began),
    deadline: null,
    emptyAt: null,
    unrecognised,
    quietAt: 0,
    outage: null,
  }

  if (latest && isAnswer(latest)) {
    const clears = latest.kind === 'clean' || !!latest.nonBlocking
    return { ...standing, state: latest.kind, clears, answered: true }
  }
  const doubtful = signals.findLast((signal) => signal.status === 'ambiguous')
  if (doubtful && doubtful.at > (latest?.at ?? 0)) {
    const placedBy = doubtful.form === 'reaction' ? thumbHistory : history
    const quiet = doubtful.quietAt ?? quietAt(heads.oldestCovered, now, heads, placedBy)
    return { ...standing, state: 'ambiguous', signal: doubtful, since: doubtful.at, quietAt: quiet }
  }
  const reading = latest?.record?.post.reading
  if (latest && reading?.type === 'unavailable') {
    const wait = reading.retryAfterSeconds ? reading.retryAfterSeconds * 1000 : history.timeout
    const outage = { notice: reading.reason, until: latest.at + wait }
    return { ...standing, state: 'unavailable', since: latest.at, outage }
  }

  if (latest) standing.state = latest.kind === 'progress' ? 'reviewing' : 'requested'
  if (latest?.empty) {
    if (now < latest.at + REVIEW_LAG) standing.emptyAt = latest.at + REVIEW_LAG
    else standing.state = 'empty'
  }
  if (began.length === 0 || snapshot.pull.draft) return standing
  const deadline = standing.since + history.timeout
  if (now < deadline) return { ...standing, deadline }
  const outage = { notice: null, until: deadline }
  return { ...standing, state: 'unavailable', since: deadline, outage }
}
