import { count, list, short } from '../../text/words.ts'
import type { GateContext } from '../context.ts'
import type { Signal } from '../heads/attribution.ts'
import { obstacleOf, originsOf } from '../inheritance/inherited.ts'
import { disagreements } from '../obstacles/disagreements.ts'
import { fail, type GateResult, pass } from './support/result.ts'

/** The commits that a bot or an agent identity blocked, and how many the budget allows. */
export function roundsOf(c: GateContext): { blocked: string[]; own: string[]; allowed: number } {
  const { trust } = c
  const blocks = [
    ...c.raised.filter((finding) => finding.counts && finding.severe),
    ...c.signals.filter(
      (s) => s.kind === 'changes-requested' && trust.mayRequestChanges(s.by, s.at),
    ),
  ].filter(({ by }) => trust.bot(by) || (trust.isAgent(by) && by.id !== c.snapshot.pull.author.id))
  const added = c.commands.filter(({ command }) => command.name === 'round').map(({ key }) => key)
  const own = [...new Set(blocks.sort((a, b) => a.at - b.at).map((one) => commitOf(c, one)))]
  return {
    blocked: [...new Set([...c.inherited.standing.flatMap(({ sha }) => sha ?? []), ...own])],
    own,
    allowed: c.policy.review.max_rounds + new Set([...added, ...c.inherited.addedRounds]).size,
  }
}

/** A review may be of a head that came and went unseen, and that is a round too. */
function commitOf(
  { heads }: GateContext,
  { head, record }: Pick<Signal, 'head' | 'record'>,
): string {
  // GitHub gives a reply the commit of its thread's first comment.
  const named = record?.post.kind === 'reply' ? null : record?.commit
  const unseen = named && !heads.firstArrival(named) && heads.all.some(({ gap }) => gap)
  return unseen ? named : head.sha
}

export function roundsGate(c: GateContext): GateResult {
  const open = disagreements(c)
  if (open[0]) {
    const next = 'An owner must decide; "/clearhead release" ends the disagreement.'
    return {
      ...fail(open[0].summary, next),
      escalates: true,
      obstacles: open.map(({ key, at, topic }) => ({
        key,
        at,
        text: `the disagreement over ${topic}`,
      })),
      notices: open.map(({ key, summary, positions }) => ({
        key,
        lines: [summary, ...positions, next],
      })),
    }
  }
  const { blocked, allowed } = roundsOf(c)
  const earlier = blocked.filter((sha) => !c.heads.covers(sha))
  if (earlier.length === 0 || earlier.length < allowed) {
    return pass(`${blocked.length} of ${count(allowed, 'review round')} used.`)
  }
  const inherited = c.inherited.standing.filter(({ kind }) => kind === 'round')
  const from = inherited[0] ? ` That includes the rounds of ${originsOf(inherited)}.` : ''
  const reason = `Reviewers blocked ${list(earlier.map(short))}, which uses up the ${count(allowed, 'review round')} allowed.${from}`
  const next = 'An owner or a delegate can add one with "/clearhead round REASON".'
  const notices = [{ key: `rounds:${allowed}`, lines: [reason, next] }]
  return { ...fail(reason, next), escalates: true, notices, obstacles: inherited.map(obstacleOf) }
}
