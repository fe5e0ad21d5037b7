/** Shows a decision on GitHub: the check, the lane label and comments. Each is written only on change. */

import { mergeWaitsFor } from '../../core/auto-merge.ts'
import { anyWaitsFor, waitsFor } from '../../core/gates/registry.ts'
import { isOwnCheck } from '../../core/inputs/checks.ts'
import { factsOf } from '../../core/inputs/facts.ts'
import { isBlockingLabel } from '../../core/inputs/labels.ts'
import { LANE_LABEL } from '../../core/lane.ts'
import { sayNotice, sayStuck } from '../../core/messages/notices.ts'
import { holdingGates, onlyWaitsInLine, statusOf, unread } from '../../core/status/status.ts'
import { noticeMarker } from '../../github/pull/posts.ts'
import { MAX_TEXT, type NotifyEvent, notificationOf } from '../../notify/notification.ts'
import { hasReceiver } from '../../notify/send.ts'
import { excerpt } from '../../text/quote.ts'
import { digest } from '../../util/digest.ts'
import { allFinished } from '../../util/lists.ts'
import { checkOf, commentOf, pageUrl } from '../check-text.ts'
import { execute } from '../writes/executor.ts'
import { modeAllows } from '../writes/kinds.ts'
import type { DecidedPull, Pass, PassContext } from './pass.ts'

/** A comment to post once under its key. Each line is plain text. */
export interface Announcement {
  key: string
  lines: string[]
  /** It calls for a person, so it mentions the accounts in `notify.mention`. */
  mentions?: boolean
}

/** GitHub limits how fast an App may create content. */
const COMMENTS_PER_PASS = 5
const BRIEF_WAIT = 10_000

export async function publish(pass: Pass, decided: DecidedPull): Promise<void> {
  if (!modeAllows(decided.activePolicy.policy.mode, 'check')) return
  const open = decided.snapshot.pull.state === 'open'
  const notices = decided.decision.plan.notices.map(({ key, reason }) => ({
    key,
    lines: sayNotice(reason),
    mentions: true,
  }))
  await allFinished([
    open && publishCheck(pass, decided),
    open && publishLabel(pass, decided),
    postNotices(pass, decided, [...replies(pass), ...notices]),
  ])
}

/** Pull requests that share a head all show the same one of them, so they never fight over it. */
async function publishCheck(
  pass: Pass,
  { decision, snapshot, activePolicy, inputs }: DecidedPull,
): Promise<void> {
  const { pull, checks, app } = snapshot
  if (pass.byOutsider && pass.sameHead.some(({ outsider }) => !outsider)) {
    // The check on this commit is the maintainer's.
    pass.memory.runs = undefined
    return
  }
  // GitHub may require the green check for the merge that is about to be sent.
  const sharing = pass.sharing.filter(
    ({ status }) => !(decision.plan.merge && onlyWaitsInLine(status)),
  )
  const all = [
    statusOf(decision, pull, activePolicy.policy, inputs.now),
    ...sharing.map(({ number, status }) =>
      status?.head.sha === pull.head
        ? status
        : { ...unread(number, pull.head, 0), next: 'Wait for Clearhead.' },
    ),
  ].sort((a, b) => a.number - b.number)
  const shown = all.find(({ state }) => state !== 'cleared') ?? (all[0] as (typeof all)[number])
  const others = all.filter((status) => status !== shown).map(({ number }) => number)
  const content = checkOf(shown, others, pageUrl({ ...pass.memory, number: shown.number }))
  const live = (checks ?? [])
    .filter((check) => isOwnCheck(check, app))
    .sort((a, b) => b.id - a.id)[0]
  // A run that is in progress is about to turn green, which is worth no request of its own.
  const [holding, more] = holdingGates(decision.gates)
  const settledIn = (decision.plan.nextPassAt ?? Infinity) - inputs.now
  const brief = holding && waitsFor(holding, 'time') && !more && settledIn <= BRIEF_WAIT
  const mine = pass.memory.runs?.head
  if (brief && live && !live.conclusion && mine?.id === live.id && !mine.conclusion) return
  await execute(pass, activePolicy.policy.mode, {
    kind: 'check',
    slot: 'head',
    sha: pull.head,
    content,
    live,
  })
}

async function publishLabel(
  pass: Pass,
  { decision, snapshot, activePolicy }: DecidedPull,
): Promise<void> {
  if (snapshot.overflow) return
  const wanted = anyWaitsFor(decision.gates, 'outside-review')
  const present = snapshot.labels.find((label) => label.toLowerCase() === LANE_LABEL)
  if (wanted === !!present) return
  const { done } = await execute(pass, activePolicy.policy.mode, {
    kind: 'label',
    label: present ?? LANE_LABEL,
    present: wanted,
  })
  // The webhook for Clearhead's own write starts no pass, so this pass asks for one.
  if (done && isBlockingLabel(activePolicy.policy, LANE_LABEL)) pass.lagging = true
}

function replies({ facts }: Pass): Announcement[] {
  return factsOf(facts, 'command')
    .filter(({ spoken }) => spoken)
    .map(({ key, reply }) => ({ key, lines: reply.split('\n') }))
}

