import { merging, times } from '../../e2e/operation/support.ts'
import { MINUTE, pool, type Result, SECOND, show } from '../figures.ts'
import { metered } from '../rig.ts'

const [PULLS, CHECKS] = [25, 32]

export function restack(): Promise<Result> {
  return metered(async ({ world, pass }) => {
    const required = times(CHECKS, (i) => `job-${i}`)
    const repo = await world.repo({ policy: merging(), required })
    const pulls = [await repo.open()]
    while (pulls.length < PULLS) {
      const base = pulls.at(-1)?.branch
      repo.setRules({ branch: base, required })
      pulls.push(await repo.open({ base }))
    }
    await pass(10 * MINUTE)

    const [asked, sent] = [repo.requests.length, repo.deliveries.length]
    await repo.push()
    for (const pull of pulls) await pull.rebase()
    await pass(5 * SECOND)
    await pool(pulls, 8, (pull) => pull.ci('pending'))
    for (const name of required) {
      await pass(10 * SECOND)
      await pool(pulls, 8, (pull) => pull.checkRun(name, 'green'))
    }
    await pass(MINUTE)
    for (const pull of pulls) {
      const ci = (await pull.stored())?.gates.find(({ id }) => id === 'ci')
      if (ci?.status !== 'pass') throw new Error(`#${pull.number} did not see its checks pass`)
    }

    const calls = repo.requests.slice(asked)
    const writes = calls.filter(({ write }) => write).map(({ start }) => start)
    const busiest = Math.max(
      ...writes.map((from) => writes.filter((at) => at >= from && at < from + MINUTE).length),
    )
    return {
      rows: [
        {
          measure: `${PULLS} restacked pull requests, ${CHECKS} required checks each`,
          target: "inside GitHub's 5,000 requests and 500 writes an hour, and 80 writes a minute",
          figure: `${show(calls.length)} requests, ${writes.length} writes, ${busiest} in a minute`,
          met: calls.length <= 5000 && writes.length <= 500 && busiest <= 80,
        },
      ],
      detail: `${show(repo.deliveries.length - sent)} deliveries caused ${calls.filter((c) => c.operation === 'Snapshot').length} reads of a pull request.`,
    }
  })
}
