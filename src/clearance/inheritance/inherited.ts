/** Obstacles follow the work: what a pull request takes over from closed ones with the same work. */
import { labelKey } from '../../policy/index.ts'
import { list } from '../../text/words.ts'
import type { GateContext } from '../context.ts'
import type { Obstacle } from '../decision.ts'
import { isClearance } from '../findings/open.ts'
import { fail, type GateResult } from '../gates/support/result.ts'
import type { Account } from '../inputs/account.ts'
import type { Earlier, Leftover } from '../inputs/facts.ts'
import { blockingLabelEvents, isBlockingLabel } from '../inputs/labels.ts'

/** How long before a pull request opened another may have closed, and still pass obstacles on. */
export const INHERITED_FOR = 30 * 86_400_000

export interface Inheritance {
  standing: Leftover[]
  /** Findings that were fixed by a push, and that stand again if the head goes back. */
  dormant: Leftover[]
  /** The keys of those that were lifted, here or on the way here. */
  lifted: string[]
  /** The keys of the commands that added rounds. */
  addedRounds: string[]
  /** The closed pull requests that Clearhead has not read since they closed. */
  unread: Earlier[]
}

type Context = Pick<
  GateContext,
  'policy' | 'heads' | 'snapshot' | 'ledger' | 'trust' | 'released' | 'signals'
>

export function inheritanceOf(context: Context): Inheritance {
  const { ledger, snapshot, released } = context
  const earlier = ledger.earlier ?? []
  const direct = new Set([snapshot.pull.number, ...earlier.map(({ number }) => number)])
  const lifted = new Set(earlier.flatMap(({ left }) => left?.lifted ?? []))
  const standing = new Map<string, Leftover>()
  for (const { number, left } of earlier) {
    for (const leftover of left?.obstacles ?? []) {
      // A pull request's own account of its obstacles is newer than one that another passed on.
      if (leftover.from !== number && direct.has(leftover.from)) continue
      if (released.has(leftover.key) || liftedBySource(leftover, context)) lifted.add(leftover.key)
      if (!lifted.has(leftover.key)) standing.set(leftover.key, leftover)
    }
  }
  const all = [...standing.values()].filter(
    ({ label }) => !label || isBlockingLabel(context.policy, label),
  )
  const stands = ({ onlyAt }: Leftover): boolean =>
    onlyAt?.some((sha) => context.heads.covers(sha)) ?? true
  return {
    standing: all.filter(stands),
    dormant: all.filter((leftover) => !stands(leftover)),
    lifted: [...lifted],
    addedRounds: [...new Set(earlier.flatMap(({ left }) => left?.addedRounds ?? []))],
    unread: earlier.filter(({ number, left }) => !left && !released.has(unreadKey(number))),
  }
}

export function unreadKey(number: number): string {
  return `earlier:${number}:unread`
}

function liftedBySource({ kind, source, label, at }: Leftover, context: Context): boolean {
  const { policy, snapshot, ledger, trust, signals } = context
  if (kind === 'label') {
    return blockingLabelEvents(policy, snapshot.events, ledger.facts).some(
      (event) =>
        event.kind === 'removed' &&
        event.at > at &&
        labelKey(event.label) === labelKey(label ?? '') &&
        trust.liftsAsSource({ by: event.by, at: event.at, source }),
    )
  }
  if (kind !== 'changes' && kind !== 'finding') return false
  return signals.some(
    (signal) =>
      signal.reviewerKey === trust.reviewerKey(source) &&
      source.id !== 0 &&
      signal.since > at &&
      isClearance(signal) &&
      (kind === 'finding' || signal.record?.post.state === 'approved') &&
      trust.speaksForItself(signal.by, { comment: signal.form === 'comment', afterPush: false }),
  )
}

export function obstacleOf({ key, at, text, from, kind, source }: Leftover): Obstacle {
  return { key, at, text: `${text}, from #${from}`, holder: kind === 'hold' ? source : undefined }
}

/** Names the pull requests that these came from, with a link to each. */
export function originsOf(leftovers: Leftover[]): string {
  return list([...new Set(leftovers.map(({ from, url }) => `#${from} (${url})`))])
}

const REMEDIES: Record<Exclude<Leftover['kind'], 'round'>, (source: Account) => string> = {
  hold: ({ login }) => `Ask ${login} or an owner to comment "/clearhead release".`,
  label: ({ login }) =>
    `Have ${login} add and remove the label here, or an owner comment "/clearhead release".`,
  changes: ({ login }) => `Ask ${login} to approve, or an owner to comment "/clearhead release".`,
  finding: ({ login }) =>
    `Get a clean review from ${login}, or ask an owner for "/clearhead release".`,
}

/** A gate's own outcome, failed if obstacles of its kind were inherited. */
export function inheritedOutcome(
  c: GateContext,
  kind: keyof typeof REMEDIES,
  own: GateResult,
): GateResult {
  const leftovers = c.inherited.standing.filter((leftover) => leftover.kind === kind)
  if (!leftovers[0]) return own
  const reason = `Inherited from ${originsOf(leftovers)}, closed with the same work: ${list(leftovers.map(({ text }) => text))}.`
  const failing = own.status === 'fail'
  return {
    ...own,
    ...(failing
      ? { reason: `${own.reason} ${reason}` }
      : fail(reason, REMEDIES[kind](leftovers[0].source))),
    escalates: own.escalates || kind === 'hold',
    obstacles: [...(own.obstacles ?? []), ...leftovers.map(obstacleOf)],
  }
}
