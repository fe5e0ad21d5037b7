/** Defines what the doctor reads about a repository's setup, and the problems that it reports. */

import type { ActivePolicy } from '../clearance/inputs/active-policy.ts'
import type { Settings } from '../env.ts'
import type { Branch, Rule } from '../github/repo/rules.ts'

export type Read<T> = { value: T; failure?: undefined } | { value?: undefined; failure: string }

export interface Installation {
  permissions: Record<string, string | undefined>
  events: string[]
  suspended_at: string | null
  target_type: string
}

export interface RepoSettings {
  default_branch: string
  /** GitHub shows these three only to a token that can write contents. */
  allow_squash_merge?: boolean
  allow_merge_commit?: boolean
  allow_rebase_merge?: boolean
}

/** The protection of the default branch. `rules` is null if the GitHub plan has no rulesets. */
export interface Protection {
  base: string
  rules: Rule[] | null
  branch: Branch & { protection?: { enabled?: boolean } }
}

/** What Apps did on one pull request, taken from its stored status. */
export interface BotActivity {
  number: number
  /** The Apps that raised findings and that the policy did not name. */
  otherApps: string[]
  /** What awaited bots posted that Clearhead could not read. */
  unrecognised: { by: string; url: string | null }[]
}

export interface Setup {
  settings: Settings
  installation: Read<Installation>
  repository: Read<RepoSettings>
  protection: Read<Protection>
  activePolicy: Read<ActivePolicy>
  /** The policy's teams whose members cannot be listed. */
  hiddenTeams: Read<string[]>
  botActivity: Read<BotActivity[]>
  /** What a trial of the second read's model found. */
  modelProblem?: Problem | null
}

export interface Problem {
  id: string
  /** An error: Clearhead cannot do what the policy asks. A warning: there is a way around it. */
  level: 'error' | 'warning'
  problem: string
  fix: string
}

export interface Diagnosis {
  /** True if no problem is an error. */
  ok: boolean
  problems: Problem[]
}

export function error(id: string, problem: string, fix: string): Problem {
  return { id, level: 'error', problem, fix }
}

export function warning(id: string, problem: string, fix: string): Problem {
  return { id, level: 'warning', problem, fix }
}
