import { reposOf } from '../actions/installations.ts'
import { appJson, installationJson } from '../shapes/accounts.ts'
import { repoJson } from '../shapes/repos.ts'
import { APP_ID, app, findRepo, found, nextId, Refusal, timestamp } from '../state/hub.ts'
import type { Delivery } from '../state/types.ts'
import { redeliver } from '../webhooks.ts'
import { type Ctx, cursorPaged, paged, R, reply, router } from './context.ts'

const HOUR = 3_600_000

function asApp(c: Ctx) {
  if (c.env.account) throw new Refusal(401, 'A JSON web token could not be decoded')
  return c.env.hub
}

const installed = (c: Ctx) => asApp(c).installations.filter(({ removed }) => !removed)

const named = (c: Ctx) => found(installed(c).find(({ id }) => id === Number(c.req.param('id'))))

const succeeded = ({ status = 0 }: Delivery) => status >= 200 && status < 400

function recentDeliveries(c: Ctx) {
  const hub = asApp(c)
  return hub.deliveries.filter((d) => d.status !== undefined && d.at > hub.host.now() - 72 * HOUR)
}

const deliveryJson = (delivery: Delivery) => ({
  id: String(delivery.id),
  guid: delivery.guid,
  delivered_at: timestamp(delivery.at),
  redelivery: delivery.redelivery,
  duration: 0.1,
  status: succeeded(delivery)
    ? 'OK'
    : delivery.status
      ? `Invalid HTTP Response: ${delivery.status}`
      : 'timed out',
  status_code: delivery.status,
  event: delivery.event,
  action: delivery.action,
  installation_id: delivery.installation?.id ?? null,
  repository_id: delivery.repo?.id ?? null,
})

export const apps = router()
  .get('/app', (c) => reply(c, appJson(asApp(c).app)))
  .get('/apps/:slug', (c) => {
    const { hub, installation } = c.env
    const slug = c.req.param('slug')
    const repos = installation ? reposOf(hub, installation) : hub.repos
    if (repos.some((repo) => repo.quirks.privateApps.includes(slug))) {
      throw new Refusal(403, 'Resource not accessible by integration')
    }
    return reply(c, appJson(app(hub, slug)))
  })
  .get('/app/installations', (c) => paged(c, installed(c), (page) => page.map(installationJson)))
  .get('/app/installations/:id', (c) => reply(c, installationJson(named(c))))
  .post('/app/installations/:id/access_tokens', (c) => {
    const { hub } = c.env
    const installation = named(c)
    if (installation.suspendedAt) throw new Refusal(403, 'This installation has been suspended')
    const token = `ghs_${APP_ID}_simulated.${nextId(hub)}.${'x'.repeat(60)}`
    const expiresAt = hub.host.now() + HOUR
    hub.tokens.set(token, { account: hub.app.bot, installation, expiresAt })
    const { permissions } = installation
    return reply(c, { token, expires_at: timestamp(expiresAt), permissions }, 201)
  })
  .get('/installation/repositories', (c) => {
    const { hub, installation } = c.env
    if (!installation) {
      throw new Refusal(403, 'You must authenticate with an installation access token')
    }
    const repos = reposOf(hub, installation)
    return paged(c, repos, (page) => ({
      total_count: repos.length,
      repository_selection: 'selected',
      repositories: page.map(repoJson),
    }))
  })
  .get(`${R}/installation`, (c) => {
    const repo = found(findRepo(asApp(c), c.req.param('owner'), c.req.param('repo')))
    const installation = installed(c).find((i) => i === repo.installation && !repo.deselected)
    return reply(c, installationJson(found(installation)))
  })
  .get('/app/hook/deliveries', (c) => {
    const status = c.env.call.query.get('status')
    const wanted = recentDeliveries(c).filter(
      (delivery) => !status || succeeded(delivery) === (status === 'success'),
    )
    const unlisted = ({ status: code, repo }: Delivery) =>
      status && code === 0 && repo?.quirks.unlistedTimeouts
    const listed = wanted.filter((delivery) => !unlisted(delivery))
    return cursorPaged(c, 'cursor', listed.reverse(), deliveryJson)
  })
  .post('/app/hook/deliveries/:id/attempts', (c) => {
    const delivery = recentDeliveries(c).find(({ id }) => String(id) === c.req.param('id'))
    redeliver(c.env.hub, found(delivery))
    return reply(c, {}, 202)
  })
