import { connect } from '../api.ts'
import { EXIT, STATE_EXIT } from '../exit.ts'
import type { Io } from '../io.ts'
import { printJson, printStatus } from '../render.ts'
import { resolvePull } from '../target.ts'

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
