/** The other stories about trust and CI run on the virtual clock. These run one of each kind on workerd. */
import { expect, test } from 'vitest'
import { useClearhead } from '../../harness/index.ts'
import {
  codexClears,
  command,
  expectHeld,
  expectMerged,
  expectReleased,
  merging,
  SHORTCUTS,
} from '../support.ts'

const { world, tick } = useClearhead()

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
