/**
 * How a status is stored. A merged pull request's never changes again and is kept for good, so it
 * is compressed. The few fields that SQL reads from merged pull requests stay beside it as JSON.
 */

import type { Status } from '../../core/decision.ts'
import type { Fact, FactKind, LeftBehind } from '../../core/inputs/facts.ts'
import { decodeStatus } from '../../receipts/decode.ts'
import { digest } from '../../util/digest.ts'
import { chunks } from '../../util/lists.ts'
import { compressJson, expandJson } from './compress.ts'

export function storeStatus(status: Status): string {
  if (status.state !== 'merged') return JSON.stringify(status)
  const { state, title, author } = status
  const { heads, signals, other_apps, unrecognised } = status.evidence
  const evidence = {
    heads: heads.map(({ arrived_at }) => ({ arrived_at })),
    signals: signals.map(({ kind, by, at, head, status }) => ({ kind, by, at, head, status })),
    ...(other_apps?.length && { other_apps }),
    ...(unrecognised?.length && { unrecognised }),
  }
  return JSON.stringify({ state, title, author, evidence, compressed: compressJson(status) })
}

export function loadStatus(stored: string): Status {
  const status: Status & { compressed?: string } = JSON.parse(stored)
  return decodeStatus(status.compressed ? expandJson(status.compressed) : status)
}

/** What a pull request leaves behind is kept for good. Format 2 stored it as plain JSON. */
export function loadLeftBehind(stored: string): LeftBehind {
  return stored.startsWith('{') ? JSON.parse(stored) : expandJson(stored)
}

// Once a merge has been judged, most of its facts are only history, so they are folded into a few
// compressed rows. Facts that say a command was run or a notice was posted keep their own rows.

export interface FoldedFacts {
  kind: 'folded'
  key: string
  compressed: string
}

const HISTORY: FactKind[] = [
  'post',
  'head',
  'base',
  'label',
  'standing',
  'resolution',
  'description',
  'result',
  'comparison',
  'thumb',
]
const FACTS_IN_A_ROW = 200

/** Gives the rows to store, and the keys of the facts that they replace. */
export function fold(facts: Fact[]): { rows: FoldedFacts[]; keys: string[] } {
  const history = facts.filter(({ kind }) => HISTORY.includes(kind))
  const rows = chunks(history, FACTS_IN_A_ROW).map((some): FoldedFacts => {
    const name = digest(some.map(({ key }) => key).join()).slice(0, 16)
    return { kind: 'folded', key: `folded:${name}`, compressed: compressJson(some) }
  })
  return { rows, keys: history.map(({ key }) => key) }
}

/** A redelivered webhook may store a folded fact again. As always, the first one under a key stands. */
export function unfold(rows: (Fact | FoldedFacts)[]): Fact[] {
  const folded = rows.flatMap((row) =>
    row.kind === 'folded' ? expandJson<Fact[]>(row.compressed) : [],
  )
  const seen = new Set<string>()
  return [...folded, ...rows.filter((row) => row.kind !== 'folded')].filter(
    ({ key }) => !seen.has(key) && seen.add(key),
  )
}
