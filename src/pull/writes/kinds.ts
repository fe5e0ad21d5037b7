/** Every kind of write that a pass can make to GitHub. To add a kind, add one entry to `WRITES`. */

import type { Check } from '../../core/inputs/checks.ts'
import type { Fact } from '../../core/inputs/facts.ts'
import { onRefusal } from '../../github/client/errors.ts'
import type {
  Actions,
  AsyncMerge,
  CheckContent,
  CommitMessage,
} from '../../github/write/actions.ts'
import type { Policy } from '../../policy/index.ts'
import type { Write } from '../../store/db.ts'
import { digest } from '../../util/digest.ts'
import type { Intent, Memory, Run } from '../memory.ts'

export type Mode = Policy['mode']

/** A write whose attempt is stored in the ledger. */
interface Marked {
  /** The fact that stands for the attempt. A write whose marker is in the ledger is not sent. */
  marker: Fact
  /** Database writes to store in the same transaction as a `mark-before` marker. */
  alongside?: Write[]
}

/** What keeps a restart from doing harm by sending a write a second time. */
type RepeatGuard<W> =
  /** Sending the write twice has the same effect as sending it once. */
  | { repeat: 'harmless' }
  /**
   * `mark-before` stores the marker first, so the write is sent at most once. `mark-after` adds it
   * afterwards, so the step must save it, and must also look for the write on GitHub.
   */
  | { repeat: 'mark-before' | 'mark-after'; markerOf: (write: W) => Marked }
  /** The intent is stored first, and no other merge is sent until its outcome is known. */
  | { repeat: 'intent'; intentOf: (write: W) => Intent }

export type Traits<W, Result> = RepeatGuard<W> & {
  /** The policy modes in which the write may be sent. */
  modes: Mode[]
  /** Whether the write helps a pull request to merge. An overtaken pass sends no such write. */
  letsIn: (write: W) => boolean
  /** The write goes out with `REVIEW_REQUEST_TOKEN`, and not as the App. */
  asUser?: true
  /** Refusals with these statuses are logged, and the pass goes on. */
  tolerates?: number[]
  send: (actions: Actions, write: W, memory: Memory) => Promise<Result>
}

const define = <W, Result>(traits: Traits<W, Result>): Traits<W, Result> => traits
const UNLESS_OBSERVING: Mode[] = ['check', 'merge']
const WHEN_MERGING: Mode[] = ['merge']
/** A refused label or comment, as on a locked conversation, is no reason to stop deciding. */
const COSMETIC_REFUSALS = [403, 404, 410, 422]
const always = (): boolean => true
const never = (): boolean => false
const ownMarker = (write: Marked): Marked => write

export const WRITES = {
  check: define<CheckWrite, void>({
    modes: UNLESS_OBSERVING,
    letsIn: ({ content }) => content.conclusion === 'success',
    repeat: 'harmless',
    send: writeCheckRun,
  }),
  label: define<{ label: string; present: boolean }, void>({
    modes: UNLESS_OBSERVING,
    letsIn: never,
    repeat: 'harmless',
    tolerates: COSMETIC_REFUSALS,
    send: (actions, { label, present }) =>
      present ? actions.addLabel(label) : actions.removeLabel(label),
  }),
  comment: define<Marked & { body: string }, void>({
    modes: UNLESS_OBSERVING,
    letsIn: never,
    repeat: 'mark-after',
    markerOf: ownMarker,
    tolerates: COSMETIC_REFUSALS,
    send: (actions, { body }) => actions.comment(body),
  }),
  'review-request': define<Marked & { how: { comment: string } | { reviewer: string } }, void>({
    modes: UNLESS_OBSERVING,
    letsIn: never,
    repeat: 'mark-before',
    markerOf: ownMarker,
    // Review bots ignore a trigger that an App posts.
    asUser: true,
    send: (actions, { how }) =>
      'comment' in how ? actions.comment(how.comment) : actions.requestReviewer(how.reviewer),
  }),
  'fixer-comment': define<Marked & { body: string }, void>({
    modes: UNLESS_OBSERVING,
    letsIn: never,
    repeat: 'mark-before',
    markerOf: ownMarker,
    asUser: true,
    send: (actions, { body }) => actions.comment(body),
  }),
  'fixer-dispatch': define<Marked & { sha: string }, void>({
    modes: UNLESS_OBSERVING,
    letsIn: never,
    repeat: 'mark-before',
    markerOf: ownMarker,
    send: (actions, { sha }) => actions.dispatchFix(sha),
  }),
  rerun: define<Marked & { run: number }, void>({
    modes: UNLESS_OBSERVING,
    letsIn: always,
    repeat: 'mark-before',
    markerOf: ownMarker,
    send: (actions, { run }) => actions.rerunFailedJobs(run),
  }),

  'resolve-thread': define<Marked & { nodeId: string }, void>({
    modes: UNLESS_OBSERVING,
    letsIn: always,
    repeat: 'mark-before',
    markerOf: ownMarker,
    // The thread stays open, and the findings gate then asks the author to resolve it.
    tolerates: COSMETIC_REFUSALS,
    send: (actions, { nodeId }) => actions.resolveThread(nodeId),
  }),
  revert: define<Marked & { nodeId: string; body: string }, number>({
    modes: UNLESS_OBSERVING,
    letsIn: never,
    repeat: 'mark-before',
    markerOf: ownMarker,
    send: (actions, { nodeId, body }) => actions.revert(nodeId, body),
  }),
  'update-branch': define<Marked & { sha: string }, void>({
    modes: WHEN_MERGING,
    letsIn: never,
    repeat: 'mark-before',
    markerOf: ownMarker,
    send: (actions, { sha }) => actions.updateBranch(sha),
  }),
  retarget: define<{ base: string }, void>({
    modes: WHEN_MERGING,
    letsIn: never,
    repeat: 'harmless',
    send: (actions, { base }) => actions.retarget(base),
  }),

  enqueue: define<{ nodeId: string; sha: string }, void>({
    modes: WHEN_MERGING,
    letsIn: always,
    repeat: 'harmless',
    send: (actions, { nodeId, sha }) => actions.enqueue(nodeId, sha),
  }),
  dequeue: define<{ nodeId: string }, void>({
    modes: WHEN_MERGING,
    letsIn: never,
    repeat: 'harmless',
    // The pull request may have merged, or left the queue by itself, since it was read.
    send: (actions, { nodeId }) => actions.dequeue(nodeId).catch(onRefusal(undefined, 404, 422)),
  }),
  merge: define<{ intent: Intent; stacked: boolean; message?: CommitMessage }, AsyncMerge>({
    modes: WHEN_MERGING,
    letsIn: always,
    repeat: 'intent',
    intentOf: ({ intent }) => intent,
    send: async (actions, { intent: { queue, sha, method }, stacked, message }) => {
      if (queue) return actions.enqueueAsync(sha)
      if (stacked) return actions.mergeAsync(sha, method, message)
      const { merged, sha: commit } = await actions.merge(sha, method, message)
      return merged ? { status: 'merged', details: { sha: commit } } : { status: 'pending' }
    },
  }),
}

