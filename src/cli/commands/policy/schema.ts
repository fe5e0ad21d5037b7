import { policyJsonSchema } from '../../../policy/json-schema.ts'
import { EXIT, type Io } from '../../terminal/io.ts'
import { printJson } from '../../terminal/render.ts'

export async function run(io: Io) {
  printJson(io, policyJsonSchema())
  return EXIT.ok
}
