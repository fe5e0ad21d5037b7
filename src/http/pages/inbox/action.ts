/** What a row of the inbox says: why the pull request waits, and where to act on it. */

import { buttonsFor } from '../../../clearance/commands/table.ts'
import type { Gate, Status } from '../../../clearance/decision.ts'
import { waitsFor } from '../../../clearance/gates/registry.ts'
import type { Need } from '../../../clearance/gates/support/define.ts'
import type { Actor } from '../../../clearance/gates/support/result.ts'
import { holdingGates } from '../../../clearance/status/gate.ts'
import type { CommandName } from '../../../text/command.ts'
import { ciUrlOf, withoutUrl } from '../views/shared/reason.tsx'

export interface Advice {
  why: string
  next: string | null
  action: { label: string; href: string }
}

/** `path` is the address of the pull request's page. A press needs that page, which shows what it acts on. */
export function adviceFor(status: Status, actor: Actor, path: string): Advice {
  const { gates, auto_merge, problem, state, url } = status
  const holding = holdingGates(gates)
  const theirs = holding.filter((gate) => gate.actor === actor)
  const gate = theirs.find(({ next }) => next === status.next) ?? theirs[0] ?? holding[0]
  const details = { label: 'See details', href: path }
  if (problem) return { why: problem, next: null, action: details }

  const form = (label: string, button: CommandName) => ({
    label,
    href: `${path}?open=${button}#decide`,
  })
  const onGitHub = (label: string, tab = '') => ({ label, href: `${url}${tab}` })
  const needs = (...some: Need[]): boolean => !!gate && waitsFor(gate, ...some)
  const actions: Record<Actor, () => Advice['action']> = {
    machine: () => details,
    reviewer: () => onGitHub('Review on GitHub', '/files'),
    author: () =>
      needs('checks', 'passing-checks')
        ? onGitHub('See the checks', '/checks')
        : onGitHub('Fix on GitHub'),
    owner: () => {
      if (auto_merge.code === 'too-few-judged' && !gate) return form('Judge', 'judge')
      if (state === 'cleared') return onGitHub('Merge on GitHub')
      const wanted = gate && buttonFor(gate)
      const offered = buttonsFor(status, { owner: true, writes: true, delegate: false })
      const button = offered.find((one) => one === wanted?.[0])
      if (button && wanted) return form(wanted[1], button)
      if (offered.includes('release')) return form('Release', 'release')
      return needs('label-removal', 'checks', 'passing-checks')
        ? onGitHub('Open on GitHub')
        : details
    },
  }
  return {
    why: gate ? withoutUrl(gate.reason, ciUrlOf(gate)) : `Every gate passes. ${auto_merge.reason}`,
    next: gate?.next ?? null,
    action: actions[actor](),
  }
}

function buttonFor(gate: Gate): [CommandName, string] | null {
  if (waitsFor(gate, 'round', 'agreement')) return ['round', 'Add a round']
  if (waitsFor(gate, 'approval', 'outside-review', 'withdrawal')) return ['approve', 'Approve']
  return waitsFor(gate, 'model') ? ['override', 'Override'] : null
}
