/** Shows a decision on GitHub: the check, the lane label and comments. Each is written only on change. */

import { LANE_LABEL } from '../../clearance/change/lane.ts'
import { anyWaitsFor, waitsFor } from '../../clearance/gates/registry.ts'
import { isOwnCheck } from '../../clearance/inputs/checks.ts'
import { factsOf } from '../../clearance/inputs/facts.ts'
import { isBlockingLabel } from '../../clearance/inputs/labels.ts'
import { sayNotice } from '../../clearance/messages/notices.ts'
import { holdingGates, onlyWaitsInLine } from '../../clearance/status/gate.ts'
import { statusOf, unread } from '../../clearance/status/status.ts'
import { noticeMarker } from '../../github/pull/posts.ts'
import { allFinished } from '../../util/all-finished.ts'
import { digest } from '../../util/digest.ts'
import type { DecidedPull, Pass } from '../pass/pass.ts'
import { checkOf, commentOf, pageUrl } from '../render/render.ts'
import { execute } from '../writes/executor.ts'
import { modeAllows } from '../writes/kinds.ts'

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
  if (unposted[0]) await pass.save()
}
