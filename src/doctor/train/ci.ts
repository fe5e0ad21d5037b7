/** Checks that the CI which a batch waits for runs on a push to the train's branches. */
import { CHECK_NAME } from '../../clearance/inputs/checks.ts'
import { TRAIN_BRANCHES } from '../../clearance/messages/gates/base.ts'
import { trainBranch } from '../../github/base/names.ts'
import { requiredBy } from '../../github/repo/rules.ts'
import { matchesName, type Policy } from '../../policy/index.ts'
import { list, verb } from '../../text/words.ts'
import { type Problem, type Protection, warning } from '../setup.ts'
import type { TrainSetup } from './read.ts'
import { linesForTrain, reports, runsOnPush, type Workflow } from './workflow.ts'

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

export function* trainCiProblems(subject: Subject): Generator<Problem> {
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
  const unread = train.unread[0] ? ` It could not read ${list(train.unread)}.` : ''
  yield warning(
    'train-ci-unknown',
    `Clearhead found no workflow that reports ${list(unknown, 'or') || 'a check'} on the train, and cannot see into other CI services.${unread}`,
    `Make sure that your CI runs on a push to '${TRAIN_BRANCHES}'.`,
  )
}

function awaitedOnTrain({ merge, ci, scopes }: Policy, { rules, branch }: Protection): Awaited {
  if (merge.train.checks[0]) return { always: merge.train.checks, sometimes: [], judgesAll: false }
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
  return forPulls[0] ? forPulls : named.filter((one) => runsOnPush(one, 'any-topic'))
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
