/** Which version of a bot's text speaks for it. No edit or deletion by others makes a gate easier. */

import { deletionOf } from '../findings/tampering.ts'
import { type PostRecord, untouched, writtenAt } from '../inputs/records.ts'
import type { Post } from '../inputs/snapshot.ts'
import type { Trust } from '../trust/trust.ts'

export function isNotice({ reading }: Post): boolean {
  return reading.type === 'progress' || reading.type === 'unavailable'
}

/** The record without the latest versions that `skip` picks. Null if none is left. */
export function without(record: PostRecord, skip: (post: Post) => boolean): PostRecord | null {
  const last = record.versions.findLastIndex((version) => !untouched(version) || !skip(version))
  const post = record.versions[last]
  if (post === record.post) return record
  return post ? { ...record, post, versions: record.versions.slice(0, last + 1) } : null
}

/** For a text that someone else edited or deleted: the notice that the bot itself left there. */
export function hiddenNotice(record: PostRecord, trust: Trust): Post | null {
  const { post, live, versions, quoted } = record
  if (live ? untouched(post) : trust.liftsAsSource(deletionOf(record))) return null
  const announces = (version: Post): boolean =>
    isNotice(version) || (version.reading.type === 'none' && !!version.reading.wrapper)
  const own = versions.slice(quoted).findLast(untouched)
  if (own) return announces(own) ? own : null
  // Nobody knows who wrote a quoted text, or what one said that was never seen. So the bot is awaited.
  const unknown = quoted === 0 || versions.slice(0, quoted).some(announces)
  return unknown ? { ...post, edited: undefined, reading: { type: 'progress' } } : null
}

/** When the bot wrote the texts that are not notices. */
export function timesOfAnswers(records: PostRecord[]): number[] {
  return records.flatMap(({ versions }) =>
    versions.filter((version) => untouched(version) && !isNotice(version)).map(writtenAt),
  )
}
