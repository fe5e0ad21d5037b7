/**
 * Chooses which facts to add to the ledger and which to drop. It runs after everyone's access has
 * been looked up, because the limits depend on who is an outsider.
 */

import type { Policy } from '../../policy/index.ts'
import { REVIEWERS } from '../../reviewers/index.ts'
import { type Account, isApp, isGhost } from '../inputs/account.ts'
import type { Check } from '../inputs/checks.ts'
import { type Fact, type FactOf, factsOf, worstOf, worthKeeping } from '../inputs/facts.ts'
import { guardedLabelTest, labelFacts } from '../inputs/labels.ts'
import { type Post, postKey, type Snapshot } from '../inputs/snapshot.ts'
import { isLaneLabel } from '../lane.ts'
import { accountsToCheck } from '../trust/accounts.ts'
import { OUTSIDERS_GET } from '../trust/outsiders.ts'
import type { Lifting, Trust } from '../trust/trust.ts'

type Kept = Pick<Snapshot, 'posts' | 'threads' | 'access' | 'overflow'>

interface Admitted extends Kept {
  /** The facts to store. */
  found: Fact[]
  /** The keys of the stored facts to delete. */
  dropped: string[]
}

/** `stored` is the ledger, and `all` is the ledger with everything that the read turned up. */
export function admit(
  read: Kept & Pick<Snapshot, 'pull' | 'events' | 'description' | 'checks'>,
  stored: Fact[],
  all: Fact[],
  { policy, trust }: { policy: Policy; trust: Trust },
  now: number,
): Admitted {
  const { posts, threads, facts, outsiders } = withoutExcess(read, stored, all, trust)
  const others = read.events.filter(({ by }) => !trust.isUs(by))
  const isGuarded = guardedLabelTest(policy)
  // Any label could be renamed to one that makes an exception, so each name is then remembered.
  const excepts = policy.scopes.some(({ require, unless }) => require && unless?.labels)
  const labels = labelFacts((label) => excepts || isGuarded(label) || isLaneLabel(label), others)
  const full = fullFact(facts, trust, now)
  const wanted = full ? [full] : [...facts, ...outsiders, ...labels, ...newStandings(facts, trust)]

  const known = new Set(stored.map(({ key }) => key))
  const kept = new Set(facts.map(({ key }) => key))
  const involved = accountsToCheck(policy, { ...read, posts, threads }, facts)
  return {
    posts,
    threads,
    access: Object.fromEntries(
      Object.entries(read.access).filter(([login]) => involved.has(login)),
    ),
    overflow: full
      ? `It has more than ${full.limit} pushes, posts and edits, which is more than Clearhead stores.`
      : read.overflow,
    found: wanted.filter(({ key }) => !known.has(key) && known.add(key)),
    dropped: stored.flatMap(({ key }) => (kept.has(key) ? [] : key)),
  }
}

// Limits what Clearhead stores for one post, for outsiders and for one pull request. An outsider is
// a person with no write access and no part in the pull request. Anyone can comment on a public
// repository, so a flood of such comments must not fill the ledger.

type PostFact = FactOf<'post'>
type Lists = Pick<Snapshot, 'posts' | 'threads'>

/**
 * Clearhead keeps this many of each: outsiders' first posts that address a bot, their last such
 * posts, and their other posts.
 */
/** How many of a post's latest versions are kept. `fewVersions` also keeps some older ones. */
const MAX_VERSIONS = 6
const MAX_RESULTS = 300
const MAX_FACTS = { maintainer: 10_000, outsider: OUTSIDERS_GET.facts }

interface Retained extends Lists {
  facts: Fact[]
  /** New facts about the outsiders whose posts were kept. */
  outsiders: Fact[]
}

