import { API, profileJson, userJson } from '../shapes/accounts.ts'
import {
  account,
  canWrite,
  collaborators,
  found,
  installationOf,
  Refusal,
  roleOf,
} from '../state/hub.ts'
import type { Account, RepoState } from '../state/types.ts'
import { type Ctx, paged, permit, R, reply, repoOf, router, tokenOf } from './context.ts'

const COARSE_ROLES: Record<string, string> = { maintain: 'write', triage: 'read' }

/** Each role has its own permission and those before it. */
const ROLES = ['read', 'triage', 'write', 'maintain', 'admin']
const PERMISSIONS = ['pull', 'triage', 'push', 'maintain', 'admin']

function collaboratorJson(repo: RepoState, who: Account) {
  const role_name = roleOf(repo, who)
  const granted = PERMISSIONS.map((name, rank) => [name, rank <= ROLES.indexOf(role_name)])
  return { ...userJson(who), role_name, permissions: Object.fromEntries(granted) }
}

function teamOf(c: Ctx) {
  tokenOf(c)
  const { hub, installation } = c.env
  const org = found(installationOf(hub, c.req.param('org') ?? ''))
  if (installation && installation !== org) throw new Refusal(404, 'Not Found')
  permit(c.env, undefined, 'members:read')
  return found(org.teams.get(c.req.param('slug')?.toLowerCase() ?? ''))
}

export const people = router()
  .get('/user', (c) => {
    if (c.env.installation) throw new Refusal(403, 'Resource not accessible by integration')
    return reply(c, profileJson(tokenOf(c)))
  })
  .get(`${R}/collaborators`, (c) => {
    const { hub, repo, by, query } = repoOf(c, 'metadata:read')
    if (!c.env.installation && !canWrite(repo, by)) {
      throw new Refusal(403, 'Must have push access to view repository collaborators.')
    }
    const least = PERMISSIONS.indexOf(query.get('permission') ?? 'pull')
    const wanted = collaborators(hub, repo).filter(
      (who) => ROLES.indexOf(roleOf(repo, who)) >= least,
    )
    return paged(c, wanted, (page) => page.map((who) => collaboratorJson(repo, who)))
  })
  .get(`${R}/collaborators/:login/permission`, (c) => {
    const { hub, repo, by } = repoOf(c, 'metadata:read')
    if (!c.env.installation && !canWrite(repo, by)) {
      throw new Refusal(403, 'Must have push access to view collaborator permission.')
    }
    const login = c.req.param('login')
    // Any person is made on first mention, but an App exists only once it has done something.
    if (login.endsWith('[bot]') && !hub.accounts.has(login.toLowerCase()))
      throw new Refusal(404, `${login} is not a user`)
    const who = account(hub, login)
    if (who.deleted) throw new Refusal(404, `${who.login} is not a user`)
    const role = roleOf(repo, who)
    const role_name = role === 'none' ? '' : role
    const user = { ...userJson(who), role_name }
    return reply(c, { permission: COARSE_ROLES[role] ?? role, role_name, user })
  })
  .get('/orgs/:org/teams/:slug/members', (c) =>
    paged(c, teamOf(c), (page) => page.map((login) => userJson(account(c.env.hub, login)))),
  )
  .get('/orgs/:org/teams/:slug/memberships/:login', (c) => {
    found(teamOf(c).find((login) => login.toLowerCase() === c.req.param('login').toLowerCase()))
    return reply(c, { url: `${API}${c.req.path}`, role: 'member', state: 'active' })
  })
