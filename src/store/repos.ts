/** The repositories that Clearhead knows. They are keyed by id, so history follows a rename. */

import { desc, eq, type SQL, sql } from 'drizzle-orm'
import { DEFAULT_POLICY } from '../policy/index.ts'
import { parseStoredPolicy } from '../policy/parse.ts'
import type { Policy } from '../policy/schema.ts'
import { chunks } from '../util/lists.ts'
import type { Db, Write } from './db.ts'
import { repos } from './schema.ts'

export type Repo = typeof repos.$inferSelect

/** Where a repository can be reached. */
export interface Address {
  id: number
  installationId: number
  owner: string
  name: string
}

export function addressOf({ id, installationId, owner, name }: Address): Address {
  return { id, installationId, owner, name }
}

function rowOf(address: Address, now: number): typeof repos.$inferInsert {
  return {
    ...addressOf(address),
    slug: `${address.owner}/${address.name}`.toLowerCase(),
    knownSince: now,
  }
}

/** A webhook may be days old, so what it says of a known repository is not believed. */
export function addRepoIfNew(db: Db, address: Address, now: number): Write {
  return db.insert(repos).values(rowOf(address, now)).onConflictDoNothing()
}

/** For what GitHub says now: the repositories are there, and the App can reach them. */
export function saveRepos(db: Db, addresses: Address[], now: number): Write[] {
  const latest = (column: string): SQL => sql.raw(`excluded.${column}`)
  return chunks(addresses, 10).map((some) =>
    db
      .insert(repos)
      .values(some.map((address) => rowOf(address, now)))
      .onConflictDoUpdate({
        target: repos.id,
        set: {
          installationId: latest('installation_id'),
          owner: latest('owner'),
          name: latest('name'),
          slug: latest('slug'),
          active: true,
        },
        setWhere: sql`not active or installation_id != excluded.installation_id
          or owner != excluded.owner or name != excluded.name`,
      }),
  )
}

export function updateRepo(db: Db, id: number, values: Partial<Repo>): Write {
  return db.update(repos).set(values).where(eq(repos.id, id))
}

export function updateInstallation(db: Db, installationId: number, values: Partial<Repo>): Write {
  return db.update(repos).set(values).where(eq(repos.installationId, installationId))
}

/** A name can pass to a new repository, so the newest one that still works has it. */
export function findRepo(db: Db, owner: string, name: string): Promise<Repo | undefined> {
  return db
    .select()
    .from(repos)
    .where(eq(repos.slug, `${owner}/${name}`.toLowerCase()))
    .orderBy(desc(repos.active), desc(repos.knownSince))
    .get()
}

export function readRepo(db: Db, id: number): Promise<Repo | undefined> {
  return db.select().from(repos).where(eq(repos.id, id)).get()
}

export function activeRepos(db: Db): Promise<Repo[]> {
  return db.select().from(repos).where(eq(repos.active, true))
}

/** The policy of the repository's latest pass. */
export function storedPolicy({ lastValid }: Repo): Policy {
  const parsed = lastValid && parseStoredPolicy(lastValid)
  return parsed?.ok ? parsed.policy : DEFAULT_POLICY
}
