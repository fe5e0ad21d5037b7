/**
 * Runs a release through the histories, and keeps what it stored under `fixtures/VERSION`.
 *
 *     npx tsx test/upgrade/freeze.ts PATH_OF_CHECKOUT VERSION
 *
 * The Worker, the harness and the simulated GitHub all come from that checkout.
 */
import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { writeFixture } from './fixture.ts'
import { histories } from './histories.ts'
import { hashMigrations } from './migrations.ts'
import { callObject, entry, objectName } from './objects.ts'

const [path, version] = process.argv.slice(2)
if (!path || !version || !existsSync(join(path, 'node_modules'))) {
  console.error('Usage: freeze.ts CHECKOUT VERSION. Run `npm ci` in the checkout first.')
  process.exit(2)
}
const checkout = resolve(path)
const load = (file: string) => import(pathToFileURL(join(checkout, file)).href)
const { createClearhead } = await load('test/harness/clearhead.ts')
const { eventually } = await load('test/harness/pull.ts')
const { dependabot } = await load('test/github/index.ts')
const { Client } = await load('test/http/pages/client.ts')

/** The second read objects to a pull request titled "Doubtful", and accepts any other. */
async function model(request: Request) {
  const verdict = (await request.text()).includes('Doubtful') ? 'changes' : 'merge'
  const content = JSON.stringify({ verdict, confidence: 0.95, reason: 'I read the diff.' })
  return Response.json({ choices: [{ message: { content } }] })
}

const bindings = { REVIEW_REQUEST_TOKEN: 'ghu_asker' }
const hosts = { 'github.com': (request: Request) => world.fetch(request) }
const { world, worker } = createClearhead({ entry: entry(), model, hosts, bindings })
world.userToken('asker', bindings.REVIEW_REQUEST_TOKEN)
const pause = (pull) => callObject(worker, objectName(pull), 'Pause')
const read = (pull) =>
  eventually(async () => {
    const { running, ...object } = await callObject(worker, objectName(pull), 'Read')
    return !running && object
  })
const repos = []

async function play(name: string, history) {
  const createRepo = async (options = {}) => {
    const repo = await world.repo({ name, ...options })
    repos.push(repo)
    return repo
  }
  const signIn = (login: string) => new Client({ world, worker }).signIn(login)
  const stage = { createRepo, world, worker, pause, read, signIn, eventually, dependabot }
  const ending = await history(stage)
  console.log(`Played ${name}`)
  return ending
}

async function get(path: string) {
  const response = await worker.api(path)
  if (!response.ok) throw new Error(`${path} answered ${response.status}`)
  return response
}

/** Waits for the webhooks of Clearhead's own writes. `drain` would also wait for a lagging merge. */
const quiet = () =>
  eventually(() => world.hub.deliveries.every(({ status }) => status !== undefined))

async function readTables() {
  const own = "type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '_cf_*'"
  const tables = {}
  for (const { name } of await worker.query(`SELECT name FROM sqlite_master WHERE ${own}`)) {
    tables[name] = await worker.query(`SELECT * FROM "${name}"`)
    if (tables[name].length === 0) throw new Error(`No history leaves a row in ${name}.`)
  }
  return tables
}

/** These belong to one process: its clock, its switches, its tokens and its logs. */
const NOT_SAVED = 'host faults tokens calls outbox deliveries background problems'.split(' ')

function saveGitHub(hub) {
  for (const installation of hub.installations) delete installation.faults
  return Object.fromEntries(Object.entries(hub).filter(([key]) => !NOT_SAVED.includes(key)))
}

await worker.start()
try {
  const endings = []
  const waiting = Object.entries(histories)
  const player = async () => {
    for (let next = waiting.shift(); next; next = waiting.shift()) endings.push(await play(...next))
  }
  await Promise.all([player(), player(), player()])
  await worker.cron()

  // An export seals the chain, so it comes before the endings, which leave unsealed receipts.
  const answers = {}
  for (const { name, fullName } of repos) {
    const response = await get(`/api/repos/${fullName}/receipts?inputs=true&limit=500`)
    answers[name] = { receipts: await response.text() }
  }
  for (const ending of endings) await ending?.()

  await quiet()
  const pulls = repos.flatMap((repo) => repo.pulls)
  for (const pull of pulls) await pause(pull)
  for (const pull of pulls) await read(pull)
  await quiet()
  const objects = {}
  for (const pull of pulls) objects[objectName(pull)] = await read(pull)
  for (const repo of repos) {
    const json = async (route: string) => (await get(`/api/repos/${repo.fullName}/${route}`)).json()
    answers[repo.name].audit = await json('audit')
    answers[repo.name].metrics = await json('metrics')
    answers[repo.name].statuses = await Promise.all(repo.pulls.map((pull) => pull.stored()))
  }
  if (world.problems.length > 0) throw new Error(world.problems.join('\n'))

  const commit = execFileSync('git', ['rev-parse', 'HEAD'], { cwd: checkout }).toString().trim()
  const release = { commit, frozenAt: Date.now(), migrations: hashMigrations(checkout) }
  const tables = await readTables()
  writeFixture(version, { release, tables, objects, answers, github: saveGitHub(world.hub) })
  console.log(`Froze ${pulls.length} pull requests of ${commit} as ${version}.`)
} finally {
  await worker.stop()
}
