// The endpoints with which the live suite sets its scenes. Clearhead never calls them, so they
// stand in front of the simulated GitHub. Each request is checked against GitHub's description.
import { Hono } from 'hono'
import { moveBranch } from '../github/actions/branches.ts'
import { openPull } from '../github/actions/pulls.ts'
import type { Repo, World } from '../github/index.ts'
import { requestViolations } from '../github/openapi.ts'
import { found } from '../github/state/hub.ts'

const R = '/repos/:owner/:repo'

function rulesOf({ conditions, rules: [{ type, parameters: given }] }, owner: string) {
  return {
    branch: conditions.ref_name.include[0].replace('refs/heads/', ''),
    required: given?.required_status_checks?.map(({ context }) => context),
    strict: given?.strict_required_status_checks_policy,
    codeOwners: given?.require_code_owner_review ? [owner] : undefined,
    restrictPushes: type === 'update',
  }
}

export function withSetupRoutes(world: World, repo: Repo, topics: string[]) {
  const { hub, state } = repo
  const routes = new Hono()
  const writes: string[] = []
  const deleted = new Set<string>()
  const pullOf = (number: string) => found(repo.pulls.find((pull) => pull.number === +number))

  function on(method: string, path: string, handle: (scene) => unknown) {
    routes.on(method, R + path, async (c) => {
      const body = JSON.parse((await c.req.text()) || '{}')
      const by = found(hub.tokens.get(c.req.header('authorization').slice(7))).account
      hub.problems.push(...requestViolations(method, R + path, body))
      const reply = await handle({ ...c.req.param(), body, by })
      return method === 'DELETE' ? c.body(null, 204) : c.json(reply)
    })
  }

  on('POST', '/git/refs', async ({ body, by }) => {
    const branch = body.ref.replace('refs/heads/', '')
    await repo.act(() => moveBranch(hub, state, branch, found(hub.commits.get(body.sha)), by))
    return {}
  })
  on('DELETE', '/git/refs/:ref{.+}', ({ ref }) => {
    const branch = ref.replace('heads/', '')
    deleted.add(branch)
    for (const pull of state.pulls) pull.branchDeleted ||= pull.branch === branch
  })
  on('PUT', '/contents/:path{.+}', async ({ path, body, by }) => {
    const files = { [path]: atob(body.content) }
    return { commit: { sha: await repo.push({ branch: body.branch, by: by.login, files }) } }
  })
  on('POST', '/pulls', async ({ body: { head: branch, base, title }, by: author }) => {
    const fields = { headRepo: state, branch, base, title, body: '', draft: false, author }
    return { number: (await repo.act(() => openPull(hub, state, fields))).number }
  })
  on('PATCH', '/pulls/:number', ({ number, by }) =>
    pullOf(number)
      .close(by.login)
      .then(() => ({})),
  )
  on('POST', '/pulls/:number/reviews', async ({ number, body, by }) => {
    const review = { state: body.event ? 'COMMENTED' : 'PENDING', threads: body.comments } as const
    return { id: (await pullOf(number).review(by.login, review)).id }
  })
  on('POST', '/statuses/:sha', async ({ sha, body, by }) => {
    await repo.commitStatus(sha, body.context, body.state, { by: by.login })
    return {}
  })
  on('DELETE', '/labels/:name', ({ name, by }) => repo.deleteLabel(name, by.login))
  on('POST', '/rulesets', ({ body, by }) => {
    repo.setRules(rulesOf(body, by.login))
    return { id: state.rules.at(-1).id }
  })
  on('DELETE', '/rulesets/:id', ({ id }) => {
    state.rules = state.rules.filter((rules) => rules.id !== +id)
  })
  routes.get(R, async (c) => {
    const response = await world.fetch(c.req.raw)
    return response.ok ? c.json({ ...(await response.json()), topics }) : response
  })
  routes.post('/graphql', async (c) => {
    const { query, variables } = await c.req.raw.clone().json()
    if (!query.includes('resolveReviewThread')) return world.fetch(c.req.raw)
    const isWanted = ({ id }) => `PRRT_${id}` === variables.id
    const pull = found(repo.pulls.find((one) => one.state.threads.some(isWanted)))
    await pull.resolve(pull.state.threads.find(isWanted), hub.app.bot.login)
    return c.json({ data: {} })
  })
  routes.notFound((c) => world.fetch(c.req.raw))

  return {
    writes,
    branches: () => [...state.branches.keys()].filter((branch) => !deleted.has(branch)),
    async fetch(url: string, init: RequestInit) {
      if (init.method !== 'GET') writes.push(`${init.method} ${url}`)
      return routes.fetch(new Request(url, init))
    },
  }
}
