import { afterAll, beforeAll, expect } from 'vitest'
import type { Sample } from '../github/index.ts'
import { shapeOf, violations } from '../github/openapi.ts'
import { checkReceipts } from './check-receipts.ts'
import { type ClearheadOptions, createClearhead } from './clearhead.ts'

export * from '../github/index.ts'
export { listen } from './clearhead.ts'
export { eventually } from './pull.ts'
export { API_TOKEN } from './worker.ts'

/**
 * One Worker on workerd and one simulated GitHub for the enclosing file or `describe`. At the end it fails on
 * any request that could not be answered, and on any reply or webhook that GitHub would not send.
 * It also verifies every chain of receipts and replays every decision, unless the file tampers with
 * them on purpose and says `receipts: 'unchecked'`.
 */
export function useClearhead({
  receipts,
  ...options
}: ClearheadOptions & { receipts?: 'unchecked' } = {}) {
  // One of each shape, checked afterwards: compiling a schema would stall the tests' clocks.
  const samples = new Map<string, Sample>()
  const inspect = (sample: Sample) => void samples.set(shapeOf(sample), sample)
  const { world, worker } = createClearhead({ inspect, ...options })
  beforeAll(() => worker.start())
  afterAll(async () => {
    const check = worker.db && options.migrate !== false && receipts !== 'unchecked'
    const broken = check
      ? await checkReceipts(worker.db).catch((error) => [`${error}: ${error.cause}`])
      : []
    await worker.stop()
    const departures = [...samples.values()].flatMap(violations)
    expect([...new Set([...world.problems, ...worker.refused, ...departures, ...broken])]).toEqual(
      [],
    )
  })
  return { world, worker, tick: () => world.tick() }
}
