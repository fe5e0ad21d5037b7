// fixtures/v1 holds the first release's tarball, and the files that its `clearhead new` wrote.
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, inject, test } from 'vitest'
import { eventually } from '../harness/pull.ts'
import { bin, INSTALL, RELEASED, run, serveProject } from './project.ts'

const scratch = mkdtempSync(join(tmpdir(), 'clearhead-upgrade-'))
afterAll(() => rmSync(scratch, { recursive: true }))

test('a project of the first release takes this package, and carries on with its data', async () => {
  const dir = join(scratch, 'gate')
  cpSync(RELEASED, dir, { recursive: true })
  await run(dir, INSTALL)
  const { world, start, api, cliEnv } = await serveProject(dir)
  const stop = await start()

  const repo = await world.repo({ policy: { mode: 'merge', merge: { settle_seconds: 0 } } })
  const get = async (route) => (await api(`/api/repos/${repo.fullName}/${route}`)).text()
  const status = async ({ number }) => JSON.parse(await get(`pulls/${number}`))
  const reaches = (pull, state) =>
    eventually(async () => (await status(pull)).state === state, { timeout: 60_000 })
  const [merged, flawed, waiting] = [
    await repo.open({ ci: 'green' }),
    await repo.open({ ci: 'green' }),
    await repo.open({ ci: 'green' }),
  ]
  await merged.approve('rita')
  // Once the author has deleted this finding, only the stored data knows of it.
  const thread = await flawed.thread('rita', 'P1: this leaks a handle')
  await reaches(flawed, 'blocked')
  await flawed.delete(thread, 'alice')
  await reaches(waiting, 'waiting')
  await eventually(async () => JSON.parse(await get('audit')).counts.cleared === 1, {
    timeout: 60_000,
  })
  const receipts = await get('receipts?inputs=true')
  await stop()

  await run(dir, [...INSTALL, inject('tarball')])
  await start()
  for (const name of ['wrangler.toml', 'worker.js'])
    expect(readFileSync(join(dir, name), 'utf8')).toBe(readFileSync(join(RELEASED, name), 'utf8'))
  expect((await get('receipts?inputs=true')).slice(0, receipts.length)).toBe(receipts)
  expect(await status(merged)).toMatchObject({ state: 'merged' })

  await flawed.approve('ravi')
  await waiting.approve('rita')
  await reaches(waiting, 'merged')
  await eventually(async () => (await status(flawed)).gates.some(({ code }) => code === 'approved'))
  expect((await status(flawed)).gates).toContainEqual(
    expect.objectContaining({ id: 'findings', status: 'fail' }),
  )
  expect([merged, flawed, waiting].map(({ merges }) => merges.length)).toEqual([1, 0, 1])

  // Each exits with an error if a receipt, old or new, does not hold.
  for (const command of ['verify', 'replay'])
    await run(dir, [bin(dir, 'clearhead'), 'receipts', command, '-R', repo.fullName], cliEnv())
  expect(world.problems).toEqual([])
})
