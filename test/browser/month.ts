// A month of work cannot be waited for, so this runs on the virtual clock and keeps only the page.
import { STYLE } from '../../src/http/pages/style.ts'
import { wire } from '../harness/clearhead.ts'
import { time } from '../harness/pull.ts'
import { SelfWindingClock } from '../harness/virtual/clock.ts'
import { VirtualWorker } from '../harness/virtual/worker.ts'
import { Client } from '../http/pages/client.ts'

const TITLES = [
  'Index orders by customer',
  'Fix the rounding of refunds',
  'Upgrade the mail client',
]

/** The page of a repository in observe mode, where people merged for a month, sometimes unreviewed. */
export async function observedMonth() {
  const clock = new SelfWindingClock()
  const pass = (minutes) => clock.sleep(minutes * 60_000)
  const realTime = { ...time }
  Object.assign(time, { now: clock.now, sleep: clock.sleep })
  const site = wire({}, clock, (all) => new VirtualWorker(all, clock))
  const policy = { mode: 'observe', merge: { settle_seconds: 0 } }
  const repo = await site.world.repo({ owner: 'acme', name: 'shop', policy })
  for (let n = 0; n < 40; n++) {
    const pull = await repo.open({ title: TITLES[n % 3], ci: 'pending' })
    await pass(6 + (n % 5) * 4)
    await pull.ci(n % 11 === 4 ? 'red' : 'green')
    await pass([5, 40, 170, 900, 25, 2100, 90, 300][n % 8])
    if (n % 6 !== 2) await pull.approve('rita')
    await pass(2)
    await (n % 13 === 7 ? pull.close() : pull.merge('owen'))
    await pass([30, 60, 1300, 100, 20, 1700][n % 6])
  }
  const { html } = await (await new Client(site).signIn('owen')).request(`/repos/${repo.fullName}`)
  clock.stop()
  Object.assign(time, realTime)
  return html.replace(/<link rel="stylesheet"[^>]*>/, () => `<style>${STYLE}</style>`)
}
