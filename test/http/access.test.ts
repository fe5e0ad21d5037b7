import { expect, test } from 'vitest'
import { seenBy } from '../../src/http/access.ts'
import { api } from '../../src/http/api/index.ts'

const writer = { id: 7, private: false, permissions: { push: true } }

test.for([
  ['a writer', 'ghp_x', writer, 'gist, repo', 'write'],
  ["a writer's token without the scope", 'ghp_x', writer, 'repo:status', 'read'],
  ['or without any', 'ghp_x', writer, '', 'read'],
  ["an App's user token, which has none", 'ghu_x', writer, '', 'write'],
  [
    'an administrator',
    'ghp_x',
    { ...writer, permissions: { admin: true } },
    'public_repo',
    'admin',
  ],
  ['no stated permissions', 'ghs_x', { id: 7 }, null, 'read'],
  ['metadata alone', 'github_pat_x', { ...writer, private: true }, null, undefined],
])('access: %s', async ([, token, repository, scopes, expected]) => {
  const headers = scopes === null ? {} : { 'x-oauth-scopes': scopes }
  const fetch = async (url) =>
    url.includes('/pulls')
      ? Response.json({}, { status: 403 })
      : Response.json(repository, { headers })
  const app = { connection: { apiUrl: 'https://github.test', fetch, now: Date.now } }
  expect((await seenBy({ app }, token, 'acme', 'app'))?.access).toBe(expected)
})

test.for([undefined, '', ' '])(
  'with API_TOKEN as %j, no token of ours opens it',
  async (API_TOKEN) => {
    for (const authorization of ['Bearer ', 'Bearer undefined', 'Bearer anything']) {
      const init = { headers: { authorization } }
      expect((await api.request('/repos/acme/app/pulls', init, { API_TOKEN })).status).toBe(401)
    }
  },
)
