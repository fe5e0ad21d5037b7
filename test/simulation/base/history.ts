// A history of several pull requests on one base branch, as plain data.
import type { Quirks } from '../../github/index.ts'
import type { Step } from '../history.ts'

export const BASE = 'main'
export const OWNER = 'olga'
export const APPROVER = 'ravi'
export const PRIORITY = 'urgent'
export const BLOCKING = 'do-not-merge'
export const TIMEOUT_MINUTES = 4
export const TRAIN_PREFIX = `clearhead/train/${BASE}/`
export const SCRATCH_PREFIX = `clearhead/scratch/${BASE}/`

export interface BasePolicy {
  approvals: number
  method: 'squash' | 'merge' | 'rebase'
  settle: number
  /** The policy's `batch`. Unset, there is no train. */
  train?: number
  parallel?: number
  pauseOnRed?: boolean
  dependsOn?: boolean
  updateBranch?: boolean
  /** An outsider's fork needs no person, except on the train. */
  outsidersMerge?: boolean
}

/**
 * How a run of CI goes. An honest run judges the tree. A flaky one fails whatever the tree, a hung
 * one never finishes, a silent one never starts, and a skipped one skips its job. A run that
 * meets an outage is `down`, and fails.
 */
export interface Outcome {
  how: 'honest' | 'flaky' | 'hung' | 'silent' | 'skipped' | 'down'
  ms: number
}

export interface BaseSetup {
  policy: BasePolicy
  rules: {
    required: string[]
    strict?: boolean
    /** A ruleset forbids Clearhead's branches, until the faults stop. */
    closed?: boolean
    /** The App lacks the Workflows permission. */
    noWorkflows?: boolean
    /** CI posts commit statuses instead of Actions runs. */
    statuses?: boolean
    /** CI runs on every push, and not only on the base and the train. */
    everyBranch?: boolean
    /** On a push, the tests are a second check, `e2e`. Pull requests skip it, and so does a `skipped` run. */
    filtered?: boolean
    /** The policy names no check, so every one that reports must pass. */
    unnamed?: boolean
    /** Nobody mends a red base. */
    leftRed?: boolean
  }
  quirks: Partial<Quirks>
  latency: number
  /** How the runs on the train, on the base and on updated branches go. Later ones are honest. */
  trainCi: Outcome[]
  baseCi: Outcome[]
  updateCi: Outcome[]
}

/** What a pull request changes. `base/ci.ts` says what CI makes of each. */
export type Work = 'plain' | 'clash' | 'deep' | 'workflow' | 'fix' | `line ${number}`

export interface Opening {
  author: string
  work: Work
  fork?: boolean
  /** Its branch starts from the head of this pull request. */
  onTopOf?: number
  /** Its branch starts before the base's tip. */
  behind?: boolean
  dependsOn?: number[]
  urgent?: boolean
  unapproved?: boolean
  ciMs: number
}

/**
 * Where a step can lie in wait: after a branch is created for a batch or a member is merged onto it,
 * after the batch is published, as its CI ends, on the way to and from any merge call, or at any
 * await of the base's object or of the step's pull request.
 */
export type BaseMoment =
  'building' | 'published' | 'tested' | 'landing' | 'landed' | 'base-await' | 'await'

export interface BaseStep extends Omit<Step, 'ambush'> {
  /** The step happens `delay` after the moment. */
  ambush?: { moment: BaseMoment; skip: number; stall: number; delay?: number }
}

export interface BaseHistory {
  kind: 'base'
  seed: number
  setup: BaseSetup
  steps: BaseStep[]
}

export const checksOf = (rules: BaseSetup['rules']) => (rules.filtered ? ['ci', 'e2e'] : ['ci'])

/** As JSON, which is YAML too. */
export const basePolicyFile = ({ policy, rules }: BaseSetup) =>
  JSON.stringify({
    mode: 'merge',
    ci: { required: rules.unnamed ? [] : checksOf(rules) },
    labels: { block: [BLOCKING] },
    review: { approvals: policy.approvals, outsiders_need_person: !policy.outsidersMerge },
    merge: {
      method: policy.method,
      settle_seconds: policy.settle,
      update_branch: !!policy.updateBranch,
      update_timeout_minutes: TIMEOUT_MINUTES,
      pause_on_red: !!policy.pauseOnRed,
      depends_on: !!policy.dependsOn,
      priority_labels: [PRIORITY],
      train: policy.train && {
        enabled: true,
        batch: policy.train,
        parallel: policy.parallel,
        timeout_minutes: TIMEOUT_MINUTES,
      },
    },
  })
