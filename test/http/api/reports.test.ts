/** The reports, from real merges. */
import { describe, expect, test } from 'vitest'
import { eventually } from '../../harness/index.ts'
import { merge, useStage } from './stage.ts'

const { world, tick, call, opened } = useStage()

describe('reports', () => {
  test('the audit tells each way that a change landed', async () => {
    const repo = await world.repo({ policy: merge, required: [] })
    const open = async (options) => {
      const pull = await repo.open(options)
      await pull.status()
      return pull
    }
    await repo.setPolicy({ ...merge, ci: { required: ['ci'] } })
    const [cleared, overridden, around, raced] = [
      await open(),
      await open(),
      await open(),
      await open(),
    ]
    await tick()
    await cleared.checkRun('ci', 'green')
    await cleared.approve('rita')
    await cleared.until('merged')
    await overridden.comment('owen', `/clearhead override ${overridden.sha} the build is down`)
    await overridden.until('merged')
    await around.thread('rita', 'nit: rename this')
    await around.merge('owen')
    repo.faults.before('PUT /merge', () => raced.quietly(() => raced.label('do-not-merge')))
    await raced.checkRun('ci', 'green')
    await raced.approve('rita')
    await raced.until('merged')
    await tick()
    await cleared.thread('rita', 'P1: this leaks')
    await repo.push({ by: 'alice', files: ['hotfix.ts'] })

    const audit = await eventually(async () => {
      const { body } = await call(repo, 'GET /audit')
      return body.merges.length === 4 && body.late_findings[0] && body
    })
    expect(audit).toMatchObject({
      counts: { cleared: 1, overridden: 1, raced: 1, around: 1 },
      late_findings: [{ number: cleared.number, severity: 'major', by: 'rita' }],
      incomplete: [],
    })
    expect(audit.direct_pushes[0]).toMatchObject({ by: 'alice', branch: 'main', forced: false })
    expect(audit.merges.at(-1)).toMatchObject({ number: cleared.number, failing: [] })
    expect(audit.merges.find(({ outcome }) => outcome === 'around')).toMatchObject({
      number: around.number,
      merged_by: 'owen',
      failing: [{ id: 'ci' }, { id: 'approval' }],
      admin_over_threads: true,
    })
    expect((await call(repo, 'GET /audit?since=2999-01-01')).body).toMatchObject({
      merges: [],
      direct_pushes: [],
    })

    repo.faults.fail((request) => request.query.get('activity_type') === 'push')
    const { body } = await call(repo, 'GET /audit')
    expect(body.incomplete).toEqual([expect.stringContaining('Direct pushes could not be read')])
  })

  test('the metrics tell a known story', async () => {
    const policy = { ...merge, agents: { codex: 'rex' } }
    const { repo, pull } = await opened({ policy })
    await tick()
    await pull.requestChanges('rex')
    await pull.until('blocked')
    await tick()
    await pull.push({ ci: 'green' })
    await pull.comment('rita', '/clearhead hold')
    await pull.until('escalated')
    await tick()
    await pull.approve('rex')
    await pull.comment('owen', '/clearhead release')
    await pull.until('merged')
    await pull.comment('owen', '/clearhead revert it broke the build')
    const metrics = await eventually(async () => {
      const { body } = await call(repo, 'GET /metrics')
      return body.reverts && body.merges.cleared && body
    })
    expect(metrics).toMatchObject({
      truncated: false,
      rounds: { max: 1 },
      stops: [
        { gate: 'hold', blocked: 0, escalated: 1 },
        { gate: 'approval', blocked: 1, escalated: 0 },
      ],
      interventions: {
        total: 3,
        commands: { hold: 1, release: 1, revert: 1 },
        merged_by_hand: 0,
      },
      review_latency: { count: 2, reviewers: [{ by: 'rex', count: 2 }] },
      calibration: { rules: { judged: 1, too_lenient: 1 }, second_read: { judged: 0 } },
      reverts: 1,
    })
    expect(metrics.review_latency.median).toBeGreaterThanOrEqual(1)
    expect(metrics.held.map(({ gate }) => gate)).toEqual(
      expect.arrayContaining(['hold', 'approval']),
    )
  })
})
