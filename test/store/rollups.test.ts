/** A report gives the same figures from rollups as from the receipts themselves. */
import { afterEach, beforeEach, expect, test } from 'vitest'
import { readMetrics } from '../../src/reports/metrics.ts'
import { addJudgement, selectJudged } from '../../src/store/authority.ts'
import { connect } from '../../src/store/db.ts'
import { findDecisionBefore, readAuditPeriod, rollUp } from '../../src/store/receipts/rollups.ts'
import { readRepo } from '../../src/store/repos.ts'
import { deploy } from '../harness/virtual/index.ts'
import { storeHistory } from './history.ts'
import { LIFE_SETUP, life } from './life.ts'

const [MINUTE, DAY] = [60_000, 86_400_000]
let deployment: ReturnType<typeof deploy>
beforeEach(() => {
  deployment = deploy({})
})
afterEach(() => deployment.stop())

/** Twenty days of merges, with one pull request blocked throughout and one closed on the way. */
async function busyRepo() {
  const { world, worker, clock } = deployment
  const repo = await world.repo(LIFE_SETUP)
  const opened = clock.now()
  const first = await life(repo, (ms) => clock.sleep(opened + ms - clock.now()))
  await first.comment('owen', '/clearhead judge merge')
  const [stuck, dropped] = [await repo.open(), await repo.open()]
  for (const pull of [stuck, dropped]) await pull.checkRun('job-3', 'red')
  await stuck.comment('owen', '/clearhead judge merge')
  await clock.sleep(MINUTE)
  const { end } = await storeHistory(worker, 400, 20)
  await clock.sleep(end - clock.now())
  const db = connect(worker.db)
  const row = await readRepo(db, repo.id)

  const reports = async (now: number) => {
    const found = []
    for (const since of [0, ...[17, 11, 3, 0.1].map((days) => end - days * DAY)]) {
      found.push({
        metrics: await readMetrics({ db, now: () => now }, row, since),
        truncated: await readMetrics({ db, now: () => now }, row, since, 1500),
        audit: await readAuditPeriod(db, repo.id, since),
        stuck: await findDecisionBefore(db, { repoId: repo.id, number: stuck.number }, since),
      })
    }
    return found
  }
  return { db, stuck, dropped, reports }
}

test('the figures are the same however far the cron has come, and when its runs overlap', async () => {
  const { worker, clock } = deployment
  const { db, reports } = await busyRepo()
  const now = clock.now()
  const expected = await reports(now)
  expect(expected[0].metrics).toMatchObject({ pulls: 403, calibration: { rules: { judged: 402 } } })
  expect(expected[0].truncated.truncated).toBe(true)
  // Only the two blocked pull requests are held by CI for days.
  expect(expected[3].metrics.held.find(({ gate }) => gate === 'ci').max).toBeCloseTo(3 * 86_400, -1)
  expect(expected[3].stuck).toBeGreaterThan(0)

  for (let run = 0; run < 4; run++) {
    await Promise.all([rollUp(db), rollUp(db, 1)])
    expect(await reports(now)).toEqual(expected)
  }
  expect((await worker.query('select 1 from rollups')).length).toBeGreaterThan(2)
})

test('what changes after a pull request was rolled up is counted once, as it now stands', async () => {
  const { worker, clock } = deployment
  const { db, stuck, dropped, reports } = await busyRepo()
  for (let run = 0; run < 4; run++) await rollUp(db, 1)
  await stuck.comment('owen', '/clearhead judge close')
  await stuck.approve('rita')
  await dropped.approve('rita')
  await dropped.close()
  await clock.sleep(MINUTE)

  const now = clock.now()
  const partly = await reports(now)
  await rollUp(db, 1)
  const wholly = await reports(now)
  await worker.query('delete from rollups')
  const expected = await reports(now)
  expect([partly, wholly]).toEqual([expected, expected])
  expect(expected[0].metrics).toMatchObject({
    closed: { held: 1 },
    calibration: { rules: { judged: 402, disagreed: 0 } },
  })
  expect(expected[4].metrics.review_latency.count).toBe(2)
})

test('a head that is judged again counts once, beside one that the previous release stored', async () => {
  const { worker } = deployment
  const db = connect(worker.db)
  const judgement = { repoId: 1, number: 1, call: 'merge', by: 'owen', at: 1, rulesMerge: true }
  await worker.query(`insert into judgements (repo_id, number, sha, call, "by", at, rules_merge)
    values (1, 1, 'old', 'merge', 'owen', 0, 1)`)
  for (const sha of ['a', 'b', 'a', 'old']) await addJudgement(db, { ...judgement, sha })
  expect([await selectJudged(db, 1), await selectJudged(db, 2)]).toEqual([
    [{ judged: 3 }],
    [{ judged: 0 }],
  ])
})
