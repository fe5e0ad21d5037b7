// biome-ignore-all lint/suspicious/noTemplateCurlyInString: workflows hold GitHub's expressions
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { AGENTS, HOOK_LINE } from '../../../src/cli/init/agents.ts'
import { INSTRUCTIONS } from '../../../src/cli/init/instructions.ts'
import { useOffline } from '../offline.ts'
import { createWorld } from '../world.ts'

const world = await createWorld()
const offline = await useOffline()
const [POLICY, CI, SETTINGS] = [
  '.github/clearhead.yml',
  '.github/workflows/ci.yml',
  '.claude/settings.json',
]
const JOBS = 'jobs:\n  ci:\n    runs-on: ubuntu-latest\n    steps: [{ run: npm test }]\n'
const TRAIN = "'clearhead/train/**'"
const windows = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`
let clones = 0

/** A clone with no token. */
function setUp(files = {}) {
  const { cwd, git } = world.clone(`clone-${++clones}`, 'main')
  const write = (path, text) => {
    mkdirSync(dirname(join(cwd, path)), { recursive: true })
    writeFileSync(join(cwd, path), text)
  }
  for (const [path, text] of Object.entries(files)) write(path, text)
  const read = (path) => readFileSync(join(cwd, path), 'utf8')
  const all = () =>
    Object.fromEntries(
      git('ls-files', '-co')
        .split('\n')
        .filter(Boolean)
        .map((path) => [path, read(path)]),
    )
  const init = (flags = ' --yes', io = {}) =>
    world.clearhead(`init${flags}`, { cwd, env: { GITHUB_TOKEN: '', CLEARHEAD_URL: '' }, ...io })
  const commit = (name, email, message = 'Change') =>
    git(
      '-c',
      `user.name=${name}`,
      '-c',
      `user.email=${email}`,
      'commit',
      '--allow-empty',
      '-m',
      message,
    )
  /** The second run must change nothing. */
  async function twice(flags?) {
    const first = await init(flags)
    const written = all()
    expect(first.code, first.err).toBe(0)
    expect(await init('')).toMatchObject({
      code: 0,
      out: expect.stringContaining('Nothing to change'),
    })
    expect(all()).toEqual(written)
    return first.out
  }
  return { cwd, git, read, write, all, init, twice, commit }
}

test('it prepares a repository with no network, commits nothing, and leaves four steps', async () => {
  const { read, all, twice, git } = setUp({
    [CI]: `on: pull_request\n${JOBS}`,
    'CLAUDE.md': '# Notes\n',
  })
  const out = await twice()
  expect(Object.keys(all())).toEqual([SETTINGS, POLICY, CI, 'AGENTS.md', 'CLAUDE.md'])
  expect(parse(read(POLICY))).toMatchObject({
    mode: 'merge',
    bots: { codex: { role: 'clears' } },
    external_review: { lines: 0 },
    ci: { retry: ['*'] },
    merge: { train: { enabled: true } },
  })
  expect(read('CLAUDE.md')).toBe(`# Notes\n\n${INSTRUCTIONS}`)
  expect(out).toContain(`Edit ${CI}\n@ line 1\n-on: pull_request\n+on:\n+  pull_request:\n`)
  expect(out.split('What remains:')[1].match(/^ {2}\d\. /gm)).toHaveLength(4)
  expect([git('rev-list', '--all'), git('ls-files'), world.seen]).toEqual(['', '', []])
})

test('an empty repository gets no train, and is told what it lacks', async () => {
  const { read, write, all, twice } = setUp()
  expect(await twice()).toMatch(/No workflow here.*No coding agent/s)
  expect(Object.keys(all())).toEqual([POLICY, 'AGENTS.md'])
  expect(parse(read(POLICY)).merge.train).toEqual({ enabled: false })
  write(CI, `on: pull_request\n${JOBS}`)
  expect(await twice()).toContain('set merge.train.enabled to true')
})

