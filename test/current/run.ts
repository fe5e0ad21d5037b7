/**
 * `npm run test:current [-- VITEST_ARGUMENTS…]` runs the end-to-end tests on the newest Node, with the
 * newest Wrangler and its runtime. It works in a copy, so that the checkout keeps its pinned tools.
 */
import { execFileSync, spawnSync } from 'node:child_process'
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { delimiter, join } from 'node:path'
import { ROOT } from '../harness/bundle.ts'

const END_TO_END = ['test/e2e', 'test/http', 'test/jobs', 'test/upgrade', 'test/cli/end-to-end']
// Vitest treats code under node_modules as a dependency, so the copy cannot go there.
const COPY = join(ROOT, '.current')
const NODE = join(COPY, '.node')

const output = (program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd: ROOT, encoding: 'utf8' }).trim()
const newest = (name: string, field = 'version') => output('npm', 'view', name, field)

function install(cwd: string, env: NodeJS.ProcessEnv, ...args: string[]) {
  const flags = ['--no-audit', '--no-fund', '--ignore-scripts', '--loglevel=error']
  execFileSync('npm', ['install', ...flags, ...args], { cwd, env, stdio: 'inherit' })
}

// What was installed last time stays, so that a second run starts quickly.
mkdirSync(NODE, { recursive: true })
for (const name of readdirSync(COPY)) {
  if (name !== 'node_modules' && name !== '.node') rmSync(join(COPY, name), { recursive: true })
}
for (const file of output('git', 'ls-files', '-coz', '--exclude-standard').split('\0')) {
  if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(COPY, file))
}

// The package `node` only installs one of these, from an install script.
const system = { win32: 'win', darwin: process.arch === 'arm64' ? 'bin-darwin' : 'darwin' }
const build = `node-${system[process.platform] ?? process.platform}-${process.arch}`
writeFileSync(join(NODE, 'package.json'), '{ "private": true }')
install(NODE, process.env, `${build}@${newest('node')}`)
const bin = join(NODE, 'node_modules', build, 'bin')
const env = { ...process.env, PATH: `${bin}${delimiter}${process.env.PATH}` }

const manifest = JSON.parse(readFileSync(join(COPY, 'package.json'), 'utf8'))
manifest.devDependencies.wrangler = newest('wrangler')
manifest.devDependencies.miniflare = newest('wrangler', 'dependencies.miniflare')
writeFileSync(join(COPY, 'package.json'), JSON.stringify(manifest))
// Wrangler has a peer dependency on newer Cloudflare types, which the tests do not use.
install(COPY, env, '--legacy-peer-deps')

const versionOf = (name: string) =>
  JSON.parse(readFileSync(join(COPY, 'node_modules', name, 'package.json'), 'utf8')).version
const node = join(bin, 'node')
const tools = ['wrangler', 'miniflare', 'workerd'].map((name) => `${name} ${versionOf(name)}`)
console.log(`Node ${output(node, '--version')}, ${tools.join(', ')}`)

const asked = process.argv.slice(2)
const vitest = ['node_modules/vitest/vitest.mjs', 'run', ...(asked[0] ? asked : END_TO_END)]
process.exitCode = spawnSync(node, vitest, { cwd: COPY, env, stdio: 'inherit' }).status ?? 1
