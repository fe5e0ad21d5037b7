/** Waking many pull requests. What one invocation cannot reach stays marked as due. */
import { and, between, eq, inArray, sql } from 'drizzle-orm'
import { listBases } from '../store/bases.ts'
import { saveCursor } from '../store/cursors.ts'
import { commit, type Db, type Write } from '../store/db.ts'
import { type Address, addressOf } from '../store/repos.ts'
import { cursors, pulls, repos } from '../store/schema.ts'
import { chunks } from '../util/lists.ts'
import { messageOf, type Services } from './services.ts'
import type { Wake } from './wake.ts'

const BATCH = 25
const MAX_INSTALLATIONS = 100
/** With an installation's id, the cursor that holds the batch which is being woken. */
const IN_HAND = 'waking:'

type Batch = { address: Address; numbers: number[] }[]
type How = Pick<Wake, 'fresh' | 'quiet' | 'background' | 'since'>

export async function wakeNumbers(
  services: Services,
  address: Address,
  numbers: number[],
  how: How = {},
): Promise<void> {
  for (const some of chunks(numbers, BATCH)) {
    await Promise.all(
      some.map((number) =>
        services.pull({ repoId: address.id, number }).wake({ address, number, ...how }),
      ),
    )
  }
}

/** As `wakeNumbers`, but one object's failure stops no other wake. Gives the numbers that were not woken. */
export async function wakeEach(
  services: Services,
  address: Address,
  numbers: number[],
  how: How,
): Promise<number[]> {
  const failed: number[] = []
  const wake = (number: number): Promise<void> =>
    wakeNumbers(services, address, [number], how).catch((error: unknown) => {
      const object = `${address.id}/${number}`
      services.log('object-unreachable', { object, problem: messageOf(error) })
      failed.push(number)
    })
  for (const some of chunks(numbers, BATCH)) await Promise.all(some.map(wake))
  return failed
}

/** Has the pull requests that are marked due woken, in one repository or in all. */
export async function wakeDue(services: Services, repoId?: number): Promise<void> {
  const { db } = services
  const [marked, inHand] = await db.batch([
    db
      .selectDistinct({ id: repos.installationId })
      .from(pulls)
      .innerJoin(repos, eq(repos.id, pulls.repoId))
      .where(and(sql`due = 1`, repoId ? eq(pulls.repoId, repoId) : undefined))
      .limit(MAX_INSTALLATIONS),
    db
      .select({ job: cursors.job })
      .from(cursors)
      .where(between(cursors.job, IN_HAND, `${IN_HAND}~`))
      .limit(MAX_INSTALLATIONS),
  ])
  const installations = new Set([
    ...marked.map(({ id }) => id),
    ...inHand.map(({ job }) => Number(job.slice(IN_HAND.length))),
  ])
  // The marks stay, so the cron's next run tells an object that does not answer now.
  const tell = async (id: number): Promise<void> => {
    try {
      await services.quota(id).wakeDue()
    } catch (error) {
      const problem = messageOf(error)
      services.log('object-unreachable', { object: `installation:${id}`, problem })
    }
  }
  await Promise.all([...installations].map(tell))
}

/**
 * Wakes one batch. `more` may be left, or it is `stuck` because nothing in the batch could be woken.
 *
 * The marks are cleared before the wakes, so that a mark which is made meanwhile stays. The same
 * transaction notes the batch under a cursor, where the next call finds it if this one is cut off.
 */
export async function wakeSomeDue(
  services: Services,
  installationId: number,
  since: number,
): Promise<'done' | 'more' | 'stuck'> {
  const { db } = services
  const job = `${IN_HAND}${installationId}`
  const [[cutOff], rows] = await db.batch([
    db.select().from(cursors).where(eq(cursors.job, job)),
    db
      .select({ repo: repos, number: pulls.number })
      .from(pulls)
      .innerJoin(repos, eq(repos.id, pulls.repoId))
      .where(and(sql`due = 1`, eq(repos.installationId, installationId)))
      // A green check may be outdated, so those come first.
      .orderBy(sql`state != 'cleared'`, sql`outsider is 1`)
      .limit(BATCH),
  ])
  const batch = (cutOff?.cursor as Batch | undefined) ?? batchOf(rows)
  if (batch.length === 0) return 'done'
  if (!cutOff) await commit(db, [saveCursor(db, job, batch), ...setDue(db, batch, false)])

  const failed: Batch = []
  for (const { address, numbers } of batch) {
    const how = { since, background: true }
    failed.push({ address, numbers: await wakeEach(services, address, numbers, how) })
  }
  await commit(db, [...setDue(db, failed, true), db.delete(cursors).where(eq(cursors.job, job))])
  if (sizeOf(failed) === sizeOf(batch)) return 'stuck'
  return cutOff || sizeOf(failed) > 0 || rows.length === BATCH ? 'more' : 'done'
}

function batchOf(rows: { repo: Address; number: number }[]): Batch {
  const byRepo = new Map<number, Batch[number]>()
  for (const { repo, number } of rows) {
    if (!byRepo.has(repo.id)) byRepo.set(repo.id, { address: addressOf(repo), numbers: [] })
    byRepo.get(repo.id)?.numbers.push(number)
  }
  return [...byRepo.values()]
}

function sizeOf(batch: Batch): number {
  return batch.reduce((sum, { numbers }) => sum + numbers.length, 0)
}

function setDue(db: Db, batch: Batch, due: boolean): Write[] {
  return batch
    .filter(({ numbers }) => numbers.length > 0)
    .map(({ address, numbers }) =>
      db
        .update(pulls)
        .set({ due })
        .where(and(eq(pulls.repoId, address.id), inArray(pulls.number, numbers))),
    )
}

// Tells everyone whom a freeze concerns, once it or its end is stored.

export async function announceFreeze(
  services: Services,
  repoId: number,
  bases: string[],
): Promise<void> {
  const announce = (name: string): Promise<void> =>
    services
      .base({ repoId, name })
      .announce({ about: 'freeze' })
      // The object also reads the freezes every few minutes, and no merge relies on its knowing of one.
      .catch((error: unknown) =>
        services.log('object-unreachable', {
          object: `base:${repoId}:${name}`,
          problem: messageOf(error),
        }),
      )
  await Promise.all((await listBases(services.db, repoId, bases)).map(announce))
  await wakeDue(services, repoId)
}
