/** Waking many pull requests. What one invocation cannot reach stays marked for the sweep. */
import { and, eq, inArray, sql } from 'drizzle-orm'
import { commit } from '../db/db.ts'
import { type Address, addressOf } from '../db/repos.ts'
import { pulls, repos } from '../db/schema.ts'
import { chunks } from '../util/chunks.ts'
import type { Services } from './services.ts'
import type { Wake } from './wake.ts'

/** Well inside the 1,000 calls to Cloudflare's own services that one invocation may make. */
export const MAX_WAKES = 300

export async function wakeNumbers(
  services: Services,
  address: Address,
  numbers: number[],
  how: Pick<Wake, 'fresh' | 'quiet'> = {},
): Promise<void> {
  for (const some of chunks(numbers, 25)) {
    await Promise.all(
      some.map((number) =>
        services.pull({ repoId: address.id, number }).wake({ address, number, ...how }),
      ),
    )
  }
}

/** Wakes the pull requests marked due, in one repository or in all. */
export async function wakeDue(services: Services, repoId?: number): Promise<void> {
  const { db } = services
  const rows = await db
    .select({ repo: repos, number: pulls.number })
    .from(pulls)
    .innerJoin(repos, eq(repos.id, pulls.repoId))
    .where(and(sql`due = 1`, repoId ? eq(pulls.repoId, repoId) : undefined))
    .limit(MAX_WAKES)
  const byRepo = new Map<number, { address: Address; numbers: number[] }>()
  for (const { repo, number } of rows) {
    if (!byRepo.has(repo.id)) byRepo.set(repo.id, { address: addressOf(repo), numbers: [] })
    byRepo.get(repo.id)?.numbers.push(number)
  }
  for (const { address, numbers } of byRepo.values())
    await wakeNumbers(services, address, numbers, { fresh: true })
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
}
