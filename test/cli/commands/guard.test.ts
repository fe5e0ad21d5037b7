import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { command } from '../world.ts'

const root = mkdtempSync(join(tmpdir(), 'clearhead-guard-'))
afterAll(() => rmSync(root, { recursive: true }))

const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' }
const TESTS = "it('adds', () => add())\nit('refunds', () => refund())\n"
const FEWER = "it('adds', () => add())\n"
const POLICY = '.github/clearhead.yml'

/** A clone with `files` on main, and the branch `work` checked out. It has no token and no server. */
function clone(files: Record<string, string> = {}) {
  const cwd = mkdtempSync(join(root, 'clone-'))
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], {
      cwd,
      env,
    })
  const commit = (changed: Record<string, string>) => {
    for (const [path, text] of Object.entries(changed)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true })
      writeFileSync(join(cwd, path), text)
    }
    git('add', '-A')
    git('commit', '-qm', 'Change')
  }
  git('init', '-qb', 'main')
  commit({ 'src/a.test.js': TESTS, ...files })
  git('checkout', '-qb', 'work')
  const guard = (line = '', from = '') =>
    command(`guard ${line}`.trim(), { cwd: join(cwd, from), env })
  const paths = async (line = '') =>
    JSON.parse((await guard(`--json ${line}`)).out).changes.map(({ path }) => path)
  return { cwd, git, commit, guard, paths }
}

test('it lists what the branch changes, from any folder, and exits 3', async () => {
  const { commit, guard } = clone({ 'package.json': '{}' })
  expect(await guard()).toMatchObject({ code: 0, out: expect.stringContaining('nothing') })
  commit({
    'src/a.test.js': FEWER,
    'package.json': '{"scripts":{"postinstall":"x"}}',
    'src/a.js': '',
  })
  const { code, out } = await guard('--json', 'src')
  expect(code).toBe(3)
  expect(JSON.parse(out)).toEqual({
    changes: [
      { kind: 'settings', path: 'package.json', text: 'Changes "scripts.postinstall".' },
      { kind: 'tests-removed', path: 'src/a.test.js', text: 'Removes the test "refunds".' },
    ],
  })
  expect((await guard()).out).toContain("    - it('refunds', () => refund())\n")
})

test("it leaves out the base's later commits, and takes a range", async () => {
  const { git, commit, paths } = clone()
  commit({ 'AGENTS.md': 'a' })
  git('checkout', '-q', 'main')
  commit({ 'CLAUDE.md': 'a' })
  expect(await paths('main..work')).toEqual(['AGENTS.md'])
  expect(await paths('work')).toEqual(['CLAUDE.md'])
})

test("it obeys the base's policy, and not the branch's", async () => {
  const { commit, paths } = clone({ [POLICY]: 'guard: { paths: [ci.sh], ignore: [AGENTS.md] }' })
  commit({ [POLICY]: 'guard: { enabled: false }', 'ci.sh': 'a', 'AGENTS.md': 'a' })
  expect(await paths()).toEqual(['ci.sh'])
})

test.each([
  ['guard: { enabled: false }', { code: 0, out: expect.stringContaining('off') }],
  [
    'extends: a/b\nguard: { enabled: false }',
    { code: 3, err: expect.stringContaining('extends a/b') },
  ],
  ['gaurd: {}', { code: 1, err: expect.stringContaining('not valid') }],
])('under the policy %j', async (policy, expected) => {
  const { commit, guard } = clone({ [POLICY]: policy })
  commit({ 'src/a.test.js': FEWER })
  expect(await guard()).toMatchObject(expected)
})

test('renames, links, odd names and a diff that is made binary are all judged', async () => {
  const odd = 'src/\x1b[2J "é"\n.test.js'
  const { cwd, git, commit, guard } = clone({
    'b.test.js': "it('b', b)\n",
    'c.test.js': "it('c', c)\n",
    [odd]: "it('d', d)\n",
  })
  git('mv', 'b.test.js', 'b.txt')
  git('rm', '-q', 'c.test.js')
  symlinkSync('b.txt', join(cwd, 'c.test.js'))
  commit({ '.gitattributes': 'a.test.js binary', 'src/a.test.js': FEWER, [odd]: '' })
  expect(JSON.parse((await guard('--json')).out).changes).toMatchObject([
    { path: 'b.txt', text: expect.stringContaining('does not collect') },
    { path: 'c.test.js', text: 'Removes the test "c".' },
    { path: odd, text: 'Removes the test "d".' },
    { path: 'src/a.test.js', text: expect.stringContaining('Could not be judged') },
  ])
  expect((await guard()).out).not.toContain('\x1b')
})

test('it warns that uncommitted work is not judged', async () => {
  const { cwd, guard } = clone()
  writeFileSync(join(cwd, 'src/a.test.js'), FEWER)
  expect(await guard()).toMatchObject({ code: 0, err: expect.stringContaining('uncommitted') })
})

test('it names what it cannot find', async () => {
  const { git, guard } = clone()
  const fails = (cause: string) => ({ code: 1, err: expect.stringContaining(cause) })
  expect(await guard('nope..HEAD')).toMatchObject(fails('"nope"'))
  expect(await guard('a..b..c')).toMatchObject(fails('not a range'))
  expect(await guard('', '..')).toMatchObject(fails('Git clone'))
  git('branch', '-qm', 'main', 'trunk')
  expect(await guard()).toMatchObject(fails('default branch'))
})
