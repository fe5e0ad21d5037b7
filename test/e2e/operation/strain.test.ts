import { describe, expect, test } from 'vitest'
import { eventually, type Repo } from '../../harness/index.ts'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import { gateIs, gateOf, held, idle, merging, receiptsOf, saying, times } from './support.ts'

const { world, worker, wait } = useVirtualClearhead()
const policy = merging()

describe('when GitHub fails a merge', () => {
  test.each(['squash', 'merge', 'rebase'])(
    'a 502 with the %s landed and the pull request still open brings no second call',
    async (method) => {
      const repo = await world.repo({ policy: merging({ method }), quirks: { mergeLagMs: 18_000 } })
      const pull = await repo.open({ ci: 'green' })
      repo.faults.fail('PUT /merge', { when: 'after' })
      await pull.approve('rita')
      await eventually(() => pull.merges[0])
      await pull.status()
      await eventually(() => pull.state.merged)
      await pull.until('merged')
      expect(pull.mergeCalls).toHaveLength(1)
      expect(await receiptsOf(worker, pull, 'merge')).toMatchObject([
        { sha: pull.sha, commit: pull.merges[0]?.commit },
      ])
    },
  )

  test('a merge that GitHub is slow to show is judged after a burst of events and a lost webhook', async () => {
    const repo = await world.repo({ policy, quirks: { mergeLagMs: 60_000 } })
    const pull = await repo.open({ ci: 'green' })
    await pull.approve('rita')
    await eventually(() => pull.merges[0])
    for (let i = 0; i < 20; i++) await pull.thread('rita', 'nit: a name').then(() => wait(2000))
    repo.faults.webhooks = 'hold'
    await wait(5 * 60_000)
    expect(await receiptsOf(worker, pull, 'outcome')).toMatchObject([{ outcome: 'cleared' }])
  })

  test('a 405 for a method that is off is explained, and not tried in a hot loop', async () => {
    const repo = await world.repo({ policy, allowedMethods: ['merge'] })
    const pull = await repo.open({ ci: 'green' })
    await pull.approve('rita')
    const { auto_merge } = await pull.until(saying(/GitHub refused the merge/))
    expect(auto_merge.reason).toMatch(/squash merges are not allowed/i)
    for (let i = 0; i < 5; i++) await pull.comment('rita', 'Why not?')
    await eventually(() => pull.botComments[0])
    await wait(2000)
    const gaps = pull.mergeCalls.slice(1).map(({ at }, i) => at - (pull.mergeCalls[i]?.at ?? 0))
    expect(Math.min(...gaps)).toBeGreaterThan(4000)
    expect(pull.botComments).toEqual([expect.stringMatching(/squash merges are not allowed/i)])

    await repo.setPolicy(merging({ method: 'merge' }))
    await pull.until('merged')
  })

  test('one pull request that keeps failing holds up no other', async () => {
    const repo = await world.repo({ policy })
    const [stuck, other] = [await held(repo), await held(repo)]
    const refusal = { status: 405, message: 'Repository rule violations found', times: Infinity }
    repo.faults.fail(`PUT /pulls/${stuck.number}/merge`, refusal)
    await stuck.unlabel('do-not-merge')
    await stuck.until(saying(/rule violations/))
    await other.unlabel('do-not-merge')
    await other.until('merged')
    expect(stuck.merges).toEqual([])
  })
})

describe('what was read earlier', () => {
  // None of these changes has a webhook, and each follows a pass that read the old value.
  test.each<[string, (repo: Repo) => unknown, string]>([
    ['policy', (repo) => repo.setPolicy(merging({}, { review: { approvals: 2 } })), 'approval'],
    ['ruleset', (repo) => repo.setRules({ required: ['ci', 'scan'] }), 'ci'],
    ['branch protection', (repo) => repo.setRules({ kind: 'classic', required: ['scan'] }), 'ci'],
    ['permission', (repo) => repo.setPermission('rita', 'read'), 'approval'],
  ])('is not trusted for a merge: a changed %s', async (_, change, gate) => {
    const repo = await world.repo({ policy })
    const pull = await held(repo)
    await idle(repo, 500)
    await repo.quietly(() => change(repo))
    await pull.unlabel('do-not-merge')
    const status = await pull.until(gateIs('labels', 'pass'))
    expect(gateOf(status, gate)).toMatchObject({ status: 'wait' })
    expect(pull.mergeCalls).toEqual([])
  })

  test('nor is a changed team, or a changed parent policy', async () => {
    const parent = await world.repo({ policy, teams: { core: ['rita'] } })
    const { owner, fullName } = parent
    const repo = await world.repo({ owner, policy: { extends: fullName } })
    const teamed = await world.repo({
      owner,
      policy: merging({}, { review: { reviewers: [`@${owner}/core`] } }),
    })
    const pulls = await Promise.all([held(repo), held(teamed)])
    await Promise.all([idle(repo, 500), idle(teamed, 500)])
    parent.setTeam('core', ['sam'])
    await parent.quietly(() => parent.setPolicy(merging({}, { review: { approvals: 2 } })))
    for (const pull of pulls) {
      await pull.unlabel('do-not-merge')
      const status = await pull.until(gateIs('labels', 'pass'))
      expect(gateOf(status, 'approval')).toMatchObject({ status: 'wait' })
      expect(pull.mergeCalls).toEqual([])
    }
  })

  test('nor a permission that is taken away while the pull request settles', async () => {
    const repo = await world.repo({ policy: merging({ settle_seconds: 3 }) })
    const pull = await held(repo)
    repo.faults.after('GET /permission', () => repo.setPermission('rita', 'read'))
    await pull.approve('rita')
    await pull.unlabel('do-not-merge')
    await pull.until((now) => gateIs('labels', 'pass')(now) && gateIs('approval', 'wait')(now))
    expect(pull.mergeCalls).toEqual([])
  })
})

