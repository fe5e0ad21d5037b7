// Runs the commands of the deploying and operations pages, as written, with the real Wrangler
// against a stand-in for Cloudflare's API. The tests share one account, and run in order.
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, inject, test } from 'vitest'
import { ROOT } from '../harness/bundle.ts'
import { listen } from '../harness/clearhead.ts'
import { ACCOUNT, createCloudflare, rowsOf, TOKEN } from './cloudflare.ts'
import { INSTALL, RELEASED, run } from './project.ts'

const scratch = mkdtempSync(join(tmpdir(), 'clearhead-operations-'))
const dir = join(scratch, 'gate')
const cloudflare = createCloudflare()
const server = await listen(cloudflare)
const env = {
  HOME: scratch,
  XDG_CONFIG_HOME: scratch,
  CLOUDFLARE_API_BASE_URL: server.url,
  CLOUDFLARE_API_TOKEN: TOKEN,
  CLOUDFLARE_ACCOUNT_ID: undefined,
  npm_config_update_notifier: 'false',
}
afterAll(async () => {
  await server.close()
  rmSync(scratch, { recursive: true })
})

beforeAll(async () => {
  cpSync(RELEASED, dir, { recursive: true })
  await run(dir, [...INSTALL, inject('tarball')])
})

const manual = ['deploying', 'operations']
  .map((page) => readFileSync(join(ROOT, `docs/${page}.md`), 'utf8'))
  .join('\n')
const unrun = new Set(
  [...manual.matchAll(/(?<=^ *|`)npx (?:wrangler|clearhead d1) [^`#\n]*/gm)].map(([text]) =>
    text.trim(),
  ),
)
const written = [...unrun]

/** Runs the one command in the manual that holds these words, with its placeholders filled in. */
function documented(words: string, values: Record<string, string> = {}, input = '') {
  const found = written.filter((command) => command.includes(words))
  expect(found, words).toHaveLength(1)
  unrun.delete(found[0])
  const command = found[0].replace(/\b[A-Z]+\b/g, (name) => values[name] ?? name)
  return run(dir, ['sh', '-c', `printf '%s' "$INPUT" | ${command}`], { ...env, INPUT: input })
}

const deploy = (more = {}) => run(dir, ['npm', 'run', 'deploy'], { ...env, ...more })
const database = (name = 'clearhead') => cloudflare.databases.find((one) => one.name === name)
const packs = (name?: string) =>
  rowsOf(database(name).sqlite, 'select id, hex(body) as body from packs')

test('someone who is logged out is told to log in', async () => {
  await expect(deploy({ CLOUDFLARE_API_TOKEN: undefined })).rejects.toThrow(/npx wrangler login/)
})

test('an account with no workers.dev subdomain is told where to get one, before anything is made', async () => {
  cloudflare.subdomain = null
  const failure = await deploy().catch(String)
  cloudflare.subdomain = 'acme'
  expect(failure).toContain(`https://dash.cloudflare.com/${ACCOUNT}/workers/onboarding`)
  expect(cloudflare.databases).toEqual([])
})

test('a first deploy, its secrets, an upgrade and a rollback', async () => {
  expect(await deploy()).toContain('https://clearhead.acme.workers.dev')
  mkdirSync(join(scratch, 'Downloads'))
  writeFileSync(join(scratch, 'Downloads/clearhead-secrets.json'), '{ "GITHUB_APP_ID": "1" }')
  await documented('secret bulk')
  await documented('secret put NAME', { NAME: 'MODEL_NAME' }, 'small')
  await documented('secret put GITHUB_PRIVATE_KEY', {}, 'key')
  expect(cloudflare.secrets).toEqual({
    GITHUB_APP_ID: '1',
    MODEL_NAME: 'small',
    GITHUB_PRIVATE_KEY: 'key',
  })

  await deploy()
  expect(cloudflare.uploads).toEqual([database().uuid, database().uuid])
  await documented('wrangler rollback')
  expect(cloudflare.deployments[0].versions).toEqual(cloudflare.deployments[2].versions)
})

test('the database is inspected, and restored in place', async () => {
  database().sqlite.exec(
    `insert into packs (id, run, kept, size, body, inputs) values (-7, 1, 1, 0, x'0100ff', x'')`,
  )
  const before = packs()
  expect(await documented('d1 info')).toContain(database().uuid)
  const [BOOKMARK] = /bookmark-\d+/.exec(await documented('time-travel info'))
  const TIME = new Date(Date.now() - 60_000).toISOString()
  for (const option of ['--bookmark', '--timestamp']) {
    database().sqlite.exec('delete from packs')
    await documented(`time-travel restore clearhead ${option}`, { BOOKMARK, TIME })
    expect(packs()).toEqual(before)
  }
  const config = (folder) => readFileSync(join(folder, 'wrangler.toml'), 'utf8')
  expect(config(dir)).toBe(config(RELEASED))
})

test('an export is restored into a new database, which the Worker then uses', async () => {
  await documented('d1 export')
  await documented('d1 create')
  await documented('d1 execute')
  const path = join(dir, 'wrangler.toml')
  const config = readFileSync(path, 'utf8')
  writeFileSync(
    path,
    config.replace('database_name = "clearhead"', 'database_name = "clearhead-restored"'),
  )
  await deploy()
  expect(packs('clearhead-restored')).toEqual([{ id: -7, body: '0100FF' }])
  expect(cloudflare.uploads.at(-1)).toBe(database('clearhead-restored').uuid)
})

test('every other command needs a browser or live traffic, and Wrangler knows it', async () => {
  expect([...unrun]).toEqual(['npx wrangler login', 'npx wrangler tail --search pass-failed'])
  expect(await run(dir, ['npx', 'wrangler', 'login', '--help'], env)).toContain('wrangler login')
  expect(await run(dir, ['npx', 'wrangler', 'tail', '--help'], env)).toContain('--search')
  expect(cloudflare.unknown).toEqual([])
})
