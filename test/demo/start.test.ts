import { spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { createServer } from 'node:net'
import { expect, test } from 'vitest'

// With a `.dev.vars`, the program would serve the developer's own App.
test.skipIf(existsSync('.dev.vars'))(
  'npm start gets as far as choosing the demo',
  { timeout: 60_000 },
  async () => {
    const probe = createServer().listen(0, '127.0.0.1')
    await once(probe, 'listening')
    const PORT = String(probe.address().port)
    await once(probe.close(), 'close')
    const { stderr } = spawnSync(process.execPath, ['--import', 'tsx', 'src/local/main.ts'], {
      encoding: 'utf8',
      env: { ...process.env, PORT },
    })
    expect(stderr).toContain('.dev.vars names no App. Run "npm start" to see the demo.')
  },
)
