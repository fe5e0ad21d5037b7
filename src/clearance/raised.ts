/** Every finding ever raised, as its source stated it, whether or not it is still open. */
import type { Policy } from '../policy/index.ts'
import { SEVERITIES, type Severity } from '../reviewers/types.ts'
import type { Head, Heads } from './heads.ts'
import type { People } from './people.ts'
import { type PostRecord, tamperKey, untouched, writtenAt } from './records.ts'
import type { Account, Post, Snapshot } from './snapshot.ts'

export interface Finding {
  record: PostRecord
  by: Account
  voice: string
  at: number
  head: Head
  severity: Severity
  /** At or above `review.block_at`. */
  severe: boolean
  /** Its source may hold a pull request. The others are only shown. */
  counts: boolean
  title: string
  path: string | null
  /** The key of the post that delivered it: its review, or itself. */
  batch: string
  thread: number | null
}

interface Context {
  policy: Policy
  snapshot: Snapshot
  heads: Heads
  people: People
  records: Map<string, PostRecord>
  released: Set<string>
}

export function atLeast(severity: Severity, floor: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(floor)
}

export function raisedFindings(context: Context): Finding[] {
  const { policy, snapshot, heads, people, records } = context
  const stated = [...records.values()].flatMap((record) => {
    const { author, kind } = record.post
    if (!people.raisesFindings(author) && !people.bot(author)) return []
    // Authors answer with lines such as "P1: fixed". Only a thread of their own is an objection.
    if (author.id === snapshot.pull.author.id && kind !== 'inline' && !people.bot(author)) return []
    const version = binding(record, context)
    if (version?.reading.type !== 'finding') return []
    return version.reading.findings.map((finding) => ({ record, version, finding }))
  })

  const grades = new Map<string, Severity>()
  for (const { record, finding } of stated) {
    const key = `${people.voice(record.post.author)}:${finding.comment}`
    if (finding.comment && finding.severity) grades.set(key, finding.severity)
  }
  const truncated = new Set(snapshot.threads.filter((t) => t.truncated).map((t) => t.id))

  return stated.flatMap(({ record, version, finding }): Finding[] => {
    const { author, kind, id, review, thread = null, path } = record.post
    if (finding.comment && records.has(`inline:${finding.comment}`)) return []
    const voice = people.voice(author)
    const parent = records.get(`review:${review}`)
    // An inline comment is dated when it was drafted, which may be long before it was sent.
    const at = thread ? Math.max(version.at, parent?.post.at ?? 0) : writtenAt(version)
    const sha = version.reading.sha ?? parent?.post.reading.sha ?? record.commit
    const severity = truncated.has(id)
      ? 'critical'
      : (finding.severity ?? grades.get(`${voice}:${id}`) ?? policy.review.unlabelled)
    return [
      {
        record,
        by: author,
        voice,
        at,
        // GitHub gives a reply the commit of its thread's first comment.
        head: kind === 'reply' ? heads.before(at) : (sha && heads.named(sha, at)) || heads.at(at),
        severity,
        severe: atLeast(severity, policy.review.block_at),
        counts: people.raisesFindings(author),
        title: finding.title,
        path: path ?? finding.path ?? null,
        batch: review ? `review:${review}` : record.key,
        thread,
      },
    ]
  })
}

/** The version of a post that binds: edits and deletions by the author's side are passed over. */
function binding(record: PostRecord, { people, released }: Context): Post | undefined {
  const { post, live, deletedBy, versions } = record
  if (released.has(tamperKey(record))) return live ? post : undefined
  if (!live && (deletedBy?.id === post.author.id || people.mayLift(deletedBy))) return undefined
  const honest = versions.filter(
    (version) => untouched(version) || people.mayLift(version.edited?.by ?? null),
  )
  if (honest.length === 0 && post.kind === 'inline') {
    const title = 'A finding that was edited before Clearhead read it'
    return { ...post, reading: { type: 'finding', findings: [{ severity: 'critical', title }] } }
  }
  // A summary that now says "reviewing" or "out of quota" has withdrawn nothing.
  const answers = honest.filter(
    ({ reading }) => !['progress', 'unavailable'].includes(reading.type),
  )
  return answers.at(-1) ?? (honest.length === 0 ? post : undefined)
}