test.each([
  ['y', true],
  ['', false],
  [undefined, false],
])('it shows the changes, and then the answer %j writes them: %s', async (answer, writes) => {
  const { all, init } = setUp()
  const { code, out } = await init('', {
    ask: answer === undefined ? undefined : async () => answer,
  })
  expect(out).toContain('Create AGENTS.md\n+## Pull requests')
  expect([code, 'AGENTS.md' in all()]).toEqual([writes ? 0 : 1, writes])
})

test('the docs show the instructions that it writes', () => {
  expect(readFileSync(new URL('../../../docs/agents.md', import.meta.url), 'utf8')).toContain(
    INSTRUCTIONS,
  )
})

describe('the policy', () => {
  test.each([
    [
      'merge',
      ['Ann', 'ann@home.test'],
      ['dependabot[bot]', 'bot@example.test'],
      ['Claude', 'noreply@anthropic.com'],
    ],
    ['check', ['Claude Martin', 'claude@example.test']],
  ])('is in %s mode, going by who commits', async (mode, ...others) => {
    const { read, twice, commit } = setUp()
    for (const [name, email] of [['Ann', 'ann@work.test'], ...others]) commit(name, email)
    await twice()
    expect(parse(read(POLICY)).mode).toBe(mode)
  })

  test('names the bot whose settings are there', async () => {
    const { read, twice } = setUp({ '.coderabbit.yaml': '' })
    await twice()
    expect(Object.keys(parse(read(POLICY)).bots)).toEqual(['coderabbit'])
  })

  test.each(['mode: observe', 'extends: acme/policies'])('%j stays as it is', async (text) => {
    const { read, twice } = setUp({ [POLICY]: text })
    await twice(' --yes --template team')
    expect(read(POLICY)).toBe(text)
  })

  test('comes from a template if GitHub does not answer', async () => {
    const { read, init } = setUp()
    expect(await init(' --yes', { env: {} })).toMatchObject({
      code: 0,
      err: expect.stringContaining('from a template'),
    })
    expect(parse(read(POLICY)).mode).toBe('merge')
  })

  test.each([
    [
      'Codex',
      (pull) => pull.codex.clean(),
      { mode: 'merge', merge: { train: { enabled: true, checks: ['ci'] } } },
    ],
    [
      'nobody',
      () => {},
      { mode: 'merge', bots: { codex: { role: 'clears' } }, external_review: { lines: 0 } },
    ],
    ['a person', (pull) => pull.approve('rita'), { mode: 'check', review: { approvals: 1 } }],
  ])('comes from the latest merges, which %s reviewed', async (_, review, expected) => {
    const { clearhead, merged } = await offline.setUp()
    await merged({}, (pull) => pull.commitStatus('preview', 'green').then(() => review(pull)))
    const { cwd, read } = setUp({ [CI]: `on: pull_request\n${JOBS}` })
    expect(await clearhead('init --yes', { cwd, env: { PATH: process.env.PATH } })).toMatchObject({
      code: 0,
    })
    expect(parse(read(POLICY))).toMatchObject({ ci: { required: ['ci', 'preview'] }, ...expected })
  })
})

