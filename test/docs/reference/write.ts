/** `npm run docs`: writes docs/reference and the policy's JSON Schema. */
import { mkdirSync, writeFileSync } from 'node:fs'
import { policyJsonSchema } from '../../../src/policy/json-schema.ts'
import { PAGES } from './pages.ts'

mkdirSync('docs/reference', { recursive: true })
for (const [name, text] of Object.entries(PAGES)) writeFileSync(`docs/reference/${name}`, text())
writeFileSync('docs/policy.schema.json', JSON.stringify(policyJsonSchema(), null, 2))
