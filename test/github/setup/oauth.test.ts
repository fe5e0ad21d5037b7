import { expect, test } from 'vitest'
import { authorizeUrl, exchangeCode, revokeToken } from '../../../src/github/setup/oauth.ts'

const client = { id: 'Iv1.abc', secret: 'secret' }

/** A connection whose `fetch` only records the request, and never reaches the network. */
function connect(apiUrl, answer) {
  const requests = []
  const fetch = async (url, { method }) => {
    requests.push(`${method} ${url}`)
    return answer()
  }
  return { apiUrl, fetch, now: Date.now, requests }
}

test.each([
  ['https://api.github.com', 'https://github.com'],
  ['https://api.acme.ghe.com', 'https://acme.ghe.com'],
  ['https://git.acme.test/api/v3', 'https://git.acme.test'],
  ['https://api.acme.test/api/v3', 'https://api.acme.test'],
])('with the API at %s, people sign in at %s', async (api, web) => {
  const github = connect(api, () => Response.json({ access_token: 't', expires_in: 60, scope: '' }))
  const url = new URL(authorizeUrl(github, client, { redirectUrl: 'https://a.test/', state: 's' }))
  expect(url.origin + url.pathname).toBe(`${web}/login/oauth/authorize`)
  expect(url.searchParams.get('state')).toBe('s')
  expect(await exchangeCode(github, client, 'code')).toEqual({ token: 't', seconds: 60 })
  expect(await revokeToken(github, client, 't')).toBe(true)
  expect(github.requests).toEqual([
    `POST ${web}/login/oauth/access_token`,
    `DELETE ${api}/applications/Iv1.abc/token`,
  ])
})

test.each([
  ['a bad code', () => Response.json({ error: 'bad', error_description: 'Expired.' }), 400],
  ['an outage', () => new Response('', { status: 503 }), 503],
  ['an answer that is not JSON', () => new Response('<html>'), 502],
  ['no answer', () => Promise.reject(new Error('timed out')), 0],
])('%s fails the sign-in with a matching status', async (_, answer, status) => {
  const github = connect('https://api.github.com', answer)
  await expect(exchangeCode(github, client, 'code')).rejects.toMatchObject({ status })
})
