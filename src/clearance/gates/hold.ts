/** No `/clearhead hold` may stand. */

import type { GateContext } from '../context.ts'
import { standingHolds } from '../obstacles/holds.ts'
import { defineGate } from './support/define.ts'
import { withInherited } from './support/inherited.ts'
import { escalate, type GateResult, pass } from './support/result.ts'

export const holdGate = defineGate({
  id: 'hold',
  order: 40,
  override: 'refused',
  afterMerge: 'races',
  judgesChange: false,
  judge: (c) => withInherited(c, 'hold', judge(c)),
})

function judge(c: GateContext): GateResult {
  const obstacles = standingHolds(c)
  if (obstacles.length === 0) return pass({ code: 'no-hold' })
  return { ...escalate({ code: 'held', obstacles: obstacles.map(({ name }) => name) }), obstacles }
}
