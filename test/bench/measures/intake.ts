import { once } from 'node:events'
import { Agent, type IncomingMessage, request } from 'node:http'
import { text } from 'node:stream/consumers'
import { merging, times } from '../../e2e/operation/support.ts'
import { signedRequest } from '../../github/index.ts'
import { median, pool, type Result, show, sum } from '../figures.ts'
import { entry, plain, type Rig } from '../rig.ts'

const [PULLS, ROUNDS, EACH, WIDTH] = [50, 5, 10, 32]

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

async function compare({ world, worker }: Rig, baseline: Rig, installations: number) {
  const repos = await Promise.all(times(installations, () => world.repo({ policy: merging() })))
  // One at a time, because the quota would put off part of a burst in one installation.
  const pulls = []
  for (let i = 0; i < PULLS; i++) {
    const pull = await repos[i % installations].open({ ci: 'green' })
    await pull.until('waiting')
    pulls.push(pull)
  }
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

async function measure(installations: number) {
  const rounds = await plain((rig) =>
    plain((baseline) => compare(rig, baseline, installations), { entry: entry('baseline') }),
  )
  const ratios = rounds.map(({ bare, ours }) => ours / bare)
  const ratio = median(ratios)
  const middle = (key: 'bare' | 'ours' | 'bytes') => median(rounds.map((round) => round[key]))
  const where = installations === 1 ? 'one installation' : `${installations} installations`
  return {
    row: {
      measure: `Webhooks stored a second for ${where}, against verifying and parsing alone`,
      target: '≥ 0.4×',
      figure: `${show(ratio, 2)}×, or ${show(middle('ours'))} a second`,
      met: ratio >= 0.4,
    },
    detail:
      `With ${where}, the bare Worker answered ${show(middle('bare'))} deliveries a second. ` +
      `Rates are medians of ${ROUNDS} rounds of ${PULLS * EACH}, at ` +
      `${show(middle('bytes') / 1000)} kB each. The ratio ran from ${show(Math.min(...ratios), 2)} ` +
      `to ${show(Math.max(...ratios), 2)}.`,
  }
}

export async function intake(): Promise<Result> {
  // With one installation the quota puts most passes off, and webhooks start them again.
  const both = [await measure(1), await measure(10)]
  return { rows: both.map(({ row }) => row), detail: both.map(({ detail }) => detail).join('\n\n') }
}
