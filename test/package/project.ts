import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { promisify } from 'node:util'
import { onTestFinished } from 'vitest'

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

/** Runs the project's own `wrangler dev` until the test ends, and gives its address. */
export async function wranglerDev(cwd: string) {
  const args = ['dev', '--ip', '127.0.0.1', '--port', '0', '--inspector-port', '0']
  const child = spawn(bin(cwd, 'wrangler'), args, {
    cwd,
    env: ENV,
    detached: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  const ended = once(child, 'exit')
  onTestFinished(async () => {
    if (child.exitCode === null) process.kill(-child.pid, 'SIGTERM')
    await ended
  })
  return new Promise<string>((resolve, reject) => {
    createInterface({ input: child.stdout }).on('line', (line) => {
      const url = /Ready on (http:\/\/[\d.:]+)/.exec(line)?.[1]
      if (url) resolve(url)
    })
    ended.then(() => reject(new Error('wrangler dev ended before it was ready')))
  })
}
