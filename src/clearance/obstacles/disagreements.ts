/** Disputes that more rounds will not settle. */

import type { GateContext } from '../context.ts'
import { isClearance } from '../findings/open.ts'
import type { Finding } from '../findings/raised.ts'
import type { Obstacle } from '../inputs/obstacle.ts'
import type { Reason } from '../messages/gates/index.ts'
import type { Position } from '../messages/notices.ts'

export interface Disagreement extends Obstacle {
  reason: Reason
  positions: Position[]
}

export function disagreements(c: GateContext): Disagreement[] {
  return [...raisedAgain(c), ...splitAgents(c)].filter(({ key }) => !c.released.has(key))
}

/** A reviewer blocks the same path again, on an unchanged head, after a rebuttal. */
function raisedAgain(c: GateContext): Disagreement[] {
  const groups = new Map<string, Finding[]>()
  for (const finding of c.raised.toSorted((a, b) => a.at - b.at)) {
    if (!finding.counts || !finding.severe || !finding.path) continue
    const key = `${finding.reviewerKey}:${finding.head.sha}:${finding.path}`
    if (groups.has(key)) groups.get(key)?.push(finding)
    else groups.set(key, [finding])
  }
  return [...groups.values()].flatMap((group): Disagreement | [] => {
    const again = group.at(-1) as Finding
    const rebuttal = group
      .filter((first) => first.batch !== again.batch && first.at < again.at)
      .flatMap((first) => c.threads.rebuttals(first))
      .find(({ at }) => at <= again.at)
    // Asking about the same head until the answer changes settles nothing; a cleared fix does.
    const fixed = c.signals.some(
      (s) =>
        s.reviewerKey === again.reviewerKey &&
        s.since > again.at &&
        s.head.sha !== again.head.sha &&
        isClearance(s),
    )
    if (!rebuttal || fixed) return []
    const { by, path, head, title, record, at } = again
    if (!path) return []
    const rebutter = rebuttal.by.login
    return {
      key: `disagreement:${record.key}`,
      at,
      name: { code: 'disagreement-over-path', path },
      reason: { code: 'blocked-again', by: by.login, path, sha: head.sha, rebutter },
      positions: [
        { code: 'raises', by: by.login, text: title },
        { code: 'rebuts', by: rebutter, text: rebuttal.text },
      ],
    }
  })
}

/** One agent identity approves the head on which another requests changes. */
function splitAgents({ approvals, objections, trust, heads }: GateContext): Disagreement[] {
  const approval = approvals.find(({ by }) => trust.isAgent(by))
  if (!approval) return []
  return objections
    .map(({ signal }) => signal)
    .filter(({ by, head }) => trust.isAgent(by) && heads.covers(head.sha))
    .map(({ by, head: { sha }, at, record }) => ({
      key: `disagreement:${record?.key}`,
      at: Math.max(at, approval.at),
      name: { code: 'disagreement-over-head', sha },
      reason: { code: 'agents-disagree', approver: approval.by.login, objector: by.login, sha },
      positions: [
        { code: 'approves', by: approval.by.login, text: approval.record?.post.excerpt ?? null },
        { code: 'objects', by: by.login, text: record?.post.excerpt ?? null },
      ],
    }))
}
