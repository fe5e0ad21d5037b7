import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { createWorld } from '../github/index.ts'
import { ROOT } from '../harness/bundle.ts'
import { listen, realTime } from '../harness/clearhead.ts'
import { eventually } from '../harness/pull.ts'
import { bin, run, wranglerDev } from './project.ts'

const scratch = mkdtempSync(join(tmpdir(), 'clearhead-package-'))
const INSTALL = ['npm', 'install', '--prefer-offline', '--no-audit', '--no-fund']
afterAll(() => rmSync(scratch, { recursive: true }))

/** The working tree as a repository of its own, so that uncommitted changes are tested too. */
const origin = join(scratch, 'origin')
beforeAll(async () => {
  const listed = await run(ROOT, ['git', 'ls-files', '-coz', '--exclude-standard'])
  for (const file of listed.split('\0').filter((name) => name && existsSync(join(ROOT, name)))) {
    cpSync(join(ROOT, file), join(origin, file))
  }
  const git = ['git', '-c', 'user.name=Test', '-c', 'user.email=test@example.test']
  for (const step of ['init -q', 'add .', 'commit -q --no-gpg-sign -m Start']) {
    await run(origin, [...git, ...step.split(' ')])
  }
})

async function tarball() {
  const printed = await run(ROOT, ['npm', 'pack', '--silent', '--pack-destination', scratch])
  return join(scratch, printed.trim().split('\n').at(-1))
}

async function install(name: string, source: string) {
  const dir = join(scratch, name)
  mkdirSync(dir)
  writeFileSync(join(dir, 'package.json'), '{ "private": true }')
  await run(dir, [...INSTALL, source])
  return dir
}

/** `explain` runs from the project, and then its Worker merges a pull request. */
async function expectToWork(dir: string) {
  let url = ''
  const world = createWorld({
    ...realTime,
    async deliver(request) {
      const { method, headers } = request
      return fetch(`${url}/webhook`, { method, headers, body: await request.text() })
    },
  })
  const github = await listen(world)
  onTestFinished(github.close)
  const settings = Object.entries({ ...world.settings, GITHUB_API_URL: github.url })
  writeFileSync(
    join(dir, '.dev.vars'),
    settings.map(([key, text]) => `${key}="${text}"\n`).join(''),
  )
  await run(dir, ['npm', 'run', 'deploy', '--', '--dry-run'])
  await run(dir, [bin(dir, 'wrangler'), 'd1', 'migrations', 'apply', 'DB', '--local'])
  url = await wranglerDev(dir)
  expect(await (await fetch(`${url}/health`)).json()).toMatchObject({ ok: true })

  const repo = await world.repo({ policy: { mode: 'merge', merge: { settle_seconds: 0 } } })
  const pull = await repo.open({ ci: 'green' })
  const env = { GITHUB_API_URL: github.url, GH_TOKEN: world.userToken('rita') }
  const explain = [bin(dir, 'clearhead'), 'explain', `${repo.fullName}#${pull.number}`]
  expect(await run(dir, explain, env)).toMatch(/wait +approval/)

  await pull.approve('rita')
  await eventually(() => pull.merges.length > 0)
  expect(pull.merges).toMatchObject([{ sha: pull.sha }])
  expect(world.problems).toEqual([])
}

test('from a tarball, into a new folder', async () => {
  const tools = await install('tools', await tarball())
  expect(existsSync(join(tools, 'node_modules/workerd'))).toBe(false)
  await run(scratch, [bin(tools, 'clearhead'), 'new', 'gate'])
  await run(join(scratch, 'gate'), INSTALL)
  await expectToWork(join(scratch, 'gate'))
})

test('from a Git URL, into the project that installed it', async () => {
  const dir = await install('existing', `git+file://${origin}`)
  await run(dir, [bin(dir, 'clearhead'), 'new', '.'])
  await run(dir, INSTALL)
  await expectToWork(dir)
})
