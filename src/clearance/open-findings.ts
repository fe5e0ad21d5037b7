/** Which findings are still open, and which of those the author's side only made to look closed. */
import { botNamed, REVIEWERS } from '../reviewers/index.ts'
import { SEVERITIES } from '../reviewers/types.ts'
import type { Signal } from './attribution.ts'
import type { Obstacle } from './decision.ts'
import { type FactOf, factsOf, type Ledger } from './facts.ts'
import type { Heads } from './heads.ts'
import type { People } from './people.ts'
import type { Finding } from './raised.ts'
import { type PostRecord, tamperKey, untouched, writtenAt } from './records.ts'
import { type Account, GHOST, type Snapshot, type Thread } from './snapshot.ts'

export interface OpenFinding extends Finding {
  /** How it stays open. */
  as: 'thread' | 'loose' | 'rebutted' | 'deleted'
  obstacle: Obstacle | null
}

export interface Rebuttal {
  by: Account
  at: number
  text: string | null
}

interface Context {
  snapshot: Snapshot
  ledger: Ledger
  heads: Heads
  people: People
  records: Map<string, PostRecord>
  released: Set<string>
  raised: Finding[]
  signals: Signal[]
}

/** The threads of a pull request, with the answers that the author's side gave in each. */
export class Threads {
  readonly #threads: Map<number, Thread>
  readonly #resolutions = new Map<number, FactOf<'resolution'>>()
  readonly #rebuttals = new Map<number, Rebuttal[]>()

  constructor({ snapshot, ledger, people, records }: Omit<Context, 'signals' | 'raised'>) {
    this.#threads = new Map(snapshot.threads.map((thread) => [thread.id, thread]))
    const rebut = (thread: number, rebuttal: Rebuttal): void => {
      if (!people.onAuthorsSide(rebuttal.by)) return
      this.#rebuttals.set(thread, [...(this.#rebuttals.get(thread) ?? []), rebuttal])
    }
    for (const { post } of records.values()) {
      if (post.kind !== 'reply' || !post.thread) continue
      rebut(post.thread, { by: post.author, at: post.at, text: post.excerpt ?? null })
    }
    for (const fact of factsOf(ledger.facts, 'resolution').sort((a, b) => a.at - b.at)) {
      this.#resolutions.set(fact.thread, fact)
      if (fact.by) rebut(fact.thread, { by: fact.by, at: fact.at, text: null })
    }
  }

  get(id: number): Thread | undefined {
    return this.#threads.get(id)
  }

  resolver(id: number): Account | null {
    return this.get(id)?.resolvedBy ?? this.#resolutions.get(id)?.by ?? null
  }

  resolvedAt(id: number): number | undefined {
    return this.#resolutions.get(id)?.at
  }

  /** Replies first, then resolutions. */
  rebuttals(finding: Finding): Rebuttal[] {
    const all = this.#rebuttals.get(finding.thread ?? 0) ?? []
    return all.filter(({ by, at }) => at >= finding.at && by.id !== finding.by.id)
  }
}

/** Whether a signal is its source's word that it has no objection. */
export function isClearance(signal: Signal): boolean {
  return signal.certain && (signal.kind === 'approval' || signal.kind === 'clean' || !!signal.mild)
}

export function openFindings(context: Context, threads: Threads): OpenFinding[] {
  const byVoice = new Map<string, Signal[]>()
  for (const signal of context.signals) {
    if (byVoice.has(signal.voice)) byVoice.get(signal.voice)?.push(signal)
    else byVoice.set(signal.voice, [signal])
  }
  return context.raised
    .flatMap((finding) => {
      const later = (byVoice.get(finding.voice) ?? []).filter(
        (signal) => signal.since > finding.at && signal.head.index >= finding.head.index,
      )
      return judge(finding, later, context, threads) ?? []
    })
    .sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || a.at - b.at)
}

/** `later` is what its source has said since, about the same head or a newer one. */
function judge(
  finding: Finding,
  later: Signal[],
  { heads, people, released }: Context,
  threads: Threads,
): OpenFinding | null {
  const { record, by, title } = finding
  const { post } = record
  const edited = !untouched(post) && !people.mayLift(post.edited?.by ?? null)
  const gone = !record.live && post.kind !== 'check'
  const key = tamperKey(record)
  const text = `${by.login}'s finding "${title}", which was ${gone ? 'deleted' : 'edited'}`
  const tampered = (gone || edited) && !released.has(key)
  const obstacle = tampered ? { key, at: writtenAt(post), text } : null

  if (!finding.thread) {
    const askedAt = later.find((signal) => signal.kind === 'request')?.at ?? Infinity
    return later.some((signal) => completes(signal, finding, askedAt))
      ? null
      : { ...finding, as: 'loose', obstacle }
  }
  const thread = threads.get(finding.thread)
  if (!thread || gone) {
    return later.some(isClearance) ? null : { ...finding, as: 'deleted', obstacle }
  }
  if (!thread.resolved) return { ...finding, as: 'thread', obstacle }

  const resolver = threads.resolver(thread.id)
  const own = !!resolver && resolver.id !== GHOST.id && people.voice(resolver) === finding.voice
  if (own || people.mayLift(resolver)) return null
  // A slow review can raise it on an old commit, when the fix would have to come later still.
  const unpushed = [finding.head, heads.before(finding.at)].some(({ sha }) => heads.covers(sha))
  if (!finding.severe || !unpushed) return null

  const resolvedAt = threads.resolvedAt(thread.id) ?? Infinity
  const rebuttedAt = Math.min(resolvedAt, ...threads.rebuttals(finding).map(({ at }) => at))
  if (later.some((signal) => isClearance(signal) && signal.at >= rebuttedAt)) return null
  const rebuttal = {
    key: `rebutted:${record.key}:${resolvedAt}`,
    at: Math.min(rebuttedAt, finding.at),
    text: `${by.login}'s finding "${title}", which was resolved without a push`,
  }
  return released.has(rebuttal.key) ? null : { ...finding, as: 'rebutted', obstacle: rebuttal }
}

/**
 * Whether a signal ends a later review than the finding's. One review may arrive in several posts,
 * and some bots follow their findings with a summary or check that says "no comments".
 */
function completes(signal: Signal, finding: Finding, askedAt: number): boolean {
  const { kind, form, by, head, at } = signal
  if (!signal.certain || signal.record?.key === finding.batch) return false
  if (kind === 'approval' || kind === 'changes-requested') return true
  if (kind !== 'clean' && kind !== 'findings') return false
  if (head.index > finding.head.index) return true
  const bot = botNamed(by.login)
  if (kind === 'clean' && (form === 'review' || (bot && REVIEWERS[bot].reacts))) return true
  return askedAt < at
}
