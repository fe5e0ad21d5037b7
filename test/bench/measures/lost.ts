import { merging } from '../../e2e/operation/support.ts'
import { costOf, withCron } from '../../e2e/scale/support.ts'
import { MINUTE, type Result, show, table } from '../figures.ts'
import { type VirtualRig, virtual } from '../virtual.ts'

const REPOS = 500

/** In every fiftieth repository, a check turns green unannounced. One such loss follows each run of the cron. */
async function slowest(rig: VirtualRig, owner: (index: number) => string) {
  const { world, now } = rig
  const pulls = []
  for (let i = 0; i < REPOS; i++) {
    const repo = await world.repo({ policy: merging(), owner: owner(i) })
    const pull = await repo.open({ ci: 'pending' })
    if (i % 50 === 49) pulls.push(pull)
  }
  for (const pull of pulls) await pull.approve('rita')
  await withCron(rig, 30)
  const [before, began] = [world.requests.length, now()]
  const lostAt = []
  for (const pull of pulls) {
    await withCron(rig, 1)
    lostAt.push(now())
    await pull.quietly(() => pull.ci('green'))
    await rig.wait(4 * MINUTE)
  }
  await withCron(rig, 60, () => pulls.every(({ merges }) => merges[0]))
  const waits = pulls.map(({ merges }, i) => (merges[0]?.at ?? Infinity) - lostAt[i])
  const { points, rest } = costOf(world.requests.slice(before))
  const hours = (now() - began) / MINUTE / 60
  return [Math.max(...waits) / MINUTE, points / hours, rest / hours]
}

export async function lost(): Promise<Result> {
  const one = await virtual((rig) => slowest(rig, () => 'acme'))
  const many = await virtual((rig) => slowest(rig, (index) => `acme-${index}`))
  const minutes = Math.max(one[0], many[0])
  return {
    rows: [
      {
        measure: `A lost webhook, among ${REPOS} repositories`,
        target: 'noticed within 30 minutes',
        figure: `${show(minutes)} minutes at worst`,
        met: minutes <= 30,
      },
    ],
    detail: table(
      ['Installations', 'Minutes to the merge', 'GraphQL points an hour', 'REST requests an hour'],
      [
        [1, ...one],
        [REPOS, ...many],
      ],
    ),
  }
}