/** `earlier` is the ledger before this read, and `facts` is the ledger with what the read turned up. */
function withoutExcess(
  live: Lists & Pick<Snapshot, 'events' | 'checks'>,
  earlier: Fact[],
  facts: Fact[],
  trust: Trust,
): Retained {
  const stored = factsOf(facts, 'post')
  const marked = new Set(factsOf(facts, 'outsider').map(({ by }) => by.id))
  const byOutsider = ({ author, edited }: Post): boolean =>
    trust.isOutsider(author) && (!edited || edited.by.id === author.id)
  // GitHub shows a deleted account's posts under "ghost", and a ghost's objections normally stand.
  // An outsider could then block a pull request by objecting and deleting their account. So once
  // outsiders have posted, a ghost's post is kept only if it was earlier stored as a
  // non-outsider's.
  const others = new Set(
    factsOf(earlier, 'post').flatMap(({ post }) =>
      marked.has(post.author.id) || trust.isOutsider(post.author) ? [] : postKey(post),
    ),
  )
  const orphaned = (post: Post): boolean =>
    isGhost(post.author) && marked.size > 0 && !others.has(postKey(post))

  const theirs = inOrder(stored.filter(({ post }) => byOutsider(post)))
  const kept = new Set<Fact>([
    ...fewVersions(stored.filter(({ post }) => !byOutsider(post) && !orphaned(post))),
    ...fewPosts(theirs),
    ...postsBehindDeeds(theirs, deedsOf(facts, live.events), trust),
  ])
  const results = new Set<Fact>(fewResults(factsOf(facts, 'result'), live.checks ?? []))
  const keys = new Set([...kept].map((fact) => postKey((fact as PostFact).post)))
  const posts = live.posts.filter((post) => {
    if (orphaned(post)) return false
    if (keys.has(postKey(post))) return true
    return (
      !byOutsider(post) && (post.kind !== 'comment' || isApp(post.author) || worthKeeping(post))
    )
  })
  const threads = new Set(posts.map((post) => post.thread))
  const outsiders = new Map<number, Account>()
  for (const { author } of posts) {
    if (trust.isOutsider(author) && !marked.has(author.id)) outsiders.set(author.id, author)
  }
  return {
    posts,
    threads: live.threads.filter(({ id }) => threads.has(id)),
    facts: facts.filter((fact) => {
      if (fact.kind === 'deletion') return keys.has(fact.post)
      if (fact.kind === 'result') return results.has(fact)
      return fact.kind !== 'post' || kept.has(fact)
    }),
    outsiders: [...outsiders.values()]
      .slice(0, Math.max(0, 5 * OUTSIDERS_GET.postsOfAKind - marked.size))
      .map((by) => ({ kind: 'outsider', key: `outsider:${by.id}`, at: 0, by })),
  }
}

/** Anyone can start failing runs on a commit from a fork, so the head's own runs are kept first. */
function fewResults(results: FactOf<'result'>[], checks: Check[]): FactOf<'result'>[] {
  if (results.length <= MAX_RESULTS) return results
  const own = new Set(checks.map(({ suite }) => suite))
  return results
    .toSorted((a, b) => +own.has(b.suite) - +own.has(a.suite) || b.at - a.at)
    .slice(0, MAX_RESULTS)
}

function inOrder(facts: PostFact[]): PostFact[] {
  return facts.toSorted((a, b) => a.at - b.at || a.post.id - b.post.id)
}

function mayBringThumb({ post }: PostFact): boolean {
  return !!post.starts?.some((bot) => REVIEWERS[bot].reacts)
}

function fewPosts(sorted: PostFact[]): PostFact[] {
  const addressing = ({ post }: PostFact): boolean => !!(post.starts || post.mentions)
  const toBots = sorted.filter(addressing)
  return [
    ...toBots.slice(0, OUTSIDERS_GET.postsOfAKind),
    ...toBots.slice(-OUTSIDERS_GET.postsOfAKind),
    // A review that is forgotten would let its 👍 pass for one of the next head.
    ...toBots.filter(mayBringThumb).slice(-OUTSIDERS_GET.postsOfAKind),
    ...sorted.filter((fact) => !addressing(fact)).slice(0, OUTSIDERS_GET.postsOfAKind),
  ]
}

