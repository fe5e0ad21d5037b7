/**
 * `npm start` runs the Worker on this machine. If `.dev.vars` names an App, the Worker serves that
 * App. Otherwise the demo runs: package.json gives the path of its module as the first argument.
 */

import { type StdioOptions, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { fileURLToPath, pathToFileURL, URL } from 'node:url'
import { parseEnv } from 'node:util'

/** The root of the clone, which holds `wrangler.toml` and `.dev.vars`. */
const ROOT = fileURLToPath(new URL('../..', import.meta.url))

const SWEEP_EVERY = 5 * 60_000

const APP_SETTINGS = ['GITHUB_APP_ID', 'GITHUB_PRIVATE_KEY', 'GITHUB_WEBHOOK_SECRET']

async function freePort(written: string): Promise<number> {
  const port = Number(written)
  if (!/^\d+$/.test(written) || port < 1 || port > 65_535) {
    throw new Error(`PORT must be a number from 1 to 65535, not "${written}".`)
  }
  const probe = createServer().listen(port, '127.0.0.1')
  await once(probe, 'listening').catch((error) => {
    const why = error.code === 'EADDRINUSE' ? 'is taken' : `cannot be used (${error.code})`
    throw new Error(`Port ${port} ${why}. Choose another, as in: PORT=9090 npm start`)
  })
  await once(probe.close(), 'close')
  return port
}

/** An App with only some of its settings is an error, because falling back to the demo would hide the mistake. */
function hasApp(): boolean {
  const file = join(ROOT, '.dev.vars')
  const settings: Record<string, string | undefined> = existsSync(file)
    ? { ...parseEnv(readFileSync(file, 'utf8')) }
    : {}
  const missing = APP_SETTINGS.filter((name) => !settings[name])
  if (missing.length === APP_SETTINGS.length) return false
  if (missing.length === 0) return true
  throw new Error(
    `.dev.vars lacks ${missing.join(' and ')}. Set all of the App's settings, or none for the demo.`,
  )
}

async function runDemo(port: number, path: string | undefined): Promise<void> {
  if (!path) throw new Error('.dev.vars names no App. Run "npm start" to see the demo.')
  const demo: { start(port: number): Promise<void> } = await import(
    pathToFileURL(join(ROOT, path)).href
  )
  await demo.start(port)
}

async function wrangler(args: string[], stdio: StdioOptions): Promise<void> {
  const program = join(ROOT, 'node_modules/wrangler/wrangler-dist/cli.js')
  const child = spawn(process.execPath, [program, ...args], { cwd: ROOT, stdio })
  let stopped = false
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => {
      stopped = true
      child.kill('SIGTERM')
    })
  }
  const [code] = await once(child, 'exit')
  if (stopped) process.exit(0)
  if (code !== 0) throw new Error(`"wrangler ${args.join(' ')}" failed.`)
}

/** Serves the App that `.dev.vars` names. Its ledger stays in `.wrangler/` between runs. */
async function serveApp(port: number): Promise<void> {
  // With no terminal to read from, Wrangler applies the migrations without asking.
  await wrangler(['d1', 'migrations', 'apply', 'DB', '--local'], ['ignore', 'inherit', 'inherit'])

  const url = `http://127.0.0.1:${port}`
  console.log(`\nServing the App in .dev.vars. Forward its webhooks to ${url}/webhook.\n`)
  // `wrangler dev` fires no cron, and the sweep is what makes up for lost webhooks.
  const sweep = () => fetch(`${url}/cdn-cgi/handler/scheduled`).catch(() => {})
  setInterval(sweep, SWEEP_EVERY).unref()
  await wrangler(['dev', '--ip', '127.0.0.1', '--port', String(port)], 'inherit')
}

try {
  const port = await freePort(process.env.PORT || '8787')
  await (hasApp() ? serveApp(port) : runDemo(port, process.argv[2]))
} catch (error) {
  console.error(error instanceof Error ? error.message : error)
  process.exit(1)
}
