/** Waking many pull requests. What one invocation cannot reach stays marked as due. */
import { and, eq, inArray, sql } from 'drizzle-orm'
import { commit } from '../db/db.ts'
import { type Address, addressOf } from '../db/repos.ts'
import { pulls, repos } from '../db/schema.ts'
import { chunks } from '../util/chunks.ts'
import { messageOf, type Services } from './services.ts'
import type { Wake } from './wake.ts'

const BATCH = 25
const MAX_INSTALLATIONS = 100
/** Each costs two of the invocation's D1 queries. */
const MAX_WITHOUT_OBJECT = 2

export async function wakeNumbers(
  services: Services,
  address: Address,
  numbers: number[],
  how: Pick<Wake, 'fresh' | 'quiet' | 'background' | 'since'> = {},
): Promise<void> {
  for (const some of chunks(numbers, BATCH)) {
    await Promise.all(
      some.map((number) =>
        services.pull({ repoId: address.id, number }).wake({ address, number, ...how }),
      ),
    )
  }
}

/** Has the pull requests that are marked due woken, in one repository or in all. */
export async function wakeDue(services: Services, repoId?: number): Promise<void> {
  const installations = await services.db
    .selectDistinct({ id: repos.installationId })
    .from(pulls)
    .innerJoin(repos, eq(repos.id, pulls.repoId))
    .where(and(sql`due = 1`, repoId ? eq(pulls.repoId, repoId) : undefined))
    .limit(MAX_INSTALLATIONS)
  let unreachable = 0
  const tell = async ({ id }: { id: number }): Promise<void> => {
    try {
      await services.quota(id).wakeDue()
    } catch (error) {
      const problem = messageOf(error)
      services.log('object-unreachable', { object: `installation:${id}`, problem })
      if (unreachable++ < MAX_WITHOUT_OBJECT) await wakeSomeDue(services, id, services.now())
    }
  }
  await Promise.all(installations.map(tell))
}

/** Wakes one batch, and gives whether more may be left. A green check may be outdated, so those come first. */
export async function wakeSomeDue(
  services: Services,
  installationId: number,
  since: number,
): Promise<boolean> {
  const { db } = services
  const rows = await db
    .select({ repo: repos, number: pulls.number })
    .from(pulls)
    .innerJoin(repos, eq(repos.id, pulls.repoId))
    .where(and(sql`due = 1`, eq(repos.installationId, installationId)))
    .orderBy(sql`state != 'cleared'`, sql`outsider is 1`)
    .limit(BATCH)
  const byRepo = new Map<number, { address: Address; numbers: number[] }>()
  for (const { repo, number } of rows) {
    if (!byRepo.has(repo.id)) byRepo.set(repo.id, { address: addressOf(repo), numbers: [] })
    byRepo.get(repo.id)?.numbers.push(number)
  }
  for (const { address, numbers } of byRepo.values())
    await wakeNumbers(services, address, numbers, { since, background: true })
  await commit(
    db,
    [...byRepo].flatMap(([id, { numbers }]) =>
      chunks(numbers, 90).map((some) =>
        db
          .update(pulls)
          .set({ due: false })
          .where(and(eq(pulls.repoId, id), inArray(pulls.number, some))),
      ),
    ),
  )
  return rows.length === BATCH
}