/** Everything that may have lifted an obstacle or approved. */
function deedsOf(facts: Fact[], events: Snapshot['events']): Lifting[] {
  const posts = factsOf(facts, 'post').map(({ post }) => post)
  const threads = new Map(posts.map((post) => [postKey(post), post.thread]))
  return [
    ...events.filter(({ kind }) => kind === 'unlabeled' || kind === 'dismissed'),
    ...factsOf(facts, 'resolution'),
    ...factsOf(facts, 'deletion').map(({ by, post, seenAt = Infinity }) => {
      return { by, at: seenAt, thread: threads.get(post) }
    }),
    ...posts.flatMap(({ edited, thread }) => (edited ? { ...edited, thread } : [])),
    ...posts.flatMap(({ state, author: by, at }) => (state === 'approved' ? { by, at } : [])),
  ]
}

/** The posts that a bot may have acted on. Without them, it would seem to have acted by itself. */
function postsBehindDeeds(sorted: PostFact[], deeds: Lifting[], trust: Trust): PostFact[] {
  return deeds.flatMap(({ by, at, thread }) => {
    if (!by || !isApp(by)) return []
    const asks = ({ post, at: written }: PostFact): boolean =>
      written <= at && ((!!thread && post.thread === thread) || trust.addresses(post, by))
    const bot = trust.bot(by)
    const forReview = (post: Post): boolean =>
      !!post.asks?.[0] || (!!bot && trust.asksForReview(post, bot))
    const instruction = sorted.findLast((fact) => !forReview(fact.post) && asks(fact))
    return [sorted.findLast(asks) ?? [], instruction ?? []].flat()
  })
}

/** Keeps each post's original texts, its latest ones, and each editor's last of every kind. */
function fewVersions(facts: PostFact[]): PostFact[] {
  const byPost = new Map<string, PostFact[]>()
  for (const fact of facts) {
    const versions = byPost.get(postKey(fact.post)) ?? []
    byPost.set(postKey(fact.post), versions)
    versions.push(fact)
  }
  return [...byPost.values()].flatMap((all) => {
    if (all.length <= MAX_VERSIONS) return all
    const versions = inOrder(all)
    const kindOf = ({ post }: PostFact): string =>
      [post.edited?.by.id, post.reading.type, worstOf(post), !!post.mentions].join()
    return [
      ...versions.filter(({ post }) => !post.edited),
      ...versions.filter(({ post }) => post.starts).slice(0, 1),
      ...new Map(versions.map((fact) => [kindOf(fact), fact])).values(),
      ...versions.slice(-MAX_VERSIONS),
    ]
  })
}

/** The fact that ends storing, once a pull request has too many. */
function fullFact(facts: Fact[], trust: Trust, at: number): FactOf<'full'> | undefined {
  const limit = trust.authorIsOutsider ? MAX_FACTS.outsider : MAX_FACTS.maintainer
  const [known] = factsOf(facts, 'full')
  return known ?? (facts.length > limit ? { kind: 'full', key: 'full', at, limit } : undefined)
}

// Records an account's standing, which is its right to raise findings and request changes. If a
// reviewer objects and then loses write access, the stored standing keeps the objection in force.

/** One fact for each account that has objected since its standing was last noted. */
function newStandings(facts: Fact[], trust: Trust): Fact[] {
  const found = new Map<number, FactOf<'standing'>>()
  for (const { post } of factsOf(facts, 'post')) {
    const { author: by, at, reading, state, kind } = post
    const objects = reading.type === 'finding' || kind === 'inline' || state === 'changes_requested'
    if (!objects || isGhost(by) || at <= (found.get(by.id)?.at ?? 0)) continue
    const [findings, changes] = [trust.raisesFindings(by), trust.mayRequestChanges(by)]
    const key = `standing:${by.id}:${at}:${findings}`
    if (changes) found.set(by.id, { kind: 'standing', key, at, by, findings, changes })
  }
  const known = new Set(facts.map((fact) => fact.key))
  return [...found.values()].filter((fact) => !known.has(fact.key))
}
