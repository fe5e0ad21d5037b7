/** The policy must parse, and so must any version of it that the pull request proposes. */

import { isPolicyPath } from '../../policy/index.ts'
import type { GateContext } from '../context.ts'
import { filesAreComplete, pathsOf } from '../lane.ts'
import { teamsOf } from '../trust/accounts.ts'
import { defineGate, fail, type GateResult, pass } from './gate.ts'

export const policyGate = defineGate({
  id: 'policy',
  passesWhen:
    'The policy on the default branch is valid, and Clearhead can read the teams that it names. If the pull request changes the policy, the new version is valid too.',
  order: 10,
  override: 'ignores',
  needs: { wait: 'edit', fail: 'edit', 'policy-broken': 'valid-policy' },
  judge,
})

function judge({ policy, policyProblem, brokenFile, snapshot }: GateContext): GateResult {
  const { files, pull, proposalProblem, teams } = snapshot
  if (proposalProblem) {
    const file = files.find(({ path }) => isPolicyPath(path))?.path
    return fail('author', { code: 'policy-proposal-broken', problem: proposalProblem, file })
  }
  const repairs =
    files.length > 0 && filesAreComplete(pull, files) && files.flatMap(pathsOf).every(isPolicyPath)
  if (policyProblem) {
    return repairs
      ? pass({ code: 'policy-repair' })
      : fail('owner', { code: 'policy-broken', problem: policyProblem, file: brokenFile })
  }
  const team = [...teamsOf(policy), ...policy.scoped.teams].find((name) => !teams[name])
  if (team && !repairs) return fail('owner', { code: 'policy-team-unreadable', team })
  return pass({ code: 'policy-valid' })
}
