import { isPolicyPath } from '../../policy/index.ts'
import { sentence } from '../../text/words.ts'
import { pathsOf } from '../change/lane.ts'
import type { GateContext } from '../context.ts'
import { teamsOf } from '../trust/accounts.ts'
import { fail, type GateResult, pass } from './support/result.ts'

export function policyGate({ policy, policyProblem, snapshot }: GateContext): GateResult {
  const { files, pull, proposalProblem, teams } = snapshot
  if (proposalProblem) {
    return fail(
      `The policy that this pull request proposes is broken. ${sentence(proposalProblem)}`,
      'Fix .github/clearhead.yml in this pull request.',
    )
  }
  const repairs =
    files.length > 0 &&
    files.length === pull.changedFiles &&
    files.flatMap(pathsOf).every(isPolicyPath)
  if (policyProblem) {
    if (repairs)
      return pass('This pull request repairs the policy, so the last valid one judges it.')
    return fail(
      `The policy on the default branch is broken. ${sentence(policyProblem)}`,
      'Repair .github/clearhead.yml in a pull request that changes nothing else.',
    )
  }
  const unread = teamsOf(policy).find((team) => !teams[team])
  if (unread && !repairs) {
    return fail(
      `The policy names the team ${unread}, whose members Clearhead cannot read.`,
      `Check the name ${unread}, and that the App may read the organization's members.`,
    )
  }
  return pass('The policy is valid.')
}
