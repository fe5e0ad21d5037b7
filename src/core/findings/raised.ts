/**
 * Lists every finding that was ever raised, open or not. A finding is one problem that a reviewer
 * reported. It is listed as its source (that reviewer) stated it, whatever others did to the text.
 */

import { SEVERITIES, type Severity, type StatedFinding } from '../../reviewers/types.ts'
import type { Basics } from '../basics.ts'
import { saidSince } from '../heads/attribution.ts'
import type { Comparisons } from '../heads/comparisons.ts'
import type { Head, Heads } from '../heads/heads.ts'
import { type Account, isApp } from '../inputs/account.ts'
import { worstOf } from '../inputs/facts.ts'
import { isReleased, type Releases } from '../inputs/obstacle.ts'
import { type PostRecord, tamperKey, writtenAt } from '../inputs/records.ts'
import type { Post } from '../inputs/snapshot.ts'
import { sameActor } from '../trust/rules.ts'
import { deletionOf, versionsThatCount } from './tampering.ts'

export interface Finding {
  record: PostRecord
  by: Account
  reviewerKey: string
  at: number
  head: Head
  severity: Severity
  /** Its source stated that severity. Otherwise it is the policy's `review.unlabelled`. */
  graded: boolean
  /** At or above `review.block_at`. */
  severe: boolean
  /** Whether its source has the right to hold a pull request. Other findings are only shown. */
  counts: boolean
  /**
   * The bot's parser missed it and only the generic scan saw it, so a person must read the text.
   */
  unread: boolean
  /** It is a verdict against the change, whatever its severity. */
  negative: boolean
  title: string
  path: string | null
  /** The key of the post that delivered it: its review, or itself. */
  batch: string
  thread: number | null
  /** It is a bot's critical finding, and that bot has since deleted it or edited it away. */
  retracted?: true
}

export function atLeast(severity: Severity, floor: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(floor)
}

/**
 * The commits that cannot hold the fix for a finding. Suppose that a slow review of A arrives when
 * B is already the head. B was pushed before anyone saw the finding, so neither A nor B fixes it.
 */
export function unfixedHeads(finding: Finding, heads: Heads): string[] {
  return [finding.head.sha, heads.before(finding.at).sha]
}

/** Whether a push that came after the finding changed that file, or with no `path`, anything. */
export function changedAfter(
  finding: Finding,
  path: string | null,
  { heads, comparisons }: { heads: Heads; comparisons: Comparisons },
): boolean {
  return unfixedHeads(finding, heads).every((sha) => comparisons.changedSince(sha, path))
}

export function isBlocking({ counts, severe }: Finding): boolean {
  return counts && severe
}

function worse(one: Severity, other = one): Severity {
  return atLeast(one, other) ? one : other
}

interface Stated {
  record: PostRecord
  version: Post
  finding: StatedFinding
}

export function raisedFindings(context: Basics): Finding[] {
  const { snapshot, trust, records } = context
  const stated = [...records.values()].flatMap((record) => {
    const { author, kind } = record.post
    const shown = isApp(author) && !trust.isUs(author)
    if (!shown && !trust.raisesFindings(author, record.post.at)) return []
    const all = statedIn(record, versionThatStands(record, context))
    // Authors answer with lines such as "P1: fixed". Only a thread or review of their own is an
    // objection, or a comment that says not to merge.
    const answers = kind !== 'inline' && (kind !== 'review' || isApp(author))
    const own = author.id === snapshot.pull.author.id && !trust.bot(author)
    return own && answers ? all.filter(({ finding }) => finding.negative) : all
  })
  return findingsOf(stated, context)
}

/** A bot that rewrites its summary for each review forgets what it found before. */
export function retractedFindings(context: Basics): Finding[] {
  const { trust, heads, records } = context
  const isCritical = ({ finding }: Stated): boolean =>
    finding.severity === 'critical' && !finding.unread
  const stated = [...records.values()].flatMap((record) => {
    const { post, live, versions } = record
    if (!isApp(post.author) || !versions.some((version) => worstOf(version) === 0)) return []
    const remover = live ? post.edited?.by : record.deletion?.by
    const byAnother = !!remover && !sameActor(remover, post.author)
    if ((live && post.thread) || byAnother || isTamperingReleased(record, context)) return []
    const stays = statedIn(record, versionThatStands(record, context)).filter(isCritical)
    const earlier = versionsThatCount(record, trust, heads)
      .flatMap((version) => statedIn(record, version))
      .filter(
        (one) => isCritical(one) && !stays.some((kept) => kept.finding.path === one.finding.path),
      )
    return [...new Map(earlier.map((one) => [one.finding.path, one])).values()]
  })
  return findingsOf(stated, context).map((finding) => ({ ...finding, retracted: true }))
}

