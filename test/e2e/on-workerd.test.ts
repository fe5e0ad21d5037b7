/** Most stories run on the virtual clock. These go from a signed webhook to a merge on the real objects, alarms and D1. */
import { expect, test } from 'vitest'
import { signedRequest, useClearhead } from '../harness/index.ts'
import {
  codexClears,
  command,
  expectHeld,
  expectMerged,
  expectReleased,
  merging,
  receiptsOf,
  SHORTCUTS,
} from './support.ts'

const { world, worker, tick } = useClearhead()

async function open(policy = merging(), options = {}) {
  const pull = await (await world.repo({ policy })).open({ ci: 'green', ...options })
  await tick()
  return pull
}

test.concurrent.each(SHORTCUTS.slice(0, 3))(
  'when an unlisted App %s, it stands',
  async (_, gate, raise, shortcut) => {
    const pull = await open()
    const obstacle = await raise(pull)
    await pull.approve('tina')
    await expectHeld(pull, gate, 'fail')
    await shortcut(pull, obstacle, 'github-actions[bot]')
    await expectHeld(pull, gate, 'fail')
    await expectReleased(pull)
  },
)

test.concurrent('a bot cannot clear its own work', async () => {
  const policy = merging({ review: { approvals: 0 }, bots: { claude: { role: 'clears' } } })
  const pull = await open(policy, { author: 'claude[bot]', files: ['src/auth/login.ts'] })
  await pull.review('claude[bot]', {
    body: 'No issues found. Checked for bugs and CLAUDE.md compliance.',
  })
  await expectHeld(pull, 'external-review', 'wait')
  await pull.approve()
  await expectMerged(pull)
})

test.concurrent('a hold follows the branch to a new pull request', async () => {
  const first = await open()
  expect(await command(first, 'rita', 'hold not before the audit')).toMatch(/^Done/)
  await first.close()
  await tick()
  const second = await first.repo.open({ branch: first.branch, head: first.sha, ci: 'green' })
  await tick()
  await second.approve('tina')
  await second.until('escalated')
  await expectHeld(second, 'hold', 'fail', /#1\b/)
  await expectReleased(second)
})

test.concurrent("an outsider's fork needs a person", async () => {
  const pull = await open(codexClears(), { author: 'stranger', fork: true })
  await pull.codex.clean()
  await expectHeld(pull, 'approval', 'wait', /person/)
  await pull.approve('rita')
  await expectMerged(pull)
})

test.concurrent("the author's own green status does not replace a red one", async () => {
  const repo = await world.repo({ policy: merging({ ci: { required: ['ci'] } }), required: [] })
  const pull = await repo.open()
  await pull.approve()
  await pull.commitStatus('ci', 'red')
  await pull.commitStatus('ci', 'green', { by: 'alice' })
  await expectHeld(pull, 'ci', 'fail', /ignored.* ci from alice/)
  await pull.commitStatus('ci', 'green')
  await expectMerged(pull)
})

test.concurrent('a cleared pull request merges once, pinned, under 50 deliveries at once', async () => {
  const repo = await world.repo({ policy: merging(), required: ['ci', 'clearhead'] })
  const pull = await repo.open({ ci: 'green' })
  repo.faults.latencyMs = 20
  repo.faults.webhooks = (delivery) => (delivery.action === 'submitted' ? 'hold' : 'deliver')
  await pull.approve()
  const copies = Array.from({ length: 50 }, () => signedRequest(repo.faults.held[0]))
  const answers = await Promise.all(copies.map((copy) => worker.deliver(copy)))
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([202]))

  await expectMerged(pull)
  await pull.refresh()
  expect(pull.mergeCalls).toMatchObject([{ body: { sha: pull.sha, merge_method: 'squash' } }])
  const receipts = await receiptsOf(worker, repo)
  expect(receipts.filter(({ kind }) => kind === 'merge')).toMatchObject([{ sha: pull.sha }])
})

test.concurrent('an alarm outlives a restart, and merges a pull request that was settling', async () => {
  const pull = await open(merging({ merge: { settle_seconds: 3 } }))
  await pull.approve()
  await pull.until(
    ({ state, gates }) => state === 'merged' || /must do so/.test(gates.at(-1).reason),
  )
  await worker.restart(pull.objectName)
  await expectMerged(pull)
  expect(pull.mergeCalls).toHaveLength(1)
})

test("a failed job's log is streamed from its storage host into the brief", async () => {
  const pull = await open(merging(), { ci: undefined })
  const log = `${'a test passed\n'.repeat(50_000)}Expected 1, got 2\n`
  await pull.checkRun('ci', 'red', { steps: [{ name: 'Test', conclusion: 'failure' }], log })
  await pull.until('blocked')
  const { checks } = await (await worker.api(`${pull.apiPath}/brief`)).json()
  expect(checks[0].log).toMatch(/^Failed step: Test\n.*\nExpected 1, got 2$/s)
})
