/** Builds a batch on GitHub: merges its members on a scratch branch, and makes one commit of the result. */

import { scratchBranch, trainBranch } from '../github/base/names.ts'
import type { CiReader } from '../github/ci/sources.ts'
import { isRefusal } from '../github/client/errors.ts'
import { compare } from '../github/pull/trees.ts'
import { Branches, type MergeResult } from '../github/write/branches.ts'
import { list } from '../text/words.ts'
import { pauseAfter } from '../util/retry.ts'
import type { OwnBranches } from './own-branches.ts'
import type { Built, LeftOut } from './plan/built.ts'
import type { Reading } from './plan/reading.ts'
import { API_LAG } from './plan/schedule.ts'
import type { Batch, Member } from './plan/state.ts'

/** The commit and its branch, with room for a new token. */
const REQUESTS_TO_PUBLISH = 4

export interface Job {
  reader: CiReader
  reading: Reading
  batch: Batch
  own: OwnBranches
  maySkipRun: boolean
  /** False once a member has changed. */
  isWanted: () => boolean
  sleep: (ms: number) => Promise<void>
}

/** No branch that runs CI holds the commit yet. That is `publish`. */
export function build(job: Job): Promise<Built> {
  return mergeMembers(job).catch(asRefused)
}

export function publish({ own, reading, batch }: Job, commit: string): Promise<Built> {
  return own
    .create(trainBranch(reading.base, batch.id), batch.id, commit)
    .then((created): Built => ({ kind: created ? 'published' : 'branch-moved' }), asRefused)
}

function asRefused(error: unknown): Built {
  if (!isRefusal(error, 403, 404, 409, 422)) throw error
  return { kind: 'refused', message: error.apiMessage }
}

async function mergeMembers(job: Job): Promise<Built> {
  const { reader, reading, batch, own, maySkipRun, isWanted } = job
  const branches = new Branches(reader.github, reader.name)
  const [{ head: only }] = batch.members as [Member]
  if (maySkipRun && (await compare(reader, batch.tip, only))?.mergeBase === batch.tip)
    return { kind: 'direct', tree: await branches.treeOf(only) }

  const scratch = scratchBranch(reading.base, batch.id)
  // A new branch at the tip itself would start CI, so it begins with an empty commit that says not to.
  const start = await branches.commit(reading.tip.tree, batch.tip, 'Start a train [skip ci]')
  if (!(await own.create(scratch, batch.id, start))) return { kind: 'branch-moved' }
  const members: Member[] = []
  const leftOut: LeftOut[] = []
  // Reading the base may have used many of the requests. Those who do not fit stay in line.
  const mustStop = (): boolean =>
    !isWanted() || (members.length > 0 && reader.github.budget.left <= REQUESTS_TO_PUBLISH)
  const { now } = reader.github.connection
  const seenBy = now() + API_LAG
  // A branch that was just created may answer 404 for a moment.
  const merge = async (member: Member): Promise<MergeResult | 'stopped'> => {
    for (let tries = 1; !mustStop(); tries++) {
      try {
        const message = `Merge #${member.number} for the train [skip ci]`
        return await branches.merge(scratch, member.head, message)
      } catch (error) {
        if (!isRefusal(error, 404) || now() >= seenBy) throw error
        await job.sleep(pauseAfter('restart', tries))
      }
    }
    return 'stopped'
  }
  let top = { sha: start, tree: reading.tip.tree }
  for (const member of batch.members) {
    try {
      const merged = await merge(member)
      if (merged === 'stopped') break
      if (merged === 'conflict') {
        leftOut.push({ ...member, why: members[0] ? 'member' : 'base' })
        continue
      }
      // Anyone with write access can push to the scratch branch, and their commit must not ride along.
      if (merged !== 'nothing' && merged.parents.join() !== `${top.sha},${member.head}`)
        return { kind: 'branch-moved' }
      if (merged !== 'nothing') top = merged
      members.push({ ...member, tree: top.tree })
    } catch (error) {
      if (isRefusal(error, 404)) return { kind: 'branch-deleted' }
      if (!isRefusal(error, 403, 409, 422)) throw error
      leftOut.push({ ...member, why: 'refused', message: error.apiMessage })
    }
  }
  // The message holds nobody's words, so that no member can write a directive such as [skip ci] into it.
  const numbers = members.map(({ number }) => `#${number}`)
  const message = `Train ${batch.id}: ${list(numbers)}\n\n${members.map(({ number, head }) => `#${number} ${head}`).join('\n')}`
  const commit =
    members[0] && isWanted() ? await branches.commit(top.tree, batch.tip, message) : null
  return { kind: 'built', members, leftOut, commit }
}
