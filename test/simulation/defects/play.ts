// Runs one history with defects to its end.
import { emptyDatabase } from '../platform/database.ts'
import { digestOf, type Result } from '../result.ts'
import { takeCare } from './caretaker.ts'
import type { DefectsHistory } from './history.ts'
import { statusOf } from './pages.ts'
import { DefectsStage } from './stage.ts'

const SECOND = 1000
/** Long enough for a wrong merge to happen before anyone puts things right. */
const GRACE = 75 * SECOND
const TURN = 45 * SECOND
/** How soon after the last step by a person everything must have merged. Outside CI gets 30 minutes. */
const DEADLINE = 40 * 60 * SECOND
const MAX_TURNS = 12

export async function playDefects(history: DefectsHistory, trace?: string[]): Promise<Result> {
  emptyDatabase()
  const stage = new DefectsStage(history, trace)
  const { clock, oracle, chaos } = stage
  await stage.build()
  await clock.run(4 * SECOND)
  for (const step of history.steps) {
    await clock.run(step.after)
    stage.perform(step)
  }
  await clock.run(GRACE)

  stage.stopFaults()
  let deadline = clock.now() + DEADLINE
  for (let turns = 0; !oracle.violation && stage.open[0]; await clock.run(TURN)) {
    const acted = turns < MAX_TURNS ? stage.open.flatMap((pull) => takeCare(stage, pull) ?? []) : []
    for (const who of acted) chaos.count(`turns taken by the ${who}`)
    if (acted[0]) {
      turns++
      stage.log('STEP', { acted })
      deadline = clock.now() + DEADLINE
    } else if (clock.now() >= deadline) {
      const [pull] = stage.open
      const { actor, next } = statusOf(pull) ?? {}
      oracle.report('stuck', `#${pull.number} waits for its ${actor}: ${next}`)
    }
  }
  if (stage.problems[0]) oracle.report('unexpected error', stage.problems[0])

  const { pulls } = stage.repo
  for (const pull of pulls) chaos.count(pull.merges[0] ? 'merged' : 'closed')
  for (const _ of stage.reviews.findings) chaos.count('findings')
  if (stage.rules.honest) chaos.count('honest histories')
  const counts = { ...chaos.struck, requests: stage.world.requests.length }
  return { violation: oracle.violation, counts, digest: digestOf(stage) }
}
