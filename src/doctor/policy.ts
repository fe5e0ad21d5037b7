/**
 * Reports policy settings that are valid, but that will probably not do what their owner expects.
 */

import type { ActivePolicy } from '../core/inputs/snapshot.ts'
import type { Settings } from '../env.ts'
import { POLICY_PATHS } from '../policy/index.ts'
import { policyWarnings } from '../policy/warnings.ts'
import { list } from '../text/words.ts'
import { error, type Problem, warning } from './setup.ts'

export function brokenPolicy(problem: string, brokenFile: string = POLICY_PATHS[0]): Problem {
  return error(
    'policy',
    `The policy is broken. ${problem}`,
    `Open a pull request that only repairs ${brokenFile}.`,
  )
}

export function* policyProblems(
  { policy, problem, fullProblem, brokenFile }: ActivePolicy & { fullProblem?: string },
  settings: Settings,
  hiddenTeams: string[],
): Generator<Problem> {
  if (problem) yield brokenPolicy(fullProblem ?? problem, brokenFile)
  if (hiddenTeams.length > 0) {
    yield error(
      'teams',
      `Clearhead cannot list the members of ${list(hiddenTeams)}.`,
      "Check the team's name, and that the App has Members: read in that organization.",
    )
  }

  for (const { id, problem, fix } of policyWarnings(policy)) yield warning(id, problem, fix)

  const bots = Object.entries(policy.bots)
  const awaited = bots.some(([, bot]) => bot?.role === 'blocks')
  const { lines } = policy.external_review
  if (policy.review.approvals === 0 && lines > 0 && !awaited) {
    yield warning(
      'unreviewed',
      `A change of under ${lines} lines outside the protected paths clears with no review.`,
      'Set review.approvals to 1, or external_review.lines to 0.',
    )
  }

  if (policy.second_read.enabled && !(settings.MODEL_URL && settings.MODEL_NAME)) {
    yield error(
      'model',
      'second_read is enabled, but the Worker has no model to ask.',
      'Set MODEL_URL, MODEL_NAME and MODEL_API_KEY, or turn second_read off.',
    )
  }
  const asked = bots.filter(([, bot]) => bot?.request).map(([name]) => name)
  if (asked.length > 0 && !settings.REVIEW_REQUEST_TOKEN) {
    yield error(
      'review-request-token',
      `The policy has Clearhead ask ${list(asked)} for reviews, but REVIEW_REQUEST_TOKEN is not set.`,
      'Set it to a user\'s token that can comment, or remove "request: true".',
    )
  }
  const signIn = settings.GITHUB_CLIENT_ID && settings.GITHUB_CLIENT_SECRET
  if (policy.authority.shared.length > 0 && !signIn) {
    yield warning(
      'sign-in',
      `Comments from ${list(policy.authority.shared)} carry no authority, and sign-in is off, so the buttons cannot stand in for them.`,
      'Set GITHUB_CLIENT_ID and GITHUB_CLIENT_SECRET.',
    )
  }
}
