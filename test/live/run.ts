// `npm run test:live`. Neither `npm test` nor CI runs this file.
import { setTimeout as sleep } from 'node:timers/promises'
import { timedFetch } from '../../src/github/client/client.ts'
import { runCommand } from './command.ts'

const send = timedFetch()

/** GitHub asks for a second between writes. */
async function fetch(url: string, init: RequestInit) {
  if (init.method !== 'GET' && !url.endsWith('/graphql')) await sleep(1000)
  return send(url, init)
}

const surroundings = { env: process.env, print: console.log, fetch, now: Date.now, sleep }
process.exitCode = await runCommand(process.argv.slice(2), surroundings)
