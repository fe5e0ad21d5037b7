// The reference must be what the code's tables give, and the tables that only describe must match the code.
import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { stringify } from 'yaml'
import { PROBLEM_IDS } from '../../src/doctor/ids.ts'
import { app } from '../../src/http/app.ts'
import { STYLE_PATH } from '../../src/http/pages/style.ts'
import { OTHER_ROUTES } from '../../src/http/routes.ts'
import { INHERITANCE, parsePolicy } from '../../src/policy/parse.ts'
import { PAGES } from './reference/pages.ts'
import { policyKeys } from './reference/policy.ts'

const read = (file) => readFileSync(file, 'utf8')

test.each(Object.keys(PAGES))(
  'docs/reference/%s is current ("npm run docs" rewrites it)',
  (name) => {
    const text = PAGES[name]()
    expect(text).not.toMatch(/undefined|\[object|NaN/)
    expect(read(`docs/reference/${name}`)).toBe(text)
  },
)

test('every route outside the API is described', () => {
  const served = app.routes
    .filter(({ method, path }) => method !== 'ALL' && !path.endsWith('*') && path !== STYLE_PATH)
    .filter(({ path }) => !path.startsWith('/api/') || path === '/api/openapi.json')
    .map(({ method, path }) => `${method} ${path.replace(/\{.*?\}/g, '')}`)
  // The MCP library is given every method, and picks its own.
  expect(new Set(Object.keys(OTHER_ROUTES))).toEqual(new Set([...served, 'POST /mcp']))
})

test("every id of the doctor's is described", () => {
  const source = readdirSync('src/doctor', { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.ts') && file !== 'ids.ts')
    .map((file) => read(`src/doctor/${file}`))
    .concat(read('src/policy/warnings.ts'))
    .join('\n')
  const reported = [...source.matchAll(/\b(?:(?:error|warning|report)\(\s*|id: )'([a-z-]+)'/g)]
  expect(reported.map(([, id]) => id).filter((id) => !PROBLEM_IDS[id])).toEqual([])
  expect(Object.keys(PROBLEM_IDS).filter((id) => !source.includes(`'${id}'`))).toEqual([])
})

const lists = policyKeys()
  .filter(
    ({ name, schema }) =>
      !name.includes('[') && schema.items?.type === 'string' && !schema.items.enum,
  )
  .map(({ name }) => name)

test.each(lists)(
  "a child's %s replaces its parent's, unless the reference says otherwise",
  (name) => {
    const path = name.split('.')
    const setting = (entry) => path.reduceRight((value, key) => ({ [key]: value }), [entry])
    const child = stringify({ extends: 'acme/.github', ...setting('child[bot]') })
    const { policy } = parsePolicy(child, stringify(setting('parent[bot]')))
    const replaced = `${path.reduce((map, key) => map[key], policy)}` === 'child[bot]'
    expect(replaced).toBe(!INHERITANCE[name])
  },
)
