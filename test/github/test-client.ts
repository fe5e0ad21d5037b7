// For the simulator's own tests: a world on a clock that moves only when told, and a bare client.
import { sign } from 'node:crypto'
import { appKey } from './credentials.ts'
import { APP_ID, createWorld, type Host } from './index.ts'
import type { RepoOptions } from './tester/world.ts'

export function appJwt(nowMs: number, claims = {}) {
  const iat = Math.floor(nowMs / 1000) - 60
  const signed = [{ alg: 'RS256' }, { iat, exp: iat + 600, iss: APP_ID, ...claims }]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.')
  return `${signed}.${sign('sha256', Buffer.from(signed), appKey().pem).toString('base64url')}`
}

export async function setUp(options?: RepoOptions, inspect?: Host['inspect']) {
  let now = Date.UTC(2026, 0, 1, 12, 0, 0, 250)
  let sleepers: { until: number; wake: () => void }[] = []
  const received: Request[] = []
  const world = createWorld({
    inspect,
    now: () => now,
    sleep: (ms) => new Promise((wake) => sleepers.push({ until: now + ms, wake })),
    deliver(request) {
      received.push(request)
      return { status: 202 }
    },
  })

  async function advance(ms: number) {
    now += ms
    for (const { until, wake } of sleepers) if (until <= now) wake()
    sleepers = sleepers.filter(({ until }) => until > now)
    await new Promise(setImmediate)
  }

  const repo = await world.repo(options)

  /** `route` is `METHOD /path`, where a leading `R` stands for the repository. */
  const as =
    (token: string) =>
    async (route: string, body?: object, headers = {}) => {
      const [method, path = ''] = route.split(' ')
      const url = `https://api.github.com${path.replace(/^R/, `/repos/${repo.fullName}`)}`
      const response = await world.fetch(url, {
        method,
        body: body && JSON.stringify(body),
        headers: { authorization: `Bearer ${token}`, 'user-agent': 'test', ...headers },
        redirect: 'manual',
      })
      const text = await response.text()
      const json =
        response.headers.get('content-type')?.includes('json') && text && JSON.parse(text)
      return { status: response.status, headers: response.headers, text, json }
    }

  const asApp = as(appJwt(now))
  const grant = await asApp(`POST /app/installations/${repo.installation.id}/access_tokens`)
  const api = as(grant.json.token)
  const graphql = async (query: string, variables = {}) =>
    (await api('POST /graphql', { query, variables })).json
  const askPull = (fields: string, number = 1) =>
    graphql(
      `{ repository(owner: "${repo.owner}", name: "${repo.name}") { pullRequest(number: ${number}) { ${fields} } } }`,
    )
  const read = async (fields: string, number = 1) =>
    (await askPull(fields, number)).data.repository.pullRequest
  return { world, repo, received, advance, now: () => now, as, asApp, api, graphql, askPull, read }
}
