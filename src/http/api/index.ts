import { Hono } from 'hono'
import { bearerAuth } from 'hono/bearer-auth'
import { readStatus } from '../../ledger/pulls.ts'
import { addressOf, findRepo } from '../../ledger/repos.ts'
import { type AppEnv, refuse } from '../context.ts'

export const api = new Hono<AppEnv>()

api.use((c, next) =>
  bearerAuth<AppEnv>({ token: c.env.API_TOKEN || refuse(401, 'API_TOKEN is not set.') })(c, next),
)
api.on(
  ['GET', 'POST'],
  ['/repos/:owner/:repo/pulls/:number', '/repos/:owner/:repo/pulls/:number/refresh'],
  async (c) => {
    const { db, pull } = c.var.services
    const repo =
      (await findRepo(db, c.req.param('owner'), c.req.param('repo'))) ??
      refuse(404, 'No such repository.')
    const key = { repoId: repo.id, number: Number(c.req.param('number')) }
    if (c.req.method === 'POST')
      await pull(key).refresh({ address: addressOf(repo), number: key.number })
    return c.json((await readStatus(db, key)) ?? refuse(404, 'No such pull request.'))
  },
)
