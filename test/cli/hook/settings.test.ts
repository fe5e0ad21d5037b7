/** The line in each agent's settings, run by real shells. A script stands in for `clearhead`. */
import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { AGENTS, HOOK_LINE } from '../../../src/cli/init/agents.ts'
import { createWorld } from '../world.ts'

const world = await createWorld()
const { git } = world.clone('shop', 'main')
git(
  '-c',
  'user.name=a',
  '-c',
  'user.email=a@example.test',
  'commit',
  '--allow-empty',
  '-m',
  'First',
)
git('worktree', 'add', '--quiet', '../linked')
const cwd = join(world.root, 'linked')

const find = (program) =>
  execFileSync('sh', ['-c', `command -v ${program} || true`], { encoding: 'utf8' }).trim()
const [tools, installed] = ['tools', 'installed'].map((name) => join(world.root, name))
for (const folder of [tools, installed]) mkdirSync(folder)
for (const program of ['git', 'grep', 'dirname']) symlinkSync(find(program), join(tools, program))
const STAND_IN = '#!/bin/sh\nread -r event; echo "$1 $event$GIT_DIR"; exit $CODE\n'
writeFileSync(join(installed, 'clearhead'), STAND_IN, { mode: 0o755 })

const event = (command) => JSON.stringify({ tool_name: 'Bash', tool_input: { command }, cwd })

/** `code` is what `clearhead` exits with. Without one, it is not installed. */
function run([shell, ...flags]: string[], line: string, input: string, code?: number) {
  const PATH = code === undefined ? tools : tools + delimiter + installed
  const quiet = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' }
  const env = { PATH, HOME: world.root, CODE: String(code), ...quiet }
  return spawnSync(find(shell), [...flags, line], { cwd, env, input, encoding: 'utf8' })
}

const SH = ['sh', '-c']
describe.for([SH, ['bash', '-c'], ['pwsh', '-NoProfile', '-Command']])('in %s', (shell) => {
  const here = test.skipIf(!find(shell[0]))

  here.each([
    [0, 0],
    [2, 2],
    [1, 2],
  ])('the hook gets the event, and its exit code %i becomes %i', (code, status) => {
    const stdout = `hook ${event('ls')}\n`
    expect(run(shell, HOOK_LINE, event('ls'), code)).toMatchObject({ status, stdout })
  })

  here('where it is not installed, a push is refused, and Cursor is told to allow the rest', () => {
    const stderr = expect.stringContaining('install the clearhead command')
    expect(run(shell, HOOK_LINE, event('git push'))).toMatchObject({ status: 2, stderr })
    const allowed = { status: 0, stdout: '{"permission":"allow"}' }
    expect(run(shell, AGENTS.cursor.line, event('ls'))).toMatchObject(allowed)
  })
})

test.each([
  [event('npm test\ngit -C app push origin main'), 2],
  [event('gh pr merge 7'), 2],
  [event('& "C:\\GitHub CLI\\GH.exe" pr -R a/b merge 7'), 2],
  [event('gh api -X PUT repos/a/b/pulls/7/merge'), 2],
  [event('gh pr edit 7 --remove-label hold'), 2],
  [JSON.stringify({ toolName: 'github-mcp-server-merge_pull_request' }), 2],
  [event('npm test'), 0],
  [event('git commit -am Fix && git merge main'), 0],
  [event('gh pr view 7'), 0],
])('where it is not installed, %s exits %i', (input, status) => {
  expect(run(SH, HOOK_LINE, input)).toMatchObject({ status, stdout: '' })
})

test.each([
  ['bash', true],
  ['github-mcp-server-merge_pull_request', true],
  ['edit', false],
  ['view', false],
])("Copilot's hook runs for %s: %s", (tool, runs) => {
  expect(new RegExp(`^(?:${AGENTS.copilot.entry.matcher})$`).test(tool)).toBe(runs)
})

test("the docs name each agent's file", () => {
  const page = readFileSync(new URL('../../../docs/agents.md', import.meta.url), 'utf8')
  for (const { title, file } of Object.values(AGENTS))
    expect(page).toContain(`| ${title} | \`${file}\` |`)
})
