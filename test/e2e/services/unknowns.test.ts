/** Clearhead is safe and not stuck under both answers to what GitHub does not document. */
import { describe, expect, test } from 'vitest'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import { expectHeld, expectMerged, expectReleased, merging, receiptsOf } from '../support.ts'

const MINUTE = 60_000
const CODEX = 'chatgpt-codex-connector[bot]'
const { world, worker, wait } = useVirtualClearhead()

describe.each([true, false])('when the answer is %s', (answer) => {
  async function open(unknown, { quirks = {}, ...options } = {}, opening = {}) {
    const all = { ...quirks, [unknown]: answer }
    const repo = await world.repo({ policy: merging(), quirks: all, ...options })
    const pull = await repo.open({ ci: 'green', ...opening })
    await wait(2000)
    return pull
  }
  const checking = { ...merging(), mode: 'check' }

  test('a merge by hand is judged by its checks after the branch is deleted', async () => {
    const pull = await open('rollupNeedsBranch', { policy: checking })
    await pull.approve()
    await pull.until('cleared')
    await pull.merge()
    await wait(5000)
    const receipts = await receiptsOf(worker, pull.repo)
    expect(receipts.find(({ kind }) => kind === 'outcome').outcome).toBe('cleared')
  })

  test('a red check holds an open pull request whose branch is gone', async () => {
    const policy = merging({ ci: { allow_none: true } })
    const pull = await open('rollupNeedsBranch', { policy, required: [] }, { ci: undefined })
    await pull.commitStatus('test', 'red')
    pull.state.branchDeleted = true
    await pull.approve()
    await wait(2 * MINUTE)
    await expectHeld(pull, 'ci', 'fail')
  })

  test('a delivery that timed out is asked for again, once', async () => {
    const pull = await open('unlistedTimeouts')
    pull.repo.faults.webhooks = 'drop'
    await pull.delete(await pull.comment('rita', 'Critical: this leaks the key.'), 'alice')
    pull.repo.faults.webhooks = 'deliver'
    for (let runs = 0; runs < 3; runs++) await worker.cron().then(() => wait(5000))
    expect(pull.repo.deliveries.filter(({ redelivery }) => redelivery)).toHaveLength(2)
    await expectHeld(pull, 'findings', 'fail')
  })

  test('deleting a blocking label does not lift it', async () => {
    const pull = await open('nullDeletedLabels', {}, { label: 'do-not-merge', labelBy: 'rita' })
    await pull.repo.deleteLabel('do-not-merge', 'alice')
    await pull.approve()
    await expectHeld(pull, 'labels', 'fail')
    await expectReleased(pull)
  })

  test("a private fork's pull request merges", async () => {
    const pull = await open('forbiddenForks', { quirks: { forkActivity: false } }, { fork: true })
    await pull.approve()
    await expectMerged(pull)
  })

  test("a bot's own resolution counts, even if its webhook comes after a read", async () => {
    const policy = merging({ bots: { codex: { role: 'blocks' } } })
    const pull = await open('anonymousBotResolver', { policy })
    await pull.codex.findings(['P1'])
    await wait(5000)
    pull.repo.faults.webhooks = 'hold'
    await pull.resolve(pull.state.threads[0], CODEX)
    await wait(5000)
    await pull.status()
    await pull.repo.release()
    expect((await pull.gate('findings')).code).not.toMatch(/^finding-/)
  })

  test('a resolution by an App that nobody saw lifts nothing', async () => {
    const pull = await open('anonymousBotResolver')
    const thread = await pull.thread('rita', 'Critical: this leaks the key.')
    await pull.quietly(() => pull.resolve(thread, 'github-actions[bot]'))
    await pull.approve('ravi')
    await expectHeld(pull, 'findings', 'fail')
  })

  test('a large pull request is read to its end', async () => {
    const pull = await open('slowSnapshots')
    const nits = Array.from({ length: 120 }, (_, index) => `nit: name ${index}`)
    const { threads } = await pull.quietly(() =>
      pull.review('rita', { threads: [...nits, 'Critical: it leaks.'] }),
    )
    await pull.approve('ravi')
    await pull.until('blocked')
    await pull.resolve(threads.at(-1), 'rita')
    await expectMerged(pull)
    expect(pull.repo.requests.filter(({ status }) => status === 502)).toHaveLength(+answer)
  })

  test('the newest run of a check counts, whatever the size of its id', async () => {
    const pull = await open('smallCheckIds', {}, { ci: 'red' })
    expect(pull.check.id < 2 ** 31).toBe(answer)
    await pull.approve()
    await expectHeld(pull, 'ci', 'fail')
    await pull.rerun().then(() => pull.ci('green'))
    await expectMerged(pull)
  })
})
