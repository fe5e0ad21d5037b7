/** Decides when the fixer is called, and when an owner takes over from it. None of this can clear a gate. */
import { iso } from '../text/words.ts'
import { earliest } from '../util/time.ts'
import type { GateContext } from './context.ts'
import type { FixerPlan, GateResult } from './gates/gate.ts'
import { factsOf } from './inputs/facts.ts'
import { type FixerTask, onlyPushes } from './messages/gates/fixer.ts'
import type { Reason } from './messages/gates/index.ts'

/** The reasons that only a change to the code can end. */
const TASKS: Partial<Record<Reason['code'], FixerTask>> = {
  'finding-open': 'findings',
  'finding-unthreaded': 'findings',
  'finding-resolved-unpushed': 'findings',
  'ci-failed': 'ci',
  'ci-timed-out': 'ci',
  'workflow-failed': 'ci',
  conflict: 'conflict',
  'restack-conflict': 'conflict',
}

/** Their branches run code that nobody here has read, straight from a registry. */
const DEPENDENCY_BOTS =
  /^(?:.*(?:dependabot|renovate).*|(?:depfu|greenkeeper|mend.*|pre-commit-ci)\[bot\]|pyup-bot|snyk-bot|scala-steward)$/i

interface FixerTurn {
  plan: FixerPlan | null
  nextPassAt: number | null
  /** The fixer cannot finish, for this reason. */
  givesUp?: Reason
}

const NOTHING: FixerTurn = { plan: null, nextPassAt: null }

function taskOf({ reason, actor }: GateResult): FixerTask | undefined {
  return actor === 'author' ? TASKS[reason.code] : undefined
}

/** The commits for which the fixer has been called. */
export function fixerCalls({ ledger }: GateContext): string[] {
  return [...new Set(factsOf(ledger.facts, 'fixer-call').map(({ sha }) => sha))]
}

export function fixerTurn(c: GateContext, results: GateResult[]): FixerTurn {
  const { fixer, notify } = c.policy
  if (!(fixer?.comment || fixer?.dispatch)) return NOTHING
  if (!mayRunCode(c) || results.some(({ escalates }) => escalates)) return NOTHING
  const tasks = results.flatMap((result) => taskOf(result) ?? [])
  // An earlier gate, such as a blocking label, may make it an owner's turn.
  const first = results.find(({ status, actor }) => status === 'fail' && actor !== 'machine')
  if (tasks.length === 0 || first?.actor === 'owner') return NOTHING

  // Nothing that it could push would get a run of CI, so the conflict stays the author's turn.
  const byComment = fixer.comment && !(tasks.includes('conflict') && onlyPushes(fixer.comment))
  if (!byComment && !fixer.dispatch) return NOTHING

  const { pull } = c.snapshot
  const { sha, at: pushedAt } = c.heads.current
  const held: FixerPlan = { send: [], tasks }
  const giveUp = (givesUp: Reason): FixerTurn => ({ ...NOTHING, givesUp })
  const made = factsOf(c.ledger.facts, 'fixer-call').filter((fact) => fact.sha === sha)
  const refusals = factsOf(c.ledger.facts, 'fixer-refusal').filter((fact) => fact.sha === sha)
  const send = [
    ...(byComment && c.ledger.settings.reviewRequests ? (['comment'] as const) : []),
    ...(fixer.dispatch ? (['dispatch'] as const) : []),
  ].filter((via) => !made.some((fact) => fact.via === via))

  if (made[0]) {
    if (refusals[0] && refusals.length === made.length && send.length === 0)
      return giveUp({ code: 'fixer-refused', message: refusals[0].message })
    const nextPassAt = made[0].at + notify.stuck_minutes * 60_000
    if (c.now < nextPassAt) return { plan: { ...held, send }, nextPassAt }
    return giveUp({ code: 'fixer-silent', head: sha, at: iso(made[0].at) })
  }

  const quietAt = Math.max(pushedAt, pull.createdAt) + fixer.after_seconds * 1000
  if (c.now < quietAt) return { plan: held, nextPassAt: quietAt }
  const reviewing = botsAtWork(c)
  if (reviewing[0] || results.some(({ ask }) => ask?.[0]))
    return { plan: held, nextPassAt: earliest(reviewing.map(({ deadline }) => deadline)) }
  const tries = fixerCalls(c).length
  if (tries >= fixer.max_calls) return giveUp({ code: 'fixer-used-up', tries })
  return send[0]
    ? { plan: { ...held, send }, nextPassAt: null }
    : giveUp({ code: 'fixer-no-token' })
}

/** A result that the fixer should have mended, handed to an owner. Any other stays as it is. */
export function handedOver(result: GateResult, reason: Reason, sha: string): GateResult {
  if (!taskOf(result)) return result
  return {
    ...result,
    actor: 'owner',
    reason,
    notes: [result.reason, ...(result.notes ?? [])],
    notices: [{ key: `fixer:${sha}`, reason: { code: 'escalation', reason } }],
  }
}

/** The fixer runs the branch's code with the repository's secrets. */
function mayRunCode({ policy, snapshot: { pull }, trust, heads }: GateContext): boolean {
  if (policy.mode === 'observe' || pull.state !== 'open' || pull.draft) return false
  if (pull.fork || trust.authorIsOutsider || heads.unsettled.head) return false
  return !trust.contributors.some(({ login }) => DEPENDENCY_BOTS.test(login))
}

/**
 * The awaited bots whose review of this head has begun and not ended. One that nobody has started
 * does not count: Clearhead asks it only once CI passes, which may be what the fixer is needed for.
 */
function botsAtWork({ bots, external }: GateContext): GateContext['bots'] {
  return bots.filter(({ policy: { role }, state, deadline }) => {
    const awaited = role === 'blocks' || (role === 'clears' && (external || state === 'reviewing'))
    return awaited && deadline !== null
  })
}
