/** Everything that one review bot said or was asked, placed on its head. */
import type { BotPolicy } from '../../policy/index.ts'
import { type BotName, REVIEWERS } from '../../reviewers/index.ts'
import type { Finding } from '../findings/raised.ts'
import {
  type Placement,
  placeByTime,
  placePost,
  placeUnnamed,
  type Signal,
  saidSince,
  startsOf,
  type Workload,
} from '../heads/attribution.ts'
import type { Heads } from '../heads/heads.ts'
import type { Account } from '../inputs/account.ts'
import type { Ledger } from '../inputs/facts.ts'
import { type PostRecord, untouched, writtenAt } from '../inputs/records.ts'
import type { Post, Snapshot } from '../inputs/snapshot.ts'
import type { PlacementReason } from '../messages/placements.ts'
import type { Trust } from '../trust/trust.ts'
import { answersOutsider, requestsOf, unrefused } from './bot-requests.ts'
import { hiddenNotice, isNotice, timesOfAnswers, without } from './bot-texts.ts'

export interface BotContext {
  snapshot: Snapshot
  ledger: Ledger
  heads: Heads
  trust: Trust
  records: Map<string, PostRecord>
  raised: Finding[]
  now: number
}

export interface BotSignals {
  signals: Signal[]
  load: Workload
  /** The starts that an outsider had no part in. Only these restart the bot's timeout. */
  starts: Workload['starts']
  /** Its latest text on this head that reads as no signal. */
  unrecognised: Post | null
}

export function botSignals(name: BotName, bot: BotPolicy, context: BotContext): BotSignals {
  const { snapshot, heads, trust, records } = context
  const all = [...records.values()].filter((record) => trust.bot(record.post.author) === name)
  const reactions = (REVIEWERS[name].reacts ? (snapshot.reactions ?? []) : []).filter(
    ({ by }) => trust.bot(by) === name,
  )
  const asked = requestsOf(name, context)
  const thumbs = reactions.flatMap(({ content, at }) => (content === '+1' ? at : []))
  const forOutsider = answersOutsider(asked, context, bot, [...timesOfAnswers(all), ...thumbs])
  const aboutAsker = ({ reading }: Post): boolean =>
    reading.type === 'unavailable' && !!reading.asker
  const provoked = (post: Post): boolean =>
    isNotice(post) && forOutsider(writtenAt(post), aboutAsker(post))
  const own = all.flatMap((record) => without(record, provoked) ?? [])
  const findings = findingSignals(name, own, context)
  const refusals = all.flatMap(({ post }) => (aboutAsker(post) && untouched(post) ? post.at : []))
  const startsAt = (times: number[]): Workload['starts'] =>
    startsOf(heads, bot, snapshot.pull.createdAt, times)

  // One review can report in a review and in a comment, so only one of the two forms is counted.
  const reviewed = new Set(findings.filter((s) => s.form === 'review').map((s) => s.head.sha))
  const answers = findings.filter(
    (s) =>
      s.certain && (s.form === 'review' || (s.form === 'comment' && !reviewed.has(s.head.sha))),
  )
  const load: Workload = {
    starts: startsAt([...asked.starts, ...unrefused(asked.outsiderStarts, refusals)]),
    findings: answers.map(({ head, at }) => ({ sha: head.sha, at })),
    timeout: bot.timeout_seconds * 1000,
  }

  const delivered = new Set(findings.map((signal) => signal.record?.key))
  const signals = [...findings, ...asked.requests]
  for (const record of own) {
    const signal = delivered.has(record.key)
      ? null
      : textSignal(name, record, findings, load, context)
    // A check on a shared head may be the review of the other pull request, against another base.
    const shared = signal?.form === 'check' && signal.kind === 'clean' && context.ledger.sharing[0]
    if (signal && !shared) signals.push(signal)
  }

  for (const { content, by, at } of reactions) {
    if (content === 'eyes' && forOutsider(at)) continue
    const base = { form: 'reaction', by, reviewerKey: name, at, since: at } as const
    // 👀 is taken down when the review ends, so while it stands it is about now.
    if (content === 'eyes') {
      const placement = placeByTime(Math.max(at, heads.current.at), heads)
      const answered = signals.some((s) => s.at > at && ['clean', 'findings'].includes(s.kind))
      signals.push({
        ...base,
        ...(answered ? placeByTime(at, heads) : placement),
        kind: 'progress',
      })
    } else signals.push({ ...base, ...placeUnnamed(at, heads, load), kind: 'clean' })
  }
  const said = own.flatMap(({ post, live }) => (live && untouched(post) ? post : []))
  const unrecognised = said.findLast(
    (post) =>
      post.reading.type === 'none' &&
      post.reading.unrecognised &&
      writtenAt(post) >= heads.anchor.at,
  )
  return {
    signals: withoutDeclined(signals.sort(inOrder), said),
    load,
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

/** Within one second the less favourable signal is the later, unless comment ids tell. */
const TIES = ['clean', 'findings', 'unavailable', 'progress', 'request']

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
function findingSignals(name: BotName, own: PostRecord[], context: BotContext): Signal[] {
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
    const intact = [record, ...batch.map((f) => f.record)].every((r) => r.live && untouched(r.post))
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
  name: BotName,
  stored: PostRecord,
  findings: Signal[],
  load: Workload,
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
    return untouched(post) ? { ...base, ...placed, kind: reading.type } : null
  }
  const approves = post.state === 'approved' && reading.type === 'none' && !reading.void
  const clean = reading.type === 'clean' || approves
  if ((reading.type === 'none' && reading.wrapper) || (clean && post.comments)) {
    // It points at findings that we have not seen yet, so the review is not over for us.
    const seen = post.kind !== 'review' && findings.some((s) => s.head.sha === placed.head.sha)
    return seen ? null : { ...base, ...placed, kind: 'progress', empty: !post.comments }
  }
  if (!clean || post.state === 'dismissed') return null
  const placement = named ?? placeUnnamed(since, heads, load)
  // An edit that leaves the verdict as it was is no new answer.
  const signal: Signal = { ...base, ...placement, at: since, kind: 'clean' }
  const teller = tellerOf(post, placed.head.at, trust)
  if (untouched(post) && !teller) return signal
  const why: PlacementReason = teller
    ? { code: 'ordered-answer', by: teller.login }
    : { code: 'edited-answer', by: (post.edited?.by ?? post.author).login }
  return { ...signal, certain: false, status: 'ignored', why }
}

/** Who made the bot say this. A bot that chats can be told to post its own clean sentence. */
function tellerOf(post: Post, headAt: number, trust: Trust): Account | null {
  const teller = trust.orderedApproval(post.author, post.at, headAt)
  if (post.state === 'approved') return teller
  const dictated = teller && post.kind === 'comment' && !post.edited && trust.onAuthorsSide(teller)
  return dictated ? teller : null
}
