/** GitHub turned down a merge or an update: say why, and try again more and more slowly. */

import type { GitHubError } from '../../github/client/errors.ts'
import { adviceFor, sayAdvice } from '../../github/setup/advice.ts'
import { addReceipt } from '../../store/receipts/write.ts'
import { sentence } from '../../text/words.ts'
import { digest } from '../../util/digest.ts'
import { pauseAfter } from '../../util/retry.ts'
import { timesRefused } from '../memory.ts'
import { type DecidedPull, type Pass, type PullRead, subjectOfMerge } from '../pass/pass.ts'
import { type Announcement, postNotices, publish } from '../pass/publish.ts'
import { saveDecision } from '../pass/save.ts'

/** A fork's branch may never be ours to update, and then it is for its author to. */
export const MAX_UPDATES = 3
/** After this many tries, a temporary refusal is reported like any other refusal. */
const MAX_QUIET_TRIES = 8
export const UPDATE = 'update of the branch'
export const QUEUE_PLACE = 'place in the merge queue'

/** While a refusal stands, nothing updates the branch. So it is relaxed once the branch is behind. */
export function relaxRefusalIfBehind({ memory, services }: Pass, { live }: PullRead): void {
  const { refusal } = memory
  if (!refusal?.message || live.pull.mergeable !== 'behind') return
  const due = services.now() >= refusal.retryAt && timesRefused(refusal) < MAX_UPDATES
  if (!refusal.update) memory.refusal = undefined
  else if (due || refusal.retryAt === 0) refusal.message = null
}

/** GitHub may not show that it awaits a code owner, so a new approval may be what it was missing. */
export function retryRefusalIfApproved({ memory: { refusal } }: Pass, pullRead: PullRead): void {
  if (
    refusal?.message &&
    !refusal.update &&
    approvalsIn(pullRead) > (refusal.approvals ?? Infinity)
  )
    refusal.retryAt = 0
}

function approvalsIn({ snapshot: { posts, access } }: PullRead): number {
  return posts.filter(
    ({ state, author }) =>
      state === 'approved' && ['write', 'admin'].includes(access[author.login.toLowerCase()] ?? ''),
  ).length
}

/** Whether the error says that an earlier call is still at work. For a stack, 409 says so. */
export function isUnderWay(error: GitHubError, stacked: boolean): boolean {
  return (stacked && error.status === 409) || /merge already in progress/i.test(error.apiMessage)
}

function isPersistent({ memory }: Pass, pullRead: PullRead): boolean {
  const { refusal } = memory
  return refusal?.subject === subjectOfMerge(pullRead) && refusal.count >= MAX_QUIET_TRIES
}

/** A call got a 5xx or no answer, and did nothing. The status shows `message` once that keeps happening. */
export function rememberUnanswered(
  pass: Pass,
  pullRead: PullRead,
  message: string,
  update = false,
): void {
  const shown = isPersistent(pass, pullRead) ? message : null
  rememberRefusal(pass, pullRead, shown, { update, transient: true })
}

/** The first retry of a temporary refusal is immediate; every other is slower than the last. */
export function rememberRefusal(
  { memory, services, nextPassTimes }: Pass,
  pullRead: PullRead,
  message: string | null,
  { update = false, transient = false } = {},
): number {
  const subject = subjectOfMerge(pullRead)
  const earlier = memory.refusal?.subject === subject ? memory.refusal : undefined
  const count = (earlier?.count ?? 0) + 1
  const delay = message
    ? pauseAfter('refusal', count)
    : Math.min((count - 1) * 1000 * 1.3 ** count, pauseAfter('refusal', count))
  memory.refusal = {
    subject,
    message,
    update,
    count,
    transient: (earlier?.transient ?? 0) + +transient,
    approvals: approvalsIn(pullRead),
    retryAt: services.now() + delay,
  }
  nextPassTimes.push(memory.refusal.retryAt)
  return count
}

export async function handleRefusal(
  pass: Pass,
  decided: DecidedPull,
  what: string,
  error: GitHubError,
): Promise<DecidedPull> {
  const { db, now, log } = pass.services
  log('refused', { repo: pass.key.repoId, number: pass.key.number, what, problem: error.message })
  const transient =
    error.status === 409 || /(base|head) branch was modified|expected head/i.test(error.apiMessage)
  if (transient && !isPersistent(pass, decided)) {
    rememberRefusal(pass, decided, null, { transient })
    return decided
  }
  const likelyCause =
    what === UPDATE && decided.live.pull.fork
      ? ' The branch is in a fork, so its author must tick "Allow edits by maintainers".'
      : ' The App may lack a permission: Contents or Workflows.'
  const guess = error.status === 403 || error.status === 404 ? likelyCause : ''
  const reason = `GitHub refused the ${what}: ${sentence(error.apiMessage)}${sayAdvice(adviceFor(error)) || guess}`
  const isNew = pass.memory.refusal?.message !== reason
  const count = rememberRefusal(pass, decided, reason, { update: what === UPDATE, transient })
  const receipt = {
    kind: 'action',
    action: 'refused',
    sha: decided.live.pull.head,
    reason,
  } as const
  const after = pass.decide(decided)
  await saveDecision(pass, after, isNew ? [addReceipt(db, pass.key, now(), receipt)] : [])
  await publish(pass, after)
  // A rule is sometimes only slow to see our green check, so a person is called after the second try.
  const notice: Announcement = {
    key: `refused:${subjectOfMerge(decided)}:${digest(reason)}`,
    lines: [
      reason,
      what === UPDATE
        ? 'A person can update the branch, or fix the cause and re-run the check.'
        : 'Clearhead keeps trying, up to 15 minutes apart. A person can fix the cause, or merge by hand.',
    ],
  }
  if (count > 1) await postNotices(pass, after, [notice])
  return after
}
