/** Reads what the API and the page show of a base branch. It asks GitHub nothing. */

import type { BaseSummary } from '../../services/base.ts'
import { describeBase } from '../../services/describe-base.ts'
import type { Services } from '../../services/services.ts'
import { listBases, readTitles } from '../../store/bases.ts'
import { type FreezeRow, selectFreezes } from '../../store/freezes.ts'
import { iso } from '../../text/words.ts'

export interface ShownFreeze {
  base: string
  via: FreezeRow['via']
  /** A login, or the key under which the API made it. */
  by: string
  reason: string
  at: string
  expires_at: string | null
}

export interface BaseStatus extends BaseSummary {
  name: string
  /** False if the base has no object. Only its freezes are known then. */
  tracked: boolean
  freezes: ShownFreeze[]
  /** The title of each pull request that the other fields name, by number. */
  titles: Record<string, string>
}

/** What D1 holds about a repository's bases. */
export interface BaseIndex {
  repoId: number
  tracked: string[]
  freezes: FreezeRow[]
}

export async function readBaseIndex({ db, now }: Services, repoId: number): Promise<BaseIndex> {
  const [tracked, freezes] = await Promise.all([
    listBases(db, repoId),
    selectFreezes(db, repoId, now()),
  ])
  return { repoId, tracked, freezes }
}

/** The bases that have an object or a freeze, in order. */
export function namesIn({ tracked, freezes }: BaseIndex): string[] {
  return [...new Set([...tracked, ...freezes.map(({ base }) => base)])].sort()
}

export function shownFreeze({ base, via, by, reason, at, expiresAt }: FreezeRow): ShownFreeze {
  const expires_at = expiresAt === null ? null : iso(expiresAt)
  return { base, via, by, reason, at: iso(at), expires_at }
}

export async function readBaseStatus(
  services: Services,
  index: BaseIndex,
  name: string,
): Promise<BaseStatus> {
  return (await readBaseStatuses(services, index, [name]))[0] as BaseStatus
}

export async function readBaseStatuses(
  services: Services,
  { repoId, tracked: listed, freezes }: BaseIndex,
  names: string[],
): Promise<BaseStatus[]> {
  const bases = await Promise.all(
    names.map(async (name) => {
      const tracked = listed.includes(name)
      const summary = await describeBase(services, { repoId, name, tracked })
      const own = freezes.filter(({ base }) => base === name).map(shownFreeze)
      return { name, tracked, freezes: own, ...summary }
    }),
  )
  const titles = await readTitles(services.db, repoId, [...new Set(bases.flatMap(numbersIn))])
  return bases.map((base) => ({
    ...base,
    titles: Object.fromEntries(
      numbersIn(base).flatMap((number) => {
        const title = titles.get(number)
        return title ? [[number, title]] : []
      }),
    ),
  }))
}

/** The number in an entry of `merges_since_green`. Null if the entry is a commit. */
export function numberOfMerge(merge: string): number | null {
  return /^#\d+$/.test(merge) ? Number(merge.slice(1)) : null
}

function numbersIn(summary: BaseSummary): number[] {
  const { health, runs, line, set_aside, update_turn: turn, recent } = summary
  return [
    ...health.merges_since_green.flatMap((merge) => numberOfMerge(merge) ?? []),
    ...[...runs.flatMap(({ members }) => members), ...line, ...set_aside].map(
      ({ number }) => number,
    ),
    ...(turn ? [turn.number, ...turn.waiting] : []),
    ...recent.flatMap(({ members }) => members),
  ]
}
