/** `review.carry_over: same-files`: settles, once for each push, whether it left the change as it was. */
import { Heads } from '../../clearance/heads/heads.ts'
import { factsOf } from '../../clearance/inputs/facts.ts'
import { changeSameFiles } from '../../github/pull/trees.ts'
import type { Pass, PullRead } from '../pass/pass.ts'

/** How many pushes one pass compares. It stops at the first that changed anything. */
const MAX_COMPARISONS = 10

export async function compareHeads(pass: Pass, read: PullRead): Promise<void> {
  const { snapshot, live, activePolicy } = read
  const { pull, posts, reactions } = snapshot
  if (activePolicy.policy.review.carry_over !== 'same-files' || pull.state !== 'open') return
  // Until someone has said something, there is nothing to carry.
  if (!posts[0] && !reactions?.[0] && !factsOf(pass.facts, 'command')[0]) return

  for (let compared = 0; compared < MAX_COMPARISONS; compared++) {
    const at = pass.services.now()
    const { all, oldestCovered: head, unsettled } = new Heads(snapshot, pass.facts, at, true)
    const previous = all[head.index - 1]
    if (!previous || head.afterGap || unsettled.base || previous.base !== pull.base) return
    const [from, to, base] = [previous.sha, head.sha, pull.base]
    const key = `same-files:${from}:${to}:${base}`
    if (from === to || pass.facts.some((fact) => fact.key === key)) return
    const same = await changeSameFiles(pass, live.baseTip, [from, to])
    pass.addFacts({ kind: 'same-files', key, at, from, to, base, same })
  }
}
