import { tmpdir } from 'node:os'
import { afterEach, expect, test, vi } from 'vitest'
import { API_TOKEN } from '../../harness/index.ts'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import { command } from '../world.ts'

const { world, worker, wait } = useVirtualClearhead()
afterEach(() => vi.unstubAllGlobals())

test("a member of one of GitHub's stacks may be merged only once those below it are cleared", async () => {
  vi.stubGlobal('fetch', (url, init) => worker.fetch(new URL(url).pathname, init))
  const repo = await world.repo({ policy: { mode: 'check', merge: { settle_seconds: 0 } } })
  const [lower, upper] = await repo.stack({ ci: 'green' }, { ci: 'green' })
  const line = `gh api -X PUT repos/${repo.fullName}/pulls/${upper.number}/merge-async`
  const hook = () =>
    command('hook', {
      cwd: tmpdir(),
      env: { CLEARHEAD_URL: 'http://localhost', CLEARHEAD_TOKEN: API_TOKEN },
      stdin: async () => JSON.stringify({ tool_name: 'Bash', tool_input: { command: line } }),
    })

  await upper.approve('rita')
  await wait(60_000)
  expect(await hook()).toMatchObject({ code: 2, err: expect.stringContaining(`#${lower.number}`) })
  await lower.approve('rita')
  await wait(60_000)
  expect(await hook()).toMatchObject({ code: 0 })
})
