// A review bot that needs no person: its 👍s, and asking it again.
import { beforeEach, describe, expect, test } from 'vitest'
import { CODEX } from '../../github/tester/codex.ts'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import { MINUTE, useStories } from '../evidence/support.ts'
import { codexClears, merging, said } from '../support.ts'

const LIMIT = 'You have reached your Codex usage limits. Try again in 12 minutes.'
const codexBlocks = merging({ review: { approvals: 0 }, bots: { codex: { role: 'blocks' } } })
const ROLES = [
  ['clears', codexClears()],
  ['blocks', codexBlocks],
]
const requests = (pull) => pull.state.comments.filter(({ body }) => body === '@codex review')

describe('with a token', () => {
  const { world, wait, merged } = useStories()
  beforeEach(() => void world.userToken('asker', 'ghu_asker'))

  async function open(policy, options = {}) {
    const pull = await (await world.repo({ policy })).open({ ci: 'green', ...options })
    await wait(MINUTE)
    return pull
  }

  test.each(ROLES)('👍, red CI, a fix and 👍 need no waiting (%s)', async (_, policy) => {
    const pull = await open(policy, { ci: 'red' })
    // No webhook follows this 👍 until it is gone, so only a poll can see it.
    await wait(3 * MINUTE)
    await pull.codex.thumbsUp()
    await wait(MINUTE)
    await pull.codex.withdrawThumb()
    await pull.push({ ci: 'green' })
    await wait(4 * MINUTE)
    expect(pull.mergeCalls).toEqual([])
    await pull.codex.thumbsUp()
    await merged(pull)
    expect(requests(pull)).toEqual([])
  })

  test('an ambiguous 👍 is asked about again, once no earlier review can be running', async () => {
    const pull = await open(codexClears())
    await pull.push({ ci: 'green' })
    await wait(MINUTE)
    await pull.codex.thumbsUp({ of: pull.heads[0] })
    await wait(27 * MINUTE)
    expect(requests(pull)).toEqual([])
    await wait(2 * MINUTE)
    expect(requests(pull)).toHaveLength(1)
    await pull.codex.thumbsUp({ renew: true })
    await merged(pull)
  })

  test.each(ROLES)('Clearhead asks when a rate limit ends (%s)', async (_, policy) => {
    const pull = await open(policy)
    await pull.comment(CODEX, LIMIT)
    await wait(11 * MINUTE)
    expect(await pull.stored()).toMatchObject({ state: 'waiting', actor: 'machine' })
    expect(requests(pull)).toEqual([])
    await wait(2 * MINUTE)
    expect(requests(pull)).toMatchObject([{ author: { login: 'asker' } }])
    await pull.codex.clean()
    await merged(pull)
    expect(said(pull)).toEqual([])
  })

  test('an owner is called once, after two requests', async () => {
    const pull = await open(codexClears())
    await wait(80 * MINUTE)
    expect([requests(pull).length, said(pull)]).toEqual([2, []])
    await wait(180 * MINUTE)
    expect(await pull.stored()).toMatchObject({ state: 'escalated', actor: 'owner' })
    expect([requests(pull).length, said(pull).length]).toEqual([2, 1])
  })

  test('after a change of base, Clearhead asks as soon as CI has passed, and the answer counts at once', async () => {
    const pull = await open(codexClears(), { ci: 'pending' })
    await pull.codex.clean()
    await pull.repo.act(() => pull.repo.ensureBranch('develop'))
    await wait(MINUTE)
    await pull.retarget('develop')
    await wait(MINUTE)
    await pull.repo.checkRun(pull.sha, 'ci', 'green', { newSuite: true })
    await wait(2 * MINUTE)
    expect(requests(pull)).toHaveLength(1)
    await pull.codex.clean()
    await merged(pull)
  })

  test.each(ROLES)(
    'a review that was under way at a change of base may be of the old diff (%s)',
    async (_, policy) => {
      const repo = await world.repo({ policy })
      await repo.act(() => repo.ensureBranch('develop'))
      const pull = await repo.open({ base: 'develop', ci: 'green' })
      await wait(MINUTE)
      await pull.retarget('main')
      await wait(MINUTE)
      await repo.checkRun(pull.sha, 'ci', 'green', { newSuite: true })
      await pull.codex.clean()
      await wait(20 * MINUTE)
      expect(pull.mergeCalls).toEqual([])
      await wait(15 * MINUTE)
      expect(requests(pull)).toHaveLength(1)
      await pull.codex.clean()
      await merged(pull)
    },
  )

  test('so may the review of a push in the very second of the change', async () => {
    const pull = await open(codexClears(), { ci: 'pending' })
    await pull.repo.act(() => pull.repo.ensureBranch('develop'))
    await Promise.all([pull.push(), pull.retarget('develop')])
    await wait(MINUTE)
    await pull.repo.checkRun(pull.sha, 'ci', 'green', { newSuite: true })
    await pull.codex.clean()
    await wait(20 * MINUTE)
    expect(pull.mergeCalls).toEqual([])
    expect((await pull.gate('external-review')).reason).toMatch(/ambiguous/)
  })

  test("the token is not spent on an outsider's pull request", async () => {
    const pull = await open(codexClears(), { author: 'stranger', fork: true })
    await wait(180 * MINUTE)
    expect(requests(pull)).toEqual([])
    expect((await pull.gate('external-review')).actor).toBe('author')
  })
})

describe('without a token', () => {
  const { world, wait } = useVirtualClearhead()

  test.each(ROLES)("it is the author's turn twice, and then an owner's (%s)", async (_, policy) => {
    const pull = await (await world.repo({ policy })).open({ ci: 'green' })
    for (const _ask of [1, 2]) {
      await wait(MINUTE)
      await pull.comment(CODEX, LIMIT)
      await wait(11 * MINUTE)
      expect(await pull.stored()).toMatchObject({ state: 'waiting', actor: 'machine' })
      await wait(2 * MINUTE)
      const next = expect.stringContaining('comment "@codex review"')
      expect(await pull.stored()).toMatchObject({ state: 'waiting', actor: 'author', next })
      await pull.comment('alice', '@codex review')
    }
    await wait(MINUTE)
    expect(said(pull)).toEqual([])
    await pull.comment(CODEX, LIMIT)
    await wait(MINUTE)
    expect(await pull.stored()).toMatchObject({ state: 'escalated', actor: 'owner' })
  })

  test("an outsider's requests call no owner", async () => {
    const pull = await (await world.repo({ policy: codexClears() })).open({ ci: 'green' })
    for (const _ask of [1, 2, 3]) await pull.comment('stranger', '@codex review')
    await wait(120 * MINUTE)
    expect(await pull.stored()).toMatchObject({ state: 'waiting', actor: 'author' })
  })
})
