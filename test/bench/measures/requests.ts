import { setTimeout as sleep } from 'node:timers/promises'
import { merging, times } from '../../e2e/operation/support.ts'
import type { Call } from '../../github/state/faults.ts'
import { MINUTE, type Result, SECOND, table } from '../figures.ts'
import { type MeteredRig, metered } from '../rig.ts'

const GAP = 300

export const nameOf = ({ method, path, operation }: Call) =>
  operation ??
  `${method} ${path
    .replace(/^\/repos\/[^/]+\/[^/]+\//, '')
    .replace(/\/\d+/g, '')
    .replace(/\/(main|rita)/, '')}`

/** In real time until the approval. The hour after it is skipped, and counted. */
async function life({ world, pass }: MeteredRig, settle_seconds: number, required: number) {
  const checks = times(10, (i) => `job-${i}`)
  const policy = merging({ settle_seconds })
  const repo = await world.repo({ policy, required: [`job-${required}`] })
  const earlier = await repo.open({ ci: 'green' })
  await earlier.approve('rita')
  await pass(15 * SECOND)

  repo.faults.latencyMs = 100
  const before = repo.requests.length
  const pull = await repo.open()
  for (const colour of ['pending', 'green']) {
    for (const name of checks) await sleep(GAP).then(() => pull.checkRun(name, colour))
  }
  await sleep(GAP)
  await pull.approve('rita')
  await pass(60 * MINUTE)
  if (pull.merges.length !== 1) throw new Error('The pull request did not merge once')
  return repo.requests.slice(before).map(nameOf)
}

export function requests(): Promise<Result> {
  return metered(async (rig) => {
    const lives = [await life(rig, 0, 0), await life(rig, 0, 9), await life(rig, 10, 9)]
    const [first = 0, last = 0, settling = 0] = lives.map((calls) => calls.length)
    const most = Math.max(first, last)
    const rows = [...new Set(lives.flat())].map((name) => [
      `\`${name}\``,
      ...lives.map((calls) => calls.filter((call) => call === name).length),
    ])
    return {
      rows: [
        {
          measure: 'GitHub requests for one life',
          target: '≤ 15, with the default 10 s to settle',
          figure: `${settling}; ${most} with no time to settle`,
          met: Math.max(most, settling) <= 15,
        },
      ],
      detail: table(
        ['Request', 'Required check first', 'Required check last', 'Last, and 10 s to settle'],
        [...rows, ['All', first, last, settling]],
      ),
    }
  })
}
