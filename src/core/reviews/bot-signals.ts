/**
 * Collects the signals of one review bot: its answers, its notices and the requests made of it.
 * Each is placed on a head. An answer is clean or has findings. A notice says only that the bot is
 * working or unavailable.
 */

import type { BotPolicy } from '../../policy/index.ts'
import { isBuiltIn, REVIEWERS } from '../../reviewers/index.ts'
import type { Basics } from '../basics.ts'
import type { Finding } from '../findings/raised.ts'
import {
  isAnswer,
  type Placement,
  placeByTime,
  placePost,
  placeUnnamed,
  quietAt,
  type ReviewHistory,
  type Signal,
  saidSince,
  startsOf,
  unlessOfEarlierBase,
  unlessOfOtherChange,
  withThumbs,
} from '../heads/attribution.ts'
import { type Account, GHOST, isApp } from '../inputs/account.ts'
import { factsOf } from '../inputs/facts.ts'
import { isOwnText, type PostRecord, writtenAt } from '../inputs/records.ts'
import type { Post } from '../inputs/snapshot.ts'
import type { PlacementReason } from '../messages/placements.ts'
import type { Trust } from '../trust/trust.ts'
import { hiddenNotice, isNotice, timesOfAnswers, without, withRatings } from './bot-texts.ts'
import { withoutAfterwords, withPlainAnswers } from './configured.ts'

export interface BotContext extends Basics {
  raised: Finding[]
}

interface BotSignals {
  signals: Signal[]
  history: ReviewHistory
  /** The history by which a 👍 is placed. */
  thumbHistory: ReviewHistory
  /** The starts that an outsider had no part in. Only these restart the bot's timeout. */
  starts: ReviewHistory['starts']
  /** The bot's latest text on this head that Clearhead could not interpret. */
  unrecognised: Post | null
}

