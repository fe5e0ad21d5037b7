/**
 * Finds the facts in a read of GitHub that the ledger lacks. GitHub never retries a failed webhook,
 * so every pass does this to catch up.
 */
import { botNamed, REVIEWERS } from '../../reviewers/index.ts'
import { API_LAG, Heads } from '../heads/heads.ts'
import {
  descriptionFact,
  type Fact,
  type FactOf,
  factsOf,
  headFact,
  postFact,
  worthKeeping,
} from '../inputs/facts.ts'
import type { Snapshot } from '../inputs/snapshot.ts'

type Seen = Pick<Snapshot, 'pull' | 'events' | 'posts' | 'threads' | 'description'> &
  Partial<Pick<Snapshot, 'reactions'>>

export function newFacts(seen: Seen, facts: Fact[], now: number): Fact[] {
  const { pull, description } = seen
  const found: Fact[] = []

  const { unsettled, current, retargetedAt } = new Heads(seen, facts, now)
  const at = Math.max(now, current.at)
  if (unsettled.head) {
    found.push(headFact({ sha: pull.head, before: null, at, source: 'first-sight', by: null }))
  }
  if (unsettled.base) {
    // The first base is dated from the opening. If it were dated now, it could sort after a
    // retarget that happened since the read.
    const since = retargetedAt ? at : pull.createdAt
    found.push({ kind: 'base', key: `base:${since}:${pull.base}`, at: since, base: pull.base })
  }

  const known = new Set(facts.map((fact) => fact.key))
  for (const post of seen.posts) {
    if (worthKeeping(post) && !known.has(postFact(post, 'webhook').key)) {
      found.push(postFact(post, 'read'))
    }
  }

  found.push(...threadFacts(seen, facts, now), ...thumbFacts(seen))

  const { text, edited } = description
  const version = descriptionFact(text, edited?.at ?? pull.createdAt, edited?.by ?? pull.author)
  if (edited || saysAnything(version)) found.push(version)

  return found.filter((fact) => !known.has(fact.key))
}

function thumbFacts({ reactions }: Seen): Fact[] {
  return (reactions ?? []).flatMap(({ content, by, at }): Fact | [] => {
    const bot = botNamed(by.login)
    if (content !== '+1' || !bot || !REVIEWERS[bot].reacts) return []
    return { kind: 'thumb', key: `thumb:${bot}:${at}`, at, bot }
  })
}

export function saysAnything(fact: Fact): boolean {
  return fact.kind === 'description' && (fact.agents.length > 0 || fact.admission !== null)
}

/** Notes each thread whose state differs from the last that the ledger knows. */
function threadFacts({ threads, pull }: Seen, facts: Fact[], now: number): Fact[] {
  const last = new Map<number, FactOf<'resolution' | 'reopening'>>()
  const changes = [...factsOf(facts, 'reopening'), ...factsOf(facts, 'resolution')]
  for (const change of changes.sort((a, b) => a.at - b.at)) last.set(change.thread, change)
  const at = now - (now % 1000)
  return threads.flatMap(({ id: thread, resolved, resolvedBy: by }): Fact[] => {
    const known = last.get(thread)
    if (resolved && !known)
      return [{ kind: 'resolution', key: `resolution:inline:${thread}`, at, thread, by }]
    if (!known || resolved === (known.kind === 'resolution')) return []
    // GitHub's API can lag behind a webhook, so a fresh webhook is believed over this read. The API
    // does not lag behind its own earlier answers, whose keys contain `:inline:`.
    if (!known.key.includes(':inline:') && now < known.at + API_LAG) return []
    const key = `inline:${thread}:${at}`
    return resolved
      ? [{ kind: 'resolution', key: `resolution:${key}`, at, thread, by }]
      : [{ kind: 'reopening', key: `reopening:${key}`, at, thread, sha: pull.head }]
  })
}
