/** What is known about a pull request before any review, finding or scope has been judged. */
import type { Policy } from '../policy/index.ts'
import type { Comparisons } from './heads/comparisons.ts'
import type { Heads } from './heads/heads.ts'
import type { FactOf, Ledger } from './inputs/facts.ts'
import type { Releases } from './inputs/obstacle.ts'
import type { PostRecord } from './inputs/records.ts'
import type { Snapshot } from './inputs/snapshot.ts'
import type { Trust } from './trust/trust.ts'

/** The first part of a `GateContext`. The code that works out the rest starts from it. */
export interface Basics extends Releases {
  policy: Policy
  snapshot: Snapshot
  ledger: Ledger
  now: number
  heads: Heads
  trust: Trust
  records: Map<string, PostRecord>
  /** The commands that were obeyed. */
  commands: FactOf<'command'>[]
  comparisons: Comparisons
}
