/** Keeps the list of the branches that this object created, and deletes no other. */

import type { OwnBranch } from '../github/base/names.ts'
import type { CiReader } from '../github/ci/sources.ts'
import { GitHubError, isRefusal, OutOfRequests } from '../github/client/errors.ts'
import { Branches } from '../github/write/branches.ts'
import type { Services } from '../services/services.ts'
import { pauseAfter } from '../util/retry.ts'
import { API_LAG, spareBranches } from './plan/schedule.ts'
import type { BaseState } from './plan/state.ts'
import type { Store } from './store.ts'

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