export function botSignals(name: string, bot: BotPolicy, context: BotContext): BotSignals {
  const { snapshot, heads, trust, records } = context
  const all = [...records.values()].filter((record) => trust.bot(record.post.author) === name)
  const reactions = (
    isBuiltIn(name) && REVIEWERS[name].reacts ? (snapshot.reactions ?? []) : []
  ).filter(({ by }) => trust.bot(by) === name)
  const asked = requestsOf(name, context)
  const thumbs = reactions.flatMap(({ content, at }) => (content === '+1' ? at : []))
  const began = all
    .flatMap(({ versions }) => versions)
    .flatMap((post) => (post.reading.type === 'progress' && isOwnText(post) ? writtenAt(post) : []))
  const spoke = [...timesOfAnswers(all), ...thumbs]
  const declined = all.flatMap(({ versions }) => {
    const post = versions.findLast((one) => one.reading.type === 'unavailable' && isOwnText(one))
    return post ? writtenAt(post) : []
  })
  const forOutsider = answersOutsider(asked, context, bot, { spoke, began, declined })
  const aboutAsker = ({ reading }: Post): boolean =>
    reading.type === 'unavailable' && !!reading.asker
  const provoked = (post: Post): boolean =>
    isNotice(post) && forOutsider(writtenAt(post), post.reading)
  const own = all.flatMap((record) => without(record, provoked) ?? [])
  const findings = findingSignals(name, own, context)
  const refusals = all.flatMap(({ post }) => (aboutAsker(post) && isOwnText(post) ? post.at : []))
  const startsAt = (times: number[]): ReviewHistory['starts'] =>
    startsOf(heads, bot, snapshot.pull.createdAt, times)

  // One review can report in a review and in a comment, so only one of the two forms is counted.
  const reviewed = new Set(findings.filter((s) => s.form === 'review').map((s) => s.head.sha))
  const answers = findings.filter(
    (s) =>
      s.certain && (s.form === 'review' || (s.form === 'comment' && !reviewed.has(s.head.sha))),
  )
  const history: ReviewHistory = {
    starts: startsAt([
      ...asked.starts,
      ...asked.edits,
      ...unrefused(asked.outsiderStarts, refusals),
    ]),
    endings: answers.map(({ head, at }) => ({ sha: head.sha, at })),
    timeout: bot.timeout_seconds * 1000,
  }
  // A 👍 that the bot has withdrawn clears nothing, but still shows that its review ended.
  const remembered = factsOf(context.ledger.facts, 'thumb').filter((fact) => fact.bot === name)
  const thumbHistory = withThumbs(history, [...thumbs, ...remembered.map(({ at }) => at)], heads)

  const delivered = new Set(findings.map((signal) => signal.record?.key))
  const signals = [...findings, ...asked.requests]
  for (const record of own) {
    const signal = delivered.has(record.key)
      ? null
      : textSignal(name, record, findings, history, context)
    // A check on a shared head may be the review of the other pull request, against another base.
    const shared = signal?.form === 'check' && signal.kind === 'clean' && context.ledger.sharing[0]
    if (signal && !shared) signals.push(signal)
  }

  for (const { content, by, at } of reactions) {
    if (content === 'eyes' && forOutsider(at)) continue
    const base = { form: 'reaction', by, reviewerKey: name, at, since: at } as const
    // The bot removes its 👀 when the review ends, so one that is still there is about the current
    // head.
    if (content === 'eyes') {
      const placement = placeByTime(Math.max(at, heads.current.at), heads)
      const answered = signals.some((s) => s.at > at && ['clean', 'findings'].includes(s.kind))
      signals.push({
        ...base,
        ...(answered ? placeByTime(at, heads) : placement),
        kind: 'progress',
      })
    } else signals.push({ ...base, ...placeUnnamed(at, heads, thumbHistory), kind: 'clean' })
  }
  const said = own.flatMap(({ post, live }) => (live && isOwnText(post) ? post : []))
  const unrecognised = said.findLast(
    (post) =>
      post.reading.type === 'none' &&
      post.reading.unrecognised &&
      writtenAt(post) >= heads.oldestCovered.at,
  )
  const spoken = own.filter(({ post }) => post.kind !== 'check' || !context.ledger.sharing[0])
  const complete = isBuiltIn(name)
    ? withRatings(signals, REVIEWERS[name].rates, { ...context, own })
    : withPlainAnswers(signals, spoken, context)
  // A notice names no commit, so it may end the review of an earlier head.
  const endsItsHead = ({ kind, head, at }: Signal): boolean =>
    kind === 'unavailable' && quietAt(head, at, heads, history) <= at
  const endings = [
    ...complete.filter((signal) => (isAnswer(signal) && signal.certain) || endsItsHead(signal)),
    ...remembered.flatMap(({ at }) => {
      const { head, certain } = placeUnnamed(at, heads, thumbHistory)
      return certain ? { head, at, form: 'reaction' as const } : []
    }),
  ]
  return {
    signals: withoutDeclined(withoutAfterwords(complete.sort(inOrder)), said).map((signal) =>
      unlessOfEarlierBase(unlessOfOtherChange(signal, heads), endings, heads, history),
    ),
    history,
    thumbHistory,
    starts: startsAt(asked.starts),
    unrecognised: unrecognised ?? null,
  }
}

/** A bot that declines to review a commit again leaves its earlier answer standing. */
function withoutDeclined(signals: Signal[], said: Post[]): Signal[] {
  const declines = said.filter(({ reading }) => reading.type === 'none' && reading.declined)
  const declinedAt = Math.max(0, ...declines.map(writtenAt))
  const answer = signals.findLast(
    ({ kind, status, at }) =>
      (kind === 'clean' || kind === 'findings') && status === 'counted' && at <= declinedAt,
  )
  return signals.filter(
    ({ kind, at }) =>
      !answer || at < answer.at || at > declinedAt || (kind !== 'request' && kind !== 'progress'),
  )
}

/**
 * Signals in the same second are sorted with the least favourable last, unless comment ids give
 * their order.
 */
const TIES = ['clean', 'findings', 'reviewed', 'unavailable', 'progress', 'request']

function inOrder(a: Signal, b: Signal): number {
  if (a.at !== b.at) return a.at - b.at
  const [x, y] = [a.record?.post, b.record?.post]
  if (x?.kind === 'comment' && y?.kind === 'comment' && !x.edited && !y.edited) return x.id - y.id
  return TIES.indexOf(a.kind) - TIES.indexOf(b.kind)
}

function formOf({ post }: PostRecord): Signal['form'] {
  return post.kind === 'comment' || post.kind === 'check' ? post.kind : 'review'
}

