// Safeguards that can be cut out of the bundle, to show that the simulation misses none of them.
// Each cut is a piece of code, and what takes its place. `kind` is the kind of history that notices.
import type { Kind } from './history.ts'

export const MUTATIONS = {
  'sha-pin': {
    kind: 'ordinary',
    cuts: [
      ['{ ...this.#pull, sha, merge_method: method })', '{ ...this.#pull, merge_method: method })'],
    ],
  },
  'last-read': {
    kind: 'ordinary',
    cuts: [['const live = await pass.readLive()', 'const live = first.live']],
  },
  'stored-intent': {
    kind: 'ordinary',
    cuts: [["await desk.storage.put('intent', intent)", '']],
  },
  'outdated-pass': {
    kind: 'ordinary',
    cuts: [['this.#outdated ||= news', '']],
  },
  'quiet-head': {
    kind: 'ordinary',
    cuts: [['if (quietAt(anchor, at, heads, load) > at) {', 'if (false) {']],
  },
  sweep: {
    kind: 'ordinary',
    cuts: [['await sweepRepos(services, next, budget, cursor)', 'null']],
  },
  'grant-count': {
    kind: 'ordinary',
    cuts: [['rounds > (select count(*) from spends where grant_id = latest.id)', 'rounds > 0']],
  },
} satisfies Record<string, { kind: Kind; cuts: [from: string, to: string][] }>

export type Mutation = keyof typeof MUTATIONS
