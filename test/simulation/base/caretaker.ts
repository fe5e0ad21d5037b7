// What people do once the faults have stopped, where the design leaves the next move to them.

import { statusOf } from '../oracle/base/blame.ts'
import { mayBeFrozen } from '../oracle/base/freezes.ts'
import { wouldPass } from '../oracle/base/liveness.ts'
import { isSound } from './ci.ts'
import { BASE, OWNER } from './history.ts'
import type { BaseStage } from './stage.ts'

/** Takes one step, if there is one to take, and says which. */
export function takeCare(stage: BaseStage) {
  const { repo, open, history } = stage
  const rules = repo.state.rules.filter(({ restrictCreations }) => !restrictCreations)
  if (rules.length < repo.state.rules.length) {
    repo.state.rules = rules
    return 'allowed the branches'
  }
  if (!open[0] || stage.clock.now() < (stage.outage?.until ?? 0)) return
  if (mayBeFrozen(stage)) {
    open.at(-1)?.comment(OWNER, '/clearhead unfreeze')
    return 'lifted a freeze'
  }
  if (!history.setup.rules.leftRed) {
    if (!isSound(repo.tip().tree)) {
      stage.perform({ after: 0, verb: 'mendBase', pull: 0, args: [] })
      return 'mended the base'
    }
    const run = repo.ciRuns.findLast(({ branch }) => branch === BASE)
    if (
      run &&
      (run.result ? run.result !== 'success' : stage.clock.now() > run.startedAt + 30_000)
    ) {
      if (run.result) run.rerun()
      else run.finish()
      return 'ran CI on the base again'
    }
  }
  const blamed = open.find((pull) => statusOf(pull).blamed && wouldPass(stage, pull))
  if (!blamed) return
  blamed.comment(OWNER, '/clearhead retry')
  return 'asked for a retry'
}
