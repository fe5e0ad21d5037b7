/**
 * Records that someone with write access is waiting on a pull request. That is most likely its
 * author's agent, still at work, so the fixer stays away. Each wait under way has a row in `lookups`,
 * dated when it will run out, and one more row holds the time at which the last wait ended.
 */
import { and, eq, like, max } from 'drizzle-orm'
import type { Status } from '../core/decision.ts'
import { commit, type Db, type PullKey, type Write } from '../store/db.ts'
import { lookups } from '../store/schema.ts'
import type { Services } from './services.ts'

const ofPull = ({ repoId, number }: PullKey) =>
  and(eq(lookups.repoId, repoId), eq(lookups.number, number))

/** Runs `wait`, which lasts at most `seconds`. It costs nothing unless the policy has a fixer. */
export async function whileWriterWaits<T>(
  { db, now }: Services,
  key: PullKey,
  status: Status,
  seconds: number,
  wait: () => Promise<T>,
): Promise<T> {
  if (seconds === 0 || !status.evidence.fixer || !status.actor) return wait()
  const note = (name: string, at: number): Write =>
    db
      .insert(lookups)
      .values({ ...key, key: name, value: [null], at })
      .onConflictDoUpdate({ target: [lookups.repoId, lookups.number, lookups.key], set: { at } })
  const own = `wait:${crypto.randomUUID()}`
  await commit(db, [note(own, now() + seconds * 1000)])
  try {
    return await wait()
  } finally {
    const forget = db.delete(lookups).where(and(ofPull(key), eq(lookups.key, own)))
    await commit(db, [forget, note('wait:ended', now())])
  }
}

/** When the latest wait ended or will run out. It is 0 if there was none. */
export async function waitedUntil(db: Db, key: PullKey): Promise<number> {
  const row = await db
    .select({ at: max(lookups.at) })
    .from(lookups)
    .where(and(ofPull(key), like(lookups.key, 'wait:%')))
    .get()
  return row?.at ?? 0
}
