/** The Worker's own read and decision, with nothing remembered and nothing written. */
import { setTimeout as sleep } from 'node:timers/promises'
import { decide } from '../../clearance/decide.ts'
import type { Status } from '../../clearance/decision.ts'
import type { Ledger } from '../../clearance/inputs/facts.ts'
import { statusOf } from '../../clearance/status/status.ts'
import type { GitHub } from '../../github/client/client.ts'
import { isRefusal, Moved } from '../../github/client/errors.ts'
import type { Known } from '../../github/gather/gather.ts'
import type { LivePull } from '../../github/pull/read.ts'
import type { Pull } from '../local/target.ts'
import { type Assumption, assumptionsOf } from './assumptions.ts'
import { UserTokenGatherer } from './user-token-gatherer.ts'

export interface Explanation extends Omit<Status, 'revision' | 'problem'> {
  policy: 'repository' | 'given' | 'defaults'
  /** Never empty: the state holds only as far as these do. */
  assumptions: Assumption[]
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
const READS = 3
const PAUSE_MS = 1000

/** `policy` is the text of a policy to use in place of the repository's. */
export async function explain(github: GitHub, pull: Pull, policy?: string): Promise<Explanation> {
  const known = { app: null, facts: [], lastValid: null }
  const reader = new UserTokenGatherer(github, pull)
  const live = await readSteady(reader, pull, known)
  const gatherer = new UserTokenGatherer(github, {
    ...pull,
    owner: live.repo.owner,
    repo: live.repo.repo,
  })
  const policyFile = policy === undefined ? live.policyFile : { text: policy }
  const gathered = await gatherer.complete({ ...live, policyFile }, known)
  if (reader.checksHidden) Object.assign(gathered.snapshot, { checks: null, checksHidden: true })
  const { activePolicy, snapshot, found } = gathered
  if (policy !== undefined && activePolicy.problem) {
    throw new Error(`The given policy is invalid. ${activePolicy.problem}`)
  }

  const now = Date.now()
  const decision = decide(activePolicy, snapshot, { ...EMPTY_LEDGER, facts: found }, now)
  const {
    revision: _,
    problem: __,
    ...status
  } = statusOf(decision, snapshot.pull, activePolicy.policy, now)
  return {
    ...status,
    policy: policy !== undefined ? 'given' : policyFile ? 'repository' : 'defaults',
    assumptions: assumptionsOf(gathered, decision, gatherer.guessed),
  }
}

/** GitHub starts to work out mergeability only when asked, so the first read seldom has it. */
async function readSteady(
  gatherer: UserTokenGatherer,
  pull: Pull,
  known: Known,
): Promise<LivePull> {
  const name = `${pull.owner}/${pull.repo}#${pull.number}`
  for (let read = 1; ; read++) {
    try {
      const live = await gatherer.read(known)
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