/** Once an edit or deletion is released, the post counts as GitHub now shows it. */
export function isTamperingReleased(record: PostRecord, context: Releases): boolean {
  return isReleased({ key: tamperKey(record) }, context)
}

function statedIn(record: PostRecord, version: Post | undefined): Stated[] {
  if (version?.reading.type !== 'finding') return []
  return version.reading.findings.map((finding) => ({ record, version, finding }))
}

function findingsOf(stated: Stated[], context: Basics): Finding[] {
  const { policy, snapshot, heads, trust, records } = context
  const grades = new Map<string, Severity>()
  for (const { record, finding } of stated) {
    const key = `${trust.reviewerKey(record.post.author)}:${finding.comment}`
    if (finding.comment && finding.severity)
      grades.set(key, worse(finding.severity, grades.get(key)))
  }
  const truncated = new Set(snapshot.threads.filter((t) => t.truncated).map((t) => t.id))

  return stated.flatMap(({ record, version, finding }): Finding[] => {
    const { author, kind, id, review, thread = null, path } = record.post
    if (finding.comment && records.has(`inline:${finding.comment}`)) return []
    const reviewerKey = trust.reviewerKey(author)
    const parent = records.get(`review:${review}`)
    // A summary that repeats its verdict on one commit has raised nothing new.
    const versions = record.versions.slice(0, record.versions.indexOf(version) + 1)
    const repeats = finding.negative && version.reading.sha
    const said = repeats ? saidSince({ ...record, post: version, versions }) : writtenAt(version)
    // An inline comment is dated when it was drafted, which may be long before it was sent.
    const at = thread ? Math.max(version.at, parent?.post.at ?? 0) : said
    const sha = version.reading.sha ?? parent?.post.reading.sha ?? record.commit
    const grade = grades.get(`${reviewerKey}:${id}`)
    // A reply that was not read may state any severity.
    const severity = truncated.has(id)
      ? 'critical'
      : worse(finding.severity ?? grade ?? policy.review.unlabelled, grade)
    const statedSevere = [finding.severity, grade].some(
      (s) => s && atLeast(s, policy.review.block_at),
    )
    return [
      {
        record,
        by: author,
        reviewerKey,
        at,
        // GitHub gives a reply the commit of its thread's first comment.
        head: kind === 'reply' ? heads.before(at) : (sha && heads.named(sha, at)) || heads.at(at),
        severity,
        graded:
          !!(finding.severity || grade || finding.unread || finding.negative) || truncated.has(id),
        severe: atLeast(severity, policy.review.block_at),
        counts:
          trust.raisesFindings(author, record.post.at) ||
          (statedSevere && trust.raisesGradedFindings(author, record.post.at)),
        unread: !!finding.unread,
        negative: !!finding.negative,
        title: finding.title,
        path: path ?? finding.path ?? null,
        batch: review ? `review:${review}` : record.key,
        thread,
      },
    ]
  })
}

/**
 * The version of a post that is in force, once edits and deletions that do not count are ignored.
 */
function versionThatStands(record: PostRecord, context: Basics): Post | undefined {
  const { trust, heads } = context
  const { post, live } = record
  if (isTamperingReleased(record, context)) return live ? post : undefined
  if (!live && trust.lifts(deletionOf(record))) return undefined
  const counting = versionsThatCount(record, trust, heads)
  if (counting.length === 0 && post.kind === 'inline') {
    const title = 'A finding that was edited before Clearhead read it'
    return { ...post, reading: { type: 'finding', findings: [{ severity: 'critical', title }] } }
  }
  // A summary that now says "reviewing" or "out of quota" has withdrawn nothing.
  const answers = counting.filter(
    ({ reading }) => !['progress', 'unavailable'].includes(reading.type),
  )
  return answers.at(-1) ?? (counting.length === 0 ? post : undefined)
}
