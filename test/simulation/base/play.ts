// Runs one history of a base branch to its end.
import { isDisowned, reasonToWait, unfinished } from '../oracle/base/liveness.ts'
import { emptyDatabase } from '../platform/database.ts'
import { digestOf, type Result } from '../result.ts'
import { takeCare } from './caretaker.ts'
import type { BaseHistory } from './history.ts'
import { BaseStage } from './stage.ts'

const SECOND = 1000
/** For the faults and ambushes that are still armed when the script ends. */
const GRACE = 20 * SECOND
/** How soon after the last fault, or the last step by a person, everything must be done. */
const DEADLINE = 30 * 60 * SECOND
/** After a second stall on the train, a head rests for this long. */
const SECOND_REST = 30 * 60 * SECOND
const MAX_CARE = 12

export async function playBase(history: BaseHistory, trace?: string[]): Promise<Result> {
  emptyDatabase()
  const stage = new BaseStage(history, trace)
  const { clock, oracle, chaos } = stage
  await stage.build()
  await clock.run(4 * SECOND)
  for (const step of history.steps) {
    await clock.run(step.after)
    stage.perform(step)
  }
  await clock.run(GRACE)

  stage.stopFaults()
  const stalls = ['hung', 'silent', 'skipped'].map((how) => chaos.struck[`CI: ${how}`] ?? 0)
  const patience = DEADLINE + (stalls.reduce((a, b) => a + b) > 1 ? SECOND_REST : 0)
  let deadline = clock.now() + patience
  // Watching a base where nothing has to happen is dear, so only some histories go on doing it.
  const watchUntil = clock.now() + (history.seed % 16 === 0 ? 360 * SECOND : 0)
  for (let cares = 0; !oracle.violation; await clock.run(20 * SECOND)) {
    oracle.judgeBlame()
    if (oracle.violation) break
    const care = cares < MAX_CARE && takeCare(stage)
    if (care) {
      cares++
      stage.log('STEP', { care })
      chaos.count(`a person ${care}`)
      deadline = clock.now() + patience
      continue
    }
    const left = unfinished(stage)
    if (!left && clock.now() >= watchUntil) break
    if (left && clock.now() >= deadline) oracle.report(...left)
  }
  oracle.auditBranches()
  oracle.auditLandings()
  if (stage.problems[0]) oracle.report('unexpected error', stage.problems[0])
  return { violation: oracle.violation, counts: tally(stage), digest: digestOf(stage) }
}

function tally(stage: BaseStage) {
  const { repo, chaos, oracle, world } = stage
  const counts = { ...chaos.struck }
  const add = (name: string, count = 1) => {
    counts[name] = (counts[name] ?? 0) + count
  }
  for (const pull of repo.pulls) {
    add('pull requests')
    add(pull.merges[0] ? 'merged' : `unmerged: ${reasonToWait(stage, pull)}`)
  }
  for (const { members, landed, runs } of oracle.batches.all) {
    add('batches')
    add('merged by the train', landed)
    if (runs().some(({ result }) => result === 'failure')) add('batches that failed')
    if (landed > 1 && landed === members.length) add('whole batches of two or more')
    if (members.length === 0) add('control runs')
  }
  add('runs that began beside another', oracle.batches.overlaps)
  for (const boundary of oracle.excused) add(`excused: ${boundary}`)
  for (const branch of repo.state.branches.keys()) {
    if (isDisowned(stage, branch)) add('excused: a branch that cannot be proved its own')
  }
  add('requests', world.requests.length)
  return counts
}
