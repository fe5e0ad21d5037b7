/** Branch rules, access and teams change without a webhook. They are read once for a whole repository. */

import { and, eq, inArray } from 'drizzle-orm'
import type { GitHub } from '../../github/client/client.ts'
import { onRefusal } from '../../github/client/errors.ts'
import type { Schema } from '../../github/client/schema.ts'
import { readRequired, readTeam } from '../../github/repo/rules.ts'
import type { Services } from '../../services/services.ts'
import { among } from '../../store/db.ts'
import { OPEN } from '../../store/pulls.ts'
import type { Repo } from '../../store/repos.ts'
import { pulls } from '../../store/schema.ts'
import { digestOfList, digestOfRequired, type Watched } from '../../store/watched.ts'
import { digest } from '../../util/digest.ts'

/** Stacked pull requests each have a base of their own, so only the most used bases are read. */
const MAX_BASES = 3
const MAX_TEAMS = 5
const MAX_WRITER_PAGES = 5

/**
 * Marks the pull requests that were decided on other settings, and gives a digest of the settings
 * and those pull requests. If that is `known`, they have been marked before, and a difference that a pass cannot mend costs nothing.
 * With `listsWriters`, it gives the writers even if no pull request depends on anyone's access.
 */
export async function compareSettings(
  { db }: Services,
  github: GitHub,
  repo: Repo,
  known: string | undefined,
  listsWriters: boolean,
): Promise<{ digest: string; marked: boolean; writers: string[] | null }> {
  const mine = and(inArray(pulls.state, OPEN), eq(pulls.repoId, repo.id))
  const rows = await db
    .select({ number: pulls.number, watched: pulls.watched })
    .from(pulls)
    .where(mine)
  const all = rows.flatMap(({ watched }) => watched ?? [])
  const name = { owner: repo.owner, repo: repo.name }

  const required = new Map<string, string | null>()
  for (const base of commonest(
    all.map((one) => one.base),
    MAX_BASES,
  )) {
    const checks = await readRequired(github, name, base).catch(onRefusal(null, 404))
    required.set(base, checks && digestOfRequired(checks))
  }
  const teams = new Map<string, string>()
  for (const team of commonest(
    all.flatMap((one) => Object.keys(one.teams)),
    MAX_TEAMS,
  ))
    teams.set(team, digestOfList(await readTeam(github, team)))
  const writers =
    listsWriters || all.some((one) => Object.keys(one.writers)[0])
      ? await github
          .list<Schema<'collaborator'>>(
            'GET /repos/{owner}/{repo}/collaborators',
            { ...name, permission: 'push' },
            MAX_WRITER_PAGES,
          )
          .then((list) => list.map(({ login }) => login.toLowerCase()))
          .catch(onRefusal(null, 403, 404, 413))
      : null

  const isOutdated = (one: Watched): boolean =>
    (required.get(one.base) ?? one.required) !== one.required ||
    Object.entries(one.teams).some(([team, was]) => (teams.get(team) ?? was) !== was) ||
    Object.entries(one.writers).some(([login, was]) => (writers?.includes(login) ?? was) !== was)
  const differing = rows
    .flatMap(({ number, watched }) => (watched && isOutdated(watched) ? number : []))
    .sort((a, b) => a - b)
  // Settings can change and change back between two sweeps, and a pass may have seen them meanwhile.
  const current = digest(JSON.stringify([[...required], [...teams], writers, differing])).slice(
    0,
    12,
  )
  const outdated = current === known ? [] : differing
  if (outdated[0]) {
    const listed = among(outdated)
    await db
      .update(pulls)
      .set({ due: true })
      .where(and(eq(pulls.repoId, repo.id), inArray(pulls.number, listed)))
  }
  return { digest: current, marked: outdated.length > 0, writers }
}

function commonest(values: string[], most: number): string[] {
  const counts = new Map<string, number>()
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1)
  const ranked = [...counts].sort(([, a], [, b]) => b - a).slice(0, most)
  return ranked.map(([value]) => value).sort()
}
