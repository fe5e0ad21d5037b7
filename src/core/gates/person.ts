/** Some changes need a person, whatever bots and agents say. The `approval` gate reports it. */

import { isPolicyPath } from '../../policy/index.ts'
import type { GateContext } from '../context.ts'
import { filesAreComplete, pathsOf } from '../lane.ts'
import type { Cause } from '../messages/scopes.ts'
import { type GateResult, wait } from './gate.ts'

function whyPerson({ policy, snapshot: { pull, files }, trust }: GateContext): Cause | null {
  if (files.flatMap(pathsOf).some(isPolicyPath)) return { code: 'policy-file' }
  if (!filesAreComplete(pull, files)) return { code: 'policy-file-hidden' }
  if (policy.scoped.person) return { code: 'scope', ...policy.scoped.person }
  const outsider = trust.authorIsOutsider && policy.review.outsiders_need_person
  return outsider ? { code: 'outsider-author', author: pull.author.login } : null
}

export function hasPerson({ approvalsByPerson, override, trust }: GateContext): boolean {
  return !!approvalsByPerson[0] || (!!override && trust.provesPerson(override))
}

/** Null when no person is needed, or one has approved this head. No waiver applies to it. */
export function awaitingPerson(c: GateContext): GateResult | null {
  const cause = whyPerson(c)
  if (!cause || hasPerson(c)) return null
  return {
    ...wait('owner', { code: 'person-needed', head: c.heads.current.sha, cause }),
    unwaivable: true,
  }
}
