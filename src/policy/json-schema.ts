import { z } from 'zod'
import { policySchema } from './schema.ts'

/** The policy in its plainest spelling, for editors. The parser accepts more. */
export function policyJsonSchema() {
  return {
    title: 'Clearhead policy',
    ...z.toJSONSchema(policySchema, { io: 'input', target: 'draft-7' }),
  }
}
