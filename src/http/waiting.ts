/** What waits for one person, across repositories. It asks GitHub nothing. */

import { sql } from 'drizzle-orm'
import type { Status } from '../core/decision.ts'
import { CAPACITIES, type Capacity, OWNERS, type Standing } from '../core/status/people.ts'
import { parseStoredPolicy } from '../policy/index.ts'
import { among, type Db } from '../store/db.ts'
import { repos } from '../store/schema.ts'
import { listedOwners, listWaits } from '../store/waits.ts'
import type { RepoAccess } from './access.ts'

export interface Person {
  /** Null stands for `API_TOKEN`, which is given what waits for any owner. */
  login: string | null
  /** The repositories that they can read, as `readableAmong` gives them. */
  repos: { id: number; access: RepoAccess }[]
}

export interface Waiting {
  repoId: number
  owner: string
  name: string
  as: Capacity
  /** Since when it has waited for them. */
  since: number
  status: Status
  standing: Standing
}

interface Wanted {
  limit: number
  offset?: number
  /** By default all but `author`, since an agent may be working under the person's login. */
  capacities?: readonly Capacity[]
}

const DECIDING = CAPACITIES.filter((as) => as !== 'author')

/** One page, in the order of `CAPACITIES` and then longest first. With `more`, over `total` wait. */
export async function waitingFor(
  db: Db,
  person: Person,
  { limit, offset = 0, capacities = DECIDING }: Wanted,
): Promise<{ rows: Waiting[]; total: number; more: boolean }> {
  const places = await standingsOf(db, person)
  const asked = [...places].flatMap(([repoId, { standing }]) => {
    const all = standing.owner ? [OWNERS, ...standing.names] : standing.names
    return capacities.flatMap((as) =>
      all.filter((who) => canBe(as, who)).map((who) => ({ repoId, as, who })),
    )
  })
  const login = person.login?.toLowerCase() ?? ''
  const { waits, ...count } = await listWaits(db, { login, asked, offset, limit })
  const rows = waits.flatMap(({ number: _, ...wait }) => {
    const place = places.get(wait.repoId)
    return place ? { ...wait, ...place } : []
  })
  return { rows, ...count }
}

/** Leaves out the keys that no row has, each of which would cost a search. */
function canBe(as: Capacity, who: string): boolean {
  if (who === OWNERS) return as === 'owner' || as === 'author'
  return who.startsWith('@') ? as === 'reviewer' : as !== 'owner'
}

/** By repository id, for those on which the App runs. */
export async function standingsOf(
  db: Db,
  { login, repos: readable }: Person,
): Promise<Map<number, { owner: string; name: string; standing: Standing }>> {
  const accessTo = new Map(readable.map(({ id, access }) => [id, access]))
  const { id, owner, name, members } = repos
  // A repository has no `members` until its first pass after an upgrade.
  const policy = sql<string | null>`iif(${members} is null, ${repos.lastValid}, null)`
  const rows = await db
    .select({ id, owner, name, members, policy })
    .from(repos)
    .where(sql`active and id in ${among([...accessTo.keys()])}`)
  return new Map(
    rows.map(({ id, owner, name, members, policy }) => {
      const standing = standingOf(login, accessTo.get(id) ?? 'read', members ?? ownersIn(policy))
      return [id, { owner, name, standing }]
    }),
  )
}

function ownersIn(stored: string | null): Record<string, string[]> {
  const parsed = stored ? parseStoredPolicy(JSON.parse(stored)) : null
  return parsed?.ok ? { [OWNERS]: listedOwners(parsed.policy, {}) } : {}
}

export function standingOf(
  given: string | null,
  access: RepoAccess,
  { [OWNERS]: owners = [], ...teams }: Record<string, string[]>,
): Standing {
  if (given === null) return { owner: true, writes: true, names: [] }
  const login = given.toLowerCase()
  const writes = access !== 'read'
  const theirs = Object.keys(teams).filter((team) => teams[team]?.includes(login))
  // If no listed owner can be found, only the admins can mend the policy.
  const owner = owners.length > 0 ? writes && owners.includes(login) : access === 'admin'
  return { owner, writes, names: [login, ...theirs] }
}
