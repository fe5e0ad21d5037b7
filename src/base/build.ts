/** Builds a batch on GitHub: merges its members on a scratch branch, and makes one commit of the result. */

import { type OwnBranch, scratchBranch, trainBranch } from '../github/base/names.ts'
import type { CiReader } from '../github/ci/hidden.ts'
import { GitHubError, isRefusal, OutOfRequests } from '../github/client/errors.ts'
import { compare } from '../github/pull/comparisons.ts'
import { Branches, type MergeResult } from '../github/write/branches.ts'
import type { Services } from '../services/services.ts'
import { list } from '../text/words.ts'
import { pauseAfter } from '../util/retry.ts'
import type { Built, LeftOut } from './plan/built.ts'
import type { Reading } from './plan/reading.ts'
import { API_LAG, spareBranches } from './plan/schedule.ts'
import type { BaseState, Batch, Member } from './plan/state.ts'
import type { Store } from './store.ts'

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
        leftOut.push({ ...member, why: members.length > 0 ? 'member' : 'base' })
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

// Keeps the list of the branches that this object created, and deletes no other.

/** How long a request that got no answer may still create its branch. */
const DOUBT = 5 * 60_000

export class OwnBranches {
  readonly #services: Services
  readonly #store: Store
  readonly #branches: Branches

  constructor(services: Services, store: Store, { github, name }: CiReader) {
    this.#services = services
    this.#store = store
    this.#branches = new Branches(github, name)
  }

  /** Gives false if the name is taken. The branch is listed first, so that a restart cannot lose it. */
  async create(name: OwnBranch, batch: number, sha: string): Promise<boolean> {
    const doubtUntil = this.#services.now() + DOUBT
    await this.#list(name, { name, batch, doubtUntil, unconfirmed: sha })
    const created = await this.#branches.create(name, sha).catch(async (error: unknown) => {
      if (isRefusal(error, 403, 404, 409, 422)) await this.#list(name)
      throw error
    })
    await this.#list(
      name,
      created ? { name, batch, doubtUntil: 0, createdAt: this.#services.now() } : undefined,
    )
    return created
  }

  async deleteSpare(repo: number): Promise<void> {
    const { now, log } = this.#services
    const due = spareBranches(this.#store.state).filter(({ doubtUntil }) => doubtUntil <= now())
    for (const branch of due) {
      const { name, unconfirmed, createdAt = 0, failures = 0 } = branch
      const seenBy = createdAt + API_LAG
      const askedAt = now()
      let again: typeof branch | undefined
      try {
        if (!unconfirmed || (await this.#branches.tipOf(name)) === unconfirmed)
          await this.#branches.delete(name)
      } catch (error) {
        if (error instanceof OutOfRequests) return
        if (!(error instanceof GitHubError) || error.retryAt) throw error
        const absent = isRefusal(error) && /does not exist|not found/i.test(error.apiMessage)
        if (!absent) log('branch-kept', { repo, branch: name, problem: error.message })
        if (absent && askedAt < seenBy) again = { ...branch, doubtUntil: seenBy }
        else if (!isRefusal(error, 403, 404, 409, 422))
          again = {
            ...branch,
            failures: failures + 1,
            doubtUntil: now() + pauseAfter('failure', failures + 1),
          }
      }
      await this.#list(name, again)
    }
  }

  /** Without a record, the name leaves the list. */
  #list(name: OwnBranch, record?: BaseState['branches'][number]): Promise<void> {
    const { state } = this.#store
    const others = state.branches.filter((one) => one.name !== name)
    return this.#store.set({ ...state, branches: record ? [...others, record] : others })
  }
}
