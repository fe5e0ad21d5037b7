import { execFileSync } from 'node:child_process'
import { mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { afterAll, beforeEach } from 'vitest'
import { run } from '../../src/cli/program.ts'
import type { Io, Place } from '../../src/cli/terminal/io.ts'

export interface Seen {
  /** The method and the decoded URL. */
  line: string
  token: string | undefined
  body: string
}
type Reply = { status?: number; body: unknown }

export const status = (state: string, changes: object = {}) => ({
  number: 7,
  title: 'Add a cache',
  url: 'https://github.test/acme/shop/pull/7',
  state,
  lane: 'internal',
  head: { sha: 'a'.repeat(40), arrived_at: '2026-01-01T00:00:00Z', source: 'activity' },
  gates: [
    { id: 'ci', status: 'pass', reason: 'Every check passed.', next: null },
    { id: 'approval', status: 'wait', reason: 'Nobody has approved.', next: 'Ask rita.' },
    { id: 'second-read', status: 'off', reason: 'Off.', next: null },
  ],
  auto_merge: { eligible: true, reason: 'No rules are set.' },
  next: 'Ask rita.',
  revision: state,
  problem: null,
  ...changes,
})

/** One loopback server that plays both Clearhead and GitHub, and a scratch folder. */
export async function createWorld() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'clearhead-cli-')))
  const seen: Seen[] = []
  const routes: [RegExp, (request: Seen) => Reply][] = []
  const server = createServer(async (request, response) => {
    const line = `${request.method} ${decodeURIComponent(request.url ?? '')}`
    const call = { line, token: request.headers.authorization, body: await text(request) }
    seen.push(call)
    const reply = routes.findLast(([pattern]) => pattern.test(line))?.[1](call)
    response.writeHead(reply ? (reply.status ?? 200) : 404, { 'content-type': 'application/json' })
    response.end(JSON.stringify(reply?.body ?? { error: 'Not found.', message: 'Not Found' }))
  })
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve))
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const env = {
    PATH: process.env.PATH,
    HOME: root,
    GIT_CONFIG_NOSYSTEM: '1',
    CLEARHEAD_URL: url,
    CLEARHEAD_TOKEN: 'api-token',
    GITHUB_API_URL: url,
    GITHUB_TOKEN: 'github-token',
  }

  beforeEach(() => {
    seen.length = 0
    routes.length = 0
  })
  afterAll(() => {
    server.close()
    server.closeAllConnections()
    rmSync(root, { recursive: true })
  })

  return {
    root,
    env,
    seen,
    on: (pattern: RegExp, reply: (request: Seen) => Reply) => void routes.push([pattern, reply]),

    /** Answers with each reply in turn, and then keeps to the last. */
    answer(pattern: RegExp, ...replies: Reply[]) {
      this.on(pattern, () => (replies.length > 1 ? replies.shift() : replies[0]) as Reply)
    },

    clone(name: string, branch: string) {
      const cwd = join(root, name)
      const git = (...args: string[]) =>
        execFileSync('git', args, { cwd, env, encoding: 'utf8' }).trim()
      execFileSync('git', ['init', '-q', '-b', branch, cwd], { env })
      git('remote', 'add', 'origin', `${url}/acme/${name}.git`)
      git('symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/main')
      return { cwd, git }
    },

    clearhead: (line: string, io: Partial<Io> = {}) =>
      command(line, { cwd: root, ...io, env: { ...env, ...io.env } }),
  }
}

/** Runs a command line in this process. */
export async function command(line: string, io: Partial<Io> & Place) {
  const result = { out: '', err: '' }
  const code = await run(line.split(' '), {
    terminal: false,
    stdin: async () => '',
    out: (output) => (result.out += output),
    err: (output) => (result.err += output),
    ...io,
  })
  return { code, ...result }
}

/** GraphQL's answer about a policy file, under its first or second name. */
export const file = (text: string | null, name = 'policy0') => ({
  body: { data: { repository: { [name]: text && { text } } } },
})