/** One signal for each review, comment or check that delivered findings. */
function findingSignals(name: string, own: PostRecord[], context: BotContext): Signal[] {
  const { heads, records, raised } = context
  const spoken = new Map(own.map((record) => [record.key, record]))
  const batches = new Map<string, Finding[]>()
  for (const finding of raised) {
    if (finding.reviewerKey !== name || finding.record.post.kind === 'reply') continue
    batches.set(finding.batch, [...(batches.get(finding.batch) ?? []), finding])
  }
  const listed = new Map<number | undefined, number>()
  for (const { live, post } of own) {
    if (live) listed.set(post.review, (listed.get(post.review) ?? 0) + 1)
  }
  return [...batches].map(([key, batch]) => {
    const first = batch[0] as Finding
    const record = spoken.get(key) ?? records.get(key) ?? first.record
    const { post } = record
    const at = post.kind === 'comment' ? first.at : post.at
    const placement = placePost(record, heads, Math.min(at, saidSince(record)))
    // A review can be listed before all of its threads are.
    const seen = listed.get(post.id) ?? 0
    const whole = post.kind !== 'inline' && seen >= (post.comments ?? 0)
    const intact = [record, ...batch.map((f) => f.record)].every((r) => r.live && isOwnText(r.post))
    const nonBlocking =
      !!placement &&
      whole &&
      intact &&
      post.state !== 'changes_requested' &&
      !isNotice(post) &&
      !batch.some((finding) => finding.severe || finding.negative)
    const base = { by: post.author, reviewerKey: name, at, since: at, record, nonBlocking }
    const placed: Placement = placement ?? { ...placeByTime(at, heads), certain: false }
    return { ...base, ...placed, kind: 'findings', form: formOf(record) }
  })
}

function textSignal(
  name: string,
  stored: PostRecord,
  findings: Signal[],
  history: ReviewHistory,
  { heads, trust }: BotContext,
): Signal | null {
  if (stored.post.kind === 'inline' || stored.post.kind === 'reply') return null
  const notice = hiddenNotice(stored, trust)
  if (!notice && !stored.live) return null
  const record = notice ? { ...stored, post: notice, versions: [notice] } : stored
  const { post } = record
  const { reading } = post
  const [at, since] = [writtenAt(post), saidSince(record)]
  const base = { by: post.author, reviewerKey: name, form: formOf(record), at, since, record }
  const named = placePost(record, heads, since)
  const placed = named ?? placeByTime(at, heads)

  if (reading.type === 'progress' || reading.type === 'unavailable') {
    return isOwnText(post) ? { ...base, ...placed, kind: reading.type } : null
  }
  const approves = post.state === 'approved' && reading.type === 'none' && !reading.void
  const clean = reading.type === 'clean' || approves
  if ((reading.type === 'none' && reading.wrapper) || (clean && post.comments)) {
    // The text points to findings that GitHub has not listed yet, so the review counts as still
    // running.
    const seen = post.kind !== 'review' && findings.some((s) => s.head.sha === placed.head.sha)
    return seen ? null : { ...base, ...placed, kind: 'progress', empty: !post.comments }
  }
  if (!clean || post.state === 'dismissed') return null
  const placement = named ?? placeUnnamed(since, heads, history)
  // An edit that leaves the verdict as it was is no new answer.
  const signal: Signal = { ...base, ...placement, at: since, kind: 'clean' }
  const instructor = instructorOf(post, placed.head.at, trust)
  if (isOwnText(post) && !instructor) return signal
  const why: PlacementReason = instructor
    ? { code: 'ordered-answer', by: instructor.login }
    : { code: 'edited-answer', by: (post.edited?.by ?? post.author).login }
  return { ...signal, certain: false, status: 'ignored', why }
}

/** Who instructed the bot to say this. A bot that chats can be told to post its own all-clear. */
function instructorOf(post: Post, headAt: number, trust: Trust): Account | null {
  const instructor = trust.orderedApproval(post.author, post.at, headAt)
  if (post.state === 'approved') return instructor
  const dictated =
    instructor && post.kind === 'comment' && !post.edited && trust.onAuthorsSide(instructor)
  return dictated ? instructor : null
}

// Finds what may have started a bot's review. Anyone can trigger a bot, but an outsider's trigger
// must not hold the pull request, and neither must the bot's "reviewing" notice in reply to it.