export type WriteKind = keyof typeof WRITES
type Send<K extends WriteKind> = (typeof WRITES)[K]['send']
export type PlannedWrite<K extends WriteKind> = { kind: K } & Parameters<Send<K>>[1]
export type ResultOf<K extends WriteKind> = Awaited<ReturnType<Send<K>>>

/** A step may ask this to save itself the work of planning. The executor checks it in any case. */
export function modeAllows(mode: Mode, kind: WriteKind): boolean {
  return WRITES[kind].modes.includes(mode)
}

interface CheckWrite {
  /** Whether the run is on the pull request's head or on a merge queue's commit. */
  slot: 'head' | 'group'
  sha: string
  content: CheckContent
  /** Clearhead's newest run as GitHub shows it. It may be another object's, or out of date. */
  live?: Check
}

/** Makes no request if the run already shows this content. */
async function writeCheckRun(
  actions: Actions,
  { slot, sha, content, live }: CheckWrite,
  memory: Memory,
): Promise<void> {
  const wanted = digest(JSON.stringify(content)).slice(0, 16)
  const mine = memory.runs?.[slot]?.sha === sha ? memory.runs[slot] : undefined
  const current = live && live.id >= (mine?.id ?? 0) ? live : mine
  const drifted =
    live &&
    current === live &&
    (live.conclusion !== content.conclusion || live.title !== content.title)
  if (mine?.digest === wanted && !drifted) return cancelSuperseded(actions, mine)

  // GitHub cannot put a finished run back in progress. A new run takes its place.
  const finished = current?.conclusion || (mine?.id === current?.id && mine?.conclusion)
  const reusable = current && (content.conclusion || !finished)
  const greens = [mine, current].flatMap((run) => (run?.conclusion === 'success' ? run.id : []))
  const earlier = [...new Set([...(mine?.superseded ?? []), ...greens])]
  // If the reply is lost, nothing is known of the run any more.
  memory.runs = {
    ...memory.runs,
    [slot]: current && {
      sha,
      id: current.id,
      conclusion: 'success',
      digest: '',
      superseded: earlier,
    },
  }
  const id = await actions.writeCheck(sha, reusable ? current.id : null, content)
  const superseded = earlier.filter((other) => other !== id)
  const run = { sha, id, conclusion: content.conclusion, digest: wanted, superseded }
  memory.runs[slot] = run
  await cancelSuperseded(actions, run)
}

/**
 * GitHub does not promise that a newer pending run hides a green one. The green one is cancelled
 * second, because a merge queue drops a group whose newest run is cancelled.
 */
async function cancelSuperseded(actions: Actions, run: Run): Promise<void> {
  for (const id of run.superseded ?? []) await actions.cancelCheck(id)
  run.superseded = undefined
}
