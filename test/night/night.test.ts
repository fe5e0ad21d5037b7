import { expect, test } from 'vitest'
import { Receiver } from '../harness/receiver.ts'
import { useVirtualClearhead } from '../harness/virtual/index.ts'
import { morningAfter, notifying } from './morning.ts'
import { playNight } from './night.ts'
import { preparedFiles } from './project.ts'

const receiver = new Receiver()
const site = useVirtualClearhead(notifying(receiver))
const files = await preparedFiles()

test.each([
  ['names its commit', { seed: 1, thumbs: false }],
  ['is a bare 👍', { seed: 2, thumbs: true }],
])(
  "under the policy that init writes, a night goes right when the bot's answer %s",
  { timeout: 300_000 },
  async (_, options) => {
    receiver.reset()
    const { landed, faults } = await morningAfter(
      await playNight(site, { files, ...options }),
      receiver,
    )
    expect(Object.entries(faults).filter(([, some]) => some.length > 0)).toEqual([])
    expect(landed).toBe(11)
  },
)

test('the doctor finds no error once the steps that init lists are done', async () => {
  const repo = await site.world.repo({ private: true, files, quirks: { freePlan: true } })
  repo.installation.permissions.actions = 'write'
  const { problems } = await (await site.worker.api(`/api/repos/${repo.fullName}/doctor`)).json()
  expect(problems.filter(({ level }) => level === 'error')).toEqual([])
})
