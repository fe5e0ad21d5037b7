/** Proposes `ci.retry` for the jobs that have flaked, and checks that the App may run jobs again. */

import { GRANT_PERMISSION } from '../github/setup/advice.ts'
import { isPattern, matchesName, type Policy } from '../policy/index.ts'
import { excerpt } from '../text/quote.ts'
import { count, list } from '../text/words.ts'
import { type Problem, type Setup, warning } from './setup.ts'

export const FLAKE_DAYS = 30
const MAX_PROPOSED = 10

export function* flakeProblems({ ci }: Policy, setup: Setup): Generator<Problem> {
  const permissions = setup.installation.value?.permissions
  const lacks = !!permissions && permissions.actions !== 'write'
  if (lacks && ci.retry.length > 0) {
    yield warning(
      'retry-permission',
      'The policy has ci.retry, but the App lacks Actions: write, so GitHub refuses to run a job again.',
      GRANT_PERMISSION,
    )
  }
  const settled = [...ci.retry, ...ci.ignore]
  const flaky = (setup.flakes?.value ?? [])
    .filter(({ check, actions }) => actions && !isPattern(check))
    .filter(({ check }) => !settled.some((pattern) => matchesName(pattern, check)))
    .slice(0, MAX_PROPOSED)
  if (flaky.length === 0) return
  const seen = flaky.map((one) => `${excerpt(one.check, 80)} (${count(one.count, 'time')})`)
  const names = [...ci.retry, ...flaky.map(({ check }) => check)]
  const problem = warning(
    'flakes',
    `In the last ${FLAKE_DAYS} days, ${list(seen)} failed and then passed on the same code.`,
    `Mend the cause, or set ci.retry in the policy, so that Clearhead gives each head a second try.${lacks ? ' That needs the permission Actions: write.' : ''}`,
  )
  yield {
    ...problem,
    lines: ['ci:', `  retry: [${names.map((name) => JSON.stringify(name)).join(', ')}]`],
  }
}
