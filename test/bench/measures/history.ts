import { Client as McpClient, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { API_TOKEN } from '../../harness/base-worker.ts'
import { Client } from '../../http/pages/client.ts'
import { storeHistory } from '../../store/history.ts'
import { LIFE_SETUP, life } from '../../store/life.ts'
import { MINUTE, type Result, show, sum, table } from '../figures.ts'
import { type Invocation, type MeteredRig, metered } from '../rig.ts'

const [MERGES, A_DAY] = [50_000, 300]
export const MOST_ROWS = 2000
const SHOWN = 6
const DAY = 24 * 60 * MINUTE

export interface Reading {
  name: string
  rows: number
  /** The statement that read the most. */
  heaviest: string
}

function readingOf(name: string, invocations: Invocation[]): Reading {
  const statements = invocations
    .flatMap(Object.entries)
    .filter(([key]) => key.startsWith('rowsRead:'))
  const [heaviest = ''] = statements.sort((a, b) => b[1] - a[1])[0] ?? []
  return { name, rows: sum(invocations.map(({ rowsRead = 0 }) => rowsRead)), heaviest }
}

/** Runs the cron until its rollups hold the receipts that were copied in, and gives what that cost. */
export async function letCronCatchUp({ worker, take }: MeteredRig) {
  await take()
  const catchUp = { runs: 0, read: 0, written: 0 }
  for (let behind = true; behind; catchUp.runs++) {
    await worker.cron()
    const run = await take()
    catchUp.read += sum(run.map((one) => one.rowsRead ?? 0))
    catchUp.written += sum(run.map((one) => one.rowsWritten ?? 0))
    behind = run.some((one) => one['rowsWritten:rollups'])
  }
  return catchUp
}

/** Stores a history, lets the cron catch up with it, and gives the rows of D1 that each use then reads. */
export async function rowsRead(rig: MeteredRig, merges: number, aDay: number) {
  const { world, worker, pass, take, now } = rig
  const repo = await world.repo({ ...LIFE_SETUP, private: false })
  let elapsed = 0
  const first = await life(repo, async (until) => {
    await pass(until - elapsed)
    elapsed = until
  })
  await first.comment('owen', '/clearhead judge merge')
  await pass(MINUTE)
  await worker.cron()
  const { end, newest } = await storeHistory(worker, merges, aDay)
  await pass(end - now())
  // The first pull request to use the branch again clears its merges from the index.
  const { branch } = first.state
  await repo.deleteBranch(branch)
  const again = await repo.open({ branch })
  await pass(MINUTE)
  await again.close()
  await repo.deleteBranch(branch)
  const catchUp = await letCronCatchUp(rig)

  const readings: Reading[] = []
  const measure = async <T>(name: string, use: () => Promise<T>) => {
    const result = await use()
    if (result?.status >= 400 || result?.isError)
      throw new Error(
        `${name} failed: ${await (result.text?.call?.(result) ?? JSON.stringify(result))}`,
      )
    await pass(MINUTE / 2)
    readings.push(readingOf(name, await take()))
    return result
  }

  const pull = await measure('A pull request opens on a much-used branch', () =>
    repo.open({ branch }),
  )
  await measure('A check finishes', () => pull.checkRun('job-3', 'red'))
  await measure('An owner judges', () => pull.comment('owen', '/clearhead judge changes'))
  await measure('An owner delegates', () => pull.comment('owen', '/clearhead delegate @rita 2'))
  await measure('The policy changes', () => repo.setPolicy({ ...LIFE_SETUP.policy, mode: 'check' }))

  const [R, page] = [`/api/repos/${repo.fullName}`, `/repos/${repo.fullName}`]
  const browser = await new Client(rig).signIn('owen')
  const pages = [
    '',
    '?days=7',
    '?days=90',
    `/pulls/${pull.number}`,
    `/pulls/${newest}`,
    '/bases/main',
  ]
  for (const path of ['/', '/?q=word', '/repos', ...pages.map((rest) => page + rest)]) {
    const name = path.replace(page, '/repos/R').replace(`/${newest}`, '/MERGED')
    await measure(`Page \`${name}\``, () => browser.request(path))
  }

  const daysAgo = (days: number) => new Date(end - days * DAY).toISOString()
  const [{ seq }] = await worker.query('select max(seq) - 300 as seq from receipts')
  const values = {
    R,
    N: pull.number,
    WEEK: daysAgo(7),
    QUARTER: daysAgo(90),
    HOURS: daysAgo(60 / aDay),
    SEQ: seq,
  }
  const bodies = {
    claims: { json: { holder: 'one' } },
    freezes: { json: {} },
    simulate: { body: 'mode: merge' },
  }
  for (const route of [
    ...['', '?state=all', '?state=merged', '?state=closed', '?state=all&actor=owner'].map(
      (query) => `GET /api/pulls${query}`,
    ),
    ...['', '?state=all', '?state=merged', '?state=closed', '/N', '/N/brief'].map(
      (rest) => `GET R/pulls${rest}`,
    ),
    'POST R/pulls/N/refresh',
    ...['bases', 'bases/main', 'freezes', 'doctor', 'metrics', 'metrics?since=QUARTER'].map(
      (rest) => `GET R/${rest}`,
    ),
    ...['audit', 'audit?since=2000-01-01', 'receipts', 'receipts?after=SEQ'].map(
      (rest) => `GET R/${rest}`,
    ),
    'POST R/simulate',
    'POST R/simulate?since=HOURS',
    'POST R/doctor/notify',
    ...['PUT', 'DELETE'].flatMap((method) => [
      `${method} R/claims/work`,
      `${method} R/freezes/deploy`,
    ]),
    'GET /health',
  ]) {
    const [method, path] = route.split(' ')
    const address = path.replace(/\b[A-Z]+\b/g, (name) => values[name])
    const body = method === 'GET' ? {} : bodies[path.split(/[/?]/)[1]]
    await measure(`\`${route}\``, () => worker.api(address, { method, ...body }))
  }

  const mcp = new McpClient({ name: 'agent', version: '1' })
  await mcp.connect(
    new StreamableHTTPClientTransport(new URL('/mcp', worker.url), {
      fetch: (_, init) => worker.fetch('/mcp', init),
      requestInit: { headers: { authorization: `Bearer ${API_TOKEN}` } },
    }),
  )
  const about = { repo: repo.fullName, number: pull.number }
  const work = { repo: repo.fullName, key: 'work', holder: 'one' }
  const calls = {
    status: about,
    brief: about,
    wait: { ...about, timeout_seconds: 0 },
    inbox: {},
    claim: work,
    release_claim: work,
  }
  for (const [name, input] of Object.entries(calls))
    await measure(`MCP \`${name}\``, () => mcp.callTool({ name, arguments: input }))
  await mcp.close()

  const unseen = await repo.quietly(() => repo.open())
  await measure('A merge by hand, never seen open', () => unseen.merge('owen'))
  await measure('A merge by hand, over red CI', () => pull.merge('owen'))
  await pass(60 * MINUTE)
  await worker.cron()
  await pass(60 * MINUTE)
  await take()
  await measure('The cron, with its hourly expiry', () => worker.cron())
  await pass(8 * DAY)
  await worker.query(
    `update cursors set cursor = json_set(cursor, '$.ranAt', 1e15) where job = 'expire'`,
  )
  await take()
  await measure('The cron, with a weekly audit', () => worker.cron())
  return { readings, catchUp }
}

export async function history(): Promise<Result> {
  const { readings, catchUp } = await metered((rig) => rowsRead(rig, MERGES, A_DAY))
  const heaviest = readings.toSorted((a, b) => b.rows - a.rows).slice(0, SHOWN)
  const [worst] = heaviest as [Reading]
  return {
    rows: [
      {
        measure: `D1 rows read by one page, route, pass or cron run, with ${show(MERGES)} merges stored`,
        target: `≤ ${show(MOST_ROWS)}`,
        figure: `${show(worst.rows)} at most (${worst.name})`,
        met: worst.rows <= MOST_ROWS,
      },
    ],
    detail: [
      table(
        [`The heaviest of ${readings.length} uses`, 'Rows read'],
        heaviest.map(({ name, rows }) => [name, rows]),
      ),
      `Catching up with that history, as after an upgrade, took ${catchUp.runs} runs of the cron, ` +
        `which read ${show(catchUp.read)} rows and wrote ${show(catchUp.written)}.`,
    ].join('\n\n'),
  }
}
