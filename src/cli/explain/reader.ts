/** The Worker's own read of a pull request, with a person's token and nothing remembered. */

import { setTimeout as sleep } from 'node:timers/promises'
import { decide } from '../../core/decide.ts'
import type { CommitPair } from '../../core/heads/comparisons.ts'
import type { Ledger } from '../../core/inputs/facts.ts'
import type { GitHub } from '../../github/client/client.ts'
import { isRefusal, Moved } from '../../github/client/errors.ts'
import { type Lookup, Lookups } from '../../github/client/lookups.ts'
import type { Gathered, Known } from '../../github/gather/gather.ts'
import { readComparisons } from '../../github/pull/comparisons.ts'
import type { LivePull } from '../../github/pull/read.ts'
import type { Pull } from '../local/target.ts'
import { UserTokenGatherer } from './user-token-gatherer.ts'

export interface PullRead extends Gathered {
  live: LivePull
  /** What a deployment's ledger would hold, as far as GitHub still shows it. */
  ledger: Ledger
  policySource: 'repository' | 'given' | 'defaults'
  guessed: UserTokenGatherer['guessed']
}

export const POLICY_NAMES = {
  repository: "the repository's policy",
  given: 'the given policy',
  defaults: 'the default policy, since the repository has none',
}

const EMPTY_LEDGER: Omit<Ledger, 'facts'> = {
  // Nobody watched the gates, so GitHub's own dates are all that `settle` can go by.
  passingSince: 0,
  judged: 0,
  sharing: [],
  refusal: null,
  // A deployment's missing settings are not this pull request's fault.
  settings: { reviewRequests: true, model: true },
}
const NOTHING_KNOWN: Known = { app: null, facts: [], lastValid: null }
const READS = 3
const PAUSE_MS = 1000

/** Reads the pull requests of one repository. Rules, teams and access are asked for once. */
export class PullReader {
  readonly github: GitHub
  readonly #policy: string | undefined
  readonly #common = new Lookups(Date.now)

  /** `policy` is the text of a policy to use in place of the repository's. */
  constructor(github: GitHub, policy?: string) {
    this.github = github
    this.#policy = policy
  }

  async read(pull: Pull): Promise<PullRead> {
    const first = this.#gatherer(pull)
    const live = await this.#readSteady(first, pull)
    const { owner, repo } = live.repo
    const gatherer = this.#gatherer({ ...pull, owner, repo })
    const given = this.#policy !== undefined
    const policyFile = this.#policy === undefined ? live.policyFile : { text: this.#policy }
    const gathered = await gatherer.complete({ ...live, policyFile }, NOTHING_KNOWN)
    if (first.checksHidden) Object.assign(gathered.snapshot, { checks: null, checksHidden: true })
    const { problem } = gathered.activePolicy
    if (given && problem) throw new Error(`The given policy is invalid. ${problem}`)
    const ledger = { ...EMPTY_LEDGER, facts: gathered.found }
    const reader = { github: this.github, lookups: new Lookups(Date.now), name: { owner, repo } }
    const wanted = (): CommitPair[] =>
      decide(gathered.activePolicy, gathered.snapshot, ledger, Date.now()).plan.compare
    for (let pairs = wanted(); pairs.length > 0; pairs = wanted())
      ledger.facts.push(...(await readComparisons(reader, live, pairs)))
    return {
      ...gathered,
      live,
      ledger,
      policySource: given ? 'given' : policyFile ? 'repository' : 'defaults',
      guessed: gatherer.guessed,
    }
  }

  #gatherer(pull: Pull): UserTokenGatherer {
    return new UserTokenGatherer(this.github, new PullLookups(this.#common), pull)
  }

  /** GitHub starts to work out mergeability only when asked, so the first read seldom has it. */
  async #readSteady(gatherer: UserTokenGatherer, pull: Pull): Promise<LivePull> {
    const name = `${pull.owner}/${pull.repo}#${pull.number}`
    for (let read = 1; ; read++) {
      try {
        const live = await gatherer.read(NOTHING_KNOWN)
        if (live.pull.state !== 'open' || live.pull.mergeable !== 'unknown' || read === READS)
          return live
        if (read === 1) await gatherer.askForMergeability()
      } catch (error) {
        if (isRefusal(error, 404)) {
          throw new Error(`${name} is not a pull request that this token can see.`)
        }
        if (!(error instanceof Moved)) throw error
        if (read === READS) throw new Error(`${name} kept changing while it was read. Try again.`)
      }
      await sleep(PAUSE_MS)
    }
  }
}

/** Leaves what holds for the whole repository to the lookups that all its pull requests share. */
class PullLookups extends Lookups {
  readonly #common: Lookups

  constructor(common: Lookups) {
    super(Date.now)
    this.#common = common
  }

  override async get<T>(lookup: Lookup, read: () => Promise<T>): Promise<T> {
    const { key, shared } = lookup
    if (!shared && !/^(access:|writers$)/.test(key)) return super.get(lookup, read)
    try {
      return await this.#common.get(lookup, read)
    } catch (error) {
      // One failed request must not make every later pull request unreadable.
      if (!isRefusal(error)) this.#common.forget(key)
      throw error
    }
  }
}
