/** Defines what the doctor reads about a repository's setup, and the problems that it reports. */

import type { ActivePolicy } from '../core/inputs/snapshot.ts'
import type { Settings } from '../env.ts'
import type { GitHub } from '../github/client/client.ts'
import type { Schema } from '../github/client/schema.ts'
import type { PolicyFile, ResolvedPolicy } from '../github/repo/policy-file.ts'
import type { Branch, Rule } from '../github/repo/rules.ts'
import type { Advice } from '../github/setup/advice.ts'
import type { NotifyFailure } from '../store/cursors.ts'
import type { FlakyCheck } from '../store/flakes.ts'
import type { TrainSetup } from './train/read.ts'

export type Read<T> =
  { value: T; failure?: undefined } | { value?: undefined; failure: string; advice?: Advice | null }

export interface Installation {
  permissions: Record<string, string | undefined>
  events: string[]
  suspended_at: string | null
  target_type: string
  html_url?: string
  app_slug?: string
  account?: { login?: string } | null
}

export interface RepoSettings {
  default_branch: string
  html_url?: string
  /** GitHub shows these three only to a token that can write contents. */
  allow_squash_merge?: boolean
  allow_merge_commit?: boolean
  allow_rebase_merge?: boolean
}

/** The protection of the default branch. `rules` is null if the GitHub plan has no rulesets. */
export interface Protection {
  base: string
  rules: Rule[] | null
  /** Null in a repository that has no commits. */
  branch: (Branch & { protection?: { enabled?: boolean } }) | null
}

/** What Apps did on one pull request, taken from its stored status. */
export interface BotActivity {
  number: number
  /** The Apps that raised findings and that the policy did not name. */
  otherApps: string[]
  /** What awaited bots posted that Clearhead could not read. */
  unrecognised: { by: string; url: string | null }[]
}

/** Logins are in lower case. */
export interface People {
  /** Everyone with write access. Null if there are too many to list. */
  writers: string[] | null
  /** The people whom the policy names, and who have no account or no write access. */
  powerless: string[]
}

export interface Setup {
  settings: Settings
  installation: Read<Installation>
  repository: Read<RepoSettings>
  protection: Read<Protection>
  activePolicy: Read<
    ActivePolicy &
      Partial<Pick<ResolvedPolicy, 'source' | 'parent' | 'fullProblem' | 'brokenInParent'>>
  >
  /** The policy's teams whose members cannot be listed. */
  hiddenTeams: Read<string[]>
  botActivity: Read<BotActivity[]>
  flakes?: Read<FlakyCheck[]>
  notifyFailure?: NotifyFailure | null
  policyFile?: Read<PolicyFile>
  people?: Read<People>
  /** What the Worker answered to the latest webhooks, newest first. */
  deliveries?: Read<number[]>
  /** What a trial of the second read's model found. */
  modelProblem?: Problem | null
  /** The bases whose runs go one at a time, because they cancelled each other. */
  oneAtATime?: Read<string[]>
  /** Null if the policy has no train. */
  train?: Read<TrainSetup | null>
}

export interface Problem {
  id: string
  /** An error: Clearhead cannot do what the policy asks. A warning: there is a way around it. */
  level: 'error' | 'warning'
  problem: string
  fix: string
  /** What to write into the file that `fix` names. */
  lines?: string[]
  /** The page on GitHub where it is fixed. */
  url?: string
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

// Checks GitHub's own log of the webhooks that it sent, which shows what the Worker answered.

/** This many failures in a row are more than a passing outage. */
const STREAK = 3

/** The HTTP statuses of the latest deliveries for this installation or the whole App, newest first. */
export async function readDeliveries(asApp: GitHub, installationId: number): Promise<number[]> {
  const latest = await asApp.rest<Schema<'hook-delivery-item'>[]>('GET /app/hook/deliveries', {
    per_page: 30,
  })
  return latest
    .filter(({ installation_id: id }) => id === null || id === installationId)
    .map(({ status_code }) => status_code)
}

export function* deliveryProblems(statuses: number[]): Generator<Problem> {
  const failed = statuses.slice(0, STREAK).filter((status) => status < 200 || status >= 300)
  if (statuses[0] === 401) {
    yield error(
      'webhook-secret',
      "The Worker refused GitHub's latest webhook, because its signature did not match.",
      "Give the App's webhook secret and the Worker's GITHUB_WEBHOOK_SECRET the same value. This problem clears with the next delivery.",
    )
  } else if (failed.length === STREAK) {
    yield error(
      'webhook',
      `GitHub's latest ${STREAK} webhooks failed, the last one with ${failed[0] ? `status ${failed[0]}` : 'no answer'}.`,
      "Check that the App's webhook URL is the Worker's address followed by /webhook, and that /health is ok.",
    )
  }
}
