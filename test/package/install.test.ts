import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, inject, test } from 'vitest'
import { ROOT } from '../harness/bundle.ts'
import { eventually } from '../harness/pull.ts'
import { bin, INSTALL, run, serveProject } from './project.ts'

const scratch = mkdtempSync(join(tmpdir(), 'clearhead-package-'))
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

async function install(name: string, source: string) {
  const dir = join(scratch, name)
  mkdirSync(dir)
  writeFileSync(join(dir, 'package.json'), '{ "private": true }')
  await run(dir, [...INSTALL, source])
  return dir
}

/** `explain` runs from the project, and then its Worker merges a pull request. */
async function expectToWork(dir: string) {
  const { world, githubUrl, start, api } = await serveProject(dir)
  await start()
  expect(await (await api('/health')).json()).toMatchObject({ ok: true })

  const repo = await world.repo({ policy: { mode: 'merge', merge: { settle_seconds: 0 } } })
  const pull = await repo.open({ ci: 'green' })
  const env = { GITHUB_API_URL: githubUrl, GH_TOKEN: world.userToken('rita') }
  const explain = [bin(dir, 'clearhead'), 'explain', `${repo.fullName}#${pull.number}`]
  expect(await run(dir, explain, env)).toMatch(/wait +approval/)

  await pull.approve('rita')
  await eventually(() => pull.merges.length > 0)
  expect(pull.merges).toMatchObject([{ sha: pull.sha }])
  const offline = (line: string) =>
    run(dir, [bin(dir, 'clearhead'), ...line.split(' '), '-R', repo.fullName], env)
  expect(await offline('backtest')).toContain('The last 1 merge')
  expect(await offline('policy init detect --print')).toContain('mode: observe')
  await repo.open({ ci: 'red' })
  expect(await offline('triage')).toContain('The author must act (1)')
  expect(world.problems).toEqual([])
}

test('from a tarball, into a new folder', async () => {
  const tools = await install('tools', inject('tarball'))
  expect(existsSync(join(tools, 'node_modules/workerd'))).toBe(false)
  await run(scratch, ['git', 'init', '-q', 'empty'])
  await run(scratch, ['git', 'clone', '-q', origin, 'clone'])
  for (const dir of ['empty', 'clone'].map((name) => join(scratch, name))) {
    const init = [
      bin(tools, 'clearhead'),
      'init',
      '--yes',
      '--template',
      'solo',
      '--agent',
      'claude',
    ]
    expect(await run(dir, init)).toContain('Create .claude/settings.json')
    expect(await run(dir, init)).toContain('Nothing to change')
  }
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
