/** Disputes that more rounds will not settle. */

import type { GateContext } from '../context.ts'
import { type Finding, isBlocking } from '../findings/raised.ts'
import { isClearance } from '../findings/withdrawal.ts'
import type { Head } from '../heads/heads.ts'
import type { Obstacle } from '../inputs/obstacle.ts'
import { unreleased } from '../inputs/obstacle.ts'
import type { Reason } from '../messages/gates/index.ts'
import type { Position } from '../messages/notices.ts'

export interface Disagreement extends Obstacle {
  reason: Reason
  positions: Position[]
}

export function disagreements(c: GateContext): Disagreement[] {
  return unreleased([...raisedAgain(c), ...splitAgents(c)], c)
}

/** A reviewer blocks the same path again, of the same change, after a rebuttal. */
function raisedAgain(c: GateContext): Disagreement[] {
  const groups = new Map<string, Finding[]>()
  for (const finding of c.raised.toSorted((a, b) => a.at - b.at)) {
    if (!isBlocking(finding) || !finding.path) continue
    const key = `${finding.reviewerKey}:${finding.path}`
    if (groups.has(key)) groups.get(key)?.push(finding)
    else groups.set(key, [finding])
  }
  const sameChange = (a: { head: Head }, b: { head: Head }): boolean =>
    c.comparisons.between(a.head.sha, b.head.sha) === false
  const lastOnEachHead = [...groups.values()].flatMap((group) =>
    [...new Map(group.map((one) => [one.head.sha, one])).values()].map((again) => ({
      group,
      again,
    })),
  )
  return lastOnEachHead.flatMap(({ group, again }): Disagreement | [] => {
    const rebuttal = group
      .filter((first) => first.batch !== again.batch && first.at < again.at)
      .flatMap((first) => c.threads.rebuttals(first).map((one) => ({ ...one, first })))
      .find(({ at, first }) => at <= again.at && sameChange(first, again))
    // Asking about the same change until the answer changes settles nothing; a cleared fix does.
    const fixed =
      rebuttal &&
      c.signals.some(
        (s) =>
          s.reviewerKey === again.reviewerKey &&
          s.since > again.at &&
          isClearance(s) &&
          !sameChange(again, s),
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
