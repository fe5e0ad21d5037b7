/**
 * Builds the history of each post (a review, a comment or a bot's check). GitHub shows only the
 * latest text, so the earlier versions and the deleted posts come from the ledger.
 */
import { type Fact, type FactOf, factsOf } from './facts.ts'
import { type Post, postKey, type Snapshot } from './snapshot.ts'

export interface PostRecord {
  key: string
  /** The post as GitHub shows it now, or its last known version if it is gone. */
  post: Post
  /** Whether GitHub still shows the post. */
  live: boolean
  /** Oldest first, ending with `post`. */
  versions: Post[]
  /** The post as its `created` or `submitted` webhook gave it. */
  announced: Post | null
  /** The commit that it named when first seen. GitHub rewrites the live one. */
  commit: string | null
  /**
   * How many of the first `versions` have no known writer. The webhook of an edit or a deletion does
   * not say who wrote the prior text. And GitHub may write a `created` webhook after an edit, so its
   * text proves nothing once someone else is known to have edited the post.
   */
  priorCount: number
  deletion: FactOf<'deletion'> | null
}

export function recordsOf(
  snapshot: Pick<Snapshot, 'posts'>,
  facts: Fact[],
): Map<string, PostRecord> {
  const records = new Map<string, PostRecord>()
  const add = (post: Post): PostRecord => {
    const key = postKey(post)
    const record = records.get(key) ?? {
      key,
      post,
      live: false,
      versions: [],
      announced: null,
      commit: null,
      priorCount: 0,
      deletion: null,
    }
    record.post = post
    record.versions.push(post)
    record.commit ??= post.commit ?? null
    records.set(key, record)
    return record
  }

  const rank = (fact: FactOf<'post'>): number => ['prior', 'webhook', 'read'].indexOf(fact.via)
  const edits = (fact: FactOf<'post'>): number => fact.post.edited?.at ?? 0
  const remembered = factsOf(facts, 'post').sort((a, b) => edits(a) - edits(b) || rank(a) - rank(b))
  const all = [...remembered.map(({ post }) => post), ...snapshot.posts]
  const editedByOthers = new Set(all.filter((post) => !isOwnText(post)).map(postKey))
  for (const { post, via } of remembered) {
    const record = add(post)
    const announces = via === 'webhook' && !post.edited
    if (announces) record.announced = post
    if (via === 'prior' || (announces && editedByOthers.has(record.key))) record.priorCount++
  }
  for (const post of snapshot.posts) add(post).live = true
  for (const deletion of factsOf(facts, 'deletion')) {
    const record = records.get(deletion.post)
    if (record) record.deletion = deletion
  }
  return records
}

/** Whether the text is its author's own: it was never edited, or the author made the last edit. */
export function isOwnText(post: Post): boolean {
  return !post.edited || post.edited.by.id === post.author.id
}

/**
 * The key of one edit or deletion. Each has its own, so releasing one does not release the next.
 */
export function tamperKey({ key, live, post }: PostRecord): string {
  return `tampered:${key}:${live ? writtenAt(post) : 'deleted'}`
}

export function writtenAt(post: Post): number {
  return post.edited?.at ?? post.at
}
