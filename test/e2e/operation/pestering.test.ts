// People who keep acting, each act with its webhook. What that costs must stay bounded.
import { describe, expect, test } from 'vitest'
import { MINUTE, SECOND, useScene } from './scene.ts'
import { flood, merging } from './support.ts'

const start = useScene()
const policy = merging()
const findings = (count, version) =>
  Array.from({ length: count }, (_, line) => `P1: fault ${line} of version ${version}`).join('\n')

describe('an outsider does not delay a merge', () => {
  test.each([
    ['a short conversation', 0],
    ['one of several pages', 250],
  ])('by editing a comment twice a second in %s', async (_, earlier) => {
    const { open, repeat } = await start({ policy, latency: 400 })
    const pull = await open()
    await flood(pull, earlier, () => pull.comment('stranger', 'Hello'))
    const comment = await pull.comment('stranger', 'Hello')
    const editing = (count) => repeat(count, 500, (index) => pull.edit(comment, `P0: no ${index}`))
    await editing(10)
    await pull.approve()
    await editing(60)
    expect(pull.merges).toHaveLength(1)
  })

  test('by commenting twice a second, each time from a new account', async () => {
    const { open, repeat } = await start({ policy, latency: 400 })
    const pull = await open()
    await repeat(70, 500, async (index) => {
      await pull.comment(`stranger-${index}`, 'P0: no')
      if (index === 10) await pull.approve()
    })
    expect(pull.merges).toHaveLength(1)
  })

  test('by posting 15 findings and then deleting their account', async () => {
    const { world, open, repeat, expectMerged } = await start({ policy })
    const pull = await open()
    await repeat(15, 5 * SECOND, (index) => pull.comment('stranger', `P0: fault ${index}`))
    world.deleteAccount('stranger')
    await pull.approve()
    await expectMerged(pull)
  })

  test('by opening a thread after an override', async () => {
    const { open, wait, expectMerged } = await start({ policy: merging({ settle_seconds: 20 }) })
    const pull = await open()
    await pull.comment('owen', `/clearhead override ${pull.sha} the reviewers are away`)
    await wait(5 * SECOND)
    await pull.thread('stranger', 'P0: no')
    await expectMerged(pull)
  })
})

describe('an outsider costs few requests', () => {
  test('with 120 edits on their own pull request of 1,400 comments', async () => {
    const { open, wait, repeat, requestsDuring } = await start({ policy })
    const pull = await open({ author: 'stranger', fork: true })
    await flood(pull, 1400, () => pull.comment('stranger', 'Hello'))
    const comment = await pull.comment('stranger', 'Hello')
    await wait(MINUTE)
    const editing = () => repeat(120, 5 * SECOND, (index) => pull.edit(comment, `Hello ${index}`))
    expect(await requestsDuring(editing)).toBeLessThan(150)
  })

  test('with 120 edits of their own description', async () => {
    const { open, repeat, requestsDuring } = await start({ policy })
    const pull = await open({ author: 'stranger', fork: true })
    const editing = () => repeat(120, 5 * SECOND, (index) => pull.editBody(`Hello ${index}`))
    expect(await requestsDuring(editing)).toBeLessThan(60)
  })

  test('with approvals from 100 accounts, none of which counts', async () => {
    const { open, repeat, requestsDuring } = await start({ policy })
    const pull = await open()
    const approving = () => repeat(100, 5 * SECOND, (index) => pull.approve(`stranger-${index}`))
    expect(await requestsDuring(approving)).toBeLessThan(250)
    expect(pull.mergeCalls).toEqual([])
  })

  test.each([
    ['one account', () => 'stranger', 100],
    ['as many accounts', (index) => `stranger-${index}`, 350],
  ])('with 150 commands from %s', async (_, login, most) => {
    const { open, repeat, requestsDuring, expectMerged, stored } = await start({ policy })
    const pull = await open()
    const commanding = () =>
      repeat(150, 2 * SECOND, (index) => pull.comment(login(index), '/clearhead hold'))
    expect(await requestsDuring(commanding)).toBeLessThan(most)
    expect(pull.botComments.length).toBeLessThanOrEqual(30)
    await pull.approve()
    await expectMerged(pull)
    expect(await stored()).toBeLessThan(200_000)
  })
})

