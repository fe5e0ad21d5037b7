/** An agent that knows only the brief, against the Worker on workerd. */
import { tmpdir } from 'node:os'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import { afterAll, expect, test } from 'vitest'
import { command } from '../cli/world.ts'
import { FILES, judgeHead, overApi, runAgent } from '../demo/agent.ts'
import { API_TOKEN, listen, useClearhead } from '../harness/index.ts'

const { world, worker, tick } = useClearhead()
const github = await listen(world)
afterAll(github.close)

const POLICY = {
  mode: 'merge',
  review: { approvals: 0 },
  bots: { codex: { role: 'blocks' } },
  merge: { settle_seconds: 0 },
}

function commandLine(pull) {
  const env = {
    GH_REPO: pull.repo.fullName,
    GH_TOKEN: world.userToken('alice'),
    GITHUB_API_URL: github.url,
    CLEARHEAD_URL: worker.url,
  }
  return (line) => command(line, { cwd: tmpdir(), env })
}

async function overCommandLine(pull) {
  const clearhead = commandLine(pull)
  return {
    async wait() {
      const { code, out } = await clearhead('wait 1 --my-turn --json --timeout 30s')
      const status = JSON.parse(out)
      expect(code).toBe(status.actor === 'author' ? 3 : 0)
      return code === 0 ? pull.until('merged') : status
    },
    brief: async () => JSON.parse((await clearhead('brief 1 --json')).out),
    resolve: async (id) => expect(await clearhead(`resolve ${id}`)).toMatchObject({ code: 0 }),
  }
}

async function overMcp(pull, options = {}) {
  const client = new Client({ name: 'agent', version: '1' }, options)
  const requestInit = { headers: { authorization: `Bearer ${API_TOKEN}` } }
  await client.connect(
    new StreamableHTTPClientTransport(new URL('/mcp', worker.url), { requestInit }),
  )
  await client.listTools()
  const call = async (name, more = {}) => {
    const about = { repo: pull.repo.fullName, number: pull.number, ...more }
    const result = await client.callTool({ name, arguments: about })
    expect(result.isError, JSON.stringify(result)).toBeFalsy()
    return result.structuredContent
  }
  return {
    async wait() {
      const status = await call('wait', { sha: pull.sha })
      return status.state === 'cleared' ? call('wait', { since: status.revision }) : status
    },
    brief: () => call('brief'),
    resolve: overApi({ world, worker }, pull).resolve,
  }
}

test.concurrent.for([
  ['the API', async (pull) => overApi({ world, worker }, pull)],
  ['the command line', overCommandLine],
  ['the official MCP client', overMcp],
  [
    'the newest MCP protocol',
    (pull) => overMcp(pull, { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
  ],
])('two findings and a red check reach a merge with no person, through %s', async ([, connect]) => {
  const repo = await world.repo({ policy: POLICY })
  const pull = await repo.open({ files: FILES })
  await tick()
  await judgeHead(pull)
  await tick()
  const judge = () => tick().then(() => judgeHead(pull))
  await runAgent(await connect(pull), (files) => pull.push({ files }), judge)

  expect(pull.heads).toHaveLength(2)
  expect(pull.merges).toMatchObject([{ sha: pull.sha, openThreads: 0 }])
  expect(pull.verdicts.filter(({ by }) => by.type !== 'Bot')).toEqual([])
})

test.concurrent('the commands print for a person, and name what is wrong', async () => {
  const repo = await world.repo({ policy: POLICY })
  const pull = await repo.open({ ci: 'green', draft: true, title: 'Cache \u001b[31mprices' })
  const clearhead = commandLine(pull)
  // A draft only waits, so a plain `wait` would not return.
  expect((await clearhead('wait 1 --my-turn')).code).toBe(3)
  expect((await clearhead('inbox --actor author')).out).toContain(
    `${repo.fullName}#1 Cache prices\n  waiting · author's turn`,
  )
  expect((await clearhead('inbox --actor owner')).out).toBe('No pull request matches.\n')
  expect((await clearhead('inbox --actor me')).code).toBe(2)
  expect((await clearhead('brief 1')).out).toContain("It is the author's turn.")
  expect((await clearhead('resolve 12')).err).toContain("is not a thread's id")
  expect(await clearhead('resolve PRRT_0')).toMatchObject({
    code: 1,
    err: expect.stringContaining('Cannot resolve PRRT_0'),
  })
})
