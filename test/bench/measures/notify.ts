import { idle, merging } from '../../e2e/operation/support.ts'
import { eventually } from '../../harness/pull.ts'
import { Receiver } from '../../harness/receiver.ts'
import { median, type Result, show } from '../figures.ts'
import { metered, plain } from '../rig.ts'

const RUNS = 5

function timesToNotify() {
  const receiver = new Receiver()
  const options = { bindings: { NOTIFY_URL: Receiver.url }, hosts: receiver.hosts }
  return plain(async ({ world }) => {
    const repo = await world.repo({ policy: merging() })
    repo.faults.latencyMs = 100
    const times = []
    for (let run = 0; run < RUNS; run++) {
      const pull = await repo.open({ ci: 'green' })
      await idle(repo, 400)
      const began = Date.now()
      await pull.comment('rita', '/clearhead hold')
      await eventually(() => receiver.heard[run], { timeout: 120_000 })
      times.push(Date.now() - began)
    }
    return times
  }, options)
}

/** A pull request fails CI and lies still for three hours, under a policy with no fixer and no mentions. */
function costOfNotUsing() {
  return metered(async ({ world, pass, take }) => {
    const repo = await world.repo({ policy: merging() })
    await repo.open({ ci: 'red' })
    await pass(5 * 60_000)
    await take()
    await pass(3 * 3_600_000)
    return (await take()).reduce((sum, one) => sum + (one.subrequests ?? 0), 0)
  })
}

export async function notify(): Promise<Result> {
  const times = await timesToNotify()
  const requests = await costOfNotUsing()
  return {
    rows: [
      {
        measure: 'From a hold to its notification',
        target: 'under a minute',
        figure: `${show(Math.max(...times))} ms at most`,
        met: Math.max(...times) < 60_000,
      },
      {
        measure: 'Requests for a red, idle pull request with no fixer or receiver',
        target: 'none',
        figure: `${requests} in 3 hours`,
        met: requests === 0,
      },
    ],
    detail: `Over ${RUNS} holds, with 100 ms to GitHub, the median was ${show(median(times))} ms.`,
  }
}