describe("the train's trigger", () => {
  const push = `  push:\n    branches: [${TRAIN}]\n`
  const EDITS = [
    [
      'on: [pull_request, merge_group] # Why\n',
      `on: # Why\n  pull_request:\n  merge_group:\n${push}`,
    ],
    ['"on":\n- pull_request # Why\n', `"on":\n${push}  pull_request: # Why\n`],
    ['on:\n  # Why\n  pull_request:\n\n', `on:\n${push}  # Why\n  pull_request:\n\n`],
    ['on: {pull_request: {}}\n', `on: {push: { branches: [${TRAIN}] }, pull_request: {}}\n`],
    ...[
      ['branches: [ "main" ]  # Why', `branches: [ "main", ${TRAIN} ]  # Why`],
      ['branches: main # Why', `branches: [main, ${TRAIN}] # Why`],
      ['branches:\n    - main # Why', `branches:\n    - main # Why\n    - ${TRAIN}`],
      ['tags: [v*]', `branches: [${TRAIN}]\n    tags: [v*]`],
    ].map((pair) => pair.map((filter) => `on:\n  push:\n    ${filter}\n  pull_request:\n`)),
  ]

  test.each(EDITS)('is added to %j, with every other byte kept', async (before, after) => {
    const other = CI.replace('ci.yml', 'windows.YAML')
    const { read, twice } = setUp({ [CI]: before + JOBS, [other]: windows(before + JOBS) })
    await twice()
    expect([read(CI), read(other)]).toEqual([after + JOBS, windows(after + JOBS)])
  })

  test.each([
    "github.event_name == 'push' && github.ref == 'refs/heads/main'",
    "github.event_name == 'push' || github.event.pull_request.head.repo.fork == false",
  ])('is added beside the condition %j', async (condition) => {
    const { read, twice } = setUp({ [CI]: `on: pull_request\n${JOBS}    if: ${condition}\n` })
    await twice()
    expect(read(CI)).toContain(TRAIN)
  })

  test.each([
    ['on: [push, pull_request]\n', '', true],
    ['on: { push: { branches: [main] } }\n', '', false],
    ['on: pull_request_target\n', '', false],
    ['on: { pull_request: { types: [closed] } }\n', '', false],
    [
      'on: pull_request\nenv: { DEPLOY: "${{ github.event_name == \'push\' }}" }\n',
      'may deploy',
      false,
    ],
    [
      'on: pull_request\nenv:\n  TITLE: ${{ github.event.pull_request.title }}\n',
      'needs a pull request',
      false,
    ],
    [
      'on:\n  push: &both { branches: [main] }\n  pull_request: *both\n',
      'cannot be edited safely',
      false,
    ],
    [
      "on: { push: { branches-ignore: ['clearhead/**'] }, pull_request: }\n",
      'cannot be edited safely',
      false,
    ],
  ])('is not added to %j', async (on, note, enabled) => {
    const { read, twice } = setUp({ [CI]: on + JOBS, '.github/workflows/off.yml': '# on: push\n' })
    expect(await twice()).toContain(note)
    expect([read(CI), parse(read(POLICY)).merge.train.enabled]).toEqual([on + JOBS, enabled])
  })
})

describe('the hook', () => {
  const { entry } = AGENTS.claude
  const laidOut = (value, indent, margin) =>
    JSON.stringify(value, null, indent).replaceAll('\n', `\n${margin}`)

  test.each([
    ['{}', laidOut({ hooks: { PreToolUse: [entry] } }, 2, '')],
    ['{ "a": [1,2] }', `{ "a": [1,2], "hooks":${JSON.stringify({ PreToolUse: [entry] })} }`],
    [
      '{\n\t"a": [1,2] // Why\n}\n',
      `{\n\t"a": [1,2], // Why\n\t"hooks": ${laidOut({ PreToolUse: [entry] }, '\t', '\t')}\n}\n`,
    ],
    ...[
      (after) =>
        `{\n  "hooks": {\n    "PreToolUse": [\n      {"hooks": []}${after ? `,\n      ${laidOut(entry, 2, '      ')}` : ''}\n    ]\n  }\n}\n`,
      (after) =>
        windows(
          `{\n  "hooks": {\n    "Stop": []${after ? `,\n    "PreToolUse": ${laidOut([entry], 2, '    ')}` : ''}\n  }\n}\n`,
        ),
      (after) =>
        `{"hooks":{"PreToolUse":[{"hooks":[{"command":${JSON.stringify(after ? HOOK_LINE : 'clearhead hook || exit 2')}}]}]}}`,
    ].map((text) => [text(false), text(true)]),
  ])('is put into %j, with every other byte kept', async (before, after) => {
    const { read, twice } = setUp({ [SETTINGS]: before })
    await twice()
    expect(read(SETTINGS)).toBe(after)
  })

  test('is added for the agents that files, commits and --agent name, and for no other', async () => {
    const { read, all, twice, commit } = setUp({
      '.cursorrules': '',
      '.github/copilot-instructions.md': '',
    })
    commit('Ann', 'ann@work.test', 'Change\n\nCo-Authored-By: Claude <noreply@anthropic.com>')
    await twice(' --yes --agent codex')
    for (const { file, event, entry } of [
      AGENTS.claude,
      AGENTS.codex,
      AGENTS.copilot,
      AGENTS.cursor,
    ])
      expect(JSON.parse(read(file)).hooks).toEqual({ [event]: [entry] })
    expect(read('CLAUDE.md')).toBe('@./AGENTS.md\n')
    expect(all()).not.toHaveProperty([AGENTS.gemini.file])
  })
})

