import type { GateContext } from '../context.ts'
import { fail, type GateResult, pass, wait } from './support/result.ts'

/** `merges` says whether Clearhead would merge this pull request itself. */
export function mergeableGate(
  { snapshot: { pull }, policy }: GateContext,
  merges: boolean,
): GateResult {
  if (pull.mergeable === 'conflict') {
    return fail(
      `The branch conflicts with ${pull.base}.`,
      `Resolve the conflicts with ${pull.base}.`,
    )
  }
  // A merge queue builds on the current base itself.
  if (pull.queue === 'entered' || pull.state === 'merged') return pass('No conflict.')
  if (pull.mergeable === 'unknown') {
    const reason = 'GitHub is still working out whether the branch can merge.'
    return { ...wait(reason, 'Wait for GitHub.'), lagging: true }
  }
  if (pull.mergeable === 'behind' && pull.queue === 'none') {
    const reason = `The branch is behind ${pull.base}, whose rules demand that it be current.`
    if (!policy.merge.update_branch || !merges)
      return fail(reason, `Update the branch from ${pull.base}.`)
    return {
      ...wait(reason, 'Wait for Clearhead to update the branch in its turn.'),
      updateBranch: true,
    }
  }
  return pass('No conflict.')
}
