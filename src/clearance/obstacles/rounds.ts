import type { GateContext } from '../context.ts'
import type { Signal } from '../heads/attribution.ts'
import { factsOf } from '../inputs/facts.ts'

/**
 * A round is a commit that a bot or an agent identity blocked. `blocked` includes the rounds that were
 * inherited, `own` does not, and `allowed` is the budget.
 */
export function roundsOf(c: GateContext): { blocked: string[]; own: string[]; allowed: number } {
  const { trust } = c
  const blocks = [
    ...c.raised.filter((finding) => finding.counts && finding.severe),
    ...c.signals.filter(
      (s) => s.kind === 'changes-requested' && trust.mayRequestChanges(s.by, s.at),
    ),
  ].filter(({ by }) => trust.bot(by) || (trust.isAgent(by) && by.id !== c.snapshot.pull.author.id))
  const added = c.commands.filter(({ command }) => command.name === 'round').map(({ key }) => key)
  const own = [
    ...new Set(
      blocks.sort((a, b) => a.at - b.at).map((one) => beforeEarlyUpdates(c, commitOf(c, one))),
    ),
  ]
  return {
    blocked: [...new Set([...c.inherited.standing.flatMap(({ sha }) => sha ?? []), ...own])],
    own,
    allowed: c.policy.review.max_rounds + new Set([...added, ...c.inherited.addedRounds]).size,
  }
}

/** A grant that the author's side can spend. The author's own comes first. */
export function grantOf({ ledger, trust, snapshot, now }: GateContext) {
  const usable = (ledger.grants ?? []).filter(
    ({ delegate, expiresAt }) => now < expiresAt && trust.onAuthorsSide(delegate),
  )
  return usable.find(({ delegate }) => delegate.id === snapshot.pull.author.id) ?? usable[0]
}

/** A review may be of a head that came and went unseen, and that is a round too. */
function commitOf(
  { heads }: GateContext,
  { head, record }: Pick<Signal, 'head' | 'record'>,
): string {
  // GitHub gives a reply the commit of its thread's first comment.
  const named = record?.post.kind === 'reply' ? null : record?.commit
  const unseen = named && !heads.firstArrival(named) && heads.all.some(({ afterGap }) => afterGap)
  return unseen ? named : head.sha
}

/** An early update changes no code, so a block of its commit belongs to the round of the author's. */
function beforeEarlyUpdates(c: GateContext, sha: string): string {
  const { facts } = c.ledger
  const from = factsOf(facts, 'carry').find(({ to, identical }) => identical && to === sha)?.from
  const early = from && factsOf(facts, 'update').some((fact) => fact.early && fact.from === from)
  return early ? beforeEarlyUpdates(c, from) : sha
}
