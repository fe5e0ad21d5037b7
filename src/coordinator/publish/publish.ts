/** Shows a decision on GitHub: the check, the lane label and comments. Each is written only on change. */

import { LANE_LABEL } from '../../clearance/change/lane.ts'
import { type Check, isOwnCheck } from '../../clearance/inputs/checks.ts'
import { factsOf } from '../../clearance/inputs/facts.ts'
import { isBlockingLabel } from '../../clearance/inputs/labels.ts'
import { sayNotice } from '../../clearance/messages/notices.ts'
import { statusOf, unread } from '../../clearance/status/status.ts'
import { isRefusal } from '../../github/client/errors.ts'
import { noticeMarker } from '../../github/pull/posts.ts'
import type { Actions, CheckContent } from '../../github/write/actions.ts'
import { allFinished } from '../../util/all-finished.ts'
import { digest } from '../../util/digest.ts'
import type { DecidedPull, Pass } from '../pass/pass.ts'
import type { Memory } from '../state/memory.ts'
import { checkOf, commentOf, pageUrl } from './render.ts'

/** A comment to post once under its key. Each line is plain text. */
export interface Announcement {
  key: string
  lines: string[]
}

/** GitHub limits how fast an App may create content. */
const COMMENTS_PER_PASS = 5

export async function publish(pass: Pass, decided: DecidedPull): Promise<void> {
  if (decided.activePolicy.policy.mode === 'observe') return
  const open = decided.snapshot.pull.state === 'open'
  const notices = decided.decision.plan.notices.map(({ key, reason }) => ({
    key,
    lines: sayNotice(reason),
  }))
  await allFinished([
    open && publishCheck(pass, decided),
    open && publishLabel(pass, decided).catch(logRefusal(pass, 'label')),
    postNotices(pass, decided, [...replies(pass), ...notices]),
  ])
}

/** A refused label or comment, as on a locked conversation, is no reason to stop judging. */
function logRefusal({ services, key }: Pass, what: string): (error: unknown) => void {
  return (error) => {
    if (!isRefusal(error, 403, 404, 410, 422)) throw error
    services.log('write-refused', {
      repo: key.repoId,
      number: key.number,
      what,
      problem: error.message,
    })
  }
}

/** Pull requests that share a head all show the same one of them, so they never fight over it. */
async function publishCheck(
  pass: Pass,
  { decision, snapshot, activePolicy, inputs }: DecidedPull,
): Promise<void> {
  const { pull, checks, app } = snapshot
  if (pass.byOutsider && pass.twins.some(({ outsider }) => !outsider)) {
    // The check on this commit is the maintainer's.
    pass.memory.runs = undefined
    return
  }
  const all = [
    statusOf(decision, pull, activePolicy.policy, inputs.now),
    ...pass.sharing.map(({ number, status }) =>
      status?.head.sha === pull.head
        ? status
        : { ...unread(number, pull.head, 0), next: 'Wait for Clearhead.' },
    ),
  ].sort((a, b) => a.number - b.number)
  const shown = all.find(({ state }) => state !== 'cleared') ?? (all[0] as (typeof all)[number])
  const others = all.filter((status) => status !== shown).map(({ number }) => number)
  const content = checkOf(shown, others, pageUrl({ ...pass.memory, number: shown.number }))
  if (content.conclusion === 'success' && pass.context.outdated()) return
  const live = (checks ?? [])
    .filter((check) => isOwnCheck(check, app))
    .sort((a, b) => b.id - a.id)[0]
  return writeRun(pass.actions, pass.memory, 'head', pull.head, content, live)
}

/** `live` is our newest run as GitHub shows it, which may be another object's, or lag behind ours. */
export async function writeRun(
  actions: Actions,
  memory: Memory,
  slot: 'head' | 'group',
  sha: string,
  content: CheckContent,
  live?: Check,
): Promise<void> {
  const wanted = digest(JSON.stringify(content)).slice(0, 16)
  const mine = memory.runs?.[slot]?.sha === sha ? memory.runs[slot] : undefined
  const current = live && live.id >= (mine?.id ?? 0) ? live : mine
  const drifted =
    live &&
    current === live &&
    (live.conclusion !== content.conclusion || live.title !== content.title)
  if (mine?.digest === wanted && !drifted) return

  // GitHub cannot put a finished run back in progress. A new run takes its place.
  const finished = current?.conclusion || (mine?.id === current?.id && mine?.conclusion)
  const reusable = current && (content.conclusion || !finished)
  // If the reply is lost, nothing is known of the run any more.
  memory.runs = {
    ...memory.runs,
    [slot]: current && { sha, id: current.id, conclusion: 'success', digest: '' },
  }
  const id = await actions.writeCheck(sha, reusable ? current.id : null, content)
  memory.runs[slot] = { sha, id, conclusion: content.conclusion, digest: wanted }
}

async function publishLabel(
  pass: Pass,
  { decision, snapshot, activePolicy }: DecidedPull,
): Promise<void> {
  if (snapshot.overflow) return
  const wanted = decision.gates.some(
    ({ id, status }) => id === 'external-review' && status === 'wait',
  )
  const present = snapshot.labels.find((label) => label.toLowerCase() === LANE_LABEL)
  if (wanted === !!present) return
  await (present ? pass.actions.removeLabel(present) : pass.actions.addLabel(LANE_LABEL))
  // The echo of our own write wakes nobody.
  if (isBlockingLabel(activePolicy.policy, LANE_LABEL)) pass.lagging = true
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
  if (activePolicy.policy.mode === 'observe') return
  const posted = new Set([
    ...factsOf(pass.facts, 'notice').map((fact) => fact.notice),
    ...snapshot.posts.flatMap(({ notice, author }) =>
      notice && author.login === snapshot.app?.login ? notice : [],
    ),
  ])
  const unsaid = notices
    .map(({ key, lines }) => ({ id: digest(key).slice(0, 16), lines }))
    .filter(({ id }) => !posted.has(id) && posted.add(id))
  if (unsaid.length > COMMENTS_PER_PASS) pass.again.push(pass.services.now() + 10_000)
  for (const { id, lines } of unsaid.slice(0, COMMENTS_PER_PASS)) {
    const body = `${noticeMarker(id)}\n${commentOf(lines, pageUrl(pass.memory))}`
    await pass.actions.comment(body).catch(logRefusal(pass, 'comment'))
    pass.note({ kind: 'notice', key: `notice:${id}`, at: pass.services.now(), notice: id })
  }
  if (unsaid[0]) await pass.save()
}
