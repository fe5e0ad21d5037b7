/** Keeps the list of repositories true, in case an installation's webhook was lost or came out of order. */
import { and, eq, inArray, notInArray, type SQL, sql } from 'drizzle-orm'
import type { Budget } from '../github/client/client.ts'
import { OutOfRequests } from '../github/client/errors.ts'
import { messageOf, type Services } from '../services/services.ts'
import { readCursor, saveCursor } from '../store/cursors.ts'
import { among, commit, type Db, type Write } from '../store/db.ts'
import { markDue } from '../store/pulls.ts'
import { saveRepos } from '../store/repos.ts'
import { repos } from '../store/schema.ts'

/** The installation in hand, its next page, and the repositories on its pages so far. */
interface Cursor {
  installation: number
  page: number
  seen: number[]
  /** When the first of those pages was asked for. A repository known only since may be missing. */
  began: number
}

interface Listing {
  repositories: { id: number; name: string; owner: { login: string } }[]
}

export async function discover(services: Services, budget: Budget): Promise<void> {
  const { db, app, now, log } = services
  const asked = now()
  const all = await app
    .asApp(budget)
    .list<{ id: number; suspended_at: string | null }>('GET /app/installations', {})
  const ids = all.flatMap(({ id, suspended_at }) => (suspended_at ? [] : id)).sort((a, b) => a - b)
  const writes = deactivate(db, notInArray(repos.installationId, among(ids)), asked)

  const first = { page: 1, seen: [], began: asked }
  let cursor: Cursor = (await readCursor<Cursor>(db, 'discover')) ?? { installation: 0, ...first }
  for (const installationId of ids.filter((id) => id >= cursor.installation)) {
    if (installationId !== cursor.installation) cursor = { installation: installationId, ...first }
    const github = app.asInstallation(installationId, budget)
    try {
      for (let more = true; more; ) {
        const params = { per_page: 100, page: cursor.page }
        const { data, next } = await github.page<Listing>('GET /installation/repositories', params)
        const addresses = data.repositories.map(({ id, name, owner }) => ({
          id,
          installationId,
          owner: owner.login,
          name,
        }))
        const listed = addresses.map(({ id }) => id)
        const revived = db
          .select({ id: repos.id })
          .from(repos)
          .where(and(inArray(repos.id, among(listed)), eq(repos.active, false)))
        writes.push(markDue(db, revived), ...saveRepos(db, addresses, now()))
        cursor = { ...cursor, page: cursor.page + 1, seen: [...cursor.seen, ...listed] }
        more = !!next
      }
      const mine = eq(repos.installationId, installationId)
      writes.push(
        ...deactivate(db, and(mine, notInArray(repos.id, among(cursor.seen))), cursor.began),
      )
    } catch (error) {
      if (error instanceof OutOfRequests)
        return commit(db, [...writes, saveCursor(db, 'discover', cursor)])
      log('job-failed', {
        job: 'discover',
        installation: installationId,
        problem: messageOf(error),
      })
    }
  }
  await commit(db, [...writes, saveCursor(db, 'discover', { installation: 0, ...first })])
}

function deactivate(db: Db, where: SQL | undefined, listedAt: number): Write[] {
  const gone = and(where, eq(repos.active, true), sql`known_since < ${listedAt}`)
  return [
    markDue(db, db.select({ id: repos.id }).from(repos).where(gone)),
    db.update(repos).set({ active: false }).where(gone),
  ]
}
