/** Clearhead is safe and not stuck under both answers to what GitHub does not document. */
import { describe, expect, test } from 'vitest'
import { unmetChecks } from '../../github/state/rules.ts'
import { eventually } from '../../harness/index.ts'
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

  test.each([true, false])('a branch that is behind settles, with update_branch %s', async (on) => {
    const policy = merging({ merge: { update_branch: on } })
    const pull = await open('blockedHidesBehind', {
      policy,
      strict: true,
      required: ['ci', 'clearhead'],
    })
    const before = pull.sha
    await pull.repo.push()
    await pull.approve()
    await wait(30 * MINUTE)
    if (!on) {
      await expectHeld(pull, 'mergeable', 'fail')
      expect(pull.repo.writes.length).toBeLessThan(8)
      pull.repo.setRules({ required: ['ci', 'clearhead'] })
      await pull.rerequest()
    } else {
      expect(pull.sha).not.toBe(before)
      await pull.repo.checkRun(pull.sha, 'ci', 'green')
    }
    await expectMerged(pull)
  })

  test("a code owner's approval is awaited, and is followed by the merge at once", async () => {
    const pull = await open('codeOwnersUndecided', { codeOwners: ['cora'] })
    await pull.approve()
    await wait(12 * MINUTE)
    expect(pull.merges).toEqual([])
    expect(JSON.stringify(await pull.stored())).toMatch(
      answer ? /code owner review/ : /github-rules-unmet/,
    )
    await pull.approve('cora')
    await expectMerged(pull, { timeout: 5000 })
  })

  test('mergeability becomes known', async () => {
    const pull = await open('lazyMergeability')
    await pull.repo.push()
    await pull.approve()
    await expectMerged(pull)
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

  test('a green check that is withdrawn no longer satisfies the branch rule', async () => {
    const pull = await open('stickyGreen', { policy: checking, required: ['ci', 'clearhead'] })
    const { hub, state } = pull.repo
    const unmet = () => unmetChecks(hub, state, state.rules[0], pull.sha).map(({ name }) => name)
    await pull.approve()
    await eventually(() => unmet().length === 0)
    await pull.toDraft()
    await wait(10_000)
    expect([pull.check.conclusion, unmet()]).toEqual([null, ['clearhead']])
    await pull.ready()
    await eventually(() => unmet().length === 0)
  })

  test("a bot's own resolution counts, even if its webhook comes after a read", async () => {
    const policy = merging({ bots: { codex: { role: 'blocks' } } })
    const pull = await open('anonymousBotResolver', { policy })
    await pull.codex.findings(['P1'])
    await wait(5000)
    pull.repo.faults.webhooks = 'hold'
    await pull.resolve(pull.state.threads[0], CODEX)
    await wait(5000)
    await pull.refresh()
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

  test('an update that brings in a workflow happens, or names the permission', async () => {
    const policy = merging({ merge: { update_branch: true } })
    const pull = await open('updateNeedsWorkflows', { policy, strict: true })
    pull.repo.installation.permissions.workflows = undefined
    const before = pull.sha
    await pull.repo.push({ files: ['.github/workflows/ci.yml'] })
    await pull.approve()
    if (answer) await pull.until((status) => /Workflows: write/.test(JSON.stringify(status)))
    else await eventually(() => pull.sha !== before)
  })
})
