/**
 * Decides which edits and deletions of a post count. GitHub lets anyone with write access edit
 * another's comment. If the author rewrites a reviewer's "P1" as "nit", the original still stands.
 */

import type { Heads } from '../heads/heads.ts'
import { worstOf } from '../inputs/facts.ts'
import { isOwnText, type PostRecord, writtenAt } from '../inputs/records.ts'
import type { Post } from '../inputs/snapshot.ts'
import type { Lifting, Trust } from '../trust/trust.ts'

export function deletionOf({ post, deletion }: PostRecord): Lifting {
  const at = deletion?.seenAt ?? Infinity
  const notBefore = Math.min(writtenAt(post), deletion?.at ?? Infinity)
  return { by: deletion?.by ?? null, at, notBefore, source: post.author, thread: post.thread }
}

/** Whether a version of a post may replace the ones before it. */
function editCounts(version: Post, trust: Trust, heads: Heads): boolean {
  const { edited, author, thread, at } = version
  if (!edited) return true
  const lifting = { ...edited, source: author, thread }
  if (trust.lifts(lifting)) return true
  if (!isOwnText(version) || thread || !trust.bot(author)) return false
  // A bot rewrites its summary for each new review, whoever asked for that review.
  return heads.at(edited.at).index > heads.at(at).index || !!trust.requestBehind(lifting)?.forReview
}

/**
 * Lists the versions that count, oldest first. Prior texts (see `PostRecord.priorCount`) have no
 * known writer, so the most severe of them is put last. A source's own edit always counts if it
 * does not make the finding milder.
 */
export function versionsThatCount(record: PostRecord, trust: Trust, heads: Heads): Post[] {
  const { versions, priorCount } = record
  const counting = versions.slice(0, priorCount).sort((a, b) => worstOf(b) - worstOf(a))
  for (const version of versions.slice(priorCount)) {
    const last = counting.at(-1)
    const noMilder = isOwnText(version) && (!last || worstOf(version) <= worstOf(last))
    if (noMilder || editCounts(version, trust, heads)) counting.push(version)
  }
  return counting
}
