/** Whether the person who is signed in is an owner. */
import { Lookups } from '../../../github/client/lookups.ts'
import { readActivePolicy, readPolicyFile } from '../../../github/repo/policy-file.ts'
import { readTeam } from '../../../github/repo/rules.ts'
import type { Policy } from '../../../policy/index.ts'
import type { Services } from '../../../services/services.ts'
import { storedPolicy, type Visit } from './visit.ts'

const MAX_TEAM_REQUESTS = 25

/** Only chooses which buttons to show. Each press is ruled on from what GitHub says then. */
export function seemsOwner(services: Services, at: Visit): Promise<boolean> {
  return isOwnerUnder(services, at, storedPolicy(at.repo))
}

/** Rules on a press that no pass will see, so it reads the policy afresh. */
export async function isOwner(services: Services, at: Visit): Promise<boolean> {
  const { installationId, owner, name: repo, lastValid } = at.repo
  const github = services.app.asInstallation(installationId)
  const name = { owner, repo }
  const file = await readPolicyFile(github, name)
  const active = await readActivePolicy(github, new Lookups(services.now), name, file, lastValid)
  return isOwnerUnder(services, at, active.policy)
}

async function isOwnerUnder(
  { app }: Services,
  { viewer, repo, access }: Visit,
  { authority: { owners } }: Policy,
): Promise<boolean> {
  if (owners.length === 0 || access === 'read') return access === 'admin'
  const login = viewer.login.toLowerCase()
  if (owners.includes(login)) return true
  const github = app.asInstallation(repo.installationId, { left: MAX_TEAM_REQUESTS })
  const teams = owners.filter((entry) => entry.startsWith('@'))
  const members = await Promise.all(teams.map((team) => readTeam(github, team).catch(() => null)))
  return members.some((logins) => logins?.includes(login))
}
