/** Who may ask what. */
import { describe, expect, test } from 'vitest'
import { useStage } from './stage.ts'

const { world, call, opened } = useStage()

describe('tokens', () => {
  test('none, a wrong one and one that GitHub rejects are 401, and only the last goes there', async () => {
    const { repo } = await opened()
    for (const token of [null, 'test-api-tokem', 'ghp_revoked']) {
      const { status, headers } = await call(repo, 'GET /pulls/1', { token })
      expect([status, headers.get('www-authenticate')]).toEqual([401, 'Bearer'])
    }
    const rejected = world.requests.filter(
      (r) => r.status === 401 && r.path.includes(repo.fullName),
    )
    expect(rejected).toHaveLength(1)
  })

  test('a stranger cannot tell a private repository from a missing one', async () => {
    const { repo } = await opened({ private: true })
    const token = world.userToken('stranger')
    const routes = ['GET /pulls', 'GET /pulls/1', 'POST /pulls/1/refresh', 'GET /receipts']
    for (const route of [
      ...routes,
      'POST /simulate',
      'GET /audit',
      'GET /metrics',
      'GET /doctor',
    ]) {
      const [hidden, missing] = await Promise.all(
        [repo, 'nobody/nothing'].map((name) => call(name, route, { token })),
      )
      expect([hidden.status, hidden.body]).toEqual([404, missing.body])
    }
    expect((await call(repo, 'GET /pulls/1', { token: world.userToken('rita') })).status).toBe(200)
  })

  test('whoever takes over a name does not get the history that it had', async () => {
    const { repo } = await opened({ private: true, name: 'plans' })
    const [owner] = repo.fullName.split('/')
    await repo.quietly(() => repo.rename('secret-plans'))
    const heir = await repo.quietly(() =>
      world.repo({ owner, name: 'plans', private: false, installed: false }),
    )
    const answer = await call(heir, 'GET /pulls/1', { token: world.userToken('stranger') })
    expect(answer.status).toBe(404)
  })

  test('an outage at GitHub is not a 404', async () => {
    const { repo } = await opened()
    world.faults.fail(new RegExp(`^GET /repos/${repo.fullName}$`))
    const answer = await call(repo, 'GET /pulls/1', { token: world.userToken('rita') })
    expect(answer).toMatchObject({ status: 503, body: { error: expect.stringContaining('502') } })
  })

  test('a reader can ask, but only a writer can claim', async () => {
    const { repo } = await opened({ permissions: { reed: 'read' } })
    const as = (login) => ({ token: world.userToken(login), json: { holder: login } })
    expect((await call(repo, 'GET /pulls', { token: as('reed').token })).status).toBe(200)
    expect((await call(repo, 'PUT /claims/k', as('reed'))).status).toBe(403)
    expect((await call(repo, 'PUT /claims/k', as('rita'))).status).toBe(200)
    const theft = { ...as('reed'), json: { holder: 'rita' } }
    expect((await call(repo, 'DELETE /claims/k', theft)).status).toBe(403)
  })

  test('only a writer learns who is in a team and who has which access', async () => {
    const { repo } = await opened({ private: false })
    const json = { policy: 'mode: check' }
    for (const [route, options] of [['GET /receipts?inputs=true'], ['POST /simulate', { json }]]) {
      const as = (login) => call(repo, route, { ...options, token: world.userToken(login) })
      expect(await as('stranger')).toMatchObject({
        status: 403,
        body: { error: expect.stringMatching(/needs write access.*team/) },
      })
      expect((await as('rita')).status).toBe(200)
    }
    const token = world.userToken('stranger')
    expect((await call(repo, 'GET /receipts', { token })).status).toBe(200)
  })
})
