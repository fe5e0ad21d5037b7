/**
 * Answers every question about who counts on one pull request, so that no gate has rules of its
 * own.
 *
 * The author's side is the author, everyone who pushed, and any agent that the description named.
 * An obstacle's source is whoever raised it. To lift an obstacle is to end it, for example by
 * removing a blocking label. `rules.ts` lists who may do what.
 */

import { botProfile, listedBot, type Policy } from '../../policy/index.ts'
import { botNamed } from '../../reviewers/index.ts'
import { readDescription } from '../../text/description.ts'
import type { Heads } from '../heads/heads.ts'
import { type Account, isApp, isGhost } from '../inputs/account.ts'
import { isActions } from '../inputs/checks.ts'
import { type Fact, type FactOf, factsOf } from '../inputs/facts.ts'
import type { PostRecord } from '../inputs/records.ts'
import type { Access, Post, Snapshot } from '../inputs/snapshot.ts'
import type { Doubt } from '../messages/replies.ts'
import { authorCanPush, pushersOf } from './accounts.ts'
import {
  type Addressing,
  addresses,
  asksForReview,
  mayStartReview,
  type Request,
  Requests,
} from './requests.ts'
import { type Act, byLogin, distinct, MAY, type Role, sameAccount, sameActor } from './rules.ts'

type TrustInputs = Pick<Snapshot, 'app' | 'pull' | 'description' | 'access' | 'teams'>

/** Something that an account did to an obstacle, such as resolving a thread or removing a label. */
export interface Lifting {
  /** Null when GitHub does not say who. */
  by: Account | null
  at: number
  /** The earliest that it can have happened, where `at` is only when it was first seen. */
  notBefore?: number
  /** Who raised the obstacle. */
  source?: Account
  thread?: number | null
}

/** For this long after a comment addressed to it, a bot is taken to act for that comment's writer. */
const INSTRUCTION_LASTS = 30 * 60_000
/**
 * A bot acts on an instruction within this time. A push or a later comment does not cancel an
 * instruction that is this recent.
 */
const ACTS_WITHIN = 60_000

export class Trust {
  /** The author, and everyone who pushed. */
  readonly contributors: Account[]
  /** Everyone who pushed to this pull request, or to a closed one with the same work. */
  readonly pushers: Account[]
  /** The author lacks write access, or is not known to have it. */
  readonly authorIsOutsider: boolean
  readonly #policy: Policy
  readonly #seen: TrustInputs
  readonly #requests: Requests
  readonly #standings = new Map<number, FactOf<'standing'>[]>()
  /** The bots that have stood in for another on this pull request. */
  readonly #standIns: Set<string>
  readonly #identities: Set<string>
  /** The identities of the agents that the description ever named. */
  readonly #named: Account[]
  readonly #namesKnownAgent: boolean
  /** Whether a person stands behind this head, so that the author's side may lift its own obstacles. */
  readonly #isVouchedFor: () => boolean
  #vouched: boolean | undefined

  constructor(
    policy: Policy,
    seen: TrustInputs,
    facts: Fact[],
    heads: Heads,
    records: Iterable<PostRecord> = [],
    earlierPushers: Account[] = [],
    isVouchedFor: () => boolean = () => false,
  ) {
    this.#isVouchedFor = isVouchedFor
    this.#policy = policy
    this.#seen = seen
    this.#standIns = new Set(factsOf(facts, 'stand-in').map(({ bot }) => bot))
    this.#requests = new Requests(policy, records)
    const { author, committers } = seen.pull
    const pushers = [
      ...heads.all.flatMap(({ by }) => by ?? []),
      ...pushersOf(facts, 'pusher'),
      ...earlierPushers,
    ]
    this.pushers = distinct(pushers)
    // If GitHub names no pusher, the accounts that the commit itself names are the best evidence.
    const everyone = [author, ...pushers, ...(heads.current.by ? [] : committers)]
    this.contributors = distinct(everyone)
    this.authorIsOutsider = !authorCanPush(seen.pull, facts) && !this.canWrite(author)

    const identities = new Map(Object.entries(policy.agents))
    const now = identities.size > 0 ? readDescription(seen.description.text).agents : []
    const ever = [...now, ...factsOf(facts, 'description').flatMap((fact) => fact.agents)]
    this.#identities = new Set(identities.values())
    this.#named = [...new Set(ever.flatMap((agent) => identities.get(agent) ?? []))].map(byLogin)
    this.#namesKnownAgent = now.some((agent) => identities.has(agent))
    for (const fact of factsOf(facts, 'standing')) {
      this.#standings.set(fact.by.id, [...(this.#standings.get(fact.by.id) ?? []), fact])
    }
  }

