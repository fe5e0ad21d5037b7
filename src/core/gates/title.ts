/** The title must be as the policy asks, and neither it nor the description may say "not yet". */
import { matchesName } from '../../policy/index.ts'
import { skipDirectiveIn } from '../../text/commit-message.ts'
import { readDescription } from '../../text/description.ts'
import { unreadyTitle } from '../../text/unready.ts'
import type { GateContext } from '../context.ts'
import { isApp } from '../inputs/account.ts'
import { defineGate, fail, type GateResult, pass } from './gate.ts'

export const titleGate = defineGate({
  id: 'title',
  passesWhen:
    "Neither the title nor the description says that the work is not ready. The title meets `title.block` and `title.require`. Where GitHub's merge queue is used, neither holds a directive that skips CI.",
  order: 45,
  override: 'waives',
  needs: { wait: 'edit', fail: 'edit' },
  present: (c) =>
    c.policy.title.block.length + c.policy.title.require.length > 0 || !!(unready(c) ?? skipsCi(c)),
  judge,
})

function judge(c: GateContext): GateResult {
  const { block, require } = c.policy.title
  const matches = (pattern: string): boolean => matchesName(pattern, c.snapshot.pull.title.trim())
  const pattern = block.find(matches)
  if (pattern) return fail('author', { code: 'title-blocked', pattern })
  if (require.length > 0 && !require.some(matches))
    return unready(c) ?? fail('author', { code: 'title-unmatched', names: require })
  return unready(c) ?? skipsCi(c) ?? pass({ code: 'title-accepted' })
}

function unready({ policy, snapshot: { pull, description } }: GateContext): GateResult | null {
  if (policy.title.allow_unready) return null
  const words = unreadyTitle(pull.title)
  if (words) return fail('author', { code: 'title-unready', text: words })
  const line = /merg/i.test(description.text) && readDescription(description.text).unready
  return line ? fail('author', { code: 'description-unready', text: line }) : null
}

/**
 * GitHub's merge queue writes the commit's message itself, so Clearhead cannot take a directive out.
 * A dependency bot's description quotes other projects' commits, and it would undo any edit.
 */
function skipsCi({ snapshot: { pull, description } }: GateContext): GateResult | null {
  if (pull.queue === 'none') return null
  const text = skipDirectiveIn(
    isApp(pull.author) ? pull.title : `${pull.title}\n${description.text}`,
  )
  return text ? fail('author', { code: 'title-skips-ci', text }) : null
}
