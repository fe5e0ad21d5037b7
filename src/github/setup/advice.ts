/** Turns GitHub's refusals into their cause and fix. Statuses and the doctor use the same words. */
import { GitHubError } from '../client/errors.ts'
import { PERMISSIONS, WORKFLOWS } from './manifest.ts'

export interface Advice {
  kind: 'credentials' | 'permissions' | 'push-restricted' | 'stack-queue'
  cause: string
  fix: string
}

export const GRANT_PERMISSION =
  'Add that under "Permissions & events" in the App\'s settings, then accept the change on the installation.'
export const ALLOW_PUSHES =
  'Add the App to the list of those who may push, or to the bypass list of a ruleset that holds only that restriction.'

/** GraphQL names only the field that it refused. */
const FIELD_NEEDS: Record<string, string> = {
  statusCheckRollup: 'Checks: read or Commit statuses: read',
  enqueuePullRequest: 'Contents: write',
  dequeuePullRequest: 'Contents: write',
  revertPullRequest: 'Contents: write',
  commits: 'Contents: read',
  object: 'Contents: read',
  defaultBranchRef: 'Contents: read',
  pullRequest: 'Pull requests: read',
}

export function adviceFor(error: unknown): Advice | null {
  return error instanceof GitHubError && !error.retryAt
    ? adviceOn(error.apiMessage, error.denied)
    : null
}

/** `denied` is what `GitHubError` holds under that name. */
export function adviceOn(message: string, denied = ''): Advice | null {
  if (/JSON web token could not be decoded/i.test(message)) {
    return {
      kind: 'credentials',
      cause: 'GITHUB_PRIVATE_KEY is not a key of the App that GITHUB_APP_ID names.',
      fix: 'Generate a private key in the App\'s settings, and run "npx wrangler secret put GITHUB_PRIVATE_KEY < KEY.pem".',
    }
  }
  if (/Integration not found|'Issuer' claim/i.test(message)) {
    return {
      kind: 'credentials',
      cause: 'On this GitHub, no App has the id in GITHUB_APP_ID.',
      fix: 'Copy the App ID from the App\'s settings, and run "npx wrangler secret put GITHUB_APP_ID".',
    }
  }
  if (/not authorized to push|Cannot update this protected ref/i.test(message)) {
    const cause = 'The base branch restricts who may push to it.'
    return { kind: 'push-restricted', cause, fix: ALLOW_PUSHES }
  }
  if (/Enqueuer is not authorized to merge/i.test(message)) {
    return {
      kind: 'stack-queue',
      cause: "GitHub's merge queue may refuse a stack from an App, whatever its permissions.",
      fix: 'A person must add the stack to the queue.',
    }
  }
  const lacks = (what: string): Advice => ({
    kind: 'permissions',
    cause: `The installation lacks ${what}.`,
    fix: GRANT_PERMISSION,
  })
  if (/without .workflows. permission/i.test(message)) return lacks('Workflows: write')
  if (!/not accessible by integration/i.test(message)) return null
  return lacks(permissionIn(denied) ?? 'a permission, which "clearhead doctor" names')
}

function permissionIn(denied: string): string | undefined {
  const [, id, level] = /^(\w+)=(\w+)/.exec(denied) ?? []
  if (id)
    return `${[...PERMISSIONS, WORKFLOWS].find((one) => one.id === id)?.title ?? id}: ${level}`
  const field = denied.split('.').findLast((name) => Object.hasOwn(FIELD_NEEDS, name))
  return field && FIELD_NEEDS[field]
}

/** Sentences to put after GitHub's own words. Empty if there is no advice. */
export function sayAdvice(advice: Advice | null): string {
  return advice ? ` ${advice.cause} ${advice.fix}` : ''
}
