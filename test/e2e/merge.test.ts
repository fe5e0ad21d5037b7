import { expect, test } from 'vitest'
import { eventually } from '../harness/index.ts'
import { useVirtualClearhead } from '../harness/virtual/index.ts'
import { codexClears, expectHeld, expectMerged, merging, receiptsOf } from './support.ts'

const { world, worker, tick } = useVirtualClearhead()

test('a 👍 alone clears, with no webhook', async () => {
  const repo = await world.repo({ policy: codexClears() })
  const pull = await repo.open({ ci: 'green' })
  await eventually(() => pull.labels.includes('needs-external-review'))
  await tick()
  const deliveries = repo.deliveries.length
  await pull.codex.thumbsUp()
  expect(repo.deliveries).toHaveLength(deliveries)
  await expectMerged(pull, { timeout: 45_000 })
  expect(pull.labels).toEqual([])
})

test.each([
  ['before the first read', 'before', 'Snapshot', 0],
  ['just after the first read', 'after', 'Snapshot', 0],
  ['while access is looked up', 'after', '/permission', 0],
  ['while the check turns green', 'before', /check-runs/, 0],
  ['once the check is green', 'after', /check-runs/, 0],
  ['just before the last read', 'before', 'Snapshot', 1],
])('a label with no webhook, added %s, stops the merge', async (_, phase, match, skip) => {
  const repo = await world.repo({ policy: merging() })
  const pull = await repo.open({ ci: 'green' })
  await pull.status()
  repo.faults[phase](match, () => pull.quietly(() => pull.label('Do-Not-Merge')), { skip })
  await pull.approve()
  await pull.until('blocked')
  await eventually(() => pull.check.conclusion === 'failure')
  expect(pull.mergeCalls).toEqual([])
})

test('a label whose webhook beats the reply to the last read stops the merge', async () => {
  const repo = await world.repo({ policy: merging() })
  const pull = await repo.open({ ci: 'green' })
  await pull.status()
  repo.faults.after('Snapshot', () => pull.label('human-hold'), { skip: 1 })
  await pull.approve()
  await pull.until('blocked')
  expect(pull.mergeCalls).toEqual([])
})

test('a push during the merge call is not merged', async () => {
  const repo = await world.repo({ policy: merging() })
  const pull = await repo.open({ ci: 'green' })
  repo.faults.before('PUT /merge', () =>
    pull.quietly(() => pull.push({ ci: 'green' })).then(() => {}),
  )
  await pull.approve()
  await pull.until(({ head }) => pull.heads.length === 2 && head.sha === pull.sha)
  expect(pull.mergeCalls).toMatchObject([{ status: 409 }])
  expect(await pull.gate('approval')).toMatchObject({ status: 'wait' })
  expect(pull.merges).toEqual([])
})

test('a label that follows the approval within the settling time stops the merge', async () => {
  const repo = await world.repo({ policy: merging({ merge: { settle_seconds: 60 } }) })
  const pull = await repo.open({ ci: 'green' })
  await pull.approve()
  await expectHeld(pull, 'settle', 'wait', /must do so for 60 seconds/)
  await pull.label('policy-violation')
  await expectHeld(pull, 'labels', 'fail')
})

test('it merges by itself once it has settled', async () => {
  const repo = await world.repo({ policy: merging({ merge: { settle_seconds: 2 } }) })
  const pull = await repo.open({ ci: 'green' })
  await pull.approve()
  await expectMerged(pull)
  const decisions = (await receiptsOf(worker, repo)).filter(({ kind }) => kind === 'decision')
  const settling = decisions.find(({ decision }) => /must do so/.test(decision.gates.at(-1).reason))
  const cleared = decisions.find(({ decision }) => decision.state === 'cleared')
  expect(cleared.inputs.now - settling.inputs.now).toBeGreaterThanOrEqual(2000)
})

test('observe writes nothing, whatever happens', async () => {
  const repo = await world.repo({ policy: { ...codexClears({ request: true }), mode: 'observe' } })
  const pull = await repo.open({ ci: 'green' })
  await pull.comment('rita', '/clearhead hold')
  await pull.until('escalated')
  await pull.comment('owen', '/clearhead release')
  await pull.approve()
  expect((await pull.until('cleared')).auto_merge).toMatchObject({ eligible: false })
  await repo.setPolicy('mode: observe\nreviw: {}')
  await pull.until('blocked')
  await pull.status()
  expect(repo.writes).toEqual([])
})

test('with no policy file it only observes', async () => {
  const repo = await world.repo()
  const pull = await repo.open({ ci: 'green' })
  expect(await pull.status()).toMatchObject({ state: 'waiting', mode: 'observe' })
  expect(repo.writes).toEqual([])
})

