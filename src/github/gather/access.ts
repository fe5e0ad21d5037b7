/** Looks up people's access, at a cost that a crowd of outsiders cannot drive up. */

import type { Access } from '../../core/inputs/snapshot.ts'
import type { Participant } from '../../core/trust/accounts.ts'
import { allFinished } from '../../util/lists.ts'
import { DAY } from '../../util/time.ts'
import type { GitHub, RepoName } from '../client/client.ts'
import { isRefusal } from '../client/errors.ts'
import type { Lookups } from '../client/lookups.ts'
import type { Schema } from '../client/schema.ts'

/** From this many accounts on, one list of the writers is cheaper than a request for each. */
const CROWD = 8
const MAX_WRITER_PAGES = 5
/** How many accounts that had no access, and have done nothing since, one pass asks about again. */
const RECHECKS = 3

export class AccessReader {
  /** Everyone with write access, by lower-case login, once a crowd has made that worth reading. */
  writers: Map<string, Access> | null = null
  readonly #github: GitHub
  readonly #lookups: Lookups
  readonly #name: RepoName
  readonly #one: (login: string) => Promise<Access>

  constructor(
    github: GitHub,
    lookups: Lookups,
    name: RepoName,
    one: (login: string) => Promise<Access>,
  ) {
    this.#github = github
    this.#lookups = lookups
    this.#name = name
    this.#one = one
  }

  async of(actors: Map<string, Pick<Participant, 'at'>>): Promise<Record<string, Access>> {
    const logins = [...actors.keys()]
    if (logins.length >= CROWD) this.writers = await this.#readWriters()
    const { writers } = this
    if (writers)
      return Object.fromEntries(logins.map((login) => [login, writers.get(login) ?? 'read']))

    // What an account did while it had no access stays powerless, so its answer is seldom needed again.
    const settled = logins
      .flatMap((login) => {
        const entry = this.#lookups.entry(`access:${login}`)
        const refused = entry?.value === 'read' || entry?.value === 'none'
        const actedAt = actors.get(login)?.at ?? Infinity
        if (refused && entry.at > actedAt + 1000) return { login, ...entry }
        // An outsider's excess is dropped for good, so one who has acted since is asked about afresh.
        if (refused) this.#lookups.expire(entry.key)
        return []
      })
      .sort((a, b) => a.at - b.at)
      .slice(RECHECKS)
    const known = new Map(settled.map(({ login, value }) => [login, value as Access]))
    const read = logins.map(async (login) => [login, known.get(login) ?? (await this.#one(login))])
    return Object.fromEntries(await allFinished(read))
  }

  /** Null where the list is too long, or closed to this token. */
  #readWriters(): Promise<Map<string, Access> | null> {
    const lookups = this.#lookups
    return lookups.get({ key: 'writers', keep: 0 }, async () => {
      if (lookups.recall('writers-unlisted', DAY)) return null
      try {
        const route = 'GET /repos/{owner}/{repo}/collaborators'
        const params = { ...this.#name, permission: 'push' }
        const all = await this.#github.list<Schema<'collaborator'>>(route, params, MAX_WRITER_PAGES)
        return new Map(
          all.map(({ login, permissions }): [string, Access] => [
            login.toLowerCase(),
            permissions?.admin ? 'admin' : 'write',
          ]),
        )
      } catch (error) {
        if (!isRefusal(error, 403, 404, 413)) throw error
        lookups.remember('writers-unlisted', true, true)
        return null
      }
    })
  }
}
