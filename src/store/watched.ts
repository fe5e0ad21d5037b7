/** What the last pass saw of things that change without a webhook. The sweep compares it with GitHub. */
import type { RequiredCheck } from '../core/inputs/checks.ts'
import { type Snapshot, trunkOf } from '../core/inputs/snapshot.ts'
import { digest } from '../util/digest.ts'

export interface Watched {
  /** The digest of its check results and threads. */
  fingerprint: string
  base: string
  /** The digest of the base branch's required checks. */
  required: string
  /** Whether each account that matters has write access. */
  writers: Record<string, boolean>
  /** The digest of each team that the policy names. */
  teams: Record<string, string>
}

const MAX_ACCOUNTS = 30

export function watchedOf(fingerprint: string, snapshot: Snapshot): Watched {
  const { pull, required, access, teams } = snapshot
  const writers = Object.entries(access)
    .map(([login, level]) => [login, level === 'write' || level === 'admin'] as const)
    .sort(([a, first], [b, second]) => +second - +first || (a < b ? -1 : 1))
  return {
    fingerprint,
    base: trunkOf(pull),
    required: digestOfRequired(required),
    writers: Object.fromEntries(writers.slice(0, MAX_ACCOUNTS)),
    teams: Object.fromEntries(
      Object.entries(teams).map(([team, all]) => [team, digestOfList(all)]),
    ),
  }
}

export function digestOfRequired(required: RequiredCheck[]): string {
  return digestOfList(required.map(({ name, app }) => `${name}:${app}`))
}

export function digestOfList(list: string[] | null): string {
  return digest(JSON.stringify(list && [...list].sort())).slice(0, 12)
}
