/** Generates the JSON Schema with which editors complete and check a policy file. */
import { z } from 'zod'
import { policySchema } from './schema.ts'

/** The schema describes only the plainest way to write each key. The parser accepts others too. */
export function policyJsonSchema() {
  return {
    title: 'Clearhead policy',
    ...z.toJSONSchema(policySchema, { io: 'input', target: 'draft-7' }),
  }
}
