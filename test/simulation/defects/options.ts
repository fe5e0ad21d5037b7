// Lays `ci.retry` and `/clearhead merge` over a story. They have a random stream of their own, so that a
// history without them stays as it was.
import type { Step } from '../history.ts'
import { Random } from '../random.ts'
import type { DefectsHistory } from './history.ts'

export function withDefectsOptions(history: DefectsHistory, stormy: boolean): DefectsHistory {
  const r = new Random(history.seed + 2_000_003)
  const { setup, steps } = history
  const insert = (step: Partial<Step>) => {
    const first = steps.findIndex(({ verb }) => verb === 'open') + 1
    const whole = { after: r.between(0, 3000), pull: 0, args: [], ...step }
    steps.splice(r.between(first, steps.length), 0, whole as Step)
  }
  if (r.chance(0.25)) {
    setup.policy.retry = true
    // A fault may use up the only second try, and then an honest author is called.
    if (setup.rules.honest) setup.ci[0].flaky = !stormy || undefined
    else {
      for (const run of setup.ci) {
        run.flaky ||= r.chance(0.4) || undefined
        run.filterFails = r.chance(0.15) || undefined
      }
      if (r.chance(0.5))
        insert({
          verb: 'touchUnheard',
          after: 0,
          ambush: { moment: 'run-read', skip: 0, stall: 1500 },
        })
      if (r.chance(0.3))
        insert({
          verb: 'restart',
          args: ['all'],
          after: 0,
          ambush: { moment: 'rerun', skip: 0, stall: 0 },
        })
    }
  }
  if (r.chance(0.25)) {
    setup.policy.leaves = r.pick('rules', 'rules', 'manual')
    if (r.chance(0.7)) insert({ verb: 'askToMerge' })
    if (r.chance(0.5)) insert({ verb: 'press', args: ['merge'] })
    if (!setup.rules.honest && r.chance(0.4)) insert({ verb: 'touch' })
  }
  return history
}
