import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { promisify } from 'node:util'
import { onTestFinished } from 'vitest'
import { createWorld } from '../github/index.ts'
import { ROOT } from '../harness/bundle.ts'
import { listen, realTime } from '../harness/clearhead.ts'

export const INSTALL = ['npm', 'install', '--prefer-offline', '--no-audit', '--no-fund']
/** A project as the first release's `clearhead new` wrote it, with that release's tarball. */
export const RELEASED = join(ROOT, 'test/package/fixtures/v1')
const API_TOKEN = 'a-token-for-the-package-tests'

// `npm run` leaves this checkout's settings and programs in the environment. A user has neither.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|NODE_ENV$|GH_|GITHUB_)/.test(name),
)
const ENV = {
  ...Object.fromEntries(inherited),
  PATH: process.env.PATH?.split(':')
    .filter((dir) => !dir.includes('node_modules'))
    .join(':'),
  WRANGLER_SEND_METRICS: 'false',
  WRANGLER_HIDE_BANNER: 'true',
  CLOUDFLARE_CF_FETCH_ENABLED: 'false',
}

export async function run(cwd: string, [program, ...args]: string[], env = {}) {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env: { ...ENV, ...env } })
  return stdout
}

export const bin = (dir: string, name: string) => join(dir, 'node_modules/.bin', name)

/** Connects a project to a simulated GitHub. `start` builds, migrates and serves it, and gives what stops it. */
export async function serveProject(dir: string) {
  let url = ''
  const world = createWorld({
    ...realTime,
    async deliver(request) {
      const { method, headers } = request
      return fetch(`${url}/webhook`, { method, headers, body: await request.text() })
    },
  })
  const github = await listen(world)
  onTestFinished(github.close)
  const settings = Object.entries({ ...world.settings, GITHUB_API_URL: github.url, API_TOKEN })
  writeFileSync(
    join(dir, '.dev.vars'),
    settings.map(([key, text]) => `${key}="${text}"\n`).join(''),
  )
  return {
    world,
    githubUrl: github.url,
    api: (path: string) =>
      fetch(`${url}${path}`, { headers: { authorization: `Bearer ${API_TOKEN}` } }),
    cliEnv: () => ({ CLEARHEAD_URL: url, CLEARHEAD_TOKEN: API_TOKEN }),
    async start() {
      await run(dir, ['npm', 'run', 'deploy', '--', '--dry-run'])
      await run(dir, [bin(dir, 'wrangler'), 'd1', 'migrations', 'apply', 'DB', '--local'])
      const dev = await wranglerDev(dir)
      url = dev.url
      return dev.stop
    },
  }
}

/** Runs the project's own `wrangler dev` until it is stopped or the test ends. */
async function wranglerDev(cwd: string) {
  const args = ['dev', '--ip', '127.0.0.1', '--port', '0', '--inspector-port', '0']
  const child = spawn(bin(cwd, 'wrangler'), args, {
    cwd,
    // Other tests serve a Worker of the same name meanwhile.
    env: { ...ENV, WRANGLER_REGISTRY_PATH: join(cwd, '.wrangler/registry') },
    detached: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  const ended = once(child, 'exit')
  const stop = async () => {
    if (child.exitCode === null && !child.signalCode) process.kill(-child.pid, 'SIGTERM')
    await ended
  }
  onTestFinished(stop)
  return new Promise<{ url: string; stop: typeof stop }>((resolve, reject) => {
    createInterface({ input: child.stdout }).on('line', (line) => {
      const url = /Ready on (http:\/\/[\d.:]+)/.exec(line)?.[1]
      if (url) resolve({ url, stop })
    })
    ended.then(() => reject(new Error('wrangler dev ended before it was ready')))
  })
}
