import { count } from '../../text/words.ts'
import type { GateContext } from '../context.ts'
import type { OpenFinding } from '../findings/open.ts'
import { inheritedOutcome } from '../inheritance/inherited.ts'
import { isIndependent } from '../reviews/approvals.ts'
import type { BotStanding } from '../reviews/bots.ts'
import { awaiting, outageNotice } from './support/awaiting.ts'
import { earliest, fail, type GateResult, pass, wait } from './support/result.ts'

export function findingsGate(c: GateContext, ciPassed: boolean): GateResult {
  return inheritedOutcome(c, 'finding', ownFindings(c, ciPassed))
}

function ownFindings(c: GateContext, ciPassed: boolean): GateResult {
  const blocking = c.open.filter((finding) => finding.counts && finding.severe)
  const awaited = c.override ? [] : c.bots.filter((bot) => isAwaited(c, bot))
  const waits = awaited.map((bot) => {
    const outcome = awaiting(c, bot, ciPassed)
    return outcome.escalates ? outageNotice(c, bot, outcome) : outcome
  })
  const pending = {
    escalates: waits.some((w) => w.escalates),
    ask: waits.flatMap((w) => w.ask ?? []),
    notices: waits.flatMap((w) => w.notices ?? []),
    nextPassAt: earliest(waits.map((w) => w.nextPassAt)),
    pollSince: earliest(waits.map((w) => w.pollSince)),
  }

  if (blocking[0]) {
    const { by, severity, title, path, as, unread, record } = blocking[0]
    const link = unread && record.post.url ? ` Read it at ${record.post.url}` : ''
    const others =
      blocking.length > 1 ? ` ${count(blocking.length, 'blocking finding')} are open.` : ''
    const reason = `${by.login}'s ${severity} finding${path ? ` in ${path}` : ''} ${STANDING[as]}: "${title}"${link}${others}`
    const obstacles = blocking.flatMap((finding) => finding.obstacle ?? [])
    return { ...fail(reason, remedy(blocking[0])), ...pending, obstacles }
  }
  if (c.override && c.openThreads > 0) {
    return fail(
      `An override needs every thread resolved, and ${count(c.openThreads, 'thread')} came since.`,
      'Resolve the open threads.',
    )
  }
  const first = waits.find((w) => w.escalates) ?? waits[0]
  if (first) {
    const fallback = first.escalates ? "; or get a new approval from outside the author's side" : ''
    return {
      ...wait(waits.map((w) => w.reason).join(' '), `${first.next}${fallback}.`),
      ...pending,
    }
  }
  const warnings = c.open.length
  return pass(warnings ? `No blocking finding; ${count(warnings, 'warning')}.` : 'No open finding.')
}

const STANDING: Record<OpenFinding['as'], string> = {
  thread: 'is open',
  unthreaded: 'is open',
  rebutted: 'was resolved without a push',
  'resolved-by-other': 'was resolved by an account that may not resolve it',
  deleted: 'is gone from GitHub, and still stands',
}

function remedy({ as, by }: OpenFinding): string {
  if (as === 'thread') return 'Push a fix and resolve the thread.'
  if (as === 'unthreaded') return `Fix it, then get a new review from ${by.login}.`
  const fix = as === 'rebutted' ? 'Push a fix, get' : 'Get'
  return `${fix} a clean review from ${by.login}, or ask an owner for "/clearhead release".`
}

function isAwaited(c: GateContext, bot: BotStanding): boolean {
  const { role, on_unavailable } = bot.policy
  if (role === 'clears') return bot.state === 'reviewing'
  if (role === 'advises' || bot.answered || c.routine) return false
  if (bot.state !== 'unavailable') return true
  if (on_unavailable === 'proceed') return false
  return !c.approvals.some(
    (approval) => approval.at > bot.since && isIndependent(approval, c.trust),
  )
}
