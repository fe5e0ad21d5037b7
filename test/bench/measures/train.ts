import { withCron } from '../../e2e/scale/support.ts'
import { MINUTE, type Result, SECOND, show, table } from '../figures.ts'
import { type VirtualRig, virtual } from '../virtual.ts'

const CI_TAKES = 10 * MINUTE
const WAYS = {
  train: { merge: { train: { enabled: true, batch: 8 } }, rules: {} },
  update_branch: { merge: { update_branch: true }, rules: { strict: true } },
}
/** In one batch, and in different halves of it. */
const CLASHING = [2, 7]

/** All are green on an older base, and are approved one second apart. Counting begins at the first approval. */
async function land(rig: VirtualRig, way: keyof typeof WAYS, size: number, clash: boolean) {
  const { merge, rules } = WAYS[way]
  const quirks = { conflicts: true, unknownMs: 2000 }
  const repo = await rig.world.repo({ policy: { mode: 'merge', merge }, quirks, ...rules })
  repo.faults.latencyMs = 100
  const passes = (tree) => !clash || !CLASHING.every((number) => tree.has(`src/${number}.ts`))
  repo.runCi({ passes, takesMs: CI_TAKES, branches: ['main', 'clearhead/**'] })
  const pulls = []
  for (let number = 1; number <= size; number++)
    pulls.push(await repo.open({ files: [`src/${number}.ts`] }))
  await repo.push({ files: ['notes.md'] })
  await withCron(rig, 20)

  const [runs, requests, began] = [repo.ciRuns.length, repo.requests.length, rig.now()]
  for (const pull of pulls) await pull.approve('rita').then(() => rig.wait(SECOND))
  const landed = () => pulls.filter(({ merges }) => merges[0])
  await withCron(rig, 15 * size, () => landed().length === size - Number(clash))
  await withCron(rig, 15)
  const all = repo.ciRuns.slice(runs)
  const onBase = all.filter(({ branch, event }) => branch === 'main' && event === 'push')
  return {
    name: `\`${way}\`, ${size}${clash ? ', two of which clash' : ''}`,
    landed: landed().length,
    runs: all.length - onBase.length,
    red: onBase.filter(({ result }) => result === 'failure').length,
    requests: repo.requests.length - requests,
    minutes: (Math.max(...landed().map(({ merges }) => merges[0].at)) - began) / MINUTE,
  }
}

export async function train(): Promise<Result> {
  const run = (way: keyof typeof WAYS, size: number, clash = false) =>
    virtual((rig) => land(rig, way, size, clash))
  const [compatible, serial] = [await run('train', 24), await run('update_branch', 24)]
  const [clashing, serialClashing] = [
    await run('train', 24, true),
    await run('update_branch', 24, true),
  ]
  const [few, many] = [await run('train', 10), await run('train', 100)]
  const ratio = many.requests / few.requests
  return {
    rows: [
      {
        measure: 'CI runs to land 24 compatible pull requests',
        target: '≤ 4',
        figure: `${compatible.runs} (\`update_branch\`: ${serial.runs})`,
        met: compatible.runs <= 4 && compatible.landed === 24,
      },
      {
        measure: 'CI runs for 24, of which two break each other',
        target: '≤ 12, 23 land, base never red',
        figure: `${clashing.runs}, ${clashing.landed} land, red ${clashing.red} times (\`update_branch\`: ${serialClashing.runs})`,
        met: clashing.runs <= 12 && clashing.landed === 23 && clashing.red === 0,
      },
      {
        measure: 'Requests for 100 pull requests on the train, against 10',
        target: '≤ 12×',
        figure: `${show(ratio, 1)}×`,
        met: ratio <= 12 && many.landed === 100,
      },
    ],
    detail: table(
      [
        'Pull requests',
        'Landed',
        'CI runs',
        'Red runs on the base',
        'Requests',
        'Minutes to the last merge',
      ],
      [compatible, serial, clashing, serialClashing, few, many].map((one) => Object.values(one)),
    ),
  }
}
