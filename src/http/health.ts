import { Hono } from 'hono'
import { toPkcs8 } from '../github/client/app.ts'
import type { LastRun } from '../jobs/index.ts'
import { parseOptions } from '../model/settings.ts'
import { messageOf, type Services } from '../services/services.ts'
import { readCursor } from '../store/cursors.ts'
import { commit } from '../store/db.ts'
import * as schema from '../store/schema.ts'
import { iso, when } from '../text/words.ts'
import type { AppEnv } from './context.ts'

const REQUIRED = ['GITHUB_APP_ID', 'GITHUB_PRIVATE_KEY', 'GITHUB_WEBHOOK_SECRET'] as const
const OPTIONAL = [
  'API_TOKEN',
  'GITHUB_CLIENT_ID',
  'GITHUB_CLIENT_SECRET',
  'REVIEW_REQUEST_TOKEN',
  'MODEL_URL',
  'MODEL_NAME',
  'MODEL_API_KEY',
  'MODEL_OPTIONS',
  'NOTIFY_URL',
  'NOTIFY_SECRET',
] as const

/** Six runs of the cron in a row have not finished. */
const CRON_OVERDUE = 30 * 60_000
/** Four runs of the cron in a row have found GitHub failing. */
const OUTAGE_LASTS = 14 * 60_000

export const health = new Hono<AppEnv>().get('/', async (c) => {
  const { services } = c.var
  const { settings } = services
  const migrations = await migrationProblem(services)
  const run = migrations ? undefined : await readCursor<LastRun>(services.db, 'last-run')
  const problems = [
    ...REQUIRED.filter((name) => !settings[name]).map((name) => `${name} is not set.`),
    ...(idProblem(`${settings.GITHUB_APP_ID ?? ''}`) ?? []),
    ...(keyProblem(settings.GITHUB_PRIVATE_KEY) ?? []),
    ...(optionsProblem(settings.MODEL_OPTIONS) ?? []),
    ...(migrations ?? []),
    ...(cronProblem(run, services.now()) ?? []),
    ...(outageProblem(run) ?? []),
  ]
  const set = Object.fromEntries([...REQUIRED, ...OPTIONAL].map((name) => [name, !!settings[name]]))
  const ok = problems.length === 0
  const cron = run ? { finished_at: iso(run.finishedAt), failed: run.failed } : null
  return c.json({ ok, settings: set, migrations: !migrations, cron, problems }, ok ? 200 : 503)
})

function cronProblem(run: LastRun | undefined, now: number): [string] | null {
  if (!run || now < run.finishedAt + CRON_OVERDUE) return null
  return [
    `The scheduled jobs last finished at ${when(run.finishedAt)}. Check the Worker's cron trigger and its logs.`,
  ]
}

/** This route is public, so it does not quote GitHub, whose words may name a private repository. */
function outageProblem(run: LastRun | undefined): [string] | null {
  if (!run?.outage || run.finishedAt < run.outage.since + OUTAGE_LASTS) return null
  const { since, status } = run.outage
  const advice =
    status === 401
      ? 'Check GITHUB_APP_ID and GITHUB_PRIVATE_KEY.'
      : "Check GitHub's status, and search the logs for job-failed."
  const latest = status ? `status ${status}` : 'no answer'
  return [
    `Requests to GitHub have failed since ${when(since)}, the latest with ${latest}. ${advice}`,
  ]
}

function idProblem(id: string): [string] | null {
  if (/^(\s*\d+\s*)?$/.test(id)) return null
  return [
    `GITHUB_APP_ID is not a number. Use the "App ID" in the App's settings, not its client ID.`,
  ]
}

function keyProblem(pem: string | undefined): [string] | null {
  try {
    if (pem) toPkcs8(pem)
    return null
  } catch (error) {
    return [`${messageOf(error)}.`]
  }
}

function optionsProblem(options: string | object | undefined): [string] | null {
  const parsed = parseOptions(options)
  return typeof parsed === 'string' ? [`${parsed}.`] : null
}

/** Selecting every column of every table fails unless the schema is the one that this code expects. */
async function migrationProblem({ db }: Services): Promise<[string] | null> {
  try {
    await commit(
      db,
      Object.values(schema).map((table) => db.select().from(table).limit(1)),
    )
    return null
  } catch (error) {
    return [`The database is not ready; apply the migrations. ${messageOf(error)}`]
  }
}
