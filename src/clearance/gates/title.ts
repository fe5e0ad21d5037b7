/** The title must match no pattern of `title.block`, and one of `title.require` if there are any. */

import { matchesName } from '../../policy/index.ts'
import type { GateContext } from '../context.ts'
import { defineGate } from './support/define.ts'
import { fail, type GateResult, pass } from './support/result.ts'

export const titleGate = defineGate({
  id: 'title',
  order: 45,
  override: 'waives',
  present: ({ policy: { title } }) => title.block.length + title.require.length > 0,
  judge,
})

function judge({ policy, snapshot }: GateContext): GateResult {
  const { block, require } = policy.title
  const matches = (pattern: string): boolean => matchesName(pattern, snapshot.pull.title.trim())
  const pattern = block.find(matches)
  if (pattern) return fail('author', { code: 'title-blocked', pattern })
  if (require.length > 0 && !require.some(matches))
    return fail('author', { code: 'title-unmatched', names: require })
  return pass({ code: 'title-accepted' })
}