describe('what is stored stays bounded', () => {
  test("under an outsider's 300 edits of one comment", async () => {
    const { open, repeat, stored, expectMerged } = await start({ policy })
    const pull = await open()
    const comment = await pull.comment('stranger', 'Hello')
    await repeat(300, 2 * SECOND, (index) => pull.edit(comment, findings(40, index)))
    await pull.approve()
    await expectMerged(pull)
    expect(await stored()).toBeLessThan(200_000)
  })

  test("under an outsider's 300 comments, each deleted at once", async () => {
    const { open, repeat, stored, expectMerged } = await start({ policy })
    const pull = await open()
    await repeat(300, 2 * SECOND, async (index) =>
      pull.delete(await pull.comment('stranger', findings(40, index))),
    )
    await pull.approve()
    await expectMerged(pull)
    expect(await stored()).toBeLessThan(200_000)
  })

  test("under a writer's 200 edits of one comment, whose last finding still blocks", async () => {
    const { open, repeat, stored, expectBlocked } = await start({ policy })
    const pull = await open()
    const comment = await pull.comment('will', 'Hello')
    const editing = () =>
      repeat(100, 500, () =>
        pull.edit(comment, findings(10, comment.edits.length).replaceAll('P1', 'P3')),
      )
    await editing()
    const halfway = await stored('facts')
    await editing()
    expect((await stored('facts')) - halfway).toBeLessThan(20_000)
    await pull.edit(comment, 'P0: loses data')
    await pull.approve()
    await expectBlocked(pull, 'findings', /will/)
  })

  test("for a writer's comment of 5,000 findings, the last and worst of which blocks", async () => {
    const { open, stored, expectBlocked } = await start({ policy })
    const pull = await open()
    await pull.comment('will', `${'P3: x\n'.repeat(5000)}P0: loses data`)
    await pull.approve()
    await expectBlocked(pull, 'findings', /will/)
    expect(await stored()).toBeLessThan(200_000)
  })
})

describe('an outsider who is given write access', () => {
  test('is heard at once, though their excess was ignored before', async () => {
    const { repo, open, repeat, expectBlocked } = await start({ policy })
    const pull = await open()
    await repeat(60, SECOND, () => pull.comment('stranger', 'P3: a thought'))
    repo.setPermission('stranger', 'write')
    await pull.requestChanges('stranger')
    await pull.approve()
    await expectBlocked(pull, 'approval', /stranger/)
  })

  test('can take back a green check at once, though their posts were being slowed', async () => {
    const { repo, open, wait, repeat } = await start({
      policy: { ...policy, mode: 'check' },
      quirks: { privateMembers: false },
    })
    const pull = await open()
    await pull.approve()
    await repeat(60, 20 * SECOND, () => pull.comment('stranger', 'P3: a thought'))
    expect(pull.check.conclusion).toBe('success')
    repo.setPermission('stranger', 'write')
    await pull.comment('stranger', '/clearhead hold')
    await wait(10 * SECOND)
    expect(pull.check.conclusion).not.toBe('success')
  })

  test('takes it back within 15 minutes if their webhook does not show them as a member', async () => {
    const { repo, open, wait, repeat } = await start({ policy: { ...policy, mode: 'check' } })
    const pull = await open()
    await pull.approve()
    await repeat(60, 20 * SECOND, () => pull.comment('stranger', 'P3: a thought'))
    expect(pull.check.conclusion).toBe('success')
    repo.setPermission('stranger', 'write')
    await pull.comment('stranger', '/clearhead hold')
    await wait(15 * MINUTE)
    expect(pull.check.conclusion).not.toBe('success')
  })

  test('can approve, and the merge does not wait', async () => {
    const { repo, open, repeat, expectMerged } = await start({ policy })
    const pull = await open()
    await repeat(60, SECOND, () => pull.comment('stranger', 'P3: a thought'))
    repo.setPermission('stranger', 'write')
    await pull.approve('stranger')
    await expectMerged(pull, 10 * MINUTE)
  })
})

describe('waiting for a bot ends', () => {
  test('though an outsider asks it for a review every 25 minutes', async () => {
    const bots = { coderabbit: { on_unavailable: 'proceed' } }
    const { open, repeat } = await start({ policy: merging({}, { bots }) })
    const pull = await open()
    await pull.approve()
    await repeat(3, 25 * MINUTE, () => pull.comment('stranger', '@coderabbitai review'))
    expect(pull.merges).toHaveLength(1)
  })

  test('when Codex posts a header and no thread: it is asked again', async () => {
    const bots = { codex: { role: 'clears', request: true } }
    const rest = { bots, review: { approvals: 0 }, external_review: { lines: 0 } }
    const { open, wait, expectMerged } = await start({ policy: merging({}, rest) })
    const pull = await open()
    const asks = () => pull.state.comments.filter(({ body }) => body.includes('@codex review'))
    await wait(MINUTE)
    expect(asks()).toHaveLength(1)
    await pull.codex.findings([])
    await wait(MINUTE)
    expect(asks()).toHaveLength(1)
    await wait(3 * MINUTE)
    expect(asks()).toHaveLength(2)
    expect((await pull.stored()).state).toBe('waiting')
    await pull.codex.clean()
    await expectMerged(pull)
  })

  test('when Codex posts a header and no thread: the status says so', async () => {
    const bots = { codex: { role: 'clears' } }
    // In this mode Clearhead does not ask again by itself.
    const rest = { mode: 'observe', bots, review: { approvals: 0 }, external_review: { lines: 0 } }
    const { open, wait } = await start({ policy: merging({}, rest) })
    const pull = await open()
    await pull.codex.findings([])
    await wait(4 * MINUTE)
    const { gates, next } = await pull.stored()
    expect(JSON.stringify(gates)).not.toContain('is reviewing')
    expect(next).toContain('@codex review')
    expect(pull.mergeCalls).toEqual([])
  })
})
