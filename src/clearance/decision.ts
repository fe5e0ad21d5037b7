/** The one value that the check run, comments, API, pages and command line all render. */
import type { Policy } from '../policy/index.ts'
import type { BotName } from '../reviewers/index.ts'
import type { Severity } from '../reviewers/types.ts'
import type { Account } from './inputs/account.ts'
import type { HeadSource } from './inputs/facts.ts'

export const GATE_IDS = [
  'policy',
  'ready',
  'labels',
  'hold',
  'body',
  'ci',
  'approval',
  'external-review',
  'findings',
  'rounds',
  'second-read',
  'mergeable',
  'settle',
] as const
export type GateId = (typeof GATE_IDS)[number]

export const STATES = ['escalated', 'blocked', 'waiting', 'cleared', 'merged', 'closed'] as const
export type State = (typeof STATES)[number]
export type Lane = 'internal' | 'external'

/** The policy that governs. While the file is broken, `policy` is the last valid one. */
export interface ActivePolicy {
  policy: Policy
  problem: string | null
}

export interface Gate {
  id: GateId
  status: 'pass' | 'wait' | 'fail' | 'off'
  reason: string
  next: string | null
}

export interface EvidenceHead {
  sha: string
  base: string
  arrived_at: string
  source: HeadSource
  pushed_by: string | null
}

export type SignalKind =
  'approval' | 'changes-requested' | 'clean' | 'findings' | 'progress' | 'unavailable' | 'request'

export interface EvidenceSignal {
  kind: SignalKind | 'labeled' | 'unlabeled'
  form: 'review' | 'comment' | 'reaction' | 'check' | 'label'
  by: string
  at: string
  /** The index in `heads` of the head that it belongs to, or that stood at the time. */
  head: number
  status: 'counted' | 'stale' | 'ambiguous' | 'ignored'
  note: string
  url: string | null
}

export interface EvidenceFinding {
  severity: Severity
  title: string
  by: string
  path: string | null
  blocking: boolean
  url: string | null
}

export interface Evidence {
  heads: EvidenceHead[]
  signals: EvidenceSignal[]
  /** The open ones, most severe first. */
  findings: EvidenceFinding[]
  open_threads: number
  /** What an owner's `release` would lift. */
  obstacles: string[]
  rounds: { used: number; allowed: number }
  second_read: { verdict: string; confidence: number; reason: string } | null
  override: { by: string; reason: string; waived: GateId[] } | null
  /** The Apps that raised findings and that the policy does not name. */
  other_apps?: string[]
  /** What awaited bots posted on this head that Clearhead could not read as any signal. */
  unrecognised?: { by: string; url: string | null }[]
  /** The closed pull requests whose obstacles still stand here. */
  inherited_from?: { number: number; url: string }[]
  /** A page's buttons send these back, so that a press acts only on what was shown. */
  marks?: string[]
}

/** Something that stands until its source or an owner's `release` lifts it. */
export interface Obstacle {
  key: string
  at: number
  text: string
  /** Of a hold: who gave it, and so may release it. */
  holder?: Account
}

/** A comment to post once. Each line is plain text. */
export interface Notice {
  key: string
  lines: string[]
}

/** What the coordinator should do about a decision. */
export interface Plan {
  /** When time alone will change the decision. */
  nextPassAt: number | null
  /** GitHub has not caught up with itself: look again shortly. */
  lagging: boolean
  /** Since when a reaction has been awaited. */
  pollSince: number | null
  passingSince: number | null
  ask: BotName[]
  /** The subject to put to the model. */
  question: string | null
  updateBranch: boolean
  /** It is cleared and Clearhead is to merge it, though GitHub may have refused before. */
  merge: boolean
  /** The names of the checks that matter (null: all of them), and of those still awaited. */
  checks: { matter: string[] | null; awaited: string[] }
  obstacles: Obstacle[]
  notices: Notice[]
}

export interface Decision {
  state: State
  lane: Lane
  head: { sha: string; arrived_at: string; source: HeadSource }
  gates: Gate[]
  auto_merge: { eligible: boolean; reason: string }
  /** The one thing to do next. */
  next: string | null
  evidence: Evidence
  plan: Plan
}

/** The part of a decision whose change earns a receipt, and that a replay must reproduce. */
export type Verdict = Pick<Decision, 'state' | 'lane' | 'head' | 'gates' | 'auto_merge'>

export function verdictOf({ state, lane, head, gates, auto_merge }: Verdict): Verdict {
  return { state, lane, head, gates, auto_merge }
}

/** A decision as the API serves it. */
export interface Status extends Omit<Decision, 'plan'> {
  number: number
  title: string
  url: string
  author: string
  base: string
  mode: Policy['mode']
  /** Why Clearhead cannot do its work right now. */
  problem: string | null
  /** Changes whenever the decision does. */
  revision: string
  decided_at: string
}
