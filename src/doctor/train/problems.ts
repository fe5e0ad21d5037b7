/** Everything that can stop the train. It finds nothing where the policy has no train. */

import { CHECK_NAME } from '../../core/inputs/checks.ts'
import { TRAIN_BRANCHES } from '../../core/messages/gates/base.ts'
import { trainBranch } from '../../github/base/names.ts'
import { type Rule, requiredBy, trainPreventedBy } from '../../github/repo/rules.ts'
import { GRANT_PERMISSION } from '../../github/setup/advice.ts'
import { matchesName, type Policy } from '../../policy/index.ts'
import { list, verb } from '../../text/words.ts'
import { editUrl } from '../links.ts'
import { type Installation, type Problem, type Protection, type Setup, warning } from '../setup.ts'
import type { TrainSetup } from './read.ts'
import { scratchProblems } from './scratch.ts'
import { linesForTrain, reports, runsOnPush, type Workflow } from './workflow.ts'

export function* trainProblems(policy: Policy, setup: Setup): Generator<Problem> {
  if (!policy.merge.train.enabled) return
  const [installation, protection] = [setup.installation.value, setup.protection.value]
  const train = setup.train?.value
  // In another mode no train runs yet, so nothing is stopped.
  const level = policy.mode === 'merge' ? 'error' : 'warning'
  if (protection) yield* baseRuleProblems(protection, level)
  if (train) yield* ownBranchProblems(train, level)
  if (train) yield* scratchProblems(train, (path) => editUrl(setup, path))
  if (train && protection)
    yield* trainCiProblems({
      policy,
      protection,
      train,
      level,
      editUrl: (path) => editUrl(setup, path),
    })
  const cancelling = setup.oneAtATime?.value ?? []
  if (cancelling.length > 0 && policy.merge.train.parallel > 1) {
    yield warning(
      'train-runs-cancel',
      `The train's runs for ${list(cancelling)} cancelled each other, so they go one at a time.`,
      "Add github.ref to the workflow's concurrency group. Clearhead tries several runs again once a change to a workflow lands on the train, or after a week.",
    )
  }
  if (installation) yield* permissionProblems(installation, !!train?.workflows[0], level)
}

function* permissionProblems(
  { permissions }: Installation,
  hasWorkflows: boolean,
  level: Problem['level'],
): Generator<Problem> {
  const needs = [
    ...(permissions.contents === 'write' ? [] : ['Contents: write to build its branches']),
    ...(permissions.actions ? [] : ['Actions: read to tell its own workflow runs from others']),
  ]
  if (needs.length > 0) {
    const problem = `The train needs ${list(needs)}.`
    yield { id: 'train-permissions', level, problem, fix: GRANT_PERMISSION }
  }
  if (hasWorkflows && permissions.workflows !== 'write') {
    yield warning(
      'train-workflows-permission',
      'The App lacks Workflows: write, so GitHub refuses to build a train for a pull request that changes .github/workflows. Other pull requests are not affected.',
      "Merge those by hand, or grant Workflows: write. Whoever can write a workflow can read the repository's Actions secrets.",
    )
  }
}

// Checks that GitHub's rules let a train be built, and let its members land.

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

