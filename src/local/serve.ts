/** Serves the App that `.dev.vars` names. Its ledger stays in `.wrangler/` between runs. */
import { type StdioOptions, spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { fileURLToPath, URL } from 'node:url'

/** The root of the clone, which holds `wrangler.toml` and `.dev.vars`. */
export const ROOT = fileURLToPath(new URL('../..', import.meta.url))

const SWEEP_EVERY = 5 * 60_000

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

export async function serveApp(port: number): Promise<void> {
  // With no terminal to read from, Wrangler applies the migrations without asking.
  await wrangler(['d1', 'migrations', 'apply', 'DB', '--local'], ['ignore', 'inherit', 'inherit'])

  const url = `http://127.0.0.1:${port}`
  console.log(`\nServing the App in .dev.vars. Forward its webhooks to ${url}/webhook.\n`)
  // `wrangler dev` fires no cron, and the sweep is what makes up for lost webhooks.
  const sweep = () => fetch(`${url}/cdn-cgi/handler/scheduled`).catch(() => {})
  setInterval(sweep, SWEEP_EVERY).unref()
  await wrangler(['dev', '--ip', '127.0.0.1', '--port', String(port)], 'inherit')
}
