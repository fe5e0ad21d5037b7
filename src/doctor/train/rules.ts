/** Checks that GitHub's rules let a train be built, and let its members land. */
import { type Rule, requiredBy, trainPreventedBy } from '../../github/repo/rules.ts'
import { list, verb } from '../../text/words.ts'
import { type Problem, type Protection, warning } from '../setup.ts'
import type { TrainSetup } from './read.ts'

const UP_TO_DATE = '"Require branches to be up to date before merging"'
/** In a ruleset, `**` crosses slashes only when a slash follows it. */
const OWN_BRANCHES = 'clearhead/**/*'

type Titles = Partial<Record<Rule['type'], string>>

/** The train's branch is created at a new commit, and later deleted. */
const STOP_TRAIN: Titles = {
  creation: 'restricts creations',
  deletion: 'restricts deletions',
  required_status_checks: 'requires status checks',
  required_deployments: 'requires deployments',
  workflows: 'requires workflows',
  branch_name_pattern: 'restricts branch names',
  commit_message_pattern: 'restricts commit messages',
  commit_author_email_pattern: 'restricts authors',
  committer_email_pattern: 'restricts committers',
}

/** The scratch branch also gets a merge commit for each member. */
const STOP_SCRATCH: Titles = {
  ...STOP_TRAIN,
  update: 'restricts updates',
  pull_request: 'requires a pull request',
  merge_queue: 'requires the merge queue',
  required_linear_history: 'requires linear history',
}

export function* baseRuleProblems(
  { base, rules, branch }: Protection,
  level: Problem['level'],
): Generator<Problem> {
  const prevented = trainPreventedBy(rules)
  if (prevented === 'queue') {
    yield {
      id: 'train-queue',
      level,
      problem: `The train is off, because ${base} has GitHub's merge queue.`,
      fix: `Keep the queue and set merge.train.enabled to false, or turn off "Require merge queue" in the rules for ${base}.`,
    }
  } else if (prevented === 'strict') {
    yield {
      id: 'train-strict',
      level,
      problem: `The train is off, because GitHub requires branches to be up to date with ${base}.`,
      fix: `Turn off ${UP_TO_DATE} in the rules for ${base}. The train tests each batch on the newest ${base} instead.`,
    }
  } else if (branch && requiredBy(null, branch)[0]) {
    yield warning(
      'train-strict-unknown',
      `${base} has classic branch protection, of which the App cannot see whether it requires branches to be up to date. If it does, each batch holds only one pull request.`,
      `Check that ${UP_TO_DATE} is off, or move the protection to a ruleset.`,
    )
  }
}

/** The App cannot see whether it is on a ruleset's bypass list, so a rule is only a warning. */
export function* ownBranchProblems(
  { rules, inTheWay }: TrainSetup,
  level: Problem['level'],
): Generator<Problem> {
  const stops = new Set([
    ...rules.train.flatMap(({ type }) => STOP_TRAIN[type] ?? []),
    ...rules.scratch.flatMap(({ type }) => STOP_SCRATCH[type] ?? []),
  ])
  if (stops.size > 0) {
    yield warning(
      'train-branch-rules',
      `A ruleset that covers the branches under clearhead/ ${list([...stops])}. Unless the App may bypass it, GitHub can refuse to create, update or delete the train's branches.`,
      `Under the ruleset's "Target branches", exclude the pattern ${OWN_BRANCHES}, or add the App to its bypass list.`,
    )
  }
  if (inTheWay[0]) {
    yield {
      id: 'train-branch-name',
      level,
      problem: `Git cannot create the train's branches while ${verb(inTheWay, 'the branch', 'the branches')} ${list(inTheWay)} ${verb(inTheWay, 'exists', 'exist')}, because a branch's name cannot also be a folder of branches.`,
      fix: `Rename or delete ${list(inTheWay)}.`,
    }
  }
}
