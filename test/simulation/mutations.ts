// Safeguards that can be cut out of the bundle, to show that the simulation misses none of them.

export const MUTATIONS = {
  'sha-pin': {
    file: 'src/github/actions.ts',
    from: '{ ...this.#pull, sha, merge_method: method })',
    to: '{ ...this.#pull, merge_method: method })',
  },
  'last-read': {
    file: 'src/coordinator/merge.ts',
    from: 'const live = await pass.readLive()',
    to: 'const live = first.live',
  },
  'stored-intent': {
    file: 'src/coordinator/merge.ts',
    from: "await desk.storage.put('intent', intent)",
    to: '',
  },
  'outdated-pass': {
    file: 'src/coordinator/coordinator.ts',
    from: 'this.#outdated ||= news',
    to: '',
  },
  'quiet-head': {
    file: 'src/clearance/attribution.ts',
    from: 'if (quietAt(anchor, at, heads, load) > at) {',
    to: 'if (false) {',
  },
  sweep: {
    file: 'src/jobs/sweep.ts',
    from: 'await sweepRepos(services, next, budget, cursor)',
    to: 'null',
  },
  'grant-count': {
    file: 'src/ledger/authority.ts',
    from: 'rounds > (select count(*) from spends where grant_id = latest.id)',
    to: 'rounds > 0',
  },
}

export type Mutation = keyof typeof MUTATIONS
