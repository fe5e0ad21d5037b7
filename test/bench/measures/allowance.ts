import { LIFE_SETUP, life } from '../../store/life.ts'
import { MINUTE, type Result, show, sum, table } from '../figures.ts'
import { type Invocation, type MeteredRig, metered } from '../rig.ts'
import { letCronCatchUp } from './history.ts'

const CRON = 5 * MINUTE
const CRONS_A_DAY = 288
/** Both the idle stretch and each life are watched for this many cron runs. */
const CRONS = 24
const HISTORY = 2000
/** Assumed, since nothing here has a real network: how long an object waits for each call it makes. */
const SECONDS_A_CALL = 0.3

const inObject = ({ kind }: Invocation) => kind === 'call' || kind === 'alarm'
const callsOf = ({ subrequests = 0, queries = 0 }: Invocation) => subrequests + queries

/** Cloudflare's daily allowances on the free plan, and what one invocation takes of each. */
const ALLOWANCES: [name: string, daily: number, use: (invocation: Invocation) => number][] = [
  ['Worker requests', 100_000, (i) => Number(!inObject(i))],
  ['Object requests and alarms', 100_000, (i) => Number(inObject(i))],
  ['Object rows written', 100_000, (i) => i.storageWrites ?? 0],
  ['Object rows read', 5_000_000, (i) => i.storageReads ?? 0],
  [
    'Object GB-s (derived)',
    13_000,
    (i) => Number(inObject(i)) * callsOf(i) * SECONDS_A_CALL * 0.128,
  ],
  ['D1 rows written', 100_000, (i) => i.rowsWritten ?? 0],
  ['D1 rows read', 5_000_000, (i) => i.rowsRead ?? 0],
]

/** Lets time pass with the cron running. */
function clockOf({ pass, worker }: MeteredRig) {
  let elapsed = 0
  return async (until: number) => {
    while (elapsed < until) {
      const step = Math.min(until - elapsed, CRON - (elapsed % CRON))
      await pass(step)
      elapsed += step
      if (elapsed % CRON === 0) await worker.cron()
    }
  }
}

/** Pads the tables with copies, so that a query that scans one shows in the rows read. */
async function addHistory({ worker }: MeteredRig) {
  const copy = `with recursive copy(n) as (select 1000 union all select n + 1 from copy limit ${HISTORY})`
  const hash = 'hex(randomblob(20))'
  for (const rows of [
    'facts select repo_id, n, key, fact from facts, copy',
    `pulls (repo_id, number, head_sha, state, since, looked_at)
      select repo_id, n, ${hash}, state, since, looked_at from pulls, copy`,
    `receipts (repo_id, seq, kind, number, at, body, digest, hash)
      select repo_id, n, kind, n, at, body, digest, hash from receipts, copy where seq = 1`,
    `packs (id, run, kept, size, body, inputs) select n, 1, 0, 0, x'', x'' from copy`,
  ]) {
    await worker.query(`${copy} insert into ${rows}`)
  }
}

async function measure(rig: MeteredRig): Promise<Result> {
  const repo = await rig.world.repo(LIFE_SETUP)
  await life(repo, clockOf(rig))
  await addHistory(rig)
  await letCronCatchUp(rig)
  await clockOf(rig)(CRONS * CRON)
  const idle = await rig.take()
  const asked = rig.world.requests.length
  await life(repo, clockOf(rig))
  const busy = await rig.take()
  const requests = rig.world.requests.length - asked - sum(idle.map((i) => i.subrequests ?? 0))

  const limits = ALLOWANCES.map(([name, daily, use]) => {
    const floor = sum(idle.map(use))
    const [each, cron] = [sum(busy.map(use)) - floor, (floor / CRONS) * CRONS_A_DAY]
    if (each <= 0) throw new Error(`${name}: the idle cron used more than a life and its cron`)
    return { name, daily, each, cron, fit: Math.floor((daily - cron) / each) }
  })
  const written = [...new Set(busy.flatMap(Object.keys))].flatMap((key) => {
    const [, name] = key.split('rowsWritten:')
    const rows = (all: Invocation[]) => sum(all.map((i) => i[`rowsWritten:${name}`] ?? 0))
    return name && rows(busy) > rows(idle) ? `\`${name}\` ${rows(busy) - rows(idle)}` : []
  })
  const [tightest] = limits.toSorted((a, b) => a.fit - b.fit) as [(typeof limits)[number]]
  return {
    rows: [
      {
        measure: 'Pull requests a day within the free daily allowances',
        target: '≥ 300',
        figure: `${show(tightest.fit)}, bound by ${tightest.name.replace(/^Object/, 'object')}`,
        met: tightest.fit >= 300,
      },
    ],
    detail: [
      table(
        ['Allowance', 'A day', 'Idle cron, a day', 'One life', 'Lives a day'],
        limits.map(({ name, daily, cron, each, fit }) => [name, daily, cron, each, fit]),
      ),
      `This life made ${requests} GitHub requests. ` +
        `D1 rows written by table, indexes included: ${written.join(', ')}.`,
    ].join('\n\n'),
  }
}

export const allowance = () => metered(measure)
