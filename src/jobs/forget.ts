/** Objects of pull requests that merged under an earlier release have no alarm to delete their storage by. */
import { and, eq, sql } from 'drizzle-orm'
import type { Services } from '../services/services.ts'
import { readCursor, saveCursor } from '../store/cursors.ts'
import type { PullKey } from '../store/db.ts'
import { pulls } from '../store/schema.ts'

type Cursor = PullKey & { done?: true }

const BATCH = 50

/** Goes through the merged pull requests once. */
export async function forgetMerged({ db, pull }: Services): Promise<void> {
  const from = (await readCursor<Cursor>(db, 'forget')) ?? { repoId: 0, number: 0 }
  if (from.done) return
  const later = sql`(repo_id, number) > (${from.repoId}, ${from.number})`
  const keys = await db
    .select({ repoId: pulls.repoId, number: pulls.number })
    .from(pulls)
    .where(and(eq(pulls.state, 'merged'), later))
    .orderBy(pulls.repoId, pulls.number)
    .limit(BATCH)
  await Promise.all(keys.map((key) => pull(key).forget()))
  await saveCursor(db, 'forget', keys[BATCH - 1] ?? { ...from, done: true })
}
