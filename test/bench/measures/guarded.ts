import { merging, times } from '../../e2e/operation/support.ts'
import { MINUTE, type Result, show } from '../figures.ts'
import { peakHeap } from '../inspector.ts'
import { type MeteredRig, metered } from '../rig.ts'

const TESTS = 20

const tests = (file: number, count: number) =>
  times(count, (i) => `test('case ${file} ${i}', () => {\n  expect(run(${i})).toBe(${file})\n})\n`)

/** A third of the files are tests, and each of those has its tests put in another order. The last loses one. */
async function judged(rig: MeteredRig, size: number) {
  const policy = merging({}, { review: { approvals: 0 } })
  const repo = await rig.world.repo({ policy, quirks: { conflicts: true } })
  const path = (i: number) => `src/${String(i).padStart(4, '0')}${i % 3 === 2 ? '.test' : ''}.ts`
  const tree = (text: (i: number) => string[]) =>
    Object.fromEntries(times(size, (i) => [path(i), text(i).join('')]))
  await repo.quietly(() => repo.push({ files: tree((i) => tests(i, TESTS)) }))
  const files = tree((i) => tests(i, i === size - 1 ? TESTS - 1 : TESTS).reverse())
  await rig.take()
  let pull
  const megabytes = await peakHeap(rig.worker.miniflare, async () => {
    pull = await repo.open({ files, ci: 'green' })
    await rig.pass(MINUTE)
  })
  const subrequests = Math.max(...(await rig.take()).map((one) => one.subrequests ?? 0))
  const found = (await pull.stored())?.guard ?? []
  const isRight = found.length === 1 && found[0].path === path(size - 1) && !pull.mergeCalls[0]
  return {
    measure: `${show(size)} files, a third of them tests`,
    target: 'the one removed test is found; ≤ 50 subrequests an invocation, ≤ 128 MB',
    figure: `${isRight ? 'found' : 'not found'}; ${repo.requests.length} requests in all, ${subrequests} subrequests, ${show(megabytes)} MB`,
    met: isRight && subrequests <= 50 && megabytes <= 128,
  }
}

export async function guarded(): Promise<Result> {
  const at = (size: number) => metered((rig) => judged(rig, size), { inspector: true })
  return {
    rows: [await at(300), await at(3000)],
    detail: `Each test file has ${TESTS} tests, which the pull request puts in reverse order. The last file also loses one.`,
  }
}
