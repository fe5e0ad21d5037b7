import type { Check } from '../../clearance/inputs/checks.ts'
import type { Actions, CheckContent } from '../../github/write/actions.ts'
import { digest } from '../../util/digest.ts'
import type { Memory, Run } from '../state/memory.ts'

export interface CheckWrite {
  /** Whether the run is on the pull request's head or on a merge queue's commit. */
  slot: 'head' | 'group'
  sha: string
  content: CheckContent
  /** Clearhead's newest run as GitHub shows it. It may be another object's, or out of date. */
  live?: Check
}

/** Makes no request if the run already shows this content. */
export async function writeCheckRun(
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
