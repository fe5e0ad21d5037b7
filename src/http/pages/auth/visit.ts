/** Who is looking, and at which repository. */

import { isOwnerUnder } from '../../../core/trust/trust.ts'
import { Lookups } from '../../../github/client/lookups.ts'
import { readActivePolicy, readPolicyFile } from '../../../github/repo/policy-file.ts'
import { readTeam } from '../../../github/repo/rules.ts'
import type { Policy } from '../../../policy/index.ts'
import type { Services } from '../../../services/services.ts'
import type { Grant } from '../../../store/authority.ts'
import type { Repo } from '../../../store/repos.ts'
import { storedPolicy } from '../../../store/repos.ts'
import { type CallerAccess, readableRepo } from '../../access.ts'
import { type PageContext, refuse, type Viewer } from '../../context.ts'
import { hasEnded, viewerOf } from './session.ts'

export interface Visit extends CallerAccess {
  viewer: Viewer
  repo: Repo
}

export async function signedIn(c: PageContext): Promise<Viewer> {
  const viewer = viewerOf(c)
  if (!viewer || (await hasEnded(c.var.services.db, viewer.token))) refuse(401, 'Sign in first.')
  return viewer
}

export async function visit(c: PageContext): Promise<Visit> {
  const viewer = await signedIn(c)
  const { owner = '', repo = '' } = c.req.param() as Record<string, string>
  const found = await readableRepo(c.var.services, viewer.token, owner, repo)
  return found
    ? { viewer, ...found }
    : refuse(
        404,
        'There is no such repository, you cannot read it, or the App is not installed on it.',
      )
}

export function inForce({ rounds, spent, expiresAt }: Grant, now: number): boolean {
  return spent < rounds && now < expiresAt
}

// Whether the person who is signed in is an owner.

const MAX_TEAM_REQUESTS = 25

/** Only chooses which buttons to show. Each press is ruled on from what GitHub says then. */
export function seemsOwner(services: Services, at: Visit): Promise<boolean> {
  return asksAsOwner(services, at, storedPolicy(at.repo))
}

/** Rules on a press that no pass will see, so it reads the policy afresh. */
export async function isOwner(services: Services, at: Visit): Promise<boolean> {
  const { installationId, owner, name: repo, lastValid } = at.repo
  const github = services.app.asInstallation(installationId)
  const name = { owner, repo }
  const file = await readPolicyFile(github, name)
  const active = await readActivePolicy(github, new Lookups(services.now), name, file, lastValid)
  return asksAsOwner(services, at, active.policy)
}

async function asksAsOwner(
  { app }: Services,
  { viewer, repo, access }: Visit,
  policy: Policy,
): Promise<boolean> {
  if (isOwnerUnder(policy, viewer.login, access, {})) return true
  const github = app.asInstallation(repo.installationId, { left: MAX_TEAM_REQUESTS })
  const named =
    access === 'read' ? [] : policy.authority.owners.filter((entry) => entry.startsWith('@'))
  const teams = named.map(async (team) => [team, await readTeam(github, team).catch(() => null)])
  return isOwnerUnder(policy, viewer.login, access, Object.fromEntries(await Promise.all(teams)))
}