export async function postNotices(
  pass: Pass,
  { snapshot, activePolicy }: DecidedPull,
  notices: Announcement[],
): Promise<void> {
  const { mode, notify } = activePolicy.policy
  if (!modeAllows(mode, 'comment')) return
  const posted = new Set([
    ...factsOf(pass.facts, 'notice').map((fact) => fact.notice),
    ...snapshot.posts.flatMap(({ notice, author }) =>
      notice && author.login === snapshot.app?.login ? notice : [],
    ),
  ])
  const unposted = notices
    .map(({ key, ...notice }) => ({ id: digest(key).slice(0, 16), ...notice }))
    .filter(({ id }) => !posted.has(id) && posted.add(id))
  if (unposted.length > COMMENTS_PER_PASS) pass.nextPassTimes.push(pass.services.now() + 10_000)
  for (const { id, lines, mentions } of unposted.slice(0, COMMENTS_PER_PASS)) {
    const called = mentions && notify.mention.map((name) => name.replace(/^@?/, '@')).join(' ')
    const body = `${noticeMarker(id)}\n${called ? `${called}\n\n` : ''}${commentOf(lines, pageUrl(pass.memory))}`
    const marker = {
      kind: 'notice',
      key: `notice:${id}`,
      at: pass.services.now(),
      notice: id,
    } as const
    await execute(pass, mode, { kind: 'comment', body, marker })
  }
  if (unposted.length > 0) await pass.save()
}

// Tells people that a pull request needs them. Every pass works the occasions out again, and the
// outbox and the comments' markers drop the repeats, so a restart loses none.

/** With the pauses between them, so many failed passes in a row take half a minute. */
const FAILURES_TO_NOTIFY = 5

interface Occasion {
  event: NotifyEvent
  /** Tells this occasion from the pull request's others of the same event. */
  key: string
  lines: string[]
  /** A comment of Clearhead's already says this, and mentions `notify.mention`. */
  announced?: boolean
}

export async function notify(pass: Pass, decided: DecidedPull, occasion: Occasion): Promise<void> {
  const { mode, notify: wanted } = decided.activePolicy.policy
  if (mode === 'observe') return
  const { event, key, lines, announced } = occasion
  await addToOutbox(pass.context, occasion, decided.snapshot.pull)
  if (wanted.mention.length > 0 && !announced)
    await postNotices(pass, decided, [{ key: `${event}:${key}`, lines, mentions: true }])
}

export async function notifyOfTurn(pass: Pass, decided: DecidedPull): Promise<void> {
  const { decision, snapshot, activePolicy } = decided
  const { mode, notify: wanted } = activePolicy.policy
  const { actor, state, plan, gates, auto_merge, head } = decision
  if (!hasReceiver(pass.services.settings) && wanted.mention.length === 0) return
  if (!actor || mode === 'observe' || (snapshot.pull.draft && state !== 'escalated')) return
  const gate = holdingGates(gates).find(({ next }) => next === decision.next)
  const lines = gate
    ? [gate.reason, gate.next ?? ''].filter(Boolean)
    : ['Every gate passes, but Clearhead has not merged it.', auto_merge.reason]
  if (plan.ownerCall)
    return notify(pass, decided, { event: 'needs-owner', lines, ...plan.ownerCall })

  // Once the fixer has been called, it has a time limit of its own.
  const withFixer = plan.fixer && pass.facts.some(({ key }) => key.startsWith(`fixer:${head.sha}`))
  const waitsToAge = !holdingGates(gates)[0] && mergeWaitsFor(auto_merge, 'merge-rule')
  // A line either moves, or has one of its members call an owner for all.
  const { place, problem, ownerKnows } = pass.baseView ?? {}
  const isInLine = !problem && ((!!place && actor === 'machine') || !!ownerKnows)
  if (withFixer || waitsToAge || isInLine || (pass.byOutsider && actor === 'author')) return
  const now = pass.services.now()
  const since = Math.max(pass.storedPull.row?.actorSince ?? now, Date.parse(head.arrived_at))
  const stuckAt = since + wanted.stuck_minutes * 60_000
  if (now < stuckAt) return void pass.nextPassTimes.push(stuckAt)
  await notify(pass, decided, {
    event: 'stuck',
    key: `${actor}:${pass.byOutsider ? '' : head.sha}`,
    lines: [sayStuck(actor, wanted.stuck_minutes), ...lines],
  })
}

/** Called after each failed pass whose cause will not end at a known time. */
export async function notifyOfFault(
  context: PassContext,
  problem: string,
  pull?: { title: string; url: string } | null,
): Promise<void> {
  const { memory } = context
  if (memory.failures < FAILURES_TO_NOTIFY || memory.seen?.mode === 'observe') return
  const lines = [problem, 'Nothing merges meanwhile. Clearhead keeps trying.']
  await addToOutbox(context, { event: 'fault', key: `${memory.failingSince}`, lines }, pull)
}

function addToOutbox(
  { outbox, memory, services }: PassContext,
  { event, key, lines }: Occasion,
  pull?: { title: string; url: string } | null,
): Promise<void> {
  const { address, number } = memory
  // An owner's buttons are on Clearhead's page, if anyone can sign in to it.
  const hasPages = !!services.settings.GITHUB_CLIENT_ID?.trim()
  return outbox.add(
    notificationOf(`${address.id}:${number}:${key}`, {
      event,
      repo: `${address.owner}/${address.name}`,
      number,
      title: pull?.title ?? '',
      text: excerpt(lines.join(' '), MAX_TEXT),
      url: (event === 'needs-owner' && hasPages && pageUrl(memory)) || pull?.url || pageUrl(memory),
    }),
  )
}
