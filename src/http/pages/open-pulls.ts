/** The open pull requests of many repositories, cut down in D1 to what a list shows. */

import { and, asc, desc, eq, inArray, isNotNull, sql } from 'drizzle-orm'
import { settleGate } from '../../clearance/gates/settle.ts'
import type { State } from '../../clearance/inputs/state.ts'
import type { Db } from '../../db/db.ts'
import { OPEN } from '../../db/pulls.ts'
import { pulls, repos } from '../../db/schema.ts'

export interface RepoLine {
  id: number
  owner: string
  name: string
  open: number
  escalated: number
}

export interface PullLine {
  owner: string
  name: string
  number: number
  since: number
  title: string
  author: string
  next: string
  /** The reason of the gate that `next` comes from. */
  why: string | null
  /** The ids of the gates that hold it, joined by spaces. */
  gates: string | null
}

export interface Group {
  state: State
  total: number
  lines: PullLine[]
}

/** Twenty requests to GitHub. Those with the most to show come first. */
export const MAX_REPOS = 2000
const MAX_LINES = 50

export function listRepos(db: Db): Promise<RepoLine[]> {
  const open = sql<number>`count(${pulls.status})`
  const escalated = sql<number>`count(iif(${pulls.state} = 'escalated', 1, null))`
  return db
    .select({ id: repos.id, owner: repos.owner, name: repos.name, open, escalated })
    .from(repos)
    .leftJoin(pulls, and(eq(pulls.repoId, repos.id), inArray(pulls.state, OPEN)))
    .where(eq(repos.active, true))
    .groupBy(repos.id)
    .orderBy(desc(escalated), desc(open), asc(repos.slug))
    .limit(MAX_REPOS + 1)
}

/** One group for each open state, most urgent first, and in each the longest wait first. */
export function listOpen(db: Db, repoIds: number[]): Promise<Group[]> {
  const groupOf = async (state: State): Promise<Group> => {
    const lines = await db
      .select({
        owner: repos.owner,
        name: repos.name,
        number: pulls.number,
        since: pulls.since,
        title: sql<string>`status ->> 'title'`,
        author: sql<string>`status ->> 'author'`,
        next: sql<string>`coalesce(status ->> 'next', status ->> '$.auto_merge.reason')`,
        why: sql<string | null>`(select value ->> 'reason' from json_each(status, '$.gates')
          where value ->> 'next' = status ->> 'next')`,
        gates: sql<string | null>`(select group_concat(value ->> 'id', ' ')
          from json_each(status, '$.gates')
          where value ->> 'status' = ${state === 'waiting' ? 'wait' : 'fail'} and value ->> 'id' != ${settleGate.id})`,
        total: sql<number>`count(*) over ()`,
      })
      .from(pulls)
      .innerJoin(repos, eq(repos.id, pulls.repoId))
      .where(
        and(
          eq(pulls.state, state),
          isNotNull(pulls.status),
          // D1 binds at most 100 parameters.
          sql`${pulls.repoId} in (select value from json_each(${JSON.stringify(repoIds)}))`,
        ),
      )
      .orderBy(asc(pulls.since), asc(pulls.number))
      .limit(MAX_LINES)
    return { state, total: lines[0]?.total ?? 0, lines }
  }
  return Promise.all(OPEN.map(groupOf))
}
