/** Who is who on one pull request. */
import type { Policy } from '../policy/index.ts'
import { type BotName, botNamed } from '../reviewers/index.ts'
import { readDescription } from '../text/description.ts'
import { type Fact, factsOf } from './facts.ts'
import type { Heads } from './heads.ts'
import { type Account, GHOST, type Snapshot } from './snapshot.ts'

export function isApp(account: Account): boolean {
  return account.login.endsWith('[bot]')
}

export class People {
  readonly #policy: Policy
  readonly #snapshot: Snapshot
  /** The author, and everyone who pushed. */
  readonly writers: Account[]
  readonly #identities: Set<string>
  /** The identities of the agents that the description ever named. */
  readonly #named: Set<string>
  readonly #namesKnownAgent: boolean

  constructor(policy: Policy, snapshot: Snapshot, facts: Fact[], heads: Heads) {
    this.#policy = policy
    this.#snapshot = snapshot
    const { author, committers } = snapshot.pull
    const pushers = [...heads.all, ...factsOf(facts, 'pusher')].flatMap(({ by }) => by ?? [])
    // Where GitHub names no pusher, the commit's own word is the best that we have.
    const claimed = heads.current.by ? [] : committers
    const everyone = [author, ...pushers, ...claimed]
    this.writers = [...new Map(everyone.map((account) => [account.id, account])).values()]

    const identities = new Map(Object.entries(policy.agents))
    const now = identities.size > 0 ? readDescription(snapshot.description.text).agents : []
    const ever = [...now, ...factsOf(facts, 'description').flatMap((fact) => fact.agents)]
    this.#identities = new Set(identities.values())
    this.#named = new Set(ever.flatMap((agent) => identities.get(agent) ?? []))
    this.#namesKnownAgent = now.some((agent) => identities.has(agent))
  }

  isUs(account: Account): boolean {
    return account.login === this.#snapshot.app?.login
  }

  listed(entries: readonly string[], account: Account): boolean {
    const login = account.login.toLowerCase()
    return entries.some((entry) => entry === login || this.#snapshot.teams[entry]?.includes(login))
  }

  canWrite(account: Account): boolean {
    const access = this.#snapshot.access[account.login.toLowerCase()]
    return access === 'write' || access === 'admin'
  }

  /** The policy's name for a review bot that it configures. */
  bot(account: Account): BotName | null {
    const name = botNamed(account.login)
    return name && this.#policy.bots[name] ? name : null
  }

  /** Whose word a signal is. One bot may post under several accounts. */
  voice(account: Account): string {
    return botNamed(account.login) ?? String(account.id)
  }

  isReviewer(account: Account): boolean {
    const { reviewers } = this.#policy.review
    if (isApp(account)) return this.listed(reviewers ?? [], account)
    return this.canWrite(account) && (!reviewers || this.listed(reviewers, account))
  }

  /** A deleted account's objection stands, since nobody can tell what access it had. */
  raisesFindings(account: Account): boolean {
    const bot = this.bot(account)
    if (bot) return this.#policy.bots[bot]?.role !== 'advises'
    const { reviewers } = this.#policy.review
    if (account.id === GHOST.id || this.listed(reviewers ?? [], account)) return true
    return this.isReviewer(account)
  }

  mayRequestChanges(account: Account): boolean {
    return this.canWrite(account) || this.raisesFindings(account)
  }

  wrote(account: Account): boolean {
    return this.writers.some(({ id }) => id === account.id)
  }

  isAgent(account: Account): boolean {
    return this.#identities.has(account.login.toLowerCase())
  }

  onAuthorsSide(account: Account): boolean {
    return this.wrote(account) || this.#named.has(account.login.toLowerCase())
  }

  isIndependent(account: Account): boolean {
    return !this.onAuthorsSide(account) && (this.#namesKnownAgent || !this.isAgent(account))
  }

  mayReportCi(account: Account): boolean {
    if (account.login === 'github-actions[bot]') return true
    if (this.listed(this.#policy.ci.reporters, account)) return true
    return account.login !== GHOST.login && !this.onAuthorsSide(account)
  }

  isOwner(account: Account): boolean {
    const { owners } = this.#policy.authority
    if (owners.length > 0) return this.listed(owners, account) && this.canWrite(account)
    return this.#snapshot.access[account.login.toLowerCase()] === 'admin'
  }

  /** Why what this account does on GitHub may be an agent's doing, if it may. */
  doubt(account: Account): string | null {
    const { shared, allow_author } = this.#policy.authority
    if (this.isAgent(account) || isApp(account)) return `${account.login} is an agent's identity`
    if (this.listed(shared, account)) return `agents use the login ${account.login} too`
    if (!allow_author && this.onAuthorsSide(account))
      return `${account.login} is on the author's side`
    return null
  }

  /** Whether removing, dismissing or editing someone else's objection really ends it. */
  mayLift(account: Account | null): boolean {
    if (!account || account.id === GHOST.id) return false
    if (this.onAuthorsSide(account)) return this.isOwner(account) && !this.doubt(account)
    return !this.isAgent(account) && !this.listed(this.#policy.authority.shared, account)
  }
}

/** The accounts whose access a decision depends on. */
export function accountsToCheck(
  policy: Policy,
  { pull, posts }: Pick<Snapshot, 'pull' | 'posts'>,
  facts: Fact[],
): string[] {
  const obeyed = new Set(facts.map((fact) => fact.key))
  const accounts = [...posts, ...factsOf(facts, 'post').map((fact) => fact.post)]
    .filter(
      (post) =>
        (post.kind === 'review' && post.state !== 'commented') ||
        post.reading.type !== 'none' ||
        post.kind === 'inline' ||
        (post.asks && post.author.id !== pull.author.id) ||
        (post.command && !obeyed.has(`command:${post.id}`)),
    )
    .map((post) => post.author)
  for (const button of factsOf(facts, 'button')) {
    if (!obeyed.has(`command:${button.key}`)) accounts.push(button.by)
  }
  if (policy.authority.allow_author) {
    accounts.push(pull.author, ...factsOf(facts, 'head').flatMap(({ by }) => by ?? []))
  }
  const people = accounts.filter((account) => !isApp(account) && account.id !== GHOST.id)
  return [...new Set(people.map((account) => account.login.toLowerCase()))]
}

export function teamsOf({ review, authority, merge }: Policy): string[] {
  const authors = (merge.rules ?? []).flatMap((rule) => rule.authors ?? [])
  const entries = [
    ...(review.reviewers ?? []),
    ...authority.owners,
    ...authority.shared,
    ...authors,
  ]
  return [...new Set(entries.filter((entry) => entry.startsWith('@')))]
}
