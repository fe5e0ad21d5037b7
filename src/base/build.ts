/** Builds a run on GitHub: merges its new members on a scratch branch, and makes one commit of the result. */

import { type OwnBranch, scratchBranch, trainBranch } from '../github/base/names.ts'
import type { CiReader } from '../github/ci/hidden.ts'
import { GitHubError, isRefusal, OutOfRequests, onRefusal } from '../github/client/errors.ts'
import { compare } from '../github/pull/comparisons.ts'
import { Branches, type MergeResult } from '../github/write/branches.ts'
import type { Services } from '../services/services.ts'
import { list } from '../text/words.ts'
import { pauseAfter } from '../util/retry.ts'
import type { Built, LeftOut } from './plan/built.ts'
import type { Reading } from './plan/reading.ts'
import { API_LAG } from './plan/reading.ts'
import { spareBranches } from './plan/schedule.ts'
import type { BaseState, Member } from './plan/state.ts'
import type { Store } from './store.ts'

/** A check of the last merge, the commit and its branch, with room for a new token. */
const REQUESTS_TO_PUBLISH = 5

export interface Job {
  reader: CiReader
  reading: Reading
  id: number
  /** Those that have no tree yet are new, and come last. */
  members: Member[]
  own: OwnBranches
  maySkipRun: boolean
  /** False once a member has changed. */
  isWanted: () => boolean
  sleep: (ms: number) => Promise<void>
}

/** No branch that runs CI holds the commit yet. That is `publish`. */
export function build(job: Job): Promise<Built> {
  return buildCommit(job).catch(asRefused)
}

export function publish({ own, reading, id }: Job, commit: string): Promise<Built> {
  return own
    .create(trainBranch(reading.base, id), id, commit)
    .then((created): Built => ({ kind: created ? 'published' : 'branch-moved' }), asRefused)
}

function asRefused(error: unknown): Built {
  if (!isRefusal(error, 403, 404, 409, 422)) throw error
  return { kind: 'refused', message: error.apiMessage }
}

async function buildCommit(job: Job): Promise<Built> {
  const { reader, reading, id, maySkipRun, isWanted } = job
  const { tip } = reading
  const branches = new Branches(reader.github, reader.name)
  const only = maySkipRun && job.members[0]?.head
  if (only && (await compare(reader, tip.sha, only))?.mergeBase === tip.sha)
    return { kind: 'direct', tree: await branches.treeOf(only) }

  // The tree of each prefix is known once its members have been merged, so trying it again needs no scratch branch.
  const ahead = job.members.filter(({ tree }) => tree)
  const joining = job.members.slice(ahead.length)
  const tree = ahead.at(-1)?.tree ?? tip.tree
  const built: Built =
    joining.length > 0
      ? await mergeMembers(job, branches, ahead, joining)
      : { kind: 'built', joined: [], leftOut: [], tree, commit: null }
  if (built.kind !== 'built' || !isWanted()) return built
  if (joining.length > 0 && built.joined.length === 0) return built
  const message = messageFor(id, [...ahead, ...built.joined])
  return { ...built, commit: await branches.commit(built.tree, tip.sha, message) }
}

/** It holds nobody's words, so that no member can write a directive such as [skip ci] into it. */
function messageFor(id: number, members: Member[]): string {
  const title = list(members.map(({ number }) => `#${number}`)) || 'the base alone'
  const heads = members.map(({ number, head }) => `#${number} ${head}`)
  return `Train ${id}: ${title}\n\n${heads.join('\n')}`.trim()
}

async function mergeMembers(
  job: Job,
  branches: Branches,
  ahead: Member[],
  joining: Member[],
): Promise<Built> {
  const { reader, reading, id, own, isWanted } = job
  const scratch = scratchBranch(reading.base, id)
  const tree = ahead.at(-1)?.tree ?? reading.tip.tree
  // A new branch at the tip itself would start CI, so it begins with a commit that says not to.
  // That commit is the base as it will be once those ahead have landed.
  const start = await branches.commit(tree, reading.tip.sha, 'Start a train [skip ci]')
  if (!(await own.create(scratch, id, start))) return { kind: 'branch-moved' }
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
  let top = { sha: start, tree }
  const made = [start]
  // Anyone with write access can push to the scratch branch, so an answer may be about their commit.
  const isAboutTop = async (merged: MergeResult, { head }: Member): Promise<boolean> => {
    if (merged === 'nothing') return (await compare(reader, top.sha, head))?.mergeBase === head
    if (merged !== 'conflict') return merged.parents.join() === `${top.sha},${head}`
    // GitHub may still show the branch as it was, or deny it.
    return made.includes(await branches.tipOf(scratch).catch(onRefusal(start, 404)))
  }
  for (const member of joining) {
    try {
      const merged = await merge(member)
      if (merged === 'stopped') break
      if (!(await isAboutTop(merged, member))) return { kind: 'branch-moved' }
      if (merged === 'conflict') {
        const behind = (members.at(-1) ?? ahead.at(-1))?.head
        leftOut.push(behind ? { ...member, why: 'member', behind } : { ...member, why: 'base' })
        continue
      }
      if (merged !== 'nothing') top = merged
      made.push(top.sha)
      members.push({ ...member, tree: top.tree })
    } catch (error) {
      if (isRefusal(error, 404)) return { kind: 'branch-deleted' }
      if (!isRefusal(error, 403, 409, 422)) throw error
      leftOut.push({ ...member, why: 'refused', message: error.apiMessage })
    }
  }
  return { kind: 'built', joined: members, leftOut, tree: top.tree, commit: null }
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
  async create(name: OwnBranch, run: number, sha: string): Promise<boolean> {
    const doubtUntil = this.#services.now() + DOUBT
    await this.#list(name, { name, run, doubtUntil, unconfirmed: sha })
    const created = await this.#branches.create(name, sha).catch(async (error: unknown) => {
      if (isRefusal(error, 403, 404, 409, 422)) await this.#list(name)
      throw error
    })
    await this.#list(
      name,
      created ? { name, run, doubtUntil: 0, createdAt: this.#services.now() } : undefined,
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