type Context = Pick<Basics, 'snapshot' | 'ledger' | 'heads' | 'trust' | 'records'>

interface BotRequests {
  /** The requests that set the bot's earlier answer aside until it answers again. */
  requests: Signal[]
  /** When someone with the right to ask may have started a review. */
  starts: number[]
  /** When anyone else may have. Such a review can still answer, but holds nothing up. */
  outsiderStarts: number[]
  /** When a person edited a trigger. A bot may take that for a new one. */
  edits: number[]
}

/** How soon a bot reacts to whatever started it. */
const REACTS_WITHIN = 60_000

function requestsOf(name: string, context: Context): BotRequests {
  const { snapshot, ledger, heads, trust, records } = context
  const starts = snapshot.events
    .filter((event) => event.kind === 'ready' || event.kind === 'reopened')
    .map((event) => event.at)
  const outsiderStarts: number[] = []
  const edits: number[] = []
  const requests: Signal[] = []
  const request = (at: number, by: Account, record?: PostRecord): void => {
    const base = { by, reviewerKey: name, at, since: at, record }
    requests.push({ ...base, ...placeByTime(at, heads), kind: 'request', form: 'comment' })
  }
  for (const record of records.values()) {
    const { author } = record.post
    const version = record.versions.find((post) => trust.mayStartReview(post, name))
    if (!version || trust.bot(author) === name || trust.isUs(author)) continue
    const repeats = record.versions.flatMap((post) =>
      post.edited && !isApp(post.edited.by) && trust.mayStartReview(post, name)
        ? post.edited.at
        : [],
    )
    edits.push(...new Set(repeats.filter((at) => at > writtenAt(version))))
    const mayAsk = trust.may('ask-for-review', author)
    ;(mayAsk ? starts : outsiderStarts).push(writtenAt(version))
    if (mayAsk && trust.asksForReview(version, name)) request(writtenAt(version), author, record)
  }
  const refused = new Set(factsOf(ledger.facts, 'ask-refusal').map((fact) => fact.key))
  for (const { bot, at, key } of factsOf(ledger.facts, 'ask')) {
    const posted = requests.some((signal) => signal.at >= at)
    if (bot === name && !posted && !refused.has(`${key}:refusal`)) {
      request(at, { ...GHOST, login: 'Clearhead' })
    }
  }
  return { requests, starts, outsiderStarts, edits }
}

/**
 * Returns a function that tells whether the bot's notice at a given time was a reply to an
 * outsider's trigger. `spoke` holds the times at which the bot posted anything but a notice,
 * `began` those at which it said that it was reviewing, and `declined` those at which it said that it would not.
 */
function answersOutsider(
  { requests, starts, outsiderStarts }: BotRequests,
  { heads, snapshot }: Context,
  bot: BotPolicy,
  { spoke, began, declined }: Record<'spoke' | 'began' | 'declined', number[]>,
): (at: number, notice?: Post['reading']) => boolean {
  const pushes = heads.all.filter(({ index }) => index === 0 || bot.on_push)
  const authorised = [
    snapshot.pull.createdAt,
    ...starts,
    ...[...requests, ...pushes].map(({ at }) => at),
  ]
  const last = (times: number[], at: number): number => Math.max(0, ...times.filter((t) => t <= at))
  return (at, notice) => {
    const [outsider, asked] = [last(outsiderStarts, at), last(authorised, at)]
    if (!outsider || outsider < asked) return false
    const reacted = last(spoke, at) >= asked || last(began, outsider - 1) >= asked
    if (at - asked > REACTS_WITHIN || reacted) return true
    if (notice?.type !== 'unavailable') return false
    // Either may have been refused, and a refusal can excuse the bot. So it counts only once the
    // outsiders' triggers cannot explain them all.
    const count = (times: number[]): number => times.filter((t) => t >= asked && t <= at).length
    return !!notice.asker || count(declined) <= count(outsiderStarts)
  }
}

/** Leaves out the outsiders' triggers that the bot refused, because those started no review. */
function unrefused(outsiderStarts: number[], refusals: number[]): number[] {
  const left = outsiderStarts.toSorted((a, b) => a - b)
  for (const at of refusals) {
    const index = left.findLastIndex((start) => start <= at && at - start <= REACTS_WITHIN)
    if (index >= 0) left.splice(index, 1)
  }
  return left
}
