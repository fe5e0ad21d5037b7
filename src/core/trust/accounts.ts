/** The accounts and teams that must be looked up before trust can be judged. */
import { matchesLabel, type Policy } from '../../policy/index.ts'
import { type Account, isApp, isGhost } from '../inputs/account.ts'
import { type Fact, factsOf } from '../inputs/facts.ts'
import { guardedLabelEvents } from '../inputs/labels.ts'
import { writtenAt } from '../inputs/records.ts'
import { commandKey, type Pull, type Snapshot } from '../inputs/snapshot.ts'

type Seen = Pick<Snapshot, 'pull' | 'posts' | 'threads' | 'events' | 'description'>

export interface Participant {
  account: Account
  /** When it last did something here. */
  at: number
}

export function pushersOf(facts: Fact[], kind: 'head' | 'pusher'): Account[] {
  return factsOf(facts, kind).flatMap(({ by }) => by ?? [])
}

/** Whoever pushed to a branch of the repository itself has write access, which saves a lookup. */
export function authorCanPush({ fork, author }: Pull, facts: Fact[]): boolean {
  if (fork || isGhost(author)) return false
  const pushers = [...pushersOf(facts, 'head'), ...pushersOf(facts, 'pusher')]
  return isApp(author) || pushers.some(({ id }) => id === author.id)
}

/** The people whose access a decision depends on, by lower-case login. */
export function accountsToCheck(
  policy: Policy,
  seen: Seen,
  facts: Fact[],
  { author = !authorCanPush(seen.pull, facts) }: { author?: boolean } = {},
): Map<string, Participant> {
  const { pull, posts, threads, events, description } = seen
  const actors = new Map<string, Participant>()
  const add = (account: Account | null | undefined, at: number): void => {
    if (!account || isApp(account) || isGhost(account)) return
    const login = account.login.toLowerCase()
    if (at >= (actors.get(login)?.at ?? 0)) actors.set(login, { account, at })
  }
  // The author's side lifts nothing, whatever its access.
  const other = (account: Account | null | undefined, at: number): void => {
    if (account?.id !== pull.author.id) add(account, at)
  }

  const answered = new Set(facts.map((fact) => fact.key))
  for (const post of [...posts, ...factsOf(facts, 'post').map((fact) => fact.post)]) {
    const weighty =
      (post.kind === 'review' && post.state !== 'commented') ||
      post.reading.type !== 'none' ||
      post.kind === 'inline' ||
      (post.command && !answered.has(commandKey(post)))
    if (weighty) add(post.author, writtenAt(post))
    else other(post.author, writtenAt(post))
    other(post.edited?.by, writtenAt(post))
  }
  for (const fact of facts) {
    if (fact.kind === 'button' && !answered.has(`command:${fact.key}`)) add(fact.by, Infinity)
    // A request to merge counts only while its giver has access.
    if (fact.kind === 'command' && fact.accepted && fact.command.name === 'merge')
      add(fact.by, fact.at)
    if (['deletion', 'resolution', 'description'].includes(fact.kind) && 'by' in fact)
      other(fact.by, fact.at)
  }
  for (const { resolvedBy } of threads) other(resolvedBy, Infinity)
  other(description.edited?.by, Infinity)
  for (const { kind, by, at } of [...guardedLabelEvents(policy, events, facts), ...events]) {
    if (kind === 'removed' || kind === 'dismissed') other(by, at)
  }
  // A label in a scope's `unless` drops a requirement, so it matters who applied it.
  const excepting = policy.scopes.flatMap(({ unless }) => unless?.labels ?? [])
  for (const event of events) {
    if (event.kind === 'labeled' && matchesLabel(excepting, event.label)) other(event.by, event.at)
  }
  if (policy.authority.allow_author || author) add(pull.author, pull.createdAt)
  if (policy.authority.allow_author) for (const by of pushersOf(facts, 'head')) add(by, Infinity)
  return actors
}

/** The teams that every pull request needs. Those of a scope are read only where it may match. */
export function teamsOf({ review, authority, merge, ci }: Policy): string[] {
  const authors = (merge.rules ?? []).flatMap((rule) => rule.authors ?? [])
  const entries = [
    ...(review.reviewers ?? []),
    ...authority.owners,
    ...authority.shared,
    ...ci.reporters,
    ...authors,
  ]
  return [...new Set(entries.filter((entry) => entry.startsWith('@')))]
}
