/** Everything that one review bot said or was asked, placed on its head. */
import type { BotPolicy } from '../policy/index.ts'
import { type BotName, REVIEWERS } from '../reviewers/index.ts'
import {
  type Placement,
  placeByTime,
  placePost,
  placeUnnamed,
  type Signal,
  saidSince,
  startsOf,
  type Workload,
} from './attribution.ts'
import { factsOf, type Ledger } from './facts.ts'
import type { Heads } from './heads.ts'
import type { People } from './people.ts'
import type { Finding } from './raised.ts'
import { type PostRecord, untouched, writtenAt } from './records.ts'
import { GHOST, type Snapshot } from './snapshot.ts'

export interface BotContext {
  snapshot: Snapshot
  ledger: Ledger
  heads: Heads
  people: People
  records: Map<string, PostRecord>
  raised: Finding[]
  now: number
}

export function botSignals(
  name: BotName,
  bot: BotPolicy,
  context: BotContext,
): { signals: Signal[]; load: Workload } {
  const { snapshot, heads, people, records } = context
  const own = [...records.values()].filter((record) => people.bot(record.post.author) === name)
  const findings = findingSignals(name, own, context)
  const { requests, starts } = requestsOf(name, context)

  // One review can report in a review and in a comment, so only one of the two forms is counted.
  const reviewed = new Set(findings.filter((s) => s.form === 'review').map((s) => s.head.sha))
  const answers = findings.filter(
    (s) =>
      s.certain && (s.form === 'review' || (s.form === 'comment' && !reviewed.has(s.head.sha))),
  )
  const load: Workload = {
    starts: startsOf(heads, bot, snapshot.pull.createdAt, starts),
    findings: answers.map(({ head, at }) => ({ sha: head.sha, at })),
    timeout: bot.timeout_seconds * 1000,
  }

  const delivered = new Set(findings.map((signal) => signal.record))
  const signals = [...findings, ...requests]
  for (const record of own) {
    const signal = delivered.has(record) ? null : textSignal(name, record, findings, load, heads)
    // A check on a shared head may be the review of the other pull request, against another base.
    const shared = signal?.form === 'check' && signal.kind === 'clean' && context.ledger.sharing[0]
    if (signal && !shared) signals.push(signal)
  }

  for (const { content, by, at } of REVIEWERS[name].reacts ? (snapshot.reactions ?? []) : []) {
    if (people.bot(by) !== name) continue
    const base = { form: 'reaction', by, voice: name, at, since: at } as const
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
  return { signals: signals.sort(inOrder), load }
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
  const batches = new Map<string, Finding[]>()
  for (const finding of raised) {
    if (finding.voice !== name || finding.record.post.kind === 'reply') continue
    batches.set(finding.batch, [...(batches.get(finding.batch) ?? []), finding])
  }
  const listed = new Map<number | undefined, number>()
  for (const { live, post } of own) {
    if (live) listed.set(post.review, (listed.get(post.review) ?? 0) + 1)
  }
  return [...batches].map(([key, batch]) => {
    const first = batch[0] as Finding
    const record = records.get(key) ?? first.record
    const { post } = record
    const at = post.kind === 'comment' ? first.at : post.at
    const placement = placePost(record, heads, Math.min(at, saidSince(record)))
    // A review can be listed before all of its threads are.
    const seen = listed.get(post.id) ?? 0
    const whole = post.kind !== 'inline' && seen >= (post.comments ?? 0)
    const intact = [record, ...batch.map((f) => f.record)].every((r) => r.live && untouched(r.post))
    const mild =
      !!placement &&
      whole &&
      intact &&
      post.state !== 'changes_requested' &&
      !['progress', 'unavailable'].includes(post.reading.type) &&
      !batch.some((finding) => finding.severe)
    const base = { by: post.author, voice: name, at, since: at, record, mild }
    const placed: Placement = placement ?? { ...placeByTime(at, heads), certain: false }
    return { ...base, ...placed, kind: 'findings', form: formOf(record) }
  })
}

function textSignal(
  name: BotName,
  record: PostRecord,
  findings: Signal[],
  load: Workload,
  heads: Heads,
): Signal | null {
  const { post, live } = record
  const { reading } = post
  if (!live || post.kind === 'inline' || post.kind === 'reply') return null
  const [at, since] = [writtenAt(post), saidSince(record)]
  const base = { by: post.author, voice: name, form: formOf(record), at, since, record }
  const named = placePost(record, heads, since)
  const placed = named ?? placeByTime(at, heads)

  if (reading.type === 'progress' || reading.type === 'unavailable') {
    return { ...base, ...placed, kind: reading.type }
  }
  const announces =
    reading.type === 'none' ? reading.wrapper : reading.type === 'clean' && post.comments
  if (announces) {
    // It points at findings that we have not seen yet, so the review is not over for us.
    const seen = post.kind !== 'review' && findings.some((s) => s.head.sha === placed.head.sha)
    return seen ? null : { ...base, ...placed, kind: 'progress' }
  }
  if (reading.type !== 'clean' || post.state === 'dismissed') return null
  const placement = named ?? placeUnnamed(since, heads, load)
  // An edit that leaves the verdict as it was is no new answer.
  const signal: Signal = { ...base, ...placement, at: since, kind: 'clean' }
  if (untouched(post)) return signal
  const why = `in a text that ${post.edited?.by.login} edited`
  return { ...signal, certain: false, status: 'ignored', why }
}

/** Anyone's trigger may start a review, but a passer-by's cannot hold the pull request. */
function requestsOf(
  name: BotName,
  { snapshot, ledger, heads, people, records }: BotContext,
): { requests: Signal[]; starts: number[] } {
  const starts = snapshot.events
    .filter((event) => event.kind === 'ready' || event.kind === 'reopened')
    .map((event) => event.at)
  const requests: Signal[] = []
  const request = (at: number, by = GHOST, record?: PostRecord): void => {
    const base = { by, voice: name, at, since: at, record }
    requests.push({ ...base, ...placeByTime(at, heads), kind: 'request', form: 'comment' })
  }
  for (const record of records.values()) {
    const { author } = record.post
    const version = record.versions.find((post) => post.starts?.includes(name))
    if (!version || people.bot(author) === name || people.isUs(author)) continue
    starts.push(writtenAt(version))
    const heard = people.wrote(author) || people.canWrite(author) || people.isReviewer(author)
    if (heard && version.asks?.includes(name)) request(writtenAt(version), author, record)
  }
  const refused = new Set(factsOf(ledger.facts, 'ask-refusal').map((fact) => fact.key))
  for (const { bot, at, key } of factsOf(ledger.facts, 'ask')) {
    const posted = requests.some((signal) => signal.at >= at)
    if (bot === name && !posted && !refused.has(`${key}:refusal`)) {
      request(at, { id: 0, login: 'Clearhead' })
    }
  }
  return { requests, starts }
}
