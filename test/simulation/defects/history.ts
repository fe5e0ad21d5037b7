// A history in which the code has defects of its own, as plain data.
import type { Quirks } from '../../github/index.ts'
import type { Step } from '../history.ts'

export const LONG_LIVED = ['main', 'dev']
export const OUTSIDE_CI = 'buildkite'

export interface DefectsSetup {
  policy: {
    /** Without a team, one owner has an agent that uses the owner's login, and Codex reviews. */
    team?: boolean
    bot?: boolean
    train?: boolean
    /** `unit` is in `ci.retry`. */
    retry?: boolean
    /** What leaves every merge to a person: `merge.rules`, or a scope's `manual_merge`. */
    leaves?: 'rules' | 'manual'
    method: 'squash' | 'merge'
    required: string[]
  }
  rules: {
    /** A service outside Actions builds each commit too. */
    outside?: boolean
    /** An edit of the pull request starts a run, which skips the tests. */
    editRuns?: boolean
    /** A new run cancels the one before it. */
    concurrency?: boolean
    /** Nobody does anything wrong, so nobody but a reviewer may be asked for anything. */
    honest?: boolean
  }
  quirks: Partial<Quirks>
  latency: number
  /** How each run and each of Codex's reviews goes. `lateMs` delays the outside service. */
  ci: { ms: number; lateMs: number; flaky?: boolean; filterFails?: boolean }[]
  reviews: { ms: number; misses?: boolean; inBody?: boolean }[]
}

export interface DefectsHistory {
  kind: 'defects'
  seed: number
  setup: DefectsSetup
  steps: Step[]
}

/** `objector` raises findings and stops work. `approver` approves without looking. */
export const castOf = ({ policy }: DefectsSetup) =>
  policy.team
    ? { author: 'alice', owner: 'olga', objector: 'rita', approver: 'ravi' }
    : { author: 'owen', owner: 'owen', objector: 'owen', approver: undefined }

/** Everything that is not named here has its default. */
export function defectsPolicyFile(policy: DefectsSetup['policy']) {
  const { team, bot, train, method, required, retry, leaves } = policy
  return JSON.stringify({
    mode: 'merge',
    ci: { required, retry: retry && ['unit'] },
    review: { approvals: team ? 1 : 0, max_rounds: 10 },
    bots: team ? bot && { codex: { role: 'blocks' } } : { codex: { role: 'clears' } },
    external_review: team ? undefined : { lines: 0 },
    merge: { method, train: train && { enabled: true }, rules: leaves && [] },
    scopes: leaves === 'manual' ? [{ require: { manual_merge: true } }] : undefined,
  })
}
