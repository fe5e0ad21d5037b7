import { tmpdir } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import { run } from '../../../src/cli/program.ts'
import { createWorld } from '../../github/index.ts'
import { listen } from '../../harness/clearhead.ts'
import { MINUTE, type Result, show, table } from '../figures.ts'

const ROUND_TRIP = 100

/** Real time, over loopback. The simulated GitHub shares the process, so its work is counted too. */
async function measure(command: 'triage' | 'backtest', size: number) {
  let now = Date.now() - 30 * 24 * 60 * MINUTE
  const world = createWorld({ now: () => now, sleep, deliver: () => ({ status: 202 }) })
  const repo = await world.repo({ installed: false })
  for (let n = 0; n < size; n++) {
    const pull = await repo.open({ ci: 'green' })
    now += 2 * MINUTE
    await pull.approve('rita')
    if (command === 'backtest') await pull.merge()
  }
  let [flying, most] = [0, 0]
  const github = await listen({
    async fetch(request) {
      most = Math.max(most, ++flying)
      // GitHub's clock moves too, or its limit for each minute would never lift.
      now += 1000
      await sleep(ROUND_TRIP)
      return world.fetch(request).finally(() => flying--)
    },
  })
  const env = {
    GH_REPO: repo.fullName,
    GH_TOKEN: world.userToken('rita'),
    GITHUB_API_URL: github.url,
  }
  const argv = [command, '--json', ...(command === 'backtest' ? ['--last', `${size}`] : [])]
  let [out, err] = ['', '']
  const began = performance.now()
  await run(argv, {
    ...{ cwd: tmpdir(), env, terminal: false, stdin: async () => '' },
    out: (text) => (out += text),
    err: (text) => (err += text),
  })
  const seconds = (performance.now() - began) / 1000
  await github.close()
  if (JSON.parse(out).pulls.length !== size) throw new Error(`${command} fell short: ${err}`)
  return { command, size, seconds, requests: world.requests.length, most }
}

export async function offline(): Promise<Result> {
  const pairs = [
    [await measure('triage', 100), await measure('triage', 1000)],
    [await measure('backtest', 50), await measure('backtest', 500)],
  ]
  return {
    rows: pairs.map(([some, many]) => {
      const growth = Math.max(many.seconds / some.seconds, many.requests / some.requests)
      return {
        measure: `\`${some.command}\` of ${some.size} pull requests, and of ten times as many`,
        target: '≤ 15 s; ≤ 12 times',
        figure: `${show(some.seconds, 1)} s; ${show(growth, 1)} times`,
        met: some.seconds <= 15 && growth <= 12,
      }
    }),
    detail: table(
      ['Command', 'Pull requests', 'Seconds', 'Requests', 'Most in flight'],
      pairs
        .flat()
        .map((one) => [one.command, one.size, show(one.seconds, 1), one.requests, one.most]),
    ),
  }
}
