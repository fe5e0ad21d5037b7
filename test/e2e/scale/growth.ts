// Three kinds of load, each of which gives the GitHub requests that it took at a given size.
import type { VirtualRig } from '../../bench/virtual.ts'
import { merging, times } from '../operation/support.ts'
import { MINUTE, SECOND } from './support.ts'

type Rig = Pick<VirtualRig, 'world' | 'wait'>

async function untilMerged({ wait }: Rig, pulls, each = async () => {}) {
  for (let step = 0; pulls.some(({ merges }) => !merges[0]); step++) {
    if (step > 2000) throw new Error('Not every pull request merged')
    await each()
    await wait(5 * SECOND)
  }
  await wait(MINUTE)
}

async function openMany(rig: Rig, size: number, options: object) {
  const repo = await rig.world.repo({ policy: merging({ settle_seconds: 10 }), ...options })
  repo.faults.latencyMs = 100
  const pulls = []
  for (let i = 0; i < size; i++) pulls.push(await repo.open({ ci: 'green' }))
  await rig.wait(5 * MINUTE)
  return { repo, pulls, before: repo.requests.length }
}

/** A reviewer opens the threads one by one, and resolves them one by one. */
export async function threads(rig: Rig, size: number) {
  const { repo, pulls, before } = await openMany(rig, 1, {})
  const [pull] = pulls
  for (const text of times(size, (i) => `P1: call ${i} leaks its handle`))
    await pull.thread('rita', text).then(() => rig.wait(10 * SECOND))
  for (const thread of pull.state.threads)
    await pull.resolve(thread, 'rita').then(() => rig.wait(10 * SECOND))
  await pull.approve('rita')
  await untilMerged(rig, pulls)
  return repo.requests.length - before
}

/** All are approved at once, and after each merge GitHub takes two seconds to know what is mergeable. */
export async function cleared(rig: Rig, size: number) {
  const { repo, pulls, before } = await openMany(rig, size, { quirks: { unknownMs: 2000 } })
  await Promise.all(pulls.map((pull) => pull.approve('rita')))
  await untilMerged(rig, pulls)
  return repo.requests.length - before
}

/** All enter GitHub's merge queue, and after three minutes of CI their groups pass one after another. */
export async function queued(rig: Rig, size: number) {
  const { repo, pulls, before } = await openMany(rig, size, { queue: true })
  for (const pull of pulls) await pull.approve('rita').then(() => rig.wait(SECOND))
  await rig.wait(3 * MINUTE)
  await untilMerged(rig, pulls, async () => {
    await pulls.find(({ groupSha }) => groupSha)?.groupCi('green')
  })
  return repo.requests.length - before
}
