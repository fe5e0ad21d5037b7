import { resolvePull } from '../local/target.ts'
import { connect } from '../server/api.ts'
import { EXIT, type Io, STATE_EXIT } from '../terminal/io.ts'
import { printJson, printStatus } from '../terminal/render.ts'

interface Options {
  repo?: string
  json?: boolean
  refresh?: boolean
  exitStatus?: boolean
}

export async function run(io: Io, options: Options, selector?: string) {
  const api = await connect(io)
  const pull = await resolvePull(io, selector, options.repo)
  const status = await (options.refresh ? api.refresh(pull) : api.status(pull))
  if (options.json) printJson(io, status)
  else printStatus(io, status)

  if (!options.exitStatus) return EXIT.ok
  return status.problem && status.state !== 'merged' ? EXIT.error : STATE_EXIT[status.state]
}
