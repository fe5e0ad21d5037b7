/** The tests of every release's data that run before any new pass has changed it. */
import { expect, test } from 'vitest'
import { selectJudged } from '../../src/store/authority.ts'
import { connect } from '../../src/store/db.ts'
import { rollUp } from '../../src/store/receipts/rollups.ts'
import { ROOT } from '../harness/bundle.ts'
import { Client, pathOf } from '../http/pages/client.ts'
import { hashMigrations } from './migrations.ts'
import { linesOf, type Upgraded } from './upgraded.ts'

export function testOldData({ fixture, world, worker, api, cli, repoOf, pullOf }: Upgraded) {
  const answers = Object.entries(fixture.answers)

  /** The command line lets older rules disagree with today's. These tests do not. */
  async function expectReplays(name: string, text: string) {
    const { same, older_rules, problems } = await cli('receipts replay -', text)
    expect([...problems, ...older_rules.filter(({ agrees }) => !agrees)], name).toEqual([])
    const decisions = linesOf(text).filter(({ kind }) => kind === 'decision' || kind === 'merge')
    expect(same, name).toBe(decisions.length)
  }

  test('released migrations are unchanged, and newer ones sort after them', () => {
    const released = Object.entries(fixture.release.migrations)
    expect(Object.entries(hashMigrations(ROOT)).slice(0, released.length)).toEqual(released)
  })

  test('every stored status reads as it did', async () => {
    for (const [name, { statuses }] of answers) {
      for (const status of statuses) {
        // A status with a problem is dated when it is asked for.
        const expected = status.problem ? { ...status, decided_at: expect.any(String) } : status
        expect(await api(name, `pulls/${status.number}`), name).toMatchObject(expected)
      }
    }
  })

  const reported = ['merged', 'rounds', 'second-read']
  let rolledUp: Promise<void> | undefined
  async function rollUpEach() {
    for (const _ of answers) await rollUp(connect(worker.db), 1)
  }
  test.for(['receipts', 'rollups'].flatMap((from) => reported.map((name) => [name, from])))(
    'audit and metrics count %s alike from %s',
    async ([name, from]) => {
      if (from === 'rollups') {
        rolledUp ??= rollUpEach()
        await rolledUp
      }
      const rollups = await worker.query('select 1 from rollups where repo_id = ?', repoOf(name).id)
      if (from === 'rollups') expect(rollups).toHaveLength(1)
      const { audit, metrics } = fixture.answers[name]
      const { merges, counts, late_findings } = audit
      expect(await api(name, 'audit')).toMatchObject({ merges, counts, late_findings })
      const { pulls, rounds, stops, interventions, calibration, review_latency } = metrics
      // The first release gave the lower of the two middle values as the median.
      const { count, max, p90 } = review_latency
      const counted = {
        pulls,
        rounds,
        stops,
        interventions,
        calibration,
        review_latency: { count, max, p90 },
      }
      expect(await api(name, 'metrics')).toMatchObject(counted)
    },
  )

  test('the judgements that it stored still count', async () => {
    for (const { id, judged } of await worker.query(
      'select id, (select count(*) from judgements where repo_id = repos.id) as judged from repos',
    ))
      expect(await selectJudged(connect(worker.db), id)).toEqual([{ judged }])
    expect(await worker.query('select 1 from judgements where nth is null')).toEqual([])
  })

  test('the pages open', async () => {
    const owen = await new Client({ world, worker }).signIn('owen')
    const show = async (path: string) => {
      const { status, text } = await owen.request(path)
      expect(status, `${path}: ${text}`).toBe(200)
      return text
    }
    await show('/')
    for (const name of [
      'held',
      'rounds',
      'second-read',
      'merged',
      'broken-policy',
      'closed-held',
    ]) {
      expect(await show(`/repos/${repoOf(name).fullName}`)).toContain(name)
      for (const pull of repoOf(name).pulls) {
        expect(await show(pathOf(pull))).toContain(pull.state.title)
      }
    }
    expect(await show(pathOf(pullOf('held')))).toContain('Wait for the launch')
  })

  test('an old export verifies, and each decision in it replays to what it recorded', async () => {
    for (const [name, { receipts }] of answers.filter(([, { receipts }]) => receipts)) {
      expect(await cli('receipts verify -', receipts), name).toMatchObject({ ok: true })
      await expectReplays(name, receipts)
    }
  })

  test("today's export holds the old one, and its later decisions replay too", async () => {
    const check = async ([name, { receipts }]) => {
      const [old, lines] = [linesOf(receipts), await api(name, 'receipts?inputs=true&limit=500')]
      expect(lines.slice(0, old.length), name).toMatchObject(old)
      if (lines.length > old.length)
        await expectReplays(name, lines.map((line) => JSON.stringify(line)).join('\n'))
    }
    await Promise.all(answers.map(check))
  })

  test('a proposed policy is tried on old decisions', async () => {
    const simulate = (name: string, policy: string) =>
      api(name, 'simulate', { method: 'POST', json: { policy } })
    const { changed } = await simulate('needs-approval', 'mode: merge\nreview: { approvals: 0 }')
    expect(changed.at(-1).gates).toContainEqual(
      expect.objectContaining({ id: 'approval', was: 'wait', would: 'pass' }),
    )
    for (const name of ['rounds', 'merged', 'policy-change', 'finding-deleted', 'update-turn']) {
      const { checked, lacking } = await simulate(name, 'mode: merge')
      expect(checked + lacking.length, name).toBeGreaterThan(0)
    }
  })
}
