/** The production code on a virtual clock, for counting what hours and thousands of pull requests cost. */
import { type ClearheadOptions, wire } from '../harness/clearhead.ts'
import { time } from '../harness/pull.ts'
import { SelfWindingClock } from '../harness/virtual/clock.ts'
import { VirtualWorker } from '../harness/virtual/worker.ts'

const SLOW_CRYPTO = ['digest', 'importKey', 'sign', 'verify']

function deploy(options: ClearheadOptions) {
  const clock = new SelfWindingClock()
  const parts = wire(options, clock, (all) => new VirtualWorker(all, clock))
  return { ...parts, clock, wait: clock.sleep, now: clock.now }
}

export type VirtualRig = ReturnType<typeof deploy>

export async function virtual<T>(
  use: (rig: VirtualRig) => Promise<T>,
  options: ClearheadOptions = {},
) {
  const rig = deploy(options)
  const realTime = { ...time }
  Object.assign(time, { now: rig.now, sleep: rig.wait })
  // The routes pause with workerd's `scheduler.wait`.
  Object.assign(globalThis, { scheduler: { wait: rig.wait } })
  for (const name of SLOW_CRYPTO) {
    const original = crypto.subtle[name].bind(crypto.subtle)
    crypto.subtle[name] = (...args) => rig.clock.pauseFor(original(...args))
  }
  try {
    const result = await use(rig)
    const [problem] = [...rig.world.problems, ...rig.worker.crashes]
    if (problem) throw new Error(problem)
    return result
  } finally {
    rig.clock.stop()
    Reflect.deleteProperty(globalThis, 'scheduler')
    for (const name of SLOW_CRYPTO) delete crypto.subtle[name]
    Object.assign(time, realTime)
  }
}
