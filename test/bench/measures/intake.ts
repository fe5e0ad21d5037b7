import { once } from 'node:events'
import { Agent, type IncomingMessage, request } from 'node:http'
import { text } from 'node:stream/consumers'
import { merging, times } from '../../e2e/operation/support.ts'
import { signedRequest } from '../../github/index.ts'
import { median, pool, type Result, show, sum } from '../figures.ts'
import { entry, plain, type Rig } from '../rig.ts'

const [REPOS, PULLS, ROUNDS, EACH, WIDTH] = [10, 50, 5, 10, 32]

type Signed = { headers: Record<string, string>; body: Buffer }

/** Deliveries a second. `node:http` keeps the sender's own cost low. */
async function rate(url: string, deliveries: Signed[], answer: RegExp) {
  const agent = new Agent({ keepAlive: true })
  const began = performance.now()
  await pool(deliveries, WIDTH, async ({ headers, body }) => {
    const sent = request(`${url}/webhook`, { method: 'POST', headers, agent }).end(body)
    const [response] = (await once(sent, 'response')) as [IncomingMessage]
    const said = await text(response)
    if (response.statusCode !== 202 || !answer.test(said)) throw new Error(`Not stored: ${said}`)
  })
  agent.destroy()
  return (deliveries.length / (performance.now() - began)) * 1000
}

async function compare({ world, worker }: Rig, baseline: Rig) {
  // With one installation the quota would put most passes off, and each webhook would start one again.
  const repos = await Promise.all(times(REPOS, () => world.repo({ policy: merging() })))
  const pulls = await Promise.all(times(PULLS, (i) => repos[i % REPOS].open({ ci: 'green' })))
  for (const pull of pulls) await pull.until('waiting')
  // Every object's next pass waits for GitHub, so that the timing covers intake alone.
  for (const { faults } of repos) {
    faults.hang('*', { times: Infinity })
    faults.webhooks = 'hold'
  }

  const rounds = []
  for (let round = 0; round <= ROUNDS; round++) {
    for (let i = 0; i < EACH; i++) {
      for (const pull of pulls) await pull.requestChanges('rita', { body: `Not yet: ${i}.` })
    }
    const held = repos
      .flatMap(({ faults }) => faults.held.splice(0))
      .sort((a, b) => Number(a.id > b.id) - Number(a.id < b.id))
    const signed = held.map((delivery) => ({
      headers: Object.fromEntries(signedRequest(delivery).headers),
      body: Buffer.from(delivery.body),
    }))
    const bare = await rate(baseline.worker.url, signed, /action/)
    const ours = await rate(worker.url, signed, /stored/)
    const bytes = sum(signed.map(({ body }) => body.length)) / signed.length
    if (round > 0) rounds.push({ bare, ours, bytes })
  }
  return rounds
}

export async function intake(): Promise<Result> {
  const rounds = await plain((rig) =>
    plain((baseline) => compare(rig, baseline), { entry: entry('baseline') }),
  )
  const ratios = rounds.map(({ bare, ours }) => ours / bare)
  const ratio = median(ratios)
  const middle = (key: 'bare' | 'ours' | 'bytes') => median(rounds.map((round) => round[key]))
  return {
    rows: [
      {
        measure: 'Webhooks stored a second, against verifying and parsing alone',
        target: '≥ 0.4×',
        figure: `${show(ratio, 2)}×`,
        met: ratio >= 0.4,
      },
    ],
    detail:
      `Clearhead stored ${show(middle('ours'))} deliveries a second, and the bare Worker answered ` +
      `${show(middle('bare'))}: medians of ${ROUNDS} rounds of ${PULLS * EACH}, at ` +
      `${show(middle('bytes') / 1000)} kB each. The ratio ran from ${show(Math.min(...ratios), 2)} ` +
      `to ${show(Math.max(...ratios), 2)}.`,
  }
}
