/** Disputes that more rounds will not settle. */

import { short } from '../../text/words.ts'
import type { GateContext } from '../context.ts'
import { isClearance } from '../findings/open.ts'
import type { Finding } from '../findings/raised.ts'

export interface Disagreement {
  key: string
  at: number
  topic: string
  summary: string
  positions: string[]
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
  return [...groups.values()].flatMap((group) => {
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
    return {
      key: `disagreement:${record.key}`,
      at,
      topic: `${path}`,
      summary: `${by.login} blocked ${path} again on ${short(head.sha)}, after ${rebuttal.by.login}'s rebuttal.`,
      positions: [
        `${by.login}: "${title}"`,
        `${rebuttal.by.login}: ${rebuttal.text ? `"${rebuttal.text}"` : 'resolved the thread without a reply.'}`,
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
    .map(({ by, head, at, record }) => {
      const quote = (text?: string): string => (text ? `: "${text}"` : '.')
      return {
        key: `disagreement:${record?.key}`,
        at: Math.max(at, approval.at),
        topic: short(head.sha),
        summary: `${approval.by.login} approved ${short(head.sha)}, and ${by.login} requested changes to it.`,
        positions: [
          `${approval.by.login} approves${quote(approval.record?.post.excerpt)}`,
          `${by.login} requests changes${quote(record?.post.excerpt)}`,
        ],
      }
    })
}
