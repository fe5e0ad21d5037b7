/** `npx tsx test/night/run.ts [--thumbs] SEED…` plays those nights, and prints each morning as a line of JSON. */
import { parseArgs } from 'node:util'
import { virtual } from '../bench/virtual.ts'
import { Receiver } from '../harness/receiver.ts'
import { morningAfter, notifying } from './morning.ts'
import { playNight } from './night.ts'
import { preparedFiles } from './project.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { thumbs: { type: 'boolean' } },
})
const files = await preparedFiles()
for (const seed of positionals.map(Number)) {
  const receiver = new Receiver()
  const morning = await virtual(
    async (rig) => morningAfter(await playNight(rig, { files, seed, ...values }), receiver),
    notifying(receiver),
  )
  console.log(JSON.stringify({ seed, ...values, ...morning }))
}
