/** Some changes need a person, whatever bots and agents say. The `approval` gate reports it. */
import { isPolicyPath } from '../../../policy/index.ts'
import { short } from '../../../text/words.ts'
import { filesAreComplete, pathsOf } from '../../change/lane.ts'
import type { GateContext } from '../../context.ts'
import { type GateResult, wait } from './result.ts'

/** Why a person must approve, as the end of a sentence. Null if none must. */
function whyPerson({ policy, snapshot: { pull, files }, trust }: GateContext): string | null {
  if (files.flatMap(pathsOf).some(isPolicyPath)) return 'it changes the policy file'
  if (!filesAreComplete(pull, files))
    return 'its file list is incomplete and may hide the policy file'
  if (trust.authorIsOutsider && policy.review.outsiders_need_person)
    return `its author, ${pull.author.login}, has no write access`
  return null
}

/** Null when no person is needed, or one has approved this head. No waiver applies to it. */
export function awaitingPerson(c: GateContext): GateResult | null {
  const why = whyPerson(c)
  if (!why || c.approvalsByPerson.length > 0 || (c.override && c.trust.provesPerson(c.override)))
    return null
  const head = short(c.heads.current.sha)
  return wait(
    `A person must approve ${head}, because ${why}.`,
    `Get an approval from a person outside the author's side, or have an owner comment "/clearhead approve ${head}". On their own pull request, an owner presses Approve on its Clearhead page.`,
  )
}
