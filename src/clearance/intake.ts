/** What a live read adds to the ledger. GitHub never retries a webhook, so every pass does this. */
import { descriptionFact, type Fact, factsOf, headFact, postFact, worthKeeping } from './facts.ts'
import { Heads } from './heads.ts'
import { postKey, type Snapshot } from './snapshot.ts'

type Seen = Pick<Snapshot, 'pull' | 'events' | 'posts' | 'threads' | 'description'>

export function newFacts(seen: Seen, facts: Fact[], now: number): Fact[] {
  const { pull, description } = seen
  const found: Fact[] = []

  const { unsettled, current, retargetedAt } = new Heads(seen, facts, now)
  const at = Math.max(now, current.at)
  if (unsettled.head) {
    found.push(headFact({ sha: pull.head, before: null, at, source: 'first-sight', by: null }))
  }
  if (unsettled.base) {
    // The first base is as old as the pull request. Dated now, it could follow a change since the read.
    const since = retargetedAt ? at : pull.createdAt
    found.push({ kind: 'base', key: `base:${since}:${pull.base}`, at: since, base: pull.base })
  }

  const known = new Set(facts.map((fact) => fact.key))
  for (const post of seen.posts) {
    if (worthKeeping(post) && !known.has(postFact(post, 'webhook').key)) {
      found.push(postFact(post, 'read'))
    }
  }

  const resolved = new Set(factsOf(facts, 'resolution').map((fact) => fact.thread))
  for (const { id, resolvedBy } of seen.threads.filter((thread) => thread.resolved)) {
    if (resolved.has(id)) continue
    const key = `resolution:${postKey({ kind: 'inline', id })}`
    found.push({ kind: 'resolution', key, at: now - (now % 1000), thread: id, by: resolvedBy })
  }

  const { text, edited } = description
  const version = descriptionFact(text, edited?.at ?? pull.createdAt, edited?.by ?? pull.author)
  if (edited || saysAnything(version)) found.push(version)

  return found.filter((fact) => !known.has(fact.key))
}

export function saysAnything(fact: Fact): boolean {
  return fact.kind === 'description' && (fact.agents.length > 0 || fact.admission !== null)
}
