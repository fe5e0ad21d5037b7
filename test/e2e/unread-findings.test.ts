import { test } from 'vitest'
import { useVirtualClearhead } from '../harness/virtual/index.ts'
import { expectHeld, expectMerged, merging } from './support.ts'

const { world, tick } = useVirtualClearhead()
const CODERABBIT = 'coderabbitai[bot]'
const COPILOT = 'copilot-pull-request-reviewer[bot]'

/** Opens a pull request that `bot` alone can clear, with CI still running. */
async function open(bot: string) {
  const policy = merging({
    review: { approvals: 0 },
    external_review: { lines: 0 },
    bots: { [bot]: { role: 'clears' } },
  })
  const pull = await (await world.repo({ policy })).open({ ci: 'pending' })
  await tick()
  return pull
}

async function reviewWithMinorThread(rest: string) {
  const pull = await open('coderabbit')
  const { threads } = await pull.review(CODERABBIT, {
    state: 'COMMENTED',
    body: `**Actionable comments posted: 1**\n\n${rest}`,
    threads: ['_⚠️ Potential issue_ | _🟡 Minor_\n\n**Rename the total**'],
  })
  await pull.resolve(threads[0], 'rita')
  await pull.ci('green')
  return pull
}

const MAJOR = '`7-9`: **🟠 Major** | **Quick win**\n\n**Free the lock**'

test.each([
  ['under a bold heading', `**⚠️ Outside diff range comments (1)**\n\n${MAJOR}`],
  [
    'among additional comments',
    `<details><summary>Additional comments: 1</summary>\n\n${MAJOR}\n\n</details>`,
  ],
  ['in a table', '| Level | Remark |\n|---|---|\n| 🟠 Major | Free the lock |'],
])('a Major %s blocks beside a Minor thread', async (_, rest) => {
  await expectHeld(await reviewWithMinorThread(rest), 'findings', 'fail')
})

test('a legend and a count of the threads hold nothing', async () => {
  await expectMerged(
    await reviewWithMinorThread('0 Major · 1 Minor\n\nLegend: 🟠 Major · 🟡 Minor'),
  )
})

async function overviewWithLowFinding(verdict: string) {
  const pull = await open('copilot')
  await pull.review(COPILOT, {
    state: 'COMMENTED',
    body: `### ${verdict}\n\nRefunds are rounded in a new way.\n\n- <img alt="Low severity"> Rename the total`,
  })
  await pull.ci('green')
  return pull
}

test('"Needs a closer look" does not clear beside a Low finding', async () => {
  const pull = await overviewWithLowFinding('🔵 Needs a closer look')
  await expectHeld(pull, 'findings', 'fail')
})

test('"Approval recommended" clears beside a Low finding', async () => {
  await expectMerged(await overviewWithLowFinding('🟢 Approval recommended'))
})
