/** Approvals and requests for changes, as signals, and where each reviewer now stands. */
import { placeNamed, placePost, type Signal, saidSince } from './attribution.ts'
import type { Obstacle } from './decision.ts'
import type { Heads } from './heads.ts'
import { isApp, type People } from './people.ts'
import { type PostRecord, untouched } from './records.ts'
import { type Account, GHOST, type Snapshot } from './snapshot.ts'
import { short } from './words.ts'

interface Context {
  snapshot: Snapshot
  heads: Heads
  people: People
  records: Map<string, PostRecord>
  released: Set<string>
}

export interface Objection {
  signal: Signal
  /** Set when the author's side dismissed it. */
  obstacle: Obstacle | null
}

export interface Opinions {
  signals: Signal[]
  /** The approvals that count for the current head, one per reviewer. */
  approvals: Signal[]
  objections: Objection[]
}

export function opinionsOf(context: Context): Opinions {
  const signals = [...context.records.values()]
    .flatMap((record) => signalOf(record, context) ?? [])
    .sort((a, b) => a.at - b.at || (a.record?.post.id ?? 0) - (b.record?.post.id ?? 0))

  const approvals = new Map<string, Signal>()
  const objections = new Map<string, Objection>()
  for (const signal of signals) {
    // Deleted accounts cannot be told apart, so none speaks for another.
    const voice = signal.by.id === GHOST.id ? `${signal.record?.key}` : signal.voice
    if (signal.kind === 'approval') {
      if (signal.form === 'review' && signal.record?.live) objections.delete(voice)
      if (signal.status === 'counted') approvals.set(voice, signal)
      else if (signal.record?.post.state === 'dismissed') approvals.delete(voice)
    } else if (signal.status !== 'ignored') {
      approvals.delete(voice)
      const objection = objectionOf(signal, context)
      if (objection) objections.set(voice, objection)
      else objections.delete(voice)
    }
  }

  const standing = new Set([
    ...approvals.values(),
    ...[...objections.values()].map((o) => o.signal),
  ])
  for (const signal of signals) {
    if (standing.has(signal)) signal.status = 'counted'
    else if (signal.status === 'counted') {
      Object.assign(signal, { status: 'ignored', why: `${signal.why}, but that no longer stands` })
    }
  }
  return { signals, approvals: [...approvals.values()], objections: [...objections.values()] }
}

function signalOf(record: PostRecord, { snapshot, heads, people }: Context): Signal | null {
  const { post, live, versions } = record
  const { author, reading } = post
  const given =
    post.state === 'dismissed'
      ? (dismissalOf(record, snapshot)?.was ?? versions[0]?.state)
      : post.state
  const base = { by: author, voice: people.voice(author), at: post.at, since: post.at, record }
  const nowhere = placeNamed('', post.at, heads)

  if (given === 'changes_requested') {
    const placement = placePost(record, heads, post.at) ?? nowhere
    const signal: Signal = { ...base, ...placement, kind: 'changes-requested', form: 'review' }
    return people.mayRequestChanges(author) ? signal : ignored(signal, 'is not a reviewer')
  }

  // A review bot's clean answer is weighed with its other signals; anyone else's is a verdict block.
  const ships = reading.type === 'clean' && !!reading.sha && !isReviewBot(author, people)
  if (given !== 'approved' && !ships) return null
  if (reading.type === 'none' && reading.void) return null
  const placement = placePost(record, heads, ships ? saidSince(record) : post.at) ?? {
    ...nowhere,
    why: 'a commit that GitHub no longer names',
  }
  const form = given === 'approved' ? 'review' : 'comment'
  const signal: Signal = { ...base, ...placement, kind: 'approval', form }
  if (!live) return ignored(signal, 'has no such approval on GitHub now')
  if (post.state === 'dismissed') return ignored(signal, 'had that approval dismissed')
  if (reading.sha && !untouched(post)) return ignored(signal, 'did not write the text as it stands')
  if (people.isReviewer(author) && !people.wrote(author)) return signal
  const why = people.wrote(author)
    ? 'opened or pushed to this pull request'
    : 'is not a reviewer with write access'
  // It is no approval, but it does withdraw its author's own findings.
  return { ...ignored(signal, why), certain: signal.certain }
}

function isReviewBot(account: Account, people: People): boolean {
  return isApp(account) && people.voice(account) !== String(account.id)
}

function ignored(signal: Signal, why: string): Signal {
  const what = short(signal.head.sha)
  return { ...signal, certain: false, status: 'ignored', why: `${what}, but ${why}` }
}

function dismissalOf({ post }: PostRecord, { events }: Snapshot) {
  return events.filter((event) => event.kind === 'dismissed').find((e) => e.review === post.id)
}

function objectionOf(signal: Signal, { snapshot, people, released }: Context): Objection | null {
  const { record } = signal
  if (record?.post.state !== 'dismissed') return { signal, obstacle: null }
  const dismissal = dismissalOf(record, snapshot)
  const key = `dismissed:${record.key}`
  const by = dismissal?.by ?? null
  if (released.has(key) || (by && by.id === signal.by.id && by.id !== GHOST.id)) return null
  if (people.mayLift(by)) return null
  const text = `${signal.by.login}'s request for changes, which ${by?.login ?? 'someone'} dismissed`
  return { signal, obstacle: { key, at: dismissal?.at ?? signal.at, text } }
}
