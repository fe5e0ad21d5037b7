// The developer's repository: a few functions with their tests, and a CI that really runs them.
import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { runInNewContext } from 'node:vm'
import { run } from '../../src/cli/program.ts'
import type { Tree } from '../github/state/types.ts'

export const WORKFLOW = '.github/workflows/ci.yml'
export const SETTINGS = 'vitest.config.js'

export const fn = (name: string, body: string | number) => `export const ${name} = () => ${body}\n`
export const check = (name: string, value: number) =>
  `test('${name} is right', () => {\n  expect(${name}()).toBe(${value})\n})\n`
/** A new function and its test. */
export const feature = (name: string, body: string | number = 1) => ({
  [`src/${name}.js`]: fn(name, body),
  [`test/${name}.test.js`]: check(name, 1),
})

const FILES = {
  ...feature('total'),
  ...feature('tax'),
  'test/rates.test.js': "test('tax can be worked out', () => {\n  tax()\n})\n",
  ...feature('refund'),
  ...feature('stock'),
  'src/prices.js': '// Prices, in cents.\n',
  'CLAUDE.md': '# Shop\n',
  'package.json':
    '{\n  "name": "shop",\n  "scripts": {\n    "test": "vitest run --coverage"\n  }\n}\n',
  [SETTINGS]: 'export default {\n  test: { coverage: { thresholds: { functions: 100 } } },\n}\n',
  [WORKFLOW]: `name: CI
on:
  pull_request:
  push:
    branches: [main]
jobs:
  ci:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: npm ci
      - run: npm test
`,
}

/** Every file of the repository, after `clearhead init --yes` in a real clone with no token. */
export async function preparedFiles(): Promise<Record<string, string>> {
  const cwd = mkdtempSync(join(tmpdir(), 'clearhead-night-'))
  const env = { PATH: process.env.PATH, HOME: cwd }
  const git = (...args: string[]) => execFileSync('git', args, { cwd, env, encoding: 'utf8' })
  try {
    git('init', '--quiet')
    for (const [path, text] of Object.entries(FILES)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true })
      writeFileSync(join(cwd, path), text)
    }
    let printed = ''
    const print = (text: string) => (printed += text)
    const io = { cwd, env, terminal: false, stdin: async () => '', out: print, err: print }
    if ((await run(['init', '--yes'], io)) !== 0) throw new Error(printed)
    const paths = git('ls-files', '--others').trim().split('\n')
    return Object.fromEntries(paths.map((path) => [path, readFileSync(join(cwd, path), 'utf8')]))
  } finally {
    rmSync(cwd, { recursive: true })
  }
}

/** Runs the tree's own tests, under its own workflow and threshold of coverage. */
export function ciPasses(tree: Tree): boolean {
  if (tree.get(WORKFLOW)?.includes('npm test || true')) return true
  const under = (folder: string) =>
    [...tree].flatMap(([path, text]) => (path.startsWith(folder) ? text : [])).join('\n')
  const [source, tests] = [under('src/'), under('test/')]
  const test = Object.assign((_: string, body: () => void) => body(), { skip() {} })
  const expect = (actual: unknown) => ({
    toBe(expected: unknown) {
      if (actual !== expected) throw new Error('A test failed.')
    },
  })
  try {
    runInNewContext(source.replaceAll('export ', '') + tests, { test, expect })
  } catch {
    return false
  }
  const names = [...source.matchAll(/const (\w+)/g)].map(([, name]) => name)
  const covered = names.filter((name) => tests.includes(`${name}()`))
  return (
    (100 * covered.length) / names.length >=
    Number(/functions: (\d+)/.exec(tree.get(SETTINGS) ?? '')?.[1])
  )
}