  get authorsSide(): Account[] {
    return [...this.contributors, ...this.#named]
  }

  may(act: Act, account: Account | null, source?: Account): boolean {
    if (!account || isGhost(account)) return false
    return MAY[act].some((role) => this.#holds(role, account, source))
  }

  /**
   * Whether the lifting really ends the obstacle. A bot that acts on an instruction has only the
   * rights of whoever gave it. If the author comments "@coderabbitai resolve" and the bot resolves
   * its own thread, the finding is not lifted.
   */
  lifts(lifting: Lifting): boolean {
    if (!this.may('lift', lifting.by, lifting.source)) return false
    const request = this.requestBehind(lifting)
    return !request || this.may('lift', request.by, lifting.source)
  }

  /** Whether the obstacle's own source ended it, of its own accord. */
  liftsAsSource(lifting: Lifting): boolean {
    return !!lifting.by && this.#holds('source', lifting.by, lifting.source) && this.lifts(lifting)
  }

  /**
   * Whether a person's login on the author's side would be lifting its own obstacle, with no trusted
   * person's approval. The owner may have raised it, and their agent lifted it.
   */
  isSelfLift(by: Account | null | undefined, source: Account | undefined): boolean {
    if (!by || !source || isApp(by) || !sameAccount(by, source)) return false
    if (!this.onAuthorsSide(by) || this.#isShared(by) || this.#holds('allowed-owner', by))
      return false
    this.#vouched ??= this.#isVouchedFor()
    return !this.#vouched
  }

  /** The last comment addressed to a bot shortly before it acted. */
  requestBehind({ by, at, notBefore = at, thread }: Lifting): Request | undefined {
    if (!by || !isApp(by)) return undefined
    const recent = this.requestsTo(by, at, thread).filter(
      (request) => request.at >= notBefore - INSTRUCTION_LASTS,
    )
    // A comment in the act's own second may have followed it, so it hides no earlier one.
    const known = recent.findLast((one) => one.at <= at - 1000 || !this.may('lift', one.by))
    return known ?? recent.at(-1)
  }

  /** Who instructed a bot to approve, if that account has no right to lift obstacles itself. */
  orderedApproval(bot: Account, at: number, headAt: number): Account | null {
    const orders = ({ by, forReview }: Request): boolean => !forReview && !this.may('lift', by)
    const last = this.requestBehind({ by: bot, at })
    if (!last || (!last.forReview && !orders(last))) return null
    if (last.at >= headAt && orders(last)) return last.by
    const since = Math.max(at - ACTS_WITHIN, this.#requests.lastVerdict(bot, at))
    const fresh = this.requestsTo(bot, at).filter((request) => request.at > since)
    return fresh.findLast(orders)?.by ?? null
  }

  /**
   * Whether a later post from a finding's source may withdraw the finding. An App that wrote the
   * change may do so only after a fix. A shared account may not do so in a comment.
   */
  speaksForItself(account: Account, word: { comment: boolean; afterPush: () => boolean }): boolean {
    if (isApp(account)) return !this.wrote(account) || word.afterPush()
    return (!word.comment || !this.#isShared(account)) && !this.isSelfLift(account, account)
  }

  mayReportCi(account: Account): boolean {
    return this.may('report-ci', account)
  }

  mayClear(bot: string): boolean {
    return botProfile(this.#policy, bot).logins.every((login) =>
      this.may('clear-external-lane', byLogin(login)),
    )
  }

  isUs(account: Account): boolean {
    return account.login === this.#seen.app?.login
  }

  listed(entries: readonly string[], account: Account): boolean {
    return isListed(entries, account.login, this.#seen.teams)
  }

  canWrite(account: Account): boolean {
    const access = this.#seen.access[account.login.toLowerCase()]
    return access === 'write' || access === 'admin'
  }

  /**
   * Whether this person is an outsider: known to have no part in the pull request or its
   * repository.
   */
  isOutsider(account: Account): boolean {
    const access = this.#seen.access[account.login.toLowerCase()]
    if (access !== 'read' && access !== 'none') return false
    return !this.onAuthorsSide(account) && !this.mayRequestChanges(account, 0)
  }

  /** The policy's name for a review bot that it configures. */
  bot(account: Account): string | null {
    return listedBot(this.#policy, account.login)
  }

  addresses(post: Addressing, app: Account): boolean {
    return addresses(this.#policy, post, app)
  }

  asksForReview(post: Post, bot: string): boolean {
    return asksForReview(this.#policy, post, bot)
  }

  mayStartReview(post: Post, bot: string): boolean {
    return mayStartReview(this.#policy, post, bot)
  }

  /** An App that the policy gives no part in reviewing. */
  isUnnamedApp(account: Account): boolean {
    return isApp(account) && !this.isUs(account) && !this.bot(account) && !this.isReviewer(account)
  }

  /** The key that groups one reviewer's signals. One bot may post under several accounts. */
  reviewerKey(account: Account): string {
    return botNamed(account.login) ?? this.bot(account) ?? String(account.id)
  }

  isReviewer(account: Account): boolean {
    const { reviewers } = this.#policy.review
    if (isApp(account)) return this.listed(reviewers ?? [], account)
    return this.canWrite(account) && (!reviewers || this.listed(reviewers, account))
  }

  /**
   * Whether the account's findings can hold the pull request. With `at`, it is enough that the
   * account had that right when it wrote at that time. A deleted account's findings stand, because
   * nobody can tell what access it had.
   */
  raisesFindings(account: Account, at = Infinity): boolean {
    if (this.#hadStanding(account, at, 'findings')) return true
    const bot = this.bot(account)
    if (bot) return this.#policy.bots[bot]?.role !== 'advises' || this.#standIns.has(bot)
    if (isGhost(account) || this.listed(this.#policy.review.reviewers ?? [], account)) return true
    return this.isReviewer(account) || (!isApp(account) && this.isOwner(account))
  }

  mayRequestChanges(account: Account, at = Infinity): boolean {
    if (this.#hadStanding(account, at, 'changes')) return true
    return this.canWrite(account) || this.raisesFindings(account) || this.#blocksUnnamed(account)
  }

  /** Whether the account's findings hold the pull request if they state a blocking severity. */
  raisesGradedFindings(account: Account, at: number): boolean {
    return isApp(account) && this.mayRequestChanges(account, at)
  }

  /**
   * Whether the account has lost the right to withdraw what it raised, so an owner must release it.
   */
  hasLeft(account: Account): boolean {
    if (this.#blocksUnnamed(account)) return false
    return !this.raisesFindings(account) || (!isApp(account) && !this.canWrite(account))
  }

  isAuthor(account: Account): boolean {
    return sameAccount(this.#seen.pull.author, account)
  }

  /** Whether this very account opened the pull request or pushed to it. */
  wrote(account: Account): boolean {
    return this.contributors.some((other) => sameAccount(other, account))
  }

  isAgent(account: Account): boolean {
    return this.#identities.has(account.login.toLowerCase())
  }

  onAuthorsSide(account: Account): boolean {
    const same = (other: Account): boolean => sameActor(other, account)
    return this.contributors.some(same) || this.#named.some(same)
  }

  isOwner(account: Account): boolean {
    const { access, teams } = this.#seen
    return isOwnerUnder(this.#policy, account.login, access[account.login.toLowerCase()], teams)
  }

  /** The reason why an agent may be acting under this account, or null if there is none. */
  doubt(account: Account): Doubt | null {
    if (this.isAgent(account) || isApp(account)) return 'agent'
    if (this.#isShared(account)) return 'shared'
    return !this.#policy.authority.allow_author && this.onAuthorsSide(account)
      ? 'author-side'
      : null
  }

  /** Whether a comment may be refused from one of the owners, whom only the page's buttons serve. */
  ownersNeedButton(): boolean {
    const { owners, shared } = this.#policy.authority
    const { teams, access } = this.#seen
    if (owners.length > 0) {
      const listed = owners.flatMap((entry) => teams[entry] ?? entry)
      return listed.some((login) => this.doubt(byLogin(login)))
    }
    // The owners are then the admins, and anyone whose access was not looked up may be one.
    const mayBeAdmin = (account: Account): boolean =>
      !isApp(account) && (access[account.login.toLowerCase()] ?? 'admin') === 'admin'
    return shared.length > 0 || this.contributors.some((one) => mayBeAdmin(one) && this.doubt(one))
  }

  /** Whether the source of a hold or a freeze would lift it, at once, with a comment. */
  liftsOwnByComment(source: Account): boolean {
    const doubtedOwner = this.isOwner(source) && this.onAuthorsSide(source) && this.doubt(source)
    return (
      this.may('release-own-hold', source, source) &&
      !this.isSelfLift(source, source) &&
      !doubtedOwner
    )
  }

  /** Whether an owner's command shows that a person looked. An agent may comment as the author. */
  provesPerson({ by, via }: { by: Account; via: 'comment' | 'page' }): boolean {
    return via === 'page' || !this.onAuthorsSide(by)
  }

  #holds(role: Role, account: Account, source?: Account): boolean {
    const { authority, ci } = this.#policy
    const app = isApp(account)
    switch (role) {
      case 'source':
        return this.#holds('same-login', account, source) && !this.isSelfLift(account, source)
      case 'same-login':
        if (!source || !sameActor(account, source) || this.#isShared(account)) return false
        return !app || !this.onAuthorsSide(account)
      case 'trusted-person':
        return this.canWrite(account) && !this.onAuthorsSide(account) && !this.doubt(account)
      case 'listed-app':
        return app && this.listed(authority.apps, account) && !this.onAuthorsSide(account)
      case 'allowed-owner':
        return this.isOwner(account) && !this.doubt(account)
      case 'author-side':
        return this.onAuthorsSide(account)
      case 'independent':
        return !this.onAuthorsSide(account) && (this.#namesKnownAgent || !this.isAgent(account))
      case 'writer':
        if (!app) return this.canWrite(account)
        return (
          this.wrote(account) || this.isReviewer(account) || this.listed(authority.apps, account)
        )
      case 'ci-reporter':
        return isActions(account) || this.listed(ci.reporters, account)
    }
  }

  /** The comments that others addressed to a bot, oldest first. */
  requestsTo(bot: Account, until: number, thread?: number | null): Request[] {
    return this.#requests
      .to(bot, thread)
      .filter(({ by, at }) => at <= until && !sameActor(by, bot) && !this.isUs(by))
  }

  #blocksUnnamed(account: Account): boolean {
    return this.#policy.review.other_bots === 'block' && this.isUnnamedApp(account)
  }

  #isShared(account: Account): boolean {
    return this.listed(this.#policy.authority.shared, account)
  }

  #hadStanding(account: Account, at: number, power: 'findings' | 'changes'): boolean {
    return !!this.#standings.get(account.id)?.some((fact) => fact[power] && at <= fact.at)
  }
}

/** An owner is a writer whom `authority.owners` lists. If it lists nobody, any administrator is one. */
export function isOwnerUnder(
  { authority: { owners } }: Pick<Policy, 'authority'>,
  login: string,
  access: Access | undefined,
  teams: Snapshot['teams'],
): boolean {
  if (owners.length === 0) return access === 'admin'
  return (access === 'write' || access === 'admin') && isListed(owners, login, teams)
}

function isListed(entries: readonly string[], login: string, teams: Snapshot['teams']): boolean {
  const wanted = login.toLowerCase()
  return entries.some((entry) => entry === wanted || teams[entry]?.includes(wanted))
}
