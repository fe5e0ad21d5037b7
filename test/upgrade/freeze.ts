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
import { histories } from './histories/index.ts'
import { hashMigrations } from './migrations.ts'
import {
  baseObject,
  CRON_OBJECT,
  callObject,
  entry,
  installationObject,
  pullObject,
} from './objects.ts'

const [path, version] = process.argv.slice(2)
if (!path || !version || !existsSync(join(path, 'node_modules'))) {
  console.error('Usage: freeze.ts CHECKOUT VERSION. Run `npm ci` in the checkout first.')
  process.exit(2)
}
const checkout = resolve(path)
const load = (file: string) => import(pathToFileURL(join(checkout, file)).href)
const { createClearhead } = await load('test/harness/clearhead.ts')
const { eventually, WatchedPull } = await load('test/harness/pull.ts')
const { dependabot } = await load('test/github/index.ts')
const { Receiver } = await load('test/harness/receiver.ts')
const { useOutage } = await load('test/http/pages/outage.ts')
const { Client } = await load('test/http/pages/client.ts')

// In the harness of versions 1 and 2, `status` is what forces a pass.
WatchedPull.prototype.refresh ??= WatchedPull.prototype.status

/** The second read objects to a pull request titled "Doubtful", and accepts any other. */
async function model(request: Request) {
  const verdict = (await request.text()).includes('Doubtful') ? 'changes' : 'merge'
  const content = JSON.stringify({ verdict, confidence: 0.95, reason: 'I read the diff.' })
  return Response.json({ choices: [{ message: { content } }] })
}

const receiver = new Receiver()
const outage = useOutage(() => world)
const bindings = { REVIEW_REQUEST_TOKEN: 'ghu_asker', NOTIFY_URL: Receiver.url }
const hosts = { ...receiver.hosts, ...outage.hosts }
const { world, worker } = createClearhead({ entry: entry(), model, hosts, bindings })
world.userToken('asker', bindings.REVIEW_REQUEST_TOKEN)

async function get(path: string) {
  const response = await worker.api(path)
  if (!response.ok) throw new Error(`${path} answered ${response.status}`)
  return response
}
const json = async (repo, route: string) =>
  (await get(`/api/repos/${repo.fullName}/${route}`)).json()

const notifications = () =>
  receiver.attempts.map(({ body, status }) => ({ ...JSON.parse(body), delivered: status === 204 }))

const pause = (...names: string[]) =>
  Promise.all(names.map((name) => callObject(worker, name, 'Pause')))
/** Waits until the object's alarm is not running. */
const read = (name: string) =>
  eventually(async () => {
    const { running, ...object } = await callObject(worker, name, 'Read')
    return !running && object
  })

const cookies = {}
const tools = {
  world,
  worker,
  eventually,
  dependabot,
  pause,
  read,
  cookies,
  failOnce: outage.failOnce,
  signIn: (login: string) => new Client({ world, worker }).signIn(login),
  readBase: (repo) => json(repo, 'bases/main'),
  /** Waits for the receiver, which is down during the endings, to refuse that notification. */
  refused: ({ fullName }, wanted: string) =>
    eventually(() =>
      notifications().some(
        ({ repo, event, delivered }) => repo === fullName && event === wanted && !delivered,
      ),
    ),
}
const repos = []

async function play(name: string, history) {
  const own = []
  const createRepo = async (options = {}) => {
    const repo = await world.repo({ name, ...options })
    repos.push(repo)
    own.push(repo)
    return repo
  }
  const ending = await history({ ...tools, createRepo, repos: own })
  console.log(`Played ${name}`)
  return ending
}

/** Waits for the webhooks of Clearhead's own writes. `drain` would also wait for a lagging merge. */
const quiet = () =>
  eventually(() => world.hub.deliveries.every(({ status }) => status !== undefined))

/** Only the first release wrote these, so its fixture covers them. */
const RETIRED_TABLES = ['blobs']

/** D1 gives a blob as an array of numbers. */
const saveValue = (value: unknown) =>
  Array.isArray(value) ? { hex: Buffer.from(value).toString('hex') } : value

async function readTables() {
  const own = "type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '_cf_*'"
  const tables = {}
  for (const { name } of await worker.query(`SELECT name FROM sqlite_master WHERE ${own}`)) {
    const rows = await worker.query(`SELECT * FROM "${name}"`)
    if (rows.length > 0) {
      tables[name] = rows.map((row) =>
        Object.fromEntries(Object.entries(row).map(([key, value]) => [key, saveValue(value)])),
      )
    } else if (!RETIRED_TABLES.includes(name))
      throw new Error(`No history leaves a row in ${name}.`)
  }
  return tables
}

/** Stops every object, and reads those that have stored something. */
async function readObjects() {
  const names = new Set<string>([CRON_OBJECT])
  for (const repo of repos) {
    names.add(installationObject(repo))
    for (const branch of repo.state.branches.keys()) names.add(baseObject(repo, branch))
    for (const pull of repo.pulls) names.add(pullObject(pull))
  }
  for (const name of names) await pause(name)
  for (const name of names) await read(name)
  await quiet()
  const objects = {}
  for (const name of names) {
    const object = await read(name)
    if (Object.keys(object.storage).length > 0) objects[name] = object
  }
  return objects
}

/** These belong to one process: its clock, its switches and its logs. */
const NOT_SAVED = 'host faults calls outbox deliveries background problems'.split(' ')

function saveGitHub(hub) {
  for (const installation of hub.installations) delete installation.faults
  for (const repo of hub.repos) delete repo.ci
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
  receiver.answer = () => 503
  for (const ending of endings) await ending?.()

  await quiet()
  const objects = await readObjects()
  for (const repo of repos) {
    Object.assign(answers[repo.name], {
      audit: await json(repo, 'audit'),
      metrics: await json(repo, 'metrics'),
      base: await tools.readBase(repo),
      statuses: await Promise.all(repo.pulls.map((pull) => pull.stored())),
    })
  }
  if (world.problems.length > 0) throw new Error(world.problems.join('\n'))

  const commit = execFileSync('git', ['rev-parse', 'HEAD'], { cwd: checkout }).toString().trim()
  const release = { commit, frozenAt: Date.now(), migrations: hashMigrations(checkout) }
  const tables = await readTables()
  const outside = { cookies, notifications: notifications() }
  const github = saveGitHub(world.hub)
  writeFixture(version, { release, tables, objects, answers, outside, github })
  console.log(`Froze ${repos.length} repositories of ${commit} as ${version}.`)
} finally {
  await worker.stop()
}
