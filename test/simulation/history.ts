// A history is plain data, so that it can be printed and shrunk.

import type { Answers } from '../github/state/unknowns.ts'
import type { BotName } from './hostile/cast.ts'

export type Kind = 'loop' | 'ordinary' | 'hostile' | 'base' | 'defects' | 'offers'

/** The settings that only a hostile history has. */
export interface Trust {
  bots: Partial<Record<BotName, 'clears' | 'blocks'>>
  /** Clearhead stops waiting for a bot that is unavailable. */
  proceed: boolean
  /** The reviewers are a team. */
  team?: boolean
  allowAuthor?: boolean
  /** An outsider's fork needs no person. */
  outsidersMerge?: boolean
  /** `alice` is in `ci.reporters`. */
  reporter?: boolean
  /** The policy has the scopes of hostile/scopes.ts. */
  scopes?: boolean
  /** CI is a required check run, a required status, or workflows that the policy does not name. */
  ci: 'run' | 'status' | 'unnamed'
}

interface CodexHabits {
  /** It takes its 👍 back at each push. */
  withdraws?: boolean
  /** It reviews no push, whatever the policy says. */
  deaf?: boolean
  /** CodeRabbit advises, and stands in for it. These are its first answers, and later ones are clean. */
  standIn?: ('clean' | 'finding')[]
}

export interface Policy {
  mode: 'merge' | 'check' | 'observe'
  approvals: number
  /** Blocks besides `do-not-merge`. */
  frozen?: boolean
  broken?: boolean
  /** `approvals` and `frozen` are set in a parent policy. */
  extends?: boolean
  settle: number
  method: 'squash' | 'merge' | 'rebase'
  maxRounds: number
  codex?: {
    role: 'clears' | 'blocks'
    onPush: boolean
    request: boolean
    proceed: boolean
  } & CodexHabits
  secondRead?: boolean
  updateBranch?: boolean
  updateEarly?: boolean
  sameFiles?: boolean
  /** Clearhead resolves the threads of Codex. */
  resolveFixed?: boolean
  /** Only what has the label `automerge` merges. */
  optIn?: boolean
  trust?: Trust
  /** There is a fixer, and a receiver of notifications. */
  loop?: boolean
}

/** In seconds. */
export const CODEX_TIMEOUT = 120

/** `both` is a comment and then a 👍, `echo` a 👍 and then a bare comment, and `mixed` a P2 and then a 👍. */
export type Answer =
  'thumbs-up' | 'named' | 'bare' | 'both' | 'echo' | 'mixed' | 'P1' | 'P2' | 'quota' | 'nothing'

export interface Setup {
  policy: Policy
  /** The checks that GitHub itself requires. With none, nothing but Clearhead guards the branch. */
  rules: { required: string[]; strict?: boolean; queue?: 'ALLGREEN' | 'HEADGREEN' }
  quirks: Partial<
    Record<'unknownMs' | 'activityLagMs' | 'checkLagMs' | 'threadLagMs' | 'mergeLagMs', number> &
      Answers & { largePull: number }
  >
  /** The most that one leg of a request takes, in milliseconds. */
  latency: number
  /** How each run of CI and each review by Codex turns out. Later ones pass. */
  ci: { colour: 'green' | 'red'; ms: number; wait?: 'queued' | 'approval' }[]
  reviews: { answer: Answer; ms: number }[]
}

/**
 * Where a step can lie in wait: at a read of a pull request that may merge; on the way to GitHub of
 * a check, the merge call or a branch's update; on the way back from that call or the fixer's; at any await.
 */
export type Moment =
  'run-read' | 'rerun' | 'clear-read' | 'check' | 'merge' | 'merged' | 'update' | 'fixer' | 'await'

export interface Fault {
  target: 'read' | 'check' | 'comment' | 'merge' | 'github' | 'database'
  /** A 502 before or after the effect; a timeout after it, or with the effect still to come. */
  how: 'before' | 'after' | 'silently' | 'late'
  skip: number
  times: number
}

export interface Step {
  /** Milliseconds since the step before. */
  after: number
  verb: string
  /** Which pull request, counted from 0 in the order of the script. */
  pull: number
  args: unknown[]
  ambush?: { moment: Moment; skip: number; stall: number }
}

export interface History {
  seed: number
  setup: Setup
  steps: Step[]
}

export function describe({ setup, steps }: History) {
  let time = 0
  const lines = steps.map(({ after, verb, pull, args, ambush }) => {
    time += after
    const words = args.map((arg) => JSON.stringify(arg)).join(' ')
    const when = ambush && `, at ${ambush.moment} ${ambush.skip + 1} (stalls ${ambush.stall} ms)`
    return `${(time / 1000).toFixed(1).padStart(7)} s  ${'ABCDE'[pull]}: ${verb} ${words}${when ?? ''}`
  })
  const settings = Object.entries(setup).map(([key, value]) => `  ${key}: ${JSON.stringify(value)}`)
  return [...settings, ...lines].join('\n')
}
