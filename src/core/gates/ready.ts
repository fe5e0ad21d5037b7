/** The pull request must be open, no draft, and read whole. */

import type { GateContext } from '../context.ts'
import { unreadKey } from '../inheritance.ts'
import type { Obstacle } from '../inputs/obstacle.ts'
import { defineGate, fail, type GateResult, pass, wait } from './gate.ts'

export const readyGate = defineGate({
  id: 'ready',
  passesWhen:
    'The pull request is open, is not a draft, and is within the size that Clearhead reads. Clearhead has read any pull request that it inherits obstacles from.',
  order: 20,
  override: 'ignores',
  needs: { wait: 'edit', fail: 'edit', draft: 'ready' },
  afterMerge: 'moot',
  judgesChange: false,
  judge,
})

function judge({ snapshot: { pull, overflow }, heads, inherited }: GateContext): GateResult {
  if (pull.state === 'merged') return pass({ code: 'merged' })
  if (overflow) return fail('author', { code: 'too-large', problem: overflow })
  if (pull.state === 'closed') return fail('author', { code: 'closed' })
  if (pull.draft) return wait('author', { code: 'draft' })
  if (heads.unsettled.head) return { ...wait('machine', { code: 'head-not-shown' }), lagging: true }
  const numbers = inherited.unread.map(({ number }) => number)
  if (numbers.length === 0) return pass({ code: 'ready' })
  const obstacles = numbers.map(
    (number): Obstacle => ({
      key: unreadKey(number),
      at: 0,
      name: { code: 'earlier-unread', number },
    }),
  )
  const open = inherited.unread.every(({ shared }) => shared)
  return {
    ...wait('machine', { code: open ? 'contained-unread' : 'earlier-unread', numbers }),
    lagging: true,
    // Anyone can comment on the other pull request, and that must not set this one back.
    pausesSettling: open,
    obstacles,
  }
}
