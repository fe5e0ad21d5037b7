/** `npm start`: the Worker on this machine, for real GitHub if `.dev.vars` names an App. */
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { parseEnv } from 'node:util'
import { ROOT } from '../harness/bundle.ts'

const APP_SETTINGS = ['GITHUB_APP_ID', 'GITHUB_PRIVATE_KEY', 'GITHUB_WEBHOOK_SECRET']

async function freePort(written: string) {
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

/** Half an App is an error: falling back to the simulation would hide the mistake. */
function hasApp() {
  const file = join(ROOT, '.dev.vars')
  const settings = existsSync(file) ? parseEnv(readFileSync(file, 'utf8')) : {}
  const missing = APP_SETTINGS.filter((name) => !settings[name])
  if (missing.length === APP_SETTINGS.length) return false
  if (missing.length === 0) return true
  throw new Error(
    `.dev.vars lacks ${missing.join(' and ')}. Set all of the App's settings, or none for the demo.`,
  )
}

try {
  const port = await freePort(process.env.PORT || '8787')
  const { start } = await (hasApp() ? import('./real.ts') : import('./simulated.ts'))
  await start(port)
} catch (error) {
  console.error(error instanceof Error ? error.message : error)
  process.exit(1)
}
