/** Everything that one pass needs from D1, in one round trip. */

import { and, eq, inArray, isNull, sql } from 'drizzle-orm'
import { type Fact, factsOf } from '../core/inputs/facts.ts'
import { boundFact, decodeFact } from '../receipts/decode.ts'
import { chunks } from '../util/lists.ts'
import { selectJudged } from './authority.ts'
import { among, type Db, type PullKey, type Write } from './db.ts'
import { type FreezeRow, selectFreezes } from './freezes.ts'
import type { Pack } from './packing/packs.ts'
import { type FoldedFacts, fold, unfold } from './packing/rows.ts'
import { isPull, type PullRow, repackPulls } from './pulls.ts'
import { addWork } from './related.ts'
import { type Address, addRepoIfNew, type Repo } from './repos.ts'
import { facts, lookups, packs, pulls, repos } from './schema.ts'

interface StoredLookup {
  key: string
  value: unknown
  at: number
  shared: boolean
}

export interface StoredPull {
  repo: Repo
  row: PullRow | undefined
  facts: Fact[]
  lookups: StoredLookup[]
  judged: number
  /** The freezes that stand, on any base of the repository. */
  freezes: FreezeRow[]
  /** Its newest whole pack, which the next receipt turns into a difference. */
  pack: Pack | undefined
}

/** `pendingFacts` is stored first, and its newest head indexed, so that this head's checks find it. */
export async function loadStoredPull(
  db: Db,
  address: Address,
  number: number,
  pendingFacts: Fact[],
  now: number,
): Promise<StoredPull> {
  const key = { repoId: address.id, number }
  const headSha = factsOf(pendingFacts, 'head').sort((a, b) => b.at - a.at)[0]?.sha
  const writes: [Write, ...Write[]] = [
    addRepoIfNew(db, address, now),
    ...addFacts(db, key, pendingFacts.map(boundFact)),
  ]
  // Indexed before GitHub is read, so that a successor finds this one even during an outage.
  writes.push(
    ...addWork(
      db,
      key,
      factsOf(pendingFacts, 'head').map(({ sha }) => sha),
    ),
  )
  if (headSha) {
    writes.push(
      db
        .insert(pulls)
        .values({ ...key, headSha, state: 'waiting', since: now })
        .onConflictDoUpdate({ target: [pulls.repoId, pulls.number], set: { headSha } }),
    )
  }
  const reads = [
    db.select().from(repos).where(eq(repos.id, key.repoId)),
    db.select().from(pulls).where(isPull(key)),
    db
      .select({ fact: facts.fact })
      .from(facts)
      .where(and(eq(facts.repoId, key.repoId), eq(facts.number, number)))
      .orderBy(sql`rowid`),
    db
      .select()
      .from(lookups)
      .where(and(eq(lookups.repoId, key.repoId), inArray(lookups.number, [0, number]))),
    selectJudged(db, key.repoId),
    db
      .select()
      .from(packs)
      .where(
        and(
          eq(packs.id, db.select({ id: pulls.pack }).from(pulls).where(isPull(key))),
          isNull(packs.base),
        ),
      ),
    selectFreezes(db, key.repoId, now),
  ] as const
  const results = await db.batch([...writes, ...reads])
  type Rows<T> = { [K in keyof T]: Awaited<T[K]> }
  const [[repo], [row], stored, looked, [tally], [pack], freezes] = results.slice(
    writes.length,
  ) as unknown as Rows<typeof reads>
  return {
    repo: repo as Repo,
    row,
    facts: unfold(stored.map(({ fact }) => fact)).map((fact) => decodeFact(boundFact(fact))),
    lookups: looked.map(({ key, value, at, number }) => ({
      key,
      value: value[0],
      at,
      shared: number === 0,
    })),
    judged: tally?.judged ?? 0,
    pack,
    freezes,
  }
}

/** D1 binds at most 100 parameters, so each run of facts travels as one JSON array. */
export function addFacts(
  db: Db,
  { repoId, number }: PullKey,
  all: (Fact | FoldedFacts)[],
): Write[] {
  return chunks(all, 100).map((some) =>
    db
      .insert(facts)
      .select(
        sql`select ${repoId}, ${number}, json_extract(value, '$.key'), value
          from json_each(${JSON.stringify(some)}) where true`,
      )
      .onConflictDoNothing(),
  )
}

export function dropFacts(db: Db, { repoId, number }: PullKey, keys: string[]): Write[] {
  if (keys.length === 0) return []
  const listed = inArray(facts.key, among(keys))
  return [db.delete(facts).where(and(eq(facts.repoId, repoId), eq(facts.number, number), listed))]
}

/** Makes what a merged pull request leaves behind small. `all` is every fact that it has. */
export function compactMerged(db: Db, key: PullKey, all: Fact[]): Write[] {
  const { rows, keys } = fold(all)
  return [
    ...dropFacts(db, key, keys),
    ...rows.flatMap((row) => addFacts(db, key, [row])),
    repackPulls(db, isPull(key)),
  ]
}

export function saveLookups(db: Db, { repoId, number }: PullKey, all: StoredLookup[]): Write[] {
  return chunks(all, 15).map((some) =>
    db
      .insert(lookups)
      .values(
        some.map(({ key, value, at, shared }) => ({
          repoId,
          number: shared ? 0 : number,
          key,
          value: [value] as [unknown],
          at,
        })),
      )
      .onConflictDoUpdate({
        target: [lookups.repoId, lookups.number, lookups.key],
        set: { value: sql`excluded.value`, at: sql`excluded.at` },
        setWhere: sql`excluded.at >= at`,
      }),
  )
}

export function dropLookups(db: Db, { repoId, number }: PullKey): Write {
  return db.delete(lookups).where(and(eq(lookups.repoId, repoId), eq(lookups.number, number)))
}

/** The key of the lookup that says which account the App is. */
export const selfKey = (appId: string | undefined): string => `self:${appId}`

/** The App's login, if a pass in this repository has looked it up lately. */
export async function readOwnLogin(
  db: Db,
  repoId: number,
  appId: string | undefined,
): Promise<string | undefined> {
  const row = await db
    .select({ value: lookups.value })
    .from(lookups)
    .where(and(eq(lookups.repoId, repoId), eq(lookups.number, 0), eq(lookups.key, selfKey(appId))))
    .get()
  return (row?.value[0] as { login: string } | undefined)?.login
}
