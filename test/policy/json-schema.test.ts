import { readFileSync } from 'node:fs'
import { Ajv } from 'ajv'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { DEFAULT_POLICY } from '../../src/policy/index.ts'
import { policyJsonSchema } from '../../src/policy/json-schema.ts'
import { TEMPLATES } from '../../src/policy/templates.ts'

// To rewrite it: npx tsx src/cli/main.ts policy schema > docs/policy.schema.json && npm run format
test('docs/policy.schema.json is current', () => {
  expect(JSON.parse(readFileSync('docs/policy.schema.json', 'utf8'))).toEqual(policyJsonSchema())
})

test('an editor accepts the templates and the defaults, and flags a typo', () => {
  const valid = new Ajv().compile(policyJsonSchema())
  for (const text of Object.values(TEMPLATES)) expect(valid(parse(text))).toBe(true)
  expect(valid(DEFAULT_POLICY)).toBe(true)
  expect(valid({ review: { aprovals: 1 } })).toBe(false)
  expect(valid({ mode: 'marge' })).toBe(false)
})
