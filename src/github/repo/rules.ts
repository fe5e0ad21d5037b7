/** What GitHub's own settings say: required checks, access and teams. */

import type { RequiredCheck } from '../../core/inputs/checks.ts'
import type { Access, Snapshot } from '../../core/inputs/snapshot.ts'
import { allFinished } from '../../util/lists.ts'
import type { GitHub, RepoName } from '../client/client.ts'
import { isRefusal, onRefusal } from '../client/errors.ts'
import type { Schema } from '../client/schema.ts'

/** A rule of any type. GitHub publishes a union, which is flattened here to the parameters in use. */
export interface Rule {
  type: Schema<'repository-rule-detailed'>['type']
  parameters?: {
    required_status_checks?: Schema<'repository-rule-params-status-check-configuration'>[]
    strict_required_status_checks_policy?: boolean
    allowed_merge_methods?: string[]
  }
}

export type Branch = Partial<Pick<Schema<'branch-with-protection'>, 'protected' | 'protection'>>

/** GitHub's schema types `permission` as any string, although it documents only these values. */
type Collaborator = Schema<'repository-collaborator-permission'> & { permission: Access }

/** Null where the plan cannot have rules. Any other refusal is an error, never "no rules". */
export async function readRules(
  github: GitHub,
  name: RepoName,
  branch: string,
): Promise<Rule[] | null> {
  try {
    return await github.list<Rule>('GET /repos/{owner}/{repo}/rules/branches/{branch}', {
      ...name,
      branch,
    })
  } catch (error) {
    if (isRefusal(error, 403) && /upgrade/i.test(error.apiMessage)) return null
    throw error
  }
}

export function readBranch(github: GitHub, name: RepoName, branch: string): Promise<Branch> {
  return github.rest('GET /repos/{owner}/{repo}/branches/{branch}', { ...name, branch })
}

export function requiredBy(rules: Rule[] | null, { protection }: Branch): RequiredCheck[] {
  const pin = (app?: number | null): number | null => (app && app > 0 ? app : null)
  const classic = protection?.required_status_checks
  const enforced = classic?.enforcement_level === 'off' ? undefined : classic
  return [
    ...(rules ?? [])
      .flatMap((rule) => rule.parameters?.required_status_checks ?? [])
      .map((check) => ({ name: check.context, app: pin(check.integration_id) })),
    ...(enforced?.checks ?? []).map((check) => ({ name: check.context, app: pin(check.app_id) })),
    ...(enforced?.contexts ?? []).map((name) => ({ name, app: null })),
  ]
}

/** Whether classic protection wants branches up to date is hidden from the App. */
export function trainPreventedBy(rules: Rule[] | null): 'queue' | 'strict' | null {
  if (rules?.some(({ type }) => type === 'merge_queue')) return 'queue'
  const isStrict = ({ parameters }: Rule): boolean =>
    !!parameters?.strict_required_status_checks_policy && !!parameters.required_status_checks?.[0]
  return rules?.some(isStrict) ? 'strict' : null
}

export interface BranchRules {
  required: RequiredCheck[]
  restricted?: Snapshot['restricted']
}

export async function readBranchRules(
  github: GitHub,
  name: RepoName,
  base: string,
): Promise<BranchRules> {
  const [rules, branch] = await allFinished([
    readRules(github, name, base),
    readBranch(github, name, base),
  ])
  const required = requiredBy(rules, branch)
  if (rules?.some(({ type }) => type === 'update')) return { required, restricted: 'rule' }
  return branch.protection?.enabled ? { required, restricted: 'hidden' } : { required }
}

export async function readRequired(
  github: GitHub,
  name: RepoName,
  base: string,
): Promise<RequiredCheck[]> {
  return (await readBranchRules(github, name, base)).required
}

/** Null when there is no such account. */
export function readCollaborator(
  github: GitHub,
  name: RepoName,
  login: string,
): Promise<Collaborator | null> {
  return github
    .rest<Collaborator>('GET /repos/{owner}/{repo}/collaborators/{login}/permission', {
      ...name,
      login,
    })
    .catch(onRefusal(null, 404))
}

/** The logins, in lower case, that were given at least this permission. Null if there are too many. */
export function readCollaborators(
  github: GitHub,
  name: RepoName,
  permission: 'pull' | 'push',
  maxPages: number,
): Promise<string[] | null> {
  const route = 'GET /repos/{owner}/{repo}/collaborators'
  return github
    .list<Schema<'collaborator'>>(route, { ...name, permission }, maxPages)
    .then((all) => all.map(({ login }) => login.toLowerCase()))
    .catch(onRefusal(null, 413))
}

/** Null when the team is missing or hidden. Asking about one member would give 404 for both. */
export function readTeam(github: GitHub, team: string): Promise<string[] | null> {
  const [org, slug] = team.slice(1).split('/')
  return github
    .list<Schema<'simple-user'>>('GET /orgs/{org}/teams/{slug}/members', { org, slug })
    .then((members) => members.map((member) => member.login.toLowerCase()))
    .catch(onRefusal(null, 403, 404, 413))
}

export function readAppId(github: GitHub, login: string): Promise<number | null> {
  return github
    .rest<NonNullable<Schema<'integration'>>>('GET /apps/{slug}', {
      slug: login.replace(/\[bot\]$/, ''),
    })
    .then((app) => app.id)
    .catch(onRefusal(null, 403, 404))
}
