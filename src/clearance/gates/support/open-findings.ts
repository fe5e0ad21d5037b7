/** What to advise about open blocking findings, and whose turn they make it. */
import type { GateContext } from '../../context.ts'
import { isApprovedRemark, isClearance, type OpenFinding } from '../../findings/open.ts'
import { unfixedHeads } from '../../findings/raised.ts'
import { isApp } from '../../inputs/account.ts'
import type { Reason } from '../../messages/gates/index.ts'
import { type Actor, fail, type GateResult } from './result.ts'

const CODES = {
  thread: 'finding-open',
  unthreaded: 'finding-unthreaded',
  rebutted: 'finding-resolved-unpushed',
  'resolved-by-other': 'finding-resolved-by-other',
  deleted: 'finding-deleted',
} as const satisfies Record<OpenFinding['openAs'], Reason['code']>

/** `blocking` is not empty, and has the most severe finding first. */
export function findingsOpen(c: GateContext, blocking: OpenFinding[]): GateResult {
  const undone = blocking.filter((finding) => !onlyToResolve(c, finding))
  const first = undone.find((finding) => actorFor(c, finding) === 'author') ?? undone[0]
  const shown = first ?? (blocking[0] as OpenFinding)
  const { by, severity, title, path, openAs, unread, record } = shown
  const about = {
    by: by.login,
    source: c.bots.find(({ name }) => name === c.trust.bot(by))?.title ?? by.login,
    severity,
    title,
    path,
    readAt: (unread && record.post.url) || null,
    total: blocking.length,
    remark: !shown.graded && !isApp(by),
    pushed: pushedSince(c, shown),
  }
  if (first) return fail(actorFor(c, first), { code: CODES[openAs], ...about })
  const threads = new Set(blocking.map(({ thread }) => thread)).size
  return fail('author', { code: 'threads-to-resolve', ...about, threads })
}

function pushedSince({ heads }: GateContext, finding: OpenFinding): boolean {
  return !unfixedHeads(finding, heads).some((sha) => heads.covers(sha))
}

/** Its source has no objection to this head, and the author's resolving the thread would count. */
function onlyToResolve(c: GateContext, finding: OpenFinding): boolean {
  if (finding.openAs !== 'thread') return false
  if (isApprovedRemark(finding, c.signals, c.threads)) return true
  const cleared = c.signals.filter(
    (signal) =>
      signal.reviewerKey === finding.reviewerKey &&
      signal.status === 'counted' &&
      isClearance(signal),
  )
  return cleared.some(({ at }) => at > finding.at) && pushedSince(c, finding)
}

function actorFor(c: GateContext, finding: OpenFinding): Actor {
  const { openAs, by } = finding
  if (openAs === 'thread' || openAs === 'rebutted') return 'author'
  if (openAs === 'unthreaded' && !pushedSince(c, finding)) return 'author'
  // From here on, only a new review from its source ends it.
  if (c.trust.hasLeft(by)) return 'owner'
  if (!isApp(by)) return 'reviewer'
  const atWork = c.bots.some(({ name, deadline }) => name === c.trust.bot(by) && deadline)
  return atWork ? 'machine' : 'author'
}
