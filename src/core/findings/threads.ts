/** Works out who resolved each review thread, when it was reopened, and who disputed it. */
import type { Head, Heads } from '../heads/heads.ts'
import { type Account, isApp } from '../inputs/account.ts'
import { type Fact, type FactOf, factsOf } from '../inputs/facts.ts'
import type { PostRecord } from '../inputs/records.ts'
import type { Thread } from '../inputs/snapshot.ts'
import type { Lifting, Trust } from '../trust/trust.ts'
import type { Finding } from './raised.ts'

/** A rebuttal is a reply or a resolution by the author's side. */
interface Rebuttal {
  by: Account
  at: number
  text: string | null
}

export class Threads {
  /** The number of unresolved threads, not counting those in which only outsiders wrote. */
  readonly open: number
  readonly #threads: Map<number, Thread>
  readonly #resolutions = new Map<number, FactOf<'resolution'>>()
  readonly #reopenings = new Map<number, number>()
  readonly #reopenedOn = new Map<number, string | undefined>()
  readonly #rebuttals = new Map<number, Rebuttal[]>()

  constructor(threads: Thread[], facts: Fact[], records: Map<string, PostRecord>, trust: Trust) {
    this.#threads = new Map(threads.map((thread) => [thread.id, thread]))
    const insiders = new Set<number | undefined>()
    const rebut = (thread: number, rebuttal: Rebuttal): void => {
      if (!trust.onAuthorsSide(rebuttal.by) || trust.isUs(rebuttal.by)) return
      this.#rebuttals.set(thread, [...(this.#rebuttals.get(thread) ?? []), rebuttal])
    }
    for (const { post, live } of records.values()) {
      if (!live && post.kind === 'reply' && post.reading.type === 'none') continue
      if (post.thread && !trust.isOutsider(post.author)) insiders.add(post.thread)
      if (post.kind !== 'reply' || !post.thread) continue
      rebut(post.thread, { by: post.author, at: post.at, text: post.excerpt ?? null })
    }
    this.open = threads.filter(({ id, resolved }) => !resolved && insiders.has(id)).length

    const reopen = (thread: number, at: number): void => {
      this.#reopenings.set(thread, Math.max(at, this.#reopenings.get(thread) ?? 0))
    }
    const reopenings = factsOf(facts, 'reopening')
    for (const { thread, at, sha } of reopenings.sort((a, b) => a.at - b.at)) {
      reopen(thread, at)
      this.#reopenedOn.set(thread, sha)
    }
    for (const fact of factsOf(facts, 'resolution').sort((a, b) => a.at - b.at)) {
      const { thread, at, by, dated } = fact
      const last = this.#resolutions.get(thread)
      // A thread that was resolved twice was reopened in between, at the latest just before.
      const again = last?.dated && dated && last.at < at
      if (again && !reopenings.some((r) => r.thread === thread && r.at >= last.at))
        reopen(thread, at)
      // A read may not name the App that resolved a thread, where the webhook for it did.
      const nameless = !by && last?.by && isApp(last.by) && this.reopenedAt(thread) < last.at
      if (!nameless) this.#resolutions.set(thread, fact)
      if (by) rebut(thread, { by, at, text: null })
    }
  }

  get(id: number): Thread | undefined {
    return this.#threads.get(id)
  }

  reopenedAt(id: number | null): number {
    return this.#reopenings.get(id ?? 0) ?? 0
  }

  /** The head at its last reopening. A push whose webhook was lost may be dated after a reopening that followed it. */
  reopenedOn(id: number | null, heads: Heads): Head {
    const at = this.reopenedAt(id)
    const [dated, named] = [heads.at(at), heads.named(this.#reopenedOn.get(id ?? 0) ?? '', at)]
    return named && named.index > dated.index ? named : dated
  }

  /** The resolution that now stands on a finding's thread. */
  resolution({ thread, by: source, at: raisedAt }: Finding): Lifting {
    const last = this.#resolutions.get(thread ?? 0)
    const fact = last && last.at >= this.reopenedAt(thread) ? last : undefined
    const by = this.get(thread ?? 0)?.resolvedBy ?? fact?.by ?? null
    const at = fact?.at ?? Infinity
    const dated = fact?.dated && fact.by?.id === by?.id
    return { by, at, notBefore: dated ? at : raisedAt, source, thread }
  }

  /** Lists the rebuttals of a finding: first the replies, then the resolutions. */
  rebuttals(finding: Finding): Rebuttal[] {
    const all = this.#rebuttals.get(finding.thread ?? 0) ?? []
    return all.filter(({ by, at }) => at >= finding.at && by.id !== finding.by.id)
  }
}
