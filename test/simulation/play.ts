// Runs one history to its end.
import type { BaseHistory } from './base/history.ts'
import { playBase } from './base/play.ts'
import type { DefectsHistory } from './defects/history.ts'
import { playDefects } from './defects/play.ts'
import type { History } from './history.ts'
import { fixerCalls, loopViolation } from './loop.ts'
import { playOffers } from './offers.ts'
import { auditCommands } from './oracle/authority.ts'
import { compareBacktest } from './oracle/backtest.ts'
import { isOwedRequest, reasonToWait } from './oracle/liveness.ts'
import { emptyDatabase, query } from './platform/database.ts'
import { digestOf, type Result } from './result.ts'
import { Stage } from './stage.ts'

const SECOND = 1000
/** For the faults and ambushes that are still armed when the script ends. */
const GRACE = 45 * SECOND
/** Long enough for a timeout, a heartbeat and the latest webhook. */
const AFTERMATH = 160 * SECOND
/** How soon after the faults stop everything that can merge must have, and be on the record. */
const DEADLINE = 30 * 60 * SECOND

export async function play(
  history: History | BaseHistory | DefectsHistory,
  trace?: string[],
): Promise<Result> {
  if ('offers' in history) return playOffers(history, trace)
  if ('kind' in history)
    return history.kind === 'base' ? playBase(history, trace) : playDefects(history, trace)
  emptyDatabase()
  const stage = new Stage(history, trace)
  const { clock, oracle } = stage
  await stage.build()
  await clock.run(4 * SECOND)
  for (const step of history.steps) {
    await clock.run(step.after)
    stage.perform(step)
  }
  await clock.run(GRACE)

  stage.stopFaults()
  const deadline = clock.now() + DEADLINE
  // Watching a pull request that stays put is dear, so only some histories go on doing it.
  const reviewing = stage.codex.reviews.some(({ ended }) => !ended)
  if (history.setup.policy.trust?.ci === 'unnamed') await clock.run(GRACE)
  if (reviewing || history.seed % 4 === 0) await clock.run(AFTERMATH)
  while (!oracle.violation && unfinished(stage)) {
    if (clock.now() >= deadline) oracle.report(...(unfinished(stage) as [string, string]))
    await clock.run(20 * SECOND)
  }

  if (history.setup.policy.loop) {
    await clock.run(AFTERMATH)
    while (loopViolation(stage) && clock.now() < deadline) await clock.run(20 * SECOND)
    const violation = loopViolation(stage)
    if (violation) oracle.report(...violation)
  }

  const { wrongs, spent } = auditCommands(stage)
  if (wrongs[0]) oracle.report('command without authority', wrongs[0])
  if (stage.problems[0]) oracle.report('unexpected error', stage.problems[0])
  const counts = tally(stage, spent)
  for (const word of oracle.violation ? [] : await compareBacktest(stage))
    counts[`backtest: ${word}`] = (counts[`backtest: ${word}`] ?? 0) + 1
  return { violation: oracle.violation, counts, digest: digestOf(stage) }
}

function unfinished(stage: Stage) {
  for (const pull of stage.repo.pulls) {
    const { number, merges } = pull
    const [row] = query('select state, status from pulls where number = ?', [number])
    if (!merges[0]) {
      if (isOwedRequest(stage, pull)) return ['stuck', `#${number}'s bot was not asked again`]
      if (reasonToWait(stage, pull)) continue
      const { gates = [], auto_merge } = JSON.parse(row?.status ?? '{}') ?? {}
      const held = gates.find(({ status }) => status === 'wait' || status === 'fail') ?? auto_merge
      return ['stuck', `#${number} is ${row ? `${row.state}: ${held?.reason}` : 'unheard of'}`]
    }
    const receipts = query('select kind from receipts where number = ?', [number])
    const count = (kind: string) => receipts.filter((receipt) => receipt.kind === kind).length
    const direct = merges[0].via !== 'queue'
    if (row?.state !== 'merged' || count('outcome') !== 1 || (direct && count('merge') !== 1)) {
      const found = `${count('merge')} merge and ${count('outcome')} outcome receipts`
      return ['unrecorded merge', `#${number} is stored as ${row?.state}, with ${found}`]
    }
  }
}

function tally(stage: Stage, spent: number) {
  const { repo, chaos, oracle, world } = stage
  const counts = { ...chaos.struck }
  const add = (name: string, count = 1) => {
    counts[name] = (counts[name] ?? 0) + count
  }
  for (const pull of repo.pulls) {
    const via = pull.merges[0]?.via
    add('pull requests')
    add(via ? 'merged' : `unmerged: ${reasonToWait(stage, pull)}`)
    if (via === 'queue') add('merged by the queue')
    if (via && pull.head.by === pull.hub.app.bot) add('merged after an update')
  }
  for (const boundary of oracle.excused) add(`excused: ${boundary}`)
  add('histories with a merge', +repo.pulls.some((pull) => pull.merges[0]))
  add('withdrawn thumbs', stage.codex.reviews.filter(({ thumb }) => thumb?.goneAt).length)
  add('stand-ins', stage.standIn.announced.size)
  add('fixer calls', fixerCalls(stage).length)
  add('notifications', stage.receiver.heard.size)
  add('delegated rounds', spent)
  add('requests', world.requests.length)
  return counts
}
