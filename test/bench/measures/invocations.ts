import { setTimeout as sleep } from 'node:timers/promises'
import { merging } from '../../e2e/operation/support.ts'
import { Client } from '../../http/pages/client.ts'
import { type Result, SECOND, show, table } from '../figures.ts'
import { profiler } from '../inspector.ts'
import { entry, plain, type Rig } from '../rig.ts'

const CALLS = 40
/** `clearhead wait` asks again every 50 seconds. */
const WAITS = (30 * 60) / 50
const GB = 0.128

async function measure({ world, worker }: Rig): Promise<Result> {
  const repo = await world.repo({ policy: merging() })
  const pull = await repo.open({ ci: 'green' })
  await pull.until('waiting')
  await sleep(2 * SECOND)
  const objects = async () => (await worker.fetch('/objects')).json()
  const before = await objects()
  const waiting = worker.api(`${pull.apiPath}?wait=50`)
  // workerd evicts an object after ten idle seconds.
  await sleep(15 * SECOND)
  await pull.label('do-not-merge')
  const changedAt = Date.now()
  const { state } = await (await waiting).json()
  const late = Date.now() - changedAt
  const after = await objects()
  const hibernated = after.starts > before.starts + 1
  const gbSeconds = ((after.busyMs - before.busyMs) / SECOND) * WAITS * GB

  const browser = await new Client({ world, worker }).signIn('owen')
  await worker.fetch('/apart')
  const cpuOf = await profiler(worker.miniflare)
  const kinds = {
    'A webhook': () => pull.review('sam', { body: 'This reads well.' }),
    'The cron': () => worker.cron(),
    'A page': () => browser.open(pull),
  }
  const costs: [string, number][] = []
  for (const [name, invoke] of Object.entries(kinds)) costs.push([name, await cpuOf(invoke, CALLS)])
  return {
    rows: [
      {
        measure: 'CPU of a warm Worker invocation: a webhook, the cron, a page',
        target: '≤ 10 ms',
        figure: `${costs.map(([, ms]) => show(ms, 1)).join(', ')} ms`,
        met: costs.every(([, ms]) => ms <= 10),
      },
      {
        measure: "An object's duration for a 30-minute `wait`",
        target: '≤ 5 GB-s',
        figure: `${show(gbSeconds, 2)} GB-s`,
        met: gbSeconds <= 5 && hibernated && state === 'blocked',
      },
    ],
    detail:
      `${table(
        ['Invocation', 'CPU, ms'],
        costs.map(([name, ms]) => [name, show(ms, 1)]),
      )}\n\n` +
      `The object ${hibernated ? 'hibernated' : 'stayed awake'} during the wait, which ended ${late} ms after the change.`,
  }
}

export const invocations = () => plain(measure, { inspector: true, entry: entry('apart') })
