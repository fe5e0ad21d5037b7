import { policyJsonSchema } from '../../policy/json-schema.ts'
import { EXIT } from '../exit.ts'
import type { Io } from '../io.ts'
import { printJson } from '../render.ts'

export async function run(io: Io) {
  printJson(io, policyJsonSchema())
  return EXIT.ok
}
