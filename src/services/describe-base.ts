/** Reads a base's summary from its object, for the API, the pages and the digest. */
import type { BaseSummary } from './base.ts'
import { messageOf, type Services } from './services.ts'

const NOTHING_KNOWN: BaseSummary = {
  tip: null,
  read_at: null,
  problem: null,
  health: { state: 'unknown', failing: [], merges_since_green: [] },
  train: 'off',
  long_lived: null,
  line: [],
  runs: [],
  waits_for: null,
  one_at_a_time: false,
  untested_tip: false,
  batch: null,
  waiting: [],
  set_aside: [],
  update_turn: null,
  recent: [],
}

/**
 * `tracked` says whether the base has an object. This never throws, because the base's freezes are
 * in D1, and must stay within reach while the object is not.
 */
export async function describeBase(
  services: Services,
  { repoId, name, tracked }: { repoId: number; name: string; tracked: boolean },
): Promise<BaseSummary> {
  // Any call would create the object.
  if (!tracked) return NOTHING_KNOWN
  try {
    return await services.base({ repoId, name }).describe()
  } catch (error) {
    const object = `base:${repoId}:${name}`
    services.log('object-unreachable', { object, problem: messageOf(error) })
    return { ...NOTHING_KNOWN, problem: "The base's Durable Object did not answer." }
  }
}
