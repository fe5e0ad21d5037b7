/** What a caller may see and spend. GitHub is asked every time, so lost access ends at once. */

import { OUTSIDERS_GET } from '../core/trust/outsiders.ts'
import type { Setup } from '../doctor/setup.ts'
import { GitHub } from '../github/client/client.ts'
import { isRefusal } from '../github/client/errors.ts'
import { Lookups } from '../github/client/lookups.ts'
import type { Schema } from '../github/client/schema.ts'
import { readParent } from '../github/repo/policy-file.ts'
import { parseStoredPolicy } from '../policy/index.ts'
import type { Services } from '../services/services.ts'
import { takeOutsidersShare } from '../store/claims.ts'
import { findRepo, type Repo, readRepo } from '../store/repos.ts'
import { refuse } from './context.ts'

export type RepoAccess = 'admin' | 'write' | 'read'

export interface CallerAccess {
  access: RepoAccess
  /** The repository is public and the caller can only read it, so the caller may be anyone. */
  outsider: boolean
}

/** Dots alone would be path segments of the request to GitHub. */
export function isRepoName(owner: string, name: string): boolean {
  return [owner, name].every((part) => /^(?!\.\.?$)[\w.-]{1,100}$/.test(part))
}

export function asCaller({ app }: Services, token: string): GitHub {
  return new GitHub(app.connection, { token: async () => token })
}

export interface Visitor extends CallerAccess {
  repo: Repo
}

/** Another way to find a repository that Clearhead does not know, or knows as removed. */
export type Otherwise = (find: () => Promise<Repo | undefined>) => Promise<Repo | undefined>

/**
 * Null both where the token cannot read it and where Clearhead does not know it. Refuses with 401 if
 * GitHub rejects the token. A null token stands for `API_TOKEN`, which has write access everywhere.
 */
export async function readableRepo(
  services: Services,
  token: string | null,
  owner: string,
  name: string,
  otherwise?: Otherwise,
): Promise<Visitor | null> {
  const seen = token === null ? undefined : await seenBy(services, token, owner, name)
  if (seen === null) return null
  // By id: a name can pass to another repository, whose readers must not get this one's history.
  const find = (): Promise<Repo | undefined> =>
    seen ? readRepo(services.db, seen.id) : findRepo(services.db, owner, name)
  let repo = await find()
  if (!repo?.active && otherwise) repo = (await otherwise(find)) ?? repo
  return repo ? { repo, access: seen?.access ?? 'write', outsider: seen?.outsider ?? false } : null
}

/** Asks GitHub alone, so that nothing in the answer depends on what Clearhead knows. */
export async function seenBy(
  services: Services,
  token: string,
  owner: string,
  repo: string,
): Promise<({ id: number } & CallerAccess) | null> {
  if (!isRepoName(owner, repo)) return null
  const github = asCaller(services, token)
  try {
    const { text, headers } = await github.text('GET /repos/{owner}/{repo}', { owner, repo })
    const shown = JSON.parse(text) as Schema<'full-repository'>
    // A fine-grained token can be allowed a repository's metadata and none of its pull requests.
    if (shown.private)
      await github.text('GET /repos/{owner}/{repo}/pulls', { owner, repo, per_page: 1 })
    // `permissions` are the account's. A classic token also lists its own scopes, which may be less.
    const scopes = headers.get('x-oauth-scopes')
    // An App's user token has no scopes at all.
    const scoped = scopes !== null && !token.startsWith('ghu_')
    const readOnly = scoped && !/(?:^|, *)(?:public_)?repo(?:,|$)/.test(scopes)
    const { admin, push } = (!readOnly && shown.permissions) || {}
    const access = admin ? 'admin' : push ? 'write' : 'read'
    return { id: shown.id, access, outsider: access === 'read' && !shown.private }
  } catch (error) {
    if (isRefusal(error, 401)) refuse(401, 'The token is not API_TOKEN, and GitHub rejects it.')
    if (isRefusal(error, 403, 404, 451)) return null
    throw error
  }
}

// Anyone can read a public repository, so those who can only read it share a small part of the App's quota.

interface Caller {
  repo: Repo
  outsider: boolean
}

/** Whether this caller may make the App ask GitHub now. */
export async function maySpend(
  { db, now }: Services,
  { repo, outsider }: Caller,
): Promise<boolean> {
  return !outsider || takeOutsidersShare(db, repo.installationId, OUTSIDERS_GET.callsAnHour, now())
}

export async function spend(services: Services, caller: Caller): Promise<void> {
  if (await maySpend(services, caller)) return
  refuse(
    429,
    `Callers without write access share ${OUTSIDERS_GET.callsAnHour} such requests an hour, and they are used up. Try again in the next hour.`,
  )
}

// A repository that anyone can read may extend a policy in a private one.

/** The caller must be able to write to the repository, or to read the parent's file. */
export async function maySeePolicy(
  services: Services,
  { repo, access, token }: { repo: Repo; access: RepoAccess; token: string | null },
  { activePolicy: { value: active } }: Setup,
): Promise<boolean> {
  if (access !== 'read' || token === null) return true
  // While the file is broken or unread, an earlier version is shown, which may have another parent.
  const stored = !active?.source && repo.lastValid ? parseStoredPolicy(repo.lastValid) : null
  const named = [active?.parent, active?.policy.extends, stored?.ok ? stored.policy.extends : null]
  const [github, lookups] = [asCaller(services, token), new Lookups(services.now)]
  const files = await Promise.all(
    [...new Set(named.flatMap((name) => name?.toLowerCase() ?? []))].map((parent) =>
      readParent(github, lookups, parent).catch(() => null),
    ),
  )
  return files.every((file) => file !== null)
}
