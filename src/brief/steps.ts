/** The steps of a brief: one for each gate that holds the pull request. */
import type { Gate, Status } from '../clearance/decision.ts'
import { holdingGates } from '../clearance/status/gate.ts'
import { excerpt } from '../text/quote.ts'
import type { Brief } from './schema.ts'
import { isOpen } from './sources.ts'

/** The parameters of a reason that hold names which others chose, such as those of checks. */
const FOREIGN = /^(name|title|path|label|branch|base)s?$/

export function stepsOf(status: Status): Brief['steps'] {
  if (!isOpen(status)) return []
  const { state, actor, auto_merge: merge } = status
  if (state === 'cleared' && actor) {
    const next =
      actor === 'machine' ? 'Wait for the merge.' : 'Clearhead will not merge it by itself.'
    return [{ code: merge.code, actor, text: `${next}\n> ${merge.reason}` }]
  }
  return holdingGates(status.gates).map((gate) => ({
    code: gate.code,
    actor: gate.actor ?? 'machine',
    text: `${adviceOf(gate)}\n> ${gate.reason}`,
  }))
}

/** The gate's advice, with each foreign name in backticks. */
function adviceOf({ next, params }: Gate): string {
  if (!next) return 'Wait.'
  // Advice that was cut may end inside a name, which could then not be marked.
  if (next.endsWith('…')) return 'Deal with the reason below.'
  const names = namesIn(params, false).sort((a, b) => b.length - a.length)
  if (!names[0]) return next
  const escaped = names.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
  const pattern = new RegExp(`(?<![\\w@/-])(?:${escaped.join('|')})(?![\\w-])`, 'g')
  return next.replace(pattern, (name) => `\`${name.replaceAll('`', "'")}\``)
}

function namesIn(value: unknown, foreign: boolean): string[] {
  if (typeof value === 'string') return foreign ? [excerpt(value, 500)].filter(Boolean) : []
  if (Array.isArray(value)) return value.flatMap((item) => namesIn(item, foreign))
  if (typeof value !== 'object' || !value) return []
  return Object.entries(value).flatMap(([key, inner]) => namesIn(inner, FOREIGN.test(key)))
}
