import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { expect, test } from 'vitest'
import { API_TOKEN } from '../harness/index.ts'
import { useVirtualClearhead } from '../harness/virtual/index.ts'

const { world, worker, wait, now } = useVirtualClearhead()

async function connect(token = API_TOKEN) {
  const client = new Client({ name: 'agent', version: '1' })
  const fetch = (_, init) => worker.fetch('/mcp', init)
  const requestInit = { headers: { authorization: `Bearer ${token}` } }
  await client.connect(
    new StreamableHTTPClientTransport(new URL('/mcp', worker.url), { fetch, requestInit }),
  )
  return { client, call: (name, input) => client.callTool({ name, arguments: input }) }
}
const failure = (text) => ({ isError: true, content: [{ text: expect.stringContaining(text) }] })

async function opened(options = {}) {
  const repo = await world.repo({ policy: { mode: 'check' }, ...options })
  const pull = await repo.open({ ci: 'pending' })
  await wait(5000)
  return { pull, repo: repo.fullName, about: { repo: repo.fullName, number: 1 } }
}

test('it offers seven tools, and each call is authorised by itself', async () => {
  const { about, repo } = await opened({ private: false })
  const secret = await opened({ private: true })
  const [agent, stranger] = [await connect(), await connect(world.userToken('stranger'))]
  const { tools } = await agent.client.listTools()
  expect(tools.map(({ name }) => name).join()).toBe(
    'status,brief,wait,inbox,digest,claim,release_claim',
  )

  expect((await stranger.call('status', about)).structuredContent).toMatchObject({
    state: 'waiting',
  })
  for (const name of ['status', 'brief', 'wait'])
    expect(await stranger.call(name, secret.about)).toMatchObject(failure('No such repository'))
  expect((await stranger.call('inbox', {})).structuredContent).toMatchObject({ pulls: [about] })

  const work = { repo, key: 'issues/42', holder: 'one' }
  expect(await stranger.call('claim', work)).toMatchObject(failure('write access'))
  expect((await agent.call('claim', work)).structuredContent).toMatchObject({ key: 'issues/42' })
  expect(await agent.call('claim', { ...work, holder: 'two' })).toMatchObject(failure('one holds'))
  expect(await stranger.call('release_claim', work)).toMatchObject(failure('write access'))
  expect((await agent.call('release_claim', work)).structuredContent).toMatchObject({
    released: true,
  })
})

test("wait returns at the author's turn, or says that its time ran out", async () => {
  const { about, pull } = await opened()
  const { call } = await connect()
  const began = now()
  const waited = await call('wait', { ...about, timeout_seconds: 20 })
  expect(waited.structuredContent).toMatchObject({ state: 'waiting', timed_out: true })
  expect(now() - began).toBeGreaterThan(18_000)

  const [turn] = await Promise.all([
    call('wait', { ...about, timeout_seconds: 300 }),
    wait(10_000).then(() => pull.ci('red')),
  ])
  expect(turn.structuredContent).toMatchObject({ actor: 'author', timed_out: false })
  const other = await call('wait', { ...about, sha: 'f'.repeat(40), timeout_seconds: 2 })
  expect(other.structuredContent).toMatchObject({ timed_out: true })
})

const rpc = (method, params) => JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })

async function post(body, headers = {}) {
  const response = await worker.fetch('/mcp', {
    method: 'POST',
    body,
    headers: {
      authorization: `Bearer ${API_TOKEN}`,
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...headers,
    },
  })
  return { status: response.status, ...JSON.parse(/\{.*\}/s.exec(await response.text())[0]) }
}

test.each([
  ['broken JSON', '{', {}, 400, -32700],
  ['JSON that is no message', '{"hello":1}', {}, 400, -32600],
  ['an unknown method', rpc('merge'), {}, 200, -32601],
  ['an unknown tool', rpc('tools/call', { name: 'merge' }), {}, 200, -32602],
  ['a call with no tool', rpc('tools/call', {}), {}, 200, -32602],
  ['a body that is too large', rpc('ping', { pad: 'x'.repeat(70_000) }), {}, 413, -32000],
  ['no token', rpc('ping'), { authorization: '' }, 401, -32000],
  ['a page of another origin', rpc('ping'), { origin: 'https://elsewhere.test' }, 403, -32000],
  ['a page with no origin', rpc('ping'), { origin: 'null' }, 403, -32000],
])('%s gets a protocol error', async (_, body, headers, status, code) => {
  expect(await post(body, headers)).toMatchObject({ status, jsonrpc: '2.0', error: { code } })
})

test('a page of its own origin is served', async () => {
  expect(await post(rpc('ping'), { origin: worker.url })).toMatchObject({ status: 200, result: {} })
})

test.each([
  [{ repo: 'acme/../../x', number: 1 }, 'must be owner/name'],
  [{ repo: 'acme/shop', number: '1' }, 'number'],
  [{ repo: 'acme/shop', number: 1, pull: 1 }, 'pull'],
])('the arguments %j fail, with the cause', async (input, cause) => {
  expect(await (await connect()).call('brief', input)).toMatchObject(failure(cause))
})
