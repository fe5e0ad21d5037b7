/** Which edits and deletions of a post count. */

import type { Heads } from '../heads/heads.ts'
import { worstOf } from '../inputs/facts.ts'
import { type PostRecord, untouched, writtenAt } from '../inputs/records.ts'
import type { Post } from '../inputs/snapshot.ts'
import type { Deed, Trust } from '../trust/trust.ts'

export function deletionOf({ post, deletion }: PostRecord): Deed {
  const at = deletion?.seenAt ?? Infinity
  const notBefore = Math.min(writtenAt(post), deletion?.at ?? Infinity)
  return { by: deletion?.by ?? null, at, notBefore, source: post.author, thread: post.thread }
}

/** Whether a version of a post may replace the ones before it. */
export function editCounts(version: Post, trust: Trust, heads: Heads): boolean {
  const { edited, author, thread, at } = version
  if (!edited) return true
  const deed = { ...edited, source: author, thread }
  if (trust.lifts(deed)) return true
  if (!untouched(version) || thread || !trust.bot(author)) return false
  // A bot rewrites its summary for each new review, whoever asked for that review.
  return heads.at(edited.at).index > heads.at(at).index || !!trust.requestBehind(deed)?.forReview
}

/**
 * The versions that count, oldest first. A quoted text has no known writer, so the worst of them is
 * put last. An edit that makes a finding worse always counts, if its source made it.
 */
export function versionsThatCount(record: PostRecord, trust: Trust, heads: Heads): Post[] {
  const { versions, quoted } = record
  const counting = versions.slice(0, quoted).sort((a, b) => worstOf(b) - worstOf(a))
  for (const version of versions.slice(quoted)) {
    const last = counting.at(-1)
    const noMilder = untouched(version) && (!last || worstOf(version) <= worstOf(last))
    if (noMilder || editCounts(version, trust, heads)) counting.push(version)
  }
  return counting
}
