/** What GitHub shows of CI on a head. */
import type { Account } from './account.ts'

export interface Check {
  kind: 'run' | 'status'
  id: number
  name: string
  /** The App behind it. For a status it is looked up only where a rule pins one. */
  app: number | null
  /** Runs with one name and one origin replace each other; others stand side by side. */
  origin: string
  suite: number | null
  /** In lower case; null until it has finished. */
  conclusion: string | null
  title: string
  by: Account
  startedAt: number | null
  completedAt: number | null
}

export interface RequiredCheck {
  name: string
  app: number | null
}

/** The part of a snapshot that is about CI. */
export interface CiEvidence {
  /** Null when GitHub's answer was about another commit. */
  checks: Check[] | null
}
