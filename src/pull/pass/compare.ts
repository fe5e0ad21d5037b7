/** Reads the comparisons of heads that a decision asked for, and decides again. */

import { Heads } from '../../core/heads/heads.ts'
import { factsOf } from '../../core/inputs/facts.ts'
import { changeSameFiles, readComparisons } from '../../github/pull/comparisons.ts'
import type { DecidedPull, Pass, PullRead } from './pass.ts'

export async function decideWithComparisons(pass: Pass, first: DecidedPull): Promise<DecidedPull> {
  const { head } = first.snapshot.pull
  let decided = first
  if (first.decision.plan.compare.some(({ to }) => to === head)) {
    // Those of an earlier head are seldom needed again, and can be worked out anew from the lookups.
    const old = factsOf(pass.facts, 'comparison').filter(({ to }) => to !== head)
    pass.dropFacts(old.map(({ key }) => key))
  }
  // One answer can raise the next question, and each pair is asked about only once.
  while (decided.decision.plan.compare.length > 0) {
    const { live, snapshot, decision } = decided
    const heads = new Heads(snapshot, pass.facts, pass.services.now())
    const forkOf = (sha: string): string | undefined => heads.forkOf(sha)
    pass.addFacts(...(await readComparisons(pass, live, decision.plan.compare, forkOf)))
    decided = pass.decide(decided)
  }
  return decided
}

// `review.carry_over: same-files`: settles, once for each push, whether it left the change as it was.

/** How many pushes one pass compares. It stops at the first that changed anything. */
const MAX_COMPARISONS = 10

export async function compareHeads(pass: Pass, read: PullRead): Promise<void> {
  const { snapshot, live, activePolicy } = read
  const { pull, posts, reactions } = snapshot
  if (activePolicy.policy.review.carry_over !== 'same-files' || pull.state !== 'open') return
  // Until someone has said something, there is nothing to carry.
  if (posts.length === 0 && !reactions?.[0] && !factsOf(pass.facts, 'command')[0]) return

  for (let compared = 0; compared < MAX_COMPARISONS; compared++) {
    const at = pass.services.now()
    const heads = new Heads(snapshot, pass.facts, at, true)
    const { all, oldestCovered: head, unsettled } = heads
    const previous = all[head.index - 1]
    if (!previous || head.afterGap || unsettled.base || previous.base !== head.base) return
    const [from, to, base] = [previous.sha, head.sha, head.base]
    const key = `same-files:${from}:${to}:${base}`
    if (from === to || pass.facts.some((fact) => fact.key === key)) return
    const same = await changeSameFiles(pass, heads.forkOf(to) ?? live.baseTip, [from, to])
    pass.addFacts({ kind: 'same-files', key, at, from, to, base, same })
  }
}