function* baseRuleProblems(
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
function* ownBranchProblems(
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

// Checks that the CI which a batch waits for runs on a push to the train's branches.

interface Subject {
  policy: Policy
  protection: Protection
  train: TrainSetup
  /** The level of a problem that stops the train. */
  level: Problem['level']
  /** Where a file is edited on GitHub. */
  editUrl: (path: string) => string | undefined
}

/** The checks that a batch waits for. */
interface Awaited {
  always: string[]
  /** Those of the scopes, which count only if they apply to a member. */
  sometimes: string[]
  /** No check is required by name, so whatever reports must pass. */
  judgesAll: boolean
}

const OR_LEAVE_OUT = 'name only the other checks in merge.train.checks'

function* trainCiProblems(subject: Subject): Generator<Problem> {
  const { policy, protection, train, level } = subject
  const awaited = awaitedOnTrain(policy, protection)
  const { always, sometimes, judgesAll } = awaited
  const onTrain = train.workflows.filter((workflow) =>
    [1, 9876543210].every((batch) => runsOnPush(workflow, trainBranch(protection.base, batch))),
  )
  const absent = [...new Set([...always, ...sometimes])].filter(
    (name) => !onTrain.some((workflow) => hasCheck(workflow, name)),
  )
  const sources = new Map(absent.map((name) => [name, sourcesOf(name, train.workflows)]))

  for (const workflow of train.workflows) {
    const needed = absent.filter((name) => sources.get(name)?.includes(workflow))
    if (onTrain.includes(workflow)) {
      yield* conditionProblems(subject, workflow, awaited)
    } else if (needed[0]) {
      yield notStarted(subject, workflow, level, `a batch never gets a result for ${list(needed)}`)
    } else if (judgesAll && testsPulls(workflow, policy)) {
      yield onTrain[0]
        ? notStarted(subject, workflow, 'warning', 'a batch lands without its checks')
        : notStarted(subject, workflow, level, 'nothing in it tests a batch')
    }
  }

  const unknown = absent.filter((name) => !sources.get(name)?.[0])
  const noCi = judgesAll && !onTrain[0] && !train.workflows.some((one) => testsPulls(one, policy))
  if (!unknown[0] && !noCi) return
  const unread = train.unread.length > 0 ? ` It could not read ${list(train.unread)}.` : ''
  yield warning(
    'train-ci-unknown',
    `Clearhead found no workflow that reports ${list(unknown, 'or') || 'a check'} on the train, and cannot see into other CI services.${unread}`,
    `Make sure that your CI runs on a push to '${TRAIN_BRANCHES}'. If it ignores [skip ci], keep it off 'clearhead/scratch/**'.`,
  )
}

function awaitedOnTrain({ merge, ci, scopes }: Policy, { rules, branch }: Protection): Awaited {
  if (merge.train.checks.length > 0)
    return { always: merge.train.checks, sometimes: [], judgesAll: false }
  const byGitHub = requiredBy(rules, branch ?? {}).map(({ name }) => name)
  const always = [...new Set([...ci.required, ...byGitHub])].filter((name) => name !== CHECK_NAME)
  const sometimes = scopes.flatMap((scope) => scope.require?.checks ?? [])
  return { always, sometimes, judgesAll: always.length === 0 }
}

function hasCheck({ jobs }: Workflow, check: string): boolean {
  return jobs.some((job) => reports(job, check))
}

/**
 * The workflows that report this check on a pull request's head. One that runs only on named
 * branches or on tags may deploy, and must not be recommended for the train.
 */
function sourcesOf(check: string, workflows: Workflow[]): Workflow[] {
  const named = workflows.filter((workflow) => hasCheck(workflow, check))
  const forPulls = named.filter(({ events }) => events.some((one) => /^pull_request/.test(one)))
  return forPulls.length > 0 ? forPulls : named.filter((one) => runsOnPush(one, 'any-topic'))
}

function testsPulls(workflow: Workflow, { ci }: Policy): boolean {
  const ignored = (name: string): boolean => ci.ignore.some((one) => matchesName(one, name))
  return (
    (workflow.events.includes('pull_request') || runsOnPush(workflow, 'any-topic')) &&
    !workflow.jobs.every(({ names }) => names.some(ignored))
  )
}

function notStarted(
  { editUrl }: Subject,
  workflow: Workflow,
  level: Problem['level'],
  effect: string,
): Problem {
  const { path, line, shorthand } = workflow
  const where = shorthand ? `Replace "on" at line ${line}` : `Keep the other events at line ${line}`
  return {
    id: 'train-ci',
    level,
    problem: `${path} does not run on a push to the train's branches, so ${effect}.`,
    fix: `${where}, and add '${TRAIN_BRANCHES}' to on.push.branches. If the workflow makes sense only for a pull request, ${OR_LEAVE_OUT}.`,
    lines: linesForTrain(workflow),
    url: editUrl(path),
  }
}

/** What may keep a check from a batch, although its workflow listens to the train's branches. */
function* conditionProblems(
  { editUrl }: Subject,
  workflow: Workflow,
  { always, sometimes, judgesAll }: Awaited,
): Generator<Problem> {
  const { path, line, push, jobs } = workflow
  const checks = always.filter((name) => hasCheck(workflow, name))
  const filter = (['paths', 'paths-ignore'] as const).find((key) => push?.[key])
  if (filter && checks[0]) {
    const problem = warning(
      'train-ci-paths',
      `${path} runs only when certain paths change. ${list(checks)} ${verb(checks, 'is', 'are')} never reported for a batch that changes none of them, and that batch times out.`,
      `Remove ${filter} from on.push at line ${line}, or ${OR_LEAVE_OUT}.`,
    )
    yield { ...problem, url: editUrl(path) }
  }
  for (const job of jobs) {
    const matters = judgesAll || [...always, ...sometimes].some((name) => reports(job, name))
    if (!job.pullsOnlyAt || !matters) continue
    const problem = warning(
      'train-ci-skipped',
      `The job ${job.id} in ${path} runs only for pull requests. A batch does not land if a check that ran on a member is skipped on the train.`,
      `At line ${job.pullsOnlyAt}, replace the test of github.event_name so that it also passes for '${TRAIN_BRANCHES}', or ${OR_LEAVE_OUT}.`,
    )
    const lines = [
      "(github.event_name == 'pull_request' || startsWith(github.ref_name, 'clearhead/train/'))",
    ]
    yield { ...problem, lines, url: editUrl(path) }
  }
}
