/**
 * `/clearhead merge` and the Merge button. A person asks Clearhead to merge a pull request that the policy
 * leaves to a person. The request waives no gate.
 */
import type { GateContext } from './context.ts'
import { placeNamed } from './heads/attribution.ts'
import type { FactOf } from './inputs/facts.ts'

type Request = Pick<FactOf<'command'>, 'by' | 'via' | 'at'>

const LEFT_TO_A_PERSON = ['no-rule-matches', 'scope-manual', 'too-few-judged']

/** Whether this reason not to merge is one that a request ends. */
export function isLeftToPerson({ code }: { code: string }): boolean {
  return LEFT_TO_A_PERSON.includes(code)
}

/** A comment stands in only for a rule in `merge.rules`, because an agent can comment under anyone's login. */
export function takesComment({ code }: { code: string }): boolean {
  return code === 'no-rule-matches'
}

export function commentCounts(c: GateContext, left: { code: string }): boolean {
  return takesComment(left) && c.approvalsByPerson.length > 0
}

/** A comment names no commit. It is about the head that stood when it was written, and a tie goes to the older. */
export function isForThisHead({ heads }: GateContext, { via, at }: Request, sha: string): boolean {
  if (!heads.showedThisChange(at)) return false
  const meant = via === 'comment' ? heads.before(at).sha : sha
  return placeNamed(meant, at, heads).status === 'counted' && heads.covers(sha)
}

function mayAsk({ trust, snapshot }: GateContext, { by, via }: Request): boolean {
  if (!snapshot.restricted) return trust.canWrite(by)
  return trust.isOwner(by) && (via === 'page' || !trust.doubt(by))
}

/** The request that counts now. `left` is why the policy alone would not merge. */
export function mergeRequest(
  c: GateContext,
  left: { code: string },
): FactOf<'command'> | undefined {
  return c.commands.findLast(
    (fact) =>
      fact.command.name === 'merge' &&
      mayAsk(c, fact) &&
      isForThisHead(c, fact, fact.sha) &&
      (fact.via === 'page' || commentCounts(c, left)),
  )
}
