import { mergeDemands } from '../../services/quota.ts'
import type { PendingWake } from '../state/memory.ts'

/** Joins a wake whose pass was put off with one that arrived meanwhile. */
export function mergeWakes(old: PendingWake, newer: PendingWake | undefined): PendingWake {
  if (!newer) return old
  const replaced = new Set(newer.finished.map(({ name }) => name))
  return {
    ...newer,
    dueAt: Math.min(old.dueAt, newer.dueAt),
    fresh: old.fresh || newer.fresh,
    retry: old.retry || newer.retry,
    since: Math.max(old.since ?? 0, newer.since ?? 0) || undefined,
    demand: mergeDemands(old.demand, newer.demand),
    finished: [...old.finished.filter(({ name }) => !replaced.has(name)), ...newer.finished],
    outsiders:
      old.outsiders === undefined ? newer.outsiders : old.outsiders + (newer.outsiders ?? 0),
    members: old.members ? [...new Set([...old.members, ...(newer.members ?? [])])] : newer.members,
    origin: newer.origin ?? old.origin,
  }
}
