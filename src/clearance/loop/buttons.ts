/** Where an owner's comment may be refused, advice points to the page's button. */
import type { GateContext } from '../context.ts'
import { type GateResult, passes } from '../gates/support/result.ts'

export function pointingToButtons(c: GateContext, result: GateResult): GateResult {
  if (passes(result) || !c.trust.ownersNeedButton()) return result
  const marked = <T extends object>(reason: T): T => ({ ...reason, button: true })
  const notices = result.notices?.map(({ key, reason: notice }) => ({
    key,
    reason: 'reason' in notice ? { ...notice, reason: marked(notice.reason) } : notice,
  }))
  return { ...result, reason: marked(result.reason), notices }
}
