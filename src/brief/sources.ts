/** Chooses the posts that a brief quotes, and the version of each that its source wrote. */

import type { EvidenceFinding, EvidenceSignal, Status } from '../core/decision.ts'
import { atLeast } from '../core/findings/raised.ts'
import { anyWaitsFor } from '../core/gates/registry.ts'
import type { PostText, Wanted } from '../github/pull/texts.ts'
import { readText } from '../reviewers/index.ts'

export const isOpen = ({ state }: Status): boolean => state !== 'merged' && state !== 'closed'

/** The open findings whose sources may hold the pull request. */
export function countingFindings(status: Status): EvidenceFinding[] {
  if (!isOpen(status)) return []
  return status.evidence.findings.filter(({ counts, blocking }) => counts ?? blocking)
}

/** The latest request for changes of each reviewer who has not approved since. */
export function requestsForChanges(status: Status): EvidenceSignal[] {
  const holds = anyWaitsFor(status.gates, 'withdrawal')
  if (!holds || !isOpen(status)) return []
  const verdicts = status.evidence.signals.filter(
    ({ kind, status }) =>
      status === 'counted' && (kind === 'approval' || kind === 'changes-requested'),
  )
  const latest = new Map(verdicts.map((signal) => [signal.by, signal]))
  return [...latest.values()].filter(({ kind }) => kind === 'changes-requested')
}

export function wantedBy(status: Status): Wanted {
  const posts = [...countingFindings(status), ...requestsForChanges(status)]
  return {
    urls: posts.flatMap(({ url }) => url ?? []),
    checks: (isOpen(status) && status.evidence.failed_checks) || [],
  }
}

/**
 * The text as the post's author wrote it. Null if GitHub shows no such version any more.
 *
 * Anyone with write access can edit a post, and a bot may soften its own on request. So this prefers
 * a version that states `finding`, and then one from before anyone else's edit.
 */
export function sourceText(
  { kind, author, versions }: PostText,
  finding?: Pick<EvidenceFinding, 'title' | 'severity'>,
): string | null {
  const isOwn = ({ by }: PostText['versions'][number]): boolean => by.login === author.login
  const firstForeign = versions.findIndex((version) => !isOwn(version))
  const untouched = firstForeign < 0 ? versions : versions.slice(0, firstForeign)
  const later = versions.slice(untouched.length).filter(isOwn)
  const bodies = [...untouched.toReversed(), ...later.toReversed()].map(({ body }) => body)
  if (!finding || bodies.length < 2) return bodies[0] ?? null

  const states = (body: string): boolean => {
    const reading = readText(author.login, { kind, body })
    return (
      reading.type === 'finding' &&
      reading.findings.some(
        ({ title, severity }) =>
          title === finding.title && (!severity || atLeast(severity, finding.severity)),
      )
    )
  }
  return bodies.find(states) ?? bodies[0] ?? null
}
