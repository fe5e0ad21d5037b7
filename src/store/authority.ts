/** Grants of review rounds, and owners' judgements. Both span a repository's pull requests. */
import { and, desc, eq, getTableColumns, isNull, type SQL, sql } from 'drizzle-orm'
import type { Db, Write } from './db.ts'
import { grants, judgements, spends } from './schema.ts'

export type Grant = typeof grants.$inferSelect & { spent: number }

const withSpent = {
  ...getTableColumns(grants),
  spent: sql<number>`(select count(*) from spends where grant_id = grants.id)`.as('spent'),
}
const NEWEST_FIRST = [desc(grants.at), desc(grants.id)]

export function addGrant(db: Db, grant: typeof grants.$inferInsert): Write {
  return db.insert(grants).values(grant).onConflictDoNothing()
}

/** The latest grant of each delegate, expired, spent and revoked ones included. */
export function listGrants(db: Db, repoId: number): Promise<Grant[]> {
  // Steps from one delegate to the next in the index, past each one's earlier grants.
  const latest = sql`id in (with recursive delegates(one) as (
      select min(delegate_id) from grants where repo_id = ${repoId}
      union all select (select min(delegate_id) from grants where repo_id = ${repoId} and delegate_id > one)
        from delegates where one is not null)
    select (select id from grants where repo_id = ${repoId} and delegate_id = one
      order by at desc, id desc limit 1) from delegates)`
  return db
    .select(withSpent)
    .from(grants)
    .where(latest)
    .orderBy(...NEWEST_FIRST)
}

/**
 * Spends one round in one statement, so two pull requests cannot both take the last.
 * A retry of the same command finds its own spend.
 */
export async function spendRound(
  db: Db,
  repoId: number,
  command: { key: string; delegateId: number; at: number },
  now: number,
): Promise<{ spent: boolean; grant: Grant | undefined }> {
  const { key, delegateId, at } = command
  const mine = and(eq(grants.repoId, repoId), eq(grants.delegateId, delegateId))
  const [, [paying], [latest]] = await db.batch([
    db
      .insert(spends)
      .select(
        sql`select ${repoId}, ${key}, id
          from (select * from grants where ${mine} order by at desc, id desc limit 1) as latest
          where at <= ${at} and expires_at > ${now}
            and rounds > (select count(*) from spends where grant_id = latest.id)`,
      )
      .onConflictDoNothing(),
    db
      .select(withSpent)
      .from(grants)
      .where(sql`id = (select grant_id from spends where repo_id = ${repoId} and key = ${key})`),
    db
      .select(withSpent)
      .from(grants)
      .where(mine)
      .orderBy(...NEWEST_FIRST)
      .limit(1),
  ])
  return { spent: !!paying, grant: paying ?? latest }
}

const lastNumbered = (repoId: number): SQL =>
  sql`coalesce((select max(nth) from judgements where repo_id = ${repoId}), 0)`

/** One row, with how many heads the owners have judged. It does not read every judgement. */
export function selectJudged(db: Db, repoId: number) {
  return db
    .select({ judged: sql<number>`count(*) + ${lastNumbered(repoId)}`.as('judged') })
    .from(judgements)
    .where(and(eq(judgements.repoId, repoId), isNull(judgements.nth)))
}

/** A later call on the same head replaces the earlier, and is set against the same decision. */
export function addJudgement(db: Db, judgement: typeof judgements.$inferInsert): Write {
  const { call, by, at } = judgement
  return db
    .insert(judgements)
    .values({ ...judgement, nth: sql`${lastNumbered(judgement.repoId)} + 1` })
    .onConflictDoUpdate({
      target: [judgements.repoId, judgements.number, judgements.sha],
      set: { call, by, at },
    })
}
