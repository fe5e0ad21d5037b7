// The workflows that the docs show. The fixer's steps run here with real Git, and stand-ins for curl, gh and the agent.
import { execFileSync, spawnSync } from 'node:child_process'
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, delimiter, join } from 'node:path'
import { afterAll, describe, expect, test } from 'vitest'
import { parse } from 'yaml'

const DOCS = new URL('../../docs/', import.meta.url)
const workflows = readdirSync(DOCS, { recursive: true, encoding: 'utf8' })
  .filter((page) => /\.(md|yml)$/.test(page))
  .flatMap((page) =>
    yamlIn(page)
      .filter((text) => /^on:/m.test(text) && /^jobs:/m.test(text))
      .map((text) => ({ page: basename(page), text })),
  )

/** The whole of an example file, or each YAML block of a page. */
function yamlIn(page: string): string[] {
  const whole = readFileSync(new URL(page, DOCS), 'utf8')
  if (page.endsWith('.yml')) return [whole]
  return [...whole.matchAll(/^( *)```yaml\n(.*?)^\1```/gms)].map(([, indent, text]) =>
    text.replace(new RegExp(`^${indent}`, 'gm'), ''),
  )
}

const has = (program) => !spawnSync(program, ['--version']).error

test.skipIf(!has('actionlint')).each(workflows)(
  'the workflow in $page passes actionlint',
  ({ text }) => {
    const { status, stdout } = spawnSync('actionlint', ['-'], { input: text, encoding: 'utf8' })
    expect({ status, stdout }).toEqual({ status: 0, stdout: '' })
  },
)

describe.skipIf(!has('jq'))("the fixer's workflow", () => {
  const { steps } = parse(workflows.find(({ page }) => page === 'clearhead-fix.yml').text).jobs.fix
  const root = mkdtempSync(join(tmpdir(), 'clearhead-fixer-'))
  afterAll(() => rmSync(root, { recursive: true }))

  /** The branch changes a.txt, and the base then changes `onBase`. `agent` is a line of shell. */
  function play(onBase: string, agent: string) {
    const home = mkdtempSync(join(root, 'run-'))
    const [bin, cwd] = [join(home, 'bin'), join(home, 'clone')]
    const env = {
      PATH: bin + delimiter + process.env.PATH,
      HOME: home,
      RUNNER_TEMP: home,
      NUMBER: '7',
    }
    const findings = [
      { blocking: true, thread_id: 'PRRT_1' },
      { blocking: false, thread_id: 'PRRT_2' },
    ]
    const programs = {
      curl: `echo '${JSON.stringify({ findings })}'`,
      npx: `cat > "$HOME/prompt"; ${agent}`,
      gh: `case "$*" in *baseRefName*) echo main;; *headRefName*) echo topic;; api*) echo "$4" >> "$HOME/resolved";; esac`,
    }
    for (const folder of [bin, cwd]) mkdirSync(folder)
    for (const [name, line] of Object.entries(programs))
      writeFileSync(join(bin, name), `#!/bin/sh\n${line}\n`, { mode: 0o755 })
    const shell = (script) =>
      execFileSync('bash', ['-ec', script], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim()
    shell(`
      save() { echo "$2" > "$1"; git add .; git -c user.name=a -c user.email=a@example.test commit -m "$2"; }
      git init --bare ../origin; git init -b main; git remote add origin ../origin
      save a.txt first; git switch -c topic; save a.txt ours; git switch main; save ${onBase} theirs
      git push origin main topic; git switch --detach topic`)

    const passed = steps.every(
      ({ run }) => !run || spawnSync('bash', ['-ec', run], { cwd, env }).status === 0,
    )
    const read = (name) =>
      existsSync(join(home, name)) ? readFileSync(join(home, name), 'utf8') : ''
    return {
      passed,
      text: shell('git show origin/topic:a.txt'),
      hasBase: shell('git rev-list origin/topic..origin/main') === '',
      prompt: read('prompt'),
      resolved: read('resolved'),
    }
  }

  test('pushes a fix, and resolves the blocking threads', () => {
    const fixed = { passed: true, text: 'fixed', hasBase: false, resolved: 'id=PRRT_1\n' }
    expect(play('b.txt', 'echo fixed > a.txt')).toMatchObject(fixed)
  })

  test.each(['both', 'ours'])('resolves a conflict as %j', (text) => {
    const prompt = expect.stringContaining('a.txt')
    expect(play('a.txt', `echo ${text} > a.txt`)).toMatchObject({
      passed: true,
      text,
      hasBase: true,
      prompt,
    })
  })

  test.each([
    ['a conflict is left', 'a.txt', false],
    ['nothing was changed', 'b.txt', true],
  ])('pushes and resolves nothing if %s', (_, onBase, passed) => {
    expect(play(onBase, 'true')).toMatchObject({
      passed,
      text: 'ours',
      hasBase: false,
      resolved: '',
    })
  })
})
