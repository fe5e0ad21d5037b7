import { list } from '../../text/words.ts'
import type { GateContext } from '../context.ts'
import { unreadKey } from '../inheritance/inherited.ts'
import { fail, type GateResult, pass, wait } from './support/result.ts'

export function readyGate({
  snapshot: { pull, overflow },
  heads,
  inherited,
}: GateContext): GateResult {
  if (pull.state === 'merged') return pass('Merged.')
  if (overflow)
    return fail(overflow, 'Open a smaller pull request, or have an administrator merge.')
  if (pull.state === 'closed') return fail('The pull request is closed.', 'Reopen it.')
  if (pull.draft) return wait('The pull request is a draft.', 'Mark it ready for review.')
  if (heads.unsettled.head) {
    const reason = 'GitHub has announced a newer head than the one that it shows.'
    return { ...wait(reason, 'Wait for GitHub to catch up.'), lagging: true }
  }
  if (inherited.unread[0]) {
    const numbers = list(inherited.unread.map(({ number }) => `#${number}`))
    const reason = `Clearhead has not yet read what stood on ${numbers}, which closed with the same work.`
    const obstacles = inherited.unread.map(({ number }) => {
      return { key: unreadKey(number), at: 0, text: `the wait for #${number}` }
    })
    return { ...wait(reason, `Wait for Clearhead to read ${numbers}.`), lagging: true, obstacles }
  }
  return pass('Open, and not a draft.')
}
