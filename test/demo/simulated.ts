/** The Worker with a simulated GitHub. Both keep their state in memory, and listen on loopback. */
import { printDigest } from '../../src/cli/commands/digest.ts'
import { createClearhead, listen } from '../harness/clearhead.ts'
import { bold, dim } from './narrator.ts'
import { POLICY, play } from './stories.ts'
import { playTrain } from './train.ts'

const API_TOKEN = 'demo'

export async function start(port: number) {
  console.log('No App is set in .dev.vars, so this is the real Worker with a simulated GitHub.')
  const github = await listen({ fetch: (request) => world.fetch(request) })
  const { world, worker } = createClearhead({
    port,
    bindings: { API_TOKEN, GITHUB_API_URL: github.url },
  })
  // Miniflare ends workerd and this process on SIGINT and SIGTERM, but not on a closed terminal.
  process.on('SIGHUP', () => process.exit(0))
  await worker.start()

  const repo = await world.repo({ policy: POLICY, quirks: { conflicts: true } })
  const waiting = await play({ world, worker, repo })

  console.log(`\n${bold('A merge train')}  ${dim('four that pass apart, in a second repository')}`)
  const trainRepo = await playTrain(world)

  const pull = `${repo.fullName}#${waiting.number}`
  const token = world.userToken('owen', 'demo')
  console.log(`
${bold(`Clearhead is serving on ${worker.url}.`)} Ctrl-C stops it.

${dim('The pages (sign in as owen, the admin):')}
  ${worker.url}/
  ${worker.url}/repos/${trainRepo.fullName}/bases/main
${dim('The API:')}
  curl -H 'Authorization: Bearer ${API_TOKEN}' ${worker.url}${waiting.apiPath}
${dim("A freeze of the train's base, as a deploy pipeline would make it. DELETE lifts it:")}
  curl -X PUT -H 'Authorization: Bearer ${API_TOKEN}' ${worker.url}/api/repos/${trainRepo.fullName}/freezes/deploy
${dim('The command line, reading the simulated GitHub and then asking the Worker:')}
  GITHUB_API_URL=${github.url} GH_TOKEN=${token} npx clearhead explain '${pull}'
  CLEARHEAD_URL=${worker.url} CLEARHEAD_TOKEN=${API_TOKEN} npx clearhead status '${pull}'
${dim("What an agent reads, and the address for an agent's MCP client:")}
  CLEARHEAD_URL=${worker.url} CLEARHEAD_TOKEN=${API_TOKEN} npx clearhead brief '${pull}'
  claude mcp add --transport http clearhead ${worker.url}/mcp --header 'Authorization: Bearer ${API_TOKEN}'`)

  console.log(`\n${bold('The digest')}  ${dim('what "clearhead digest" would tell the owner now')}`)
  const out = (text: string) => process.stdout.write(text)
  const { env, stdout } = process
  const io = { out, env, terminal: stdout.isTTY, columns: stdout.columns }
  printDigest(io, await (await worker.api('/api/digest')).json())
  console.log(`\n${dim('Its page:')}\n  ${worker.url}/digest`)
}
