/**
 * Chooses which version of a bot's text to believe. An edit or deletion by someone else must never
 * make a gate easier to pass. If the author deletes the bot's "reviewing" notice, it still counts.
 */

import type { Reviewer } from '../../reviewers/types.ts'
import type { Finding } from '../findings/raised.ts'
import { deletionOf } from '../findings/tampering.ts'
import type { Signal } from '../heads/attribution.ts'
import { isOwnText, type PostRecord, writtenAt } from '../inputs/records.ts'
import type { Post } from '../inputs/snapshot.ts'
import type { Trust } from '../trust/trust.ts'

export function isNotice({ reading }: Post): boolean {
  return reading.type === 'progress' || reading.type === 'unavailable'
}

/** A bot's summary in the description stands as a comment with an id that no real one has. */
function isInDescription({ id }: Post): boolean {
  return id < 0
}

/** The record without the latest versions that `skip` picks. Null if none is left. */
export function without(record: PostRecord, skip: (post: Post) => boolean): PostRecord | null {
  const last = record.versions.findLastIndex((version) => !isOwnText(version) || !skip(version))
  const post = record.versions[last]
  if (post === record.post) return record
  return post ? { ...record, post, versions: record.versions.slice(0, last + 1) } : null
}

/** For a text that someone else edited or deleted: the notice that the bot itself left there. */
export function hiddenNotice(record: PostRecord, trust: Trust): Post | null {
  const { post, live, versions, priorCount } = record
  if (live ? isOwnText(post) : trust.liftsAsSource(deletionOf(record))) return null
  const announces = (version: Post): boolean =>
    isNotice(version) || (version.reading.type === 'none' && !!version.reading.wrapper)
  const own = versions.slice(priorCount).findLast(isOwnText)
  if (own) return announces(own) ? own : null
  // A prior text has no known writer, and a text that Clearhead never saw may have been a notice.
  // In either case of doubt, Clearhead waits for the bot.
  const unknown = priorCount === 0 || versions.slice(0, priorCount).some(announces)
  return unknown ? { ...post, edited: undefined, reading: { type: 'progress' } } : null
}

/** When the bot wrote the texts that are not notices. */
export function timesOfAnswers(records: PostRecord[]): number[] {
  return records.flatMap(({ versions }) =>
    versions.filter((version) => isOwnText(version) && !isNotice(version)).map(writtenAt),
  )
}

// Weighs a bot's favourable answers against its rating of the whole change. Greptile may score a
// head 3/5 in its summary while its check says "0 comments added". The rating is then the answer,
// whichever of the two arrives first.

/** How long after one part of a review the others may take to show, such as its threads. */
export const REVIEW_LAG = 120_000

/** `own` holds the bot's posts. */
export function withRatings(
  signals: Signal[],
  rates: Reviewer['rates'],
  { own, raised, now }: { own: PostRecord[]; raised: Finding[]; now: number },
): Signal[] {
  if (!rates) return signals
  const comments = own.filter(({ post }) => post.kind === 'comment')
  const said = comments.flatMap(({ versions }) => versions.findLast(isOwnText) ?? [])
  const summaries = said.filter(({ reading }) => reading.sha)
  const objections = raised.filter(
    ({ negative, record, at }) =>
      negative &&
      comments.some(({ key }) => key === record.key) &&
      !summaries.some((post) => post.id !== record.post.id && writtenAt(post) > at),
  )
  const latest = said
    .filter(({ reading, edited }) => edited || reading.sha || reading.type === 'progress')
    .sort((a, b) => writtenAt(a) - writtenAt(b))
    .at(-1)
  const rewriting = latest?.reading.type === 'progress'

  return signals.flatMap((signal): Signal | [] => {
    const { kind, nonBlocking, head, form, at } = signal
    // The author can plant text in a description, so a summary there answers only by objecting.
    if (signal.record && isInDescription(signal.record.post)) {
      return objections.some(({ record }) => record.key === signal.record?.key) ? signal : []
    }
    if ((kind !== 'clean' && !nonBlocking) || form === 'comment') return signal
    const isHead = (sha: string | undefined): boolean => !!sha && head.sha.startsWith(sha)
    const opposes = ({ record, head: raisedOn }: Finding): boolean => {
      const named = record.versions.findLast(({ reading }) => reading.type === 'finding')?.reading
        .sha
      if (!named) return raisedOn.sha === head.sha
      return isHead(named) || (rates === 'always' && head.index > raisedOn.index)
    }
    if (objections.some(opposes) || said.some(({ reading }) => isHead(reading.objectsTo))) return []
    const due =
      rates === 'always' ? !summaries.some(({ reading }) => isHead(reading.sha)) : rewriting
    if (!due || now >= at + REVIEW_LAG) return signal
    return { ...signal, kind: 'progress', nonBlocking: false, empty: true }
  })
}