describe('under load', () => {
  test('many cleared pull requests on one base all land, once each', async () => {
    const repo = await world.repo({ policy, quirks: { unknownMs: 300 } })
    const pulls = await Promise.all(times(8, () => repo.open({ ci: 'green' })))
    const message = 'Base branch was modified. Review and try the merge again.'
    repo.faults.fail('PUT /merge', { status: 405, message, times: 4 })
    await Promise.all(pulls.map((pull) => pull.approve('rita')))
    for (const pull of pulls) {
      await pull.until('merged', { timeout: 60_000 })
      expect(pull.merges).toMatchObject([{ sha: pull.sha }])
      expect(pull.botComments).toEqual([])
    }
  })

  // The benchmark does this with 25 pull requests.
  test('a restack with 32 required checks each costs fewer requests than it sends webhooks', async () => {
    const required = times(32, (i) => `job-${i}`)
    const repo = await world.repo({ policy, required })
    const pulls = await Promise.all(times(3, () => repo.open()))
    await Promise.all(pulls.map((pull) => pull.until('waiting')))
    await repo.push()
    const [requests, writes] = [repo.requests.length, repo.writes.length]
    await Promise.all(
      pulls.map(async (pull) => {
        await pull.rebase({ ci: 'pending' })
        await pull.ci('green')
        await pull.until((now) => now.head.sha === pull.sha && gateIs('ci', 'pass')(now))
      }),
    )
    expect((repo.requests.length - requests) / pulls.length).toBeLessThan(32)
    expect((repo.writes.length - writes) / pulls.length).toBeLessThan(8)
  })

  test('a webhook that changes nothing writes nothing', async () => {
    const repo = await world.repo({ policy })
    const pull = await held(repo)
    await pull.status()
    const [writes, receipts] = [repo.writes.length, await receiptsOf(worker, pull, 'decision')]
    await pull.label('documentation')
    await pull.checkRun('optional', 'red')
    await pull.status()
    expect(repo.writes).toHaveLength(writes)
    expect(await receiptsOf(worker, pull, 'decision')).toEqual(receipts)
  })
})

describe('beyond the stated limits', () => {
  test('too many comments are refused in words, and no override passes them', async () => {
    const repo = await world.repo({ policy })
    const pull = await repo.quietly(async () => {
      const pull = await repo.open({ ci: 'green' })
      await Promise.all(times(1501, (i) => pull.comment('sam', `Note ${i}`)))
      return pull
    })
    await pull.approve('rita')
    await pull.comment('owen', `/clearhead override ${pull.sha} It is only talk`)
    const status = await pull.status()
    expect(status.state).toBe('blocked')
    expect(gateOf(status, 'ready')?.reason).toContain('more than 1500 comments')
    expect(status.gates.filter((gate) => gate.status === 'pass')).toEqual([])
    expect(pull.check?.conclusion).toBe('failure')
    expect(pull.mergeCalls).toEqual([])
  })

  test('files that GitHub does not list put it in the external lane', async () => {
    const repo = await world.repo({ policy: merging({}, { external_review: { lines: 100_000 } }) })
    const pull = await repo.open({ ci: 'green', files: times(3001, (i) => `src/${i}.ts`) })
    const status = await pull.until(gateIs('ci', 'pass'), { timeout: 60_000 })
    expect(status.lane).toBe('external')
    expect(gateOf(status, 'external-review')).toMatchObject({ status: 'wait' })
  })
})