test('check mode shows the next step, writes only on change, and never merges', async () => {
  const repo = await world.repo({ policy: { ...merging(), mode: 'check' } })
  const pull = await repo.open({ ci: 'green' })
  const { gates } = await pull.status()
  expect(pull.check).toMatchObject({
    status: 'in_progress',
    title:
      'Get an approval from a reviewer. An owner can also press Approve on its Clearhead page.',
  })
  for (const { id } of gates)
    expect(pull.check.summary).toContain(id === 'approval' ? `**${id}**` : `| ${id} |`)

  const [writes, receipts] = [repo.writes.length, await receiptsOf(worker, repo)]
  await pull.comment('rita', 'Looking now.')
  await pull.refresh()
  expect(repo.writes).toHaveLength(writes)
  expect(await receiptsOf(worker, repo)).toEqual(receipts)

  await pull.approve()
  await pull.status()
  expect(pull.check.conclusion).toBe('success')
  await pull.rerun()
  await pull.status()
  expect(pull.check).toMatchObject({
    status: 'in_progress',
    conclusion: null,
    title: 'Wait for ci.',
  })
  expect([pull.mergeCalls, pull.botComments]).toEqual([[], []])
})

test('while GitHub fails it waits and says why, and then it merges', async () => {
  const repo = await world.repo({ policy: merging() })
  const pull = await repo.open({ ci: 'green' })
  await pull.status()
  const recover = repo.faults.fail('/rules/branches/main', { status: 503, times: Infinity })
  await pull.approve()
  const status = await pull.until(({ problem }) => problem)
  expect(status).toMatchObject({ state: 'waiting', problem: expect.stringContaining('503') })
  expect(status.gates.filter((gate) => gate.status === 'pass')).toEqual([])
  expect(pull.mergeCalls).toEqual([])
  recover()
  await expectMerged(pull)
})

test('half an answer from GraphQL is no answer', async () => {
  const repo = await world.repo({ policy: merging() })
  const pull = await repo.open({ ci: 'green' })
  await pull.status()
  const errors = [{ type: 'RESOURCE_LIMITS_EXCEEDED', message: 'Too much', path: ['repository'] }]
  repo.faults.after('Snapshot', () => Response.json({ data: { repository: {} }, errors }), {
    times: Infinity,
  })
  await pull.approve()
  expect((await pull.until(({ problem }) => problem)).problem).toContain('Too much')
  expect(pull.mergeCalls).toEqual([])
})

test.each([
  ['it merges', false, 'merged'],
  ['a conflict blocks', true, 'blocked'],
])('once GitHub has worked out mergeability, %s', async (_, conflict, state) => {
  const repo = await world.repo({ policy: merging(), quirks: { unknownMs: 2000 } })
  const pull = await repo.open({ ci: 'green' })
  await pull.conflict(conflict)
  await pull.approve()
  await pull.until(state)
  expect(pull.mergeCalls).toHaveLength(conflict ? 0 : 1)
})

test("a fork's pull request is found by the SHA alone", async () => {
  const repo = await world.repo({ policy: merging(), quirks: { forkActivity: false } })
  const pull = await repo.open({ fork: true, author: 'stranger', ci: 'pending' })
  await pull.approve()
  expect((await expectHeld(pull, 'ci', 'wait')).head.source).toBe('webhook')
  await pull.ci('green')
  await expectMerged(pull, { timeout: 20_000 })
})

test('merge.rules say which pull requests merge, and the others get a green check', async () => {
  const repo = await world.repo({ teams: { bots: ['alice'] } })
  const authors = [`@${repo.owner}/bots`]
  const rules = [{ name: 'small', labels: ['automerge'], max_lines: 10, authors }]
  await repo.setPolicy(merging({ merge: { rules } }))
  const big = await repo.open({ ci: 'green', files: { 'a.ts': 11 }, author: 'bob' })
  await big.approve()
  expect(await big.status()).toMatchObject({
    state: 'cleared',
    auto_merge: {
      eligible: false,
      reason: `No rule in merge.rules matches. "small" needs the label automerge, the author @${repo.owner}/bots and at most 10 lines (it has 11).`,
    },
  })
  expect([big.check.conclusion, big.mergeCalls]).toEqual(['success', []])

  const small = await repo.open({ ci: 'green', label: 'AutoMerge' })
  await small.approve()
  expect((await small.until('merged')).auto_merge.reason).toBe('The rule "small" matches.')
})

test("a configured bot's approval of the fix survives a rebase, and ends its thread", async () => {
  const owl = { login: 'owl[bot]', role: 'clears', resolve_fixed: true }
  const policy = merging({
    review: { approvals: 0, carry_over: 'same-files' },
    external_review: { lines: 0 },
    bots: { owl },
    merge: { message: { title: '{title}, part {number}' } },
  })
  const repo = await world.repo({ policy })
  const pull = await repo.open({ title: 'Add tax' })
  await pull.thread(owl.login, 'P1: This rounds twice.')
  await tick()
  await pull.push()
  await tick()
  await pull.approve(owl.login)
  await repo.push()
  await pull.rebase({ ci: 'green' })
  await expectMerged(pull)
  expect(pull.mergeCalls).toMatchObject([
    { openThreads: 0, body: { commit_title: 'Add tax, part 1' } },
  ])
})
