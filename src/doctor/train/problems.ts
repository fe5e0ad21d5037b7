/** Everything that can stop the train. It finds nothing where the policy has no train. */
import { GRANT_PERMISSION } from '../../github/setup/advice.ts'
import type { Policy } from '../../policy/index.ts'
import { list } from '../../text/words.ts'
import { editUrl } from '../links.ts'
import { type Installation, type Problem, type Setup, warning } from '../setup.ts'
import { trainCiProblems } from './ci.ts'
import { baseRuleProblems, ownBranchProblems } from './rules.ts'

export function* trainProblems(policy: Policy, setup: Setup): Generator<Problem> {
  if (!policy.merge.train.enabled) return
  const [installation, protection] = [setup.installation.value, setup.protection.value]
  const train = setup.train?.value
  // In another mode no train runs yet, so nothing is stopped.
  const level = policy.mode === 'merge' ? 'error' : 'warning'
  if (protection) yield* baseRuleProblems(protection, level)
  if (train) yield* ownBranchProblems(train, level)
  if (train && protection)
    yield* trainCiProblems({
      policy,
      protection,
      train,
      level,
      editUrl: (path) => editUrl(setup, path),
    })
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
  if (needs[0]) {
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
