import { merging } from '../../e2e/operation/support.ts'
import { costOf, peakOf, withCron } from '../../e2e/scale/support.ts'
import { MINUTE, type Result, SECOND, show, table } from '../figures.ts'
import { type VirtualRig, virtual } from '../virtual.ts'

const OPEN = Number(process.env.OPEN_PULLS ?? 3000)

async function measure(rig: VirtualRig): Promise<Result> {
  const { world, worker, wait, now } = rig
  const policy = merging({ settle_seconds: 10 })
  const repo = await world.repo({ policy, installed: false })
  const pulls = []
  for (let i = 0; i < OPEN; i++) pulls.push(await repo.open({ ci: 'green' }))
  await repo.install()
  repo.faults.latencyMs = 300
  const count = async (where: string) =>
    (await worker.query(`select count(*) as n from pulls where ${where}`))[0].n
  const phases: [name: string, minutes: number, calls: typeof world.requests][] = []
  const phase = async (name: string, script: () => Promise<unknown>) => {
    const [before, began] = [world.requests.length, now()]
    await script()
    phases.push([name, (now() - began) / MINUTE, world.requests.slice(before)])
    return world.requests.slice(before)
  }
  const timeToMerge = async () => {
    const [pull, began] = [pulls.pop(), now()]
    await pull.approve('rita')
    while (!pull.merges[0] && now() < began + 10 * MINUTE) await wait(100)
    return (now() - began) / SECOND
  }

  await phase('First read', () =>
    withCron(rig, 300, async () => (await count('watched is not null')) === OPEN),
  )
  await withCron(rig, 5)
  const idle = costOf(await phase('Idle', () => withCron(rig, 60)))

  let seconds = 0
  const catchUp = await phase('A policy change, then a rate limit of ten minutes', async () => {
    await repo.setPolicy({ ...policy, labels: { block: ['frozen'] } })
    await wait(20 * SECOND)
    seconds = await timeToMerge()
    repo.faults.rateLimit('secondary', 600)
    await withCron(rig, 10)
    await wait(5 * SECOND)
    seconds = Math.max(seconds, await timeToMerge())
    await withCron(rig, 300, async () => (await count('due = 1')) === 0)
  })
  const peak = peakOf(catchUp)
  const open = show(OPEN)
  return {
    rows: [
      {
        measure: `${open} idle pull requests, for an hour`,
        target: '≤ 200 GraphQL points and 600 REST requests',
        figure: `${idle.points} points and ${idle.rest} requests`,
        met: idle.points <= 200 && idle.rest <= 600,
      },
      {
        measure: `Requests in flight after a policy change or an outage, with ${open} open`,
        target: '≤ 50',
        figure: `${peak}`,
        met: peak <= 50,
      },
      {
        measure: 'From approval to merge during that catch-up',
        target: '≤ 30 s',
        figure: `${show(seconds)} s, of which 10 s is settling`,
        met: seconds <= 30,
      },
    ],
    detail: table(
      ['Phase', 'Minutes', 'GraphQL points', 'REST requests', 'Most in flight'],
      phases.map(([name, minutes, calls]) => {
        const { points, rest } = costOf(calls)
        return [name, minutes, points, rest, peakOf(calls)]
      }),
    ),
  }
}

export const crowd = () => virtual(measure)
