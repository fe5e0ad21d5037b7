/** The routes that need more CPU than the Worker has, on workerd. */
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { expect, test } from 'vitest'
import { entry } from '../bench/rig.ts'
import { API_TOKEN, useClearhead } from '../harness/index.ts'
import { useSite } from './pages/site.ts'

const { worker, as, decided } = useSite({ entry: entry('apart') }, useClearhead)
const objects = async () => (await worker.fetch('/objects')).json()

test("an object answers a repository's page and a simulation, but not a stranger", async () => {
  const [{ repo }, owen] = [await decided(), await as('owen')]
  const { served } = await objects()
  expect((await owen.request(`/repos/${repo.fullName}`)).text).toContain('Checklist')
  const simulation = await worker.api(`/api/repos/${repo.fullName}/simulate`, {
    method: 'POST',
    body: 'review: { approvals: 0 }',
  })
  expect((await simulation.json()).changed).not.toEqual([])
  expect((await worker.fetch(`/repos/${repo.fullName}`)).status).toBe(401)
  expect((await objects()).served).toBe(served + 2)
})

test("MCP's wait keeps no object busy", async () => {
  const pull = await decided()
  const mcp = new Client({ name: 'agent', version: '1' })
  await mcp.connect(
    new StreamableHTTPClientTransport(new URL('/mcp', worker.url), {
      requestInit: { headers: { authorization: `Bearer ${API_TOKEN}` } },
      // The client also asks for a stream in the background, at a moment that would upset the count.
      fetch: async (url, init) =>
        init?.method === 'GET' ? new Response(null, { status: 405 }) : fetch(url, init),
    }),
  )
  const about = { repo: pull.repo.fullName, number: pull.number }
  const [{ served }, reads] = [await objects(), pull.repo.requests.length]
  const waiting = mcp.callTool({ name: 'wait', arguments: about })
  await expect.poll(() => pull.repo.requests.length, { timeout: 20_000 }).toBeGreaterThan(reads)
  expect((await objects()).served).toBe(served)
  await pull.label('do-not-merge')
  expect((await waiting).structuredContent).toMatchObject({ state: 'blocked', timed_out: false })
  const missing = await mcp.callTool({ name: 'wait', arguments: { ...about, repo: 'no/such' } })
  expect(missing.isError).toBe(true)
  await mcp.close()
})
