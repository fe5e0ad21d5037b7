/**
 * Judges a repository's setup, with no I/O. Anything that could not be read is reported as an
 * error.
 */

import { GRANT_PERMISSION } from '../github/setup/advice.ts'
import { PERMISSIONS, WEBHOOK_EVENTS } from '../github/setup/manifest.ts'
import { list, sentence } from '../text/words.ts'
import { botProblems } from './bots.ts'
import { flakeProblems } from './flakes.ts'
import { linkFor, linksOf } from './links.ts'
import { fixerProblems, notifyProblems } from './loop.ts'
import { peopleProblems } from './people.ts'
import { policyProblems } from './policy.ts'
import { methodProblems, restrictionProblems, ruleProblems } from './rules.ts'
import {
  type Diagnosis,
  deliveryProblems,
  error,
  type Installation,
  type Problem,
  type Setup,
  warning,
} from './setup.ts'
import { trainProblems } from './train/problems.ts'

const SUBJECTS = {
  installation: "the App's installation",
  repository: "the repository's settings",
  protection: "the default branch's rules",
  activePolicy: 'the policy',
  hiddenTeams: "the policy's teams",
  botActivity: 'recent pull requests',
  flakes: 'the record of flakes',
  people: "the repository's collaborators",
  deliveries: "the App's webhook deliveries",
  oneAtATime: 'the state of the trains',
  train: "the workflows and the rules for the train's branches",
} as const

export function diagnose(setup: Setup): Diagnosis {
  const { settings, installation, repository, protection, activePolicy, hiddenTeams } = setup
  const policy = activePolicy.value?.policy
  const signIn = !!(settings.GITHUB_CLIENT_ID && settings.GITHUB_CLIENT_SECRET)
  const links = linksOf(setup)
  const problems = [
    ...unreadable(setup),
    ...deliveryProblems(setup.deliveries?.value ?? []),
    ...(setup.modelProblem ? [setup.modelProblem] : []),
    ...(installation.value ? installationProblems(installation.value) : []),
    ...(activePolicy.value
      ? policyProblems(activePolicy.value, settings, hiddenTeams.value ?? [])
      : []),
    ...(policy && setup.people?.value ? peopleProblems(policy, setup.people.value, signIn) : []),
    ...(policy && protection.value ? restrictionProblems(protection.value, policy.mode) : []),
    ...(policy ? botProblems(policy, setup.botActivity.value ?? []) : []),
    ...(policy ? fixerProblems(policy, settings) : []),
    ...(policy ? flakeProblems(policy, setup) : []),
    ...notifyProblems(settings, setup.notifyFailure ?? null),
    ...(protection.value
      ? ruleProblems(protection.value, policy?.mode, Number(settings.GITHUB_APP_ID))
      : []),
    ...(policy && repository.value
      ? methodProblems(policy, repository.value, protection.value)
      : []),
    ...(policy ? trainProblems(policy, setup) : []),
  ]
    .map((problem) => ({ ...problem, url: problem.url ?? linkFor(problem.id, links) }))
    .sort((a, b) => a.level.localeCompare(b.level))
  return { ok: problems.every(({ level }) => level !== 'error'), problems }
}

/** One read depends on another, so several can fail for the same reason. */
function unreadable(setup: Setup): Problem[] {
  const failures = new Map<string, string[]>()
  for (const [key, subject] of Object.entries(SUBJECTS)) {
    const read = setup[key as keyof typeof SUBJECTS]
    // With wrong credentials nothing can be read, so that is the only problem worth telling.
    if (read?.failure !== undefined && read.advice?.kind === 'credentials')
      return [error('credentials', read.advice.cause, read.advice.fix)]
    const failure = read?.failure
    if (failure !== undefined) failures.set(failure, [...(failures.get(failure) ?? []), subject])
  }
  return [...failures].map(([failure, subjects]) =>
    error(
      'unreadable',
      `Clearhead could not read ${list(subjects, 'or')}. ${sentence(failure)}`,
      "Look again in a minute. If it stays, check the App's access to this repository and its permissions.",
    ),
  )
}

function* installationProblems(installation: Installation): Generator<Problem> {
  const { permissions, events, suspended_at, target_type } = installation
  if (suspended_at) {
    yield error(
      'suspended',
      'The installation is suspended.',
      "Unsuspend it in the account's settings, under GitHub Apps.",
    )
  }
  const lacking = PERMISSIONS.filter(
    ({ id, level }) => permissions[id] !== 'write' && permissions[id] !== level,
  )
    // A person's account has no members, and GitHub leaves that permission out.
    .filter(({ id }) => id !== 'members' || target_type === 'Organization')
  if (lacking.length > 0) {
    yield error(
      'permissions',
      `The installation lacks ${lacking.map(({ title, level }) => `${title}: ${level}`).join(', ')}.`,
      GRANT_PERMISSION,
    )
  }
  const unheard = WEBHOOK_EVENTS.filter((event) => !events.includes(event))
  if (unheard.join() === 'check_suite') {
    yield warning(
      'events',
      'The App is not subscribed to check_suite, so Clearhead may learn late that a workflow has ended.',
      'Tick "Check suite" under "Permissions & events" in the App\'s settings.',
    )
  } else if (unheard.length > 0) {
    yield error(
      'events',
      `The App is not subscribed to ${unheard.join(', ')}.`,
      'Subscribe under "Permissions & events" in the App\'s settings.',
    )
  }
}
