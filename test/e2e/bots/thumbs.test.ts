// A 👍 names no commit, so it must not count for a head while a review of an earlier one may be running.
import { test } from 'vitest'
import { MINUTE, useStories } from '../evidence/support.ts'
import { codexClears } from '../support.ts'

const { world, tick, wait, held } = useStories()

async function thumbedWhileRed() {
  const repo = await world.repo({ policy: codexClears(), private: false })
  const pull = await repo.open({ ci: 'red' })
  await wait(MINUTE)
  await pull.codex.thumbsUp()
  await wait(MINUTE)
  return pull
}

const asks = (by) => (pull) => pull.comment(by, '@codex review')
async function chatter(pull) {
  for (let i = 0; i < 10; i++) await pull.comment('stranger', '@gemini-code-assist /gemini review')
}

test.each([
  ['the author asked again', [asks('alice')]],
  [
    'the author asked again, and deleted that',
    [async (pull) => pull.delete(await asks('alice')(pull), 'alice')],
  ],
  ['it was withdrawn, and the author asked', [(pull) => pull.codex.withdrawThumb(), asks('alice')]],
  ['an outsider asked, amid a flood of comments', [chatter, asks('stranger'), chatter]],
  [
    'the author asked twice by editing one comment',
    [
      async (pull) => {
        const comment = await asks('alice')(pull)
        await wait(MINUTE)
        await pull.codex.thumbsUp({ renew: true })
        await wait(MINUTE)
        await pull.edit(comment, '@codex review please', 'alice')
      },
    ],
  ],
])('a repeated 👍 for the earlier head does not clear the next one if %s', async (_, steps) => {
  const pull = await thumbedWhileRed()
  const reviewed = pull.sha
  for (const step of steps) await step(pull).then(tick)
  await pull.push({ ci: 'green', files: ['backdoor.ts'] })
  await wait(MINUTE)
  await pull.codex.thumbsUp({ renew: true, of: reviewed })
  await held(pull, 'external-review', { status: 'wait' })
})
