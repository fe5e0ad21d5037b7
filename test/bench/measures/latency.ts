import { gateIs, idle, merging } from '../../e2e/operation/support.ts'
import type { Call } from '../../github/state/faults.ts'
import { eventually } from '../../harness/pull.ts'
import { median, type Result, show } from '../figures.ts'
import { plain } from '../rig.ts'
import { nameOf } from './requests.ts'

const RUNS = 11

/** The longest run of requests in which each began after the one before it had ended. */
function chainOf(calls: Call[]) {
  const chain: Call[] = []
  for (const call of calls.toSorted((a, b) => (a.end ?? 0) - (b.end ?? 0))) {
    if (call.start >= (chain.at(-1)?.end ?? 0)) chain.push(call)
  }
  return chain
}

/** For how long at least one of these was with GitHub. */
function timeAtGitHub(calls: Call[]) {
  let [total, reached] = [0, 0]
  for (const { start, end = start } of calls) {
    total += Math.max(end - Math.max(start, reached), 0)
    reached = Math.max(reached, end)
  }
  return total
}

export function latency(): Promise<Result> {
  return plain(async ({ world }) => {
    const repo = await world.repo({ policy: merging(), required: ['ci', 'clearhead'] })
    repo.faults.latencyMs = 100
    const runs = []
    for (let run = 0; run <= RUNS; run++) {
      const pull = await repo.open({ ci: 'green' })
      await pull.until(gateIs('ci', 'pass'))
      await idle(repo, 400)
      const [before, began] = [repo.requests.length, Date.now()]
      await pull.approve('rita')
      const since = () => repo.requests.slice(before)
      const merge = await eventually(() => since().find((c) => c.method === 'PUT' && c.end))
      const calls = since().slice(0, since().indexOf(merge) + 1)
      const total = (merge.end ?? 0) - began
      if (run > 0) runs.push({ chain: chainOf(calls), total, own: total - timeAtGitHub(calls) })
    }
    const chain = runs.map((run) => run.chain).sort((a, b) => b.length - a.length)[0] ?? []
    const owns = runs.map((run) => run.own)
    const [own, total] = [median(owns), median(runs.map((run) => run.total))]
    return {
      rows: [
        {
          measure: 'Round trips from approval to merge',
          target: '≤ 4, with under 150 ms of our own',
          figure: `${chain.length}, with ${show(own)} ms`,
          met: chain.length <= 4 && own < 150,
        },
      ],
      detail:
        `The longest chain was ${chain.map((call) => `\`${nameOf(call)}\``).join(' → ')}. ` +
        `Over ${RUNS} runs the median from approval to the merge's reply was ${show(total)} ms, ` +
        `and our own share ran from ${Math.min(...owns)} to ${Math.max(...owns)} ms.`,
    }
  })
}
