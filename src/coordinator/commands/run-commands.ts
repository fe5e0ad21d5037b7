/** Runs the pending commands one at a time, and decides again after each. */

import { pendingCommands } from '../../clearance/commands/pending.ts'
import { rule } from '../../clearance/commands/rulings.ts'
import { contextOf } from '../../clearance/context.ts'
import { OutOfRequests } from '../../github/client/errors.ts'
import type { DecidedPull, Pass } from '../pass/pass.ts'
import { effectOf } from './effects.ts'
import { saveCommand } from './save-command.ts'

/** Each costs a few D1 queries, of which one invocation has 50. */
const COMMANDS_PER_PASS = 8

export async function runCommands(pass: Pass, first: DecidedPull): Promise<DecidedPull> {
  const mayHaveCommands =
    first.snapshot.posts.some((post) => post.command) ||
    pass.facts.some((fact) => fact.kind === 'button' || (fact.kind === 'post' && fact.post.command))
  let decided = first
  for (let done = 0; mayHaveCommands && !decided.snapshot.overflow; ) {
    const { policy, snapshot, ledger, now } = decided.inputs
    const c = contextOf(policy, snapshot, ledger, now)
    const [pending] = pendingCommands(c)
    if (!pending) break
    if (pass.lookups.reused) {
      pass.lookups.distrust()
      decided = pass.decide(await pass.complete(decided.live))
      continue
    }
    if (done++ === COMMANDS_PER_PASS) throw new OutOfRequests()

    const ruling = rule(pending, c, decided.decision)
    const effect = await effectOf(pass, decided, pending, ruling)
    const outsider = !c.trust.canWrite(pending.by) && !c.trust.wrote(pending.by) && !effect.accepted
    await saveCommand(pass, decided, pending, ruling, effect, outsider)
    decided = pass.decide(decided)
  }
  return decided
}