test('a link stays a link, and its file keeps its mode and gets the instructions once', async () => {
  const { cwd, read, twice } = setUp()
  writeFileSync(join(cwd, 'AGENTS.md'), windows('# Notes\nBe brief.'), { mode: 0o600 })
  symlinkSync('AGENTS.md', join(cwd, 'CLAUDE.md'))
  await twice()
  expect(read('CLAUDE.md')).toBe(windows(`# Notes\nBe brief.\n\n${INSTRUCTIONS}`))
  expect(lstatSync(join(cwd, 'CLAUDE.md')).isSymbolicLink()).toBe(true)
  expect(statSync(join(cwd, 'AGENTS.md')).mode & 0o777).toBe(0o600)
})

describe('it writes nothing', () => {
  test.each([
    [SETTINGS, '{\n  "a": 1\n  "b": 2\n}', 'Line 3 is not valid JSON'],
    [SETTINGS, '[]', 'not a JSON object'],
    [SETTINGS, '{ "hooks": { "PreToolUse": {} } }', 'not a list'],
    [CI, 'on: [pull_request\njobs:', 'Line 2'],
    [CI, 'name: CI', 'not a workflow'],
    [POLICY, 'mode: sometimes', 'mode'],
    ['AGENTS.md', Buffer.from('\ufeff# Notes', 'utf16le'), 'not UTF-8'],
    ['AGENTS.md', Buffer.alloc(2 ** 20 + 1, 'x'), 'larger than 1 MB'],
    ['.github', '', 'not a directory'],
  ])('if it cannot read %s (%#)', async (path, text, why) => {
    const { all, init } = setUp({ [path]: text })
    const before = all()
    const { code, err } = await init()
    expect([code, all()]).toEqual([1, before])
    expect(err).toContain(`Nothing was written, because of ${path}`)
    expect(err).toContain(why)
  })

  test('if a file is a link to a place outside the clone', async () => {
    const [{ cwd, init }, other] = [setUp(), setUp({ 'notes.md': 'Mine.' })]
    symlinkSync(join(other.cwd, 'notes.md'), join(cwd, 'AGENTS.md'))
    expect(await init()).toMatchObject({
      code: 1,
      err: expect.stringContaining('outside this clone'),
    })
    expect(other.read('notes.md')).toBe('Mine.')
  })

  test('if the last file changes while it asks', async () => {
    const { cwd, all, write, init } = setUp({ 'CLAUDE.md': 'Mine.' })
    const ask = async () => {
      write(POLICY, 'mode: check')
      return 'y'
    }
    expect(await init('', { ask })).toMatchObject({
      code: 1,
      err: expect.stringContaining('was changed'),
    })
    expect(all()).toEqual({ [POLICY]: 'mode: check', 'CLAUDE.md': 'Mine.' })
    expect(existsSync(join(cwd, '.claude'))).toBe(false)
  })

  test('outside a clone', async () => {
    expect(await world.clearhead('init --yes')).toMatchObject({
      code: 1,
      err: expect.stringContaining('git init'),
    })
  })
})
