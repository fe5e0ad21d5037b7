// Handlers are synchronous: the body is read before routing, and a request takes effect at one instant.
import { type Context, Hono } from 'hono'
import type { Call } from '../state/faults.ts'
import { canWrite, covers, findRepo, found, Refusal, roleOf } from '../state/hub.ts'
import type { Account, Hub, Installation, RepoState } from '../state/types.ts'

/** An installation token has both; a user token only an account; the App's JWT neither. */
export interface Caller {
  account?: Account
  installation?: Installation
  fineGrained?: boolean
}

export type Env = { Bindings: Caller & { hub: Hub; call: Call; root: string } }
export type Ctx = Context<Env>
export type Need = `${string}:${'read' | 'write'}`

export const R = '/repos/:owner/:repo'

export const router = () => new Hono<Env>()

export function reply(c: Ctx, body: unknown, status = 200, headers: Record<string, string> = {}) {
  const { hub, call } = c.env
  hub.host.inspect?.({ method: call.method, route: c.req.routePath, status, body })
  // Delivery ids go out as bare numbers that no double can hold.
  const text = call.path.startsWith('/app/hook/')
    ? JSON.stringify(body).replace(/"id":"(\d+)"/g, '"id":$1')
    : JSON.stringify(body)
  const type = { 'content-type': 'application/json; charset=utf-8' }
  return new Response(text, { status, headers: { ...type, ...headers } })
}

export function canSee({ account, installation }: Caller, repo: RepoState) {
  if (!account) return false
  if (!installation) return roleOf(repo, account) !== 'none'
  return !repo.private || covers(installation, repo.parent ?? repo)
}

export function permit(caller: Caller, repo: RepoState | undefined, need: Need) {
  const { account, installation, fineGrained } = caller
  const [permission = '', level] = need.split(':')
  if (installation) {
    const granted = installation.permissions[permission]
    const writable = granted === 'write' && (!repo || covers(installation, repo))
    if (level === 'write' ? writable : granted) return
    const accepted = { 'x-accepted-github-permissions': `${permission}=${level}` }
    throw new Refusal(403, 'Resource not accessible by integration', accepted)
  }
  if (fineGrained && permission === 'checks') {
    throw new Refusal(403, 'Resource not accessible by personal access token')
  }
  if (level === 'write' && !(repo && account && canWrite(repo, account))) {
    throw new Refusal(403, 'Must have push access to repository')
  }
}

export function tokenOf(c: Ctx): Account {
  if (!c.env.account) throw new Refusal(401, 'Bad credentials')
  return c.env.account
}

export function repoOf(c: Ctx, need: Need) {
  const by = tokenOf(c)
  const { hub, call } = c.env
  const repo = findRepo(hub, c.req.param('owner') ?? '', c.req.param('repo') ?? '')
  if (!repo || !canSee(c.env, repo)) throw new Refusal(404, 'Not Found')
  permit(c.env, repo, need)
  return { hub, repo, by, body: call.body, query: call.query }
}

export function pullOf(c: Ctx, need: Need) {
  const scope = repoOf(c, need)
  const number = Number(c.req.param('number'))
  return { ...scope, pull: found(scope.repo.pulls.find((pull) => pull.number === number)) }
}

export function stringField(body: Call['body'], name: string): string {
  const value = body[name]
  if (typeof value === 'string' && value !== '') return value
  throw new Refusal(422, `Invalid request.\n\n"${name}" wasn't supplied.`)
}

const pageSize = (c: Ctx) => Math.min(Number(c.env.call.query.get('per_page')) || 30, 100)

function link(c: Ctx, rel: string, name: string, value: string | number) {
  const url = new URL(`${c.env.root}${c.env.call.path}?${c.env.call.query}`)
  url.searchParams.set(name, String(value))
  return `<${url}>; rel="${rel}"`
}

export function paged<T>(c: Ctx, items: T[], render: (page: T[]) => unknown) {
  const size = pageSize(c)
  const page = Number(c.env.call.query.get('page')) || 1
  const last = Math.ceil(items.length / size)
  const links = [
    ...(page > 1 ? [link(c, 'prev', 'page', page - 1)] : []),
    ...(page < last ? [link(c, 'next', 'page', page + 1), link(c, 'last', 'page', last)] : []),
    ...(page > 1 ? [link(c, 'first', 'page', 1)] : []),
  ]
  const body = render(items.slice((page - 1) * size, page * size))
  return reply(c, body, 200, links.length > 0 ? { link: links.join(', ') } : {})
}

/** These lists ignore `page`, as GitHub's do. */
export function cursorPaged<T extends { id: number | bigint }>(
  c: Ctx,
  parameter: string,
  items: T[],
  render: (item: T) => unknown,
) {
  const cursorOf = (item: T) => `v1_${item.id}`
  const cursor = c.env.call.query.get(parameter)
  const start = cursor ? items.findIndex((item) => cursorOf(item) === cursor) + 1 : 0
  if (cursor && start === 0) throw new Refusal(422, 'Invalid cursor')
  const page = items.slice(start, start + pageSize(c))
  const last = start + page.length < items.length && page.at(-1)
  const headers = last ? { link: link(c, 'next', parameter, cursorOf(last)) } : undefined
  return reply(c, page.map(render), 200, headers)
}
