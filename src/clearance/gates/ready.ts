import type { Case } from '../case.ts'
import { fail, type Outcome, pass, wait } from './outcome.ts'

export function readyGate({ snapshot: { pull, overflow }, heads }: Case): Outcome {
  if (pull.state === 'merged') return pass('Merged.')
  if (overflow)
    return fail(overflow, 'Open a smaller pull request, or have an administrator merge.')
  if (pull.state === 'closed') return fail('The pull request is closed.', 'Reopen it.')
  if (pull.draft) return wait('The pull request is a draft.', 'Mark it ready for review.')
  if (heads.unsettled.head) {
    const reason = 'GitHub has announced a newer head than the one that it shows.'
    return { ...wait(reason, 'Wait for GitHub to catch up.'), lagging: true }
  }
  return pass('Open, and not a draft.')
}
