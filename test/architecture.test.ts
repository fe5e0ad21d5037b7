// Imports run one way, type-only ones included.
import { readdirSync, readFileSync } from 'node:fs'
import { posix } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect, test } from 'vitest'
import { GATE_IDS } from '../src/core/gates/registry.ts'
import { GATE_MESSAGES } from '../src/core/messages/gates/index.ts'

/** Within each folder named here, an entry may import only the entries before it. */
const ORDER = {
  '': 'util text reviewers policy guard core receipts github model notify store services quota pull base brief digest reports doctor jobs objects webhook http deploy cli local',
  reviewers: 'types.ts parsing scan bots index.ts',
  policy:
    'matching parsing paths.ts scopes.ts schema.ts bots.ts json-schema.ts parse.ts warnings.ts templates.ts index.ts mergepath.ts',
  github: 'client repo ci base pull gather write setup',
  'cli/hook': 'event.ts shell flags.ts place.ts checks guard.ts',
  core: 'messages inputs heads trust basics.ts dependabot.ts lane.ts intake findings reviews inheritance.ts scopes ci context.ts merge-request.ts gates follow-the-work.ts fixer.ts decision.ts auto-merge.ts status commands owner-call.ts decide.ts after-merge.ts',
}

const SRC = fileURLToPath(new URL('../src/', import.meta.url))
const files = readdirSync(SRC, { recursive: true })
  .map((file) => file.replaceAll('\\', '/'))
  .filter((file) => /\.tsx?$/.test(file))
const imports = new Map(
  files.map((file) => {
    const found = readFileSync(SRC + file, 'utf8').matchAll(/(?:from |import\()'(\.[^']+)'/g)
    return [file, [...found].map(([, path]) => posix.join(posix.dirname(file), path))]
  }),
)

test('no file is in an import loop', () => {
  const done = new Set()
  const visit = (file, path) => {
    if (path.includes(file)) expect.fail([...path.slice(path.indexOf(file)), file].join(' → '))
    if (done.has(file)) return
    for (const next of imports.get(file) ?? []) visit(next, [...path, file])
    done.add(file)
  }
  for (const file of files) visit(file, [])
  expect(done.size).toBeGreaterThanOrEqual(files.length)
})

test.each(Object.entries(ORDER))('the entries of src/%s import one way', (folder, names) => {
  const order = names.split(' ')
  const prefix = folder && `${folder}/`
  // The files at the top of src/ only wire the Worker together.
  const inside = (file) => file.startsWith(prefix) && file.includes('/')
  const placeOf = (file) => order.indexOf(file.slice(prefix.length).split('/')[0])
  expect(files.filter((file) => inside(file) && placeOf(file) < 0)).toEqual([])
  const backward = files.filter(inside).flatMap((file) =>
    imports
      .get(file)
      .filter((target) => inside(target) && placeOf(target) > placeOf(file))
      .map((target) => `${file} imports ${target}`),
  )
  expect(backward).toEqual([])
})

test.each([
  'pull/plan.ts',
  'pull/schedule.ts',
  'pull/outsiders.ts',
  'base/plan/',
  'guard/',
  'core/',
])('src/%s waits for nothing, and reads no clock', (start) => {
  const pure = files.filter((file) => file.startsWith(start))
  const impure = /\basync |\bawait |Date\.now|Math\.random|\bfetch\(/
  const codeOf = (file) =>
    readFileSync(SRC + file, 'utf8').replace(/\/\*[\s\S]*?\*\/|\/\/.*|'.*'|`.*`/g, '')
  expect(pure.length).toBeGreaterThan(0)
  expect(pure.filter((file) => impure.test(codeOf(file)))).toEqual([])
})

test("nothing outside the core compares a gate's id or code with a string", () => {
  const names = [...GATE_IDS, ...Object.keys(GATE_MESSAGES)].join('|')
  const compares = new RegExp(`(?<![.\\w])(?:gate\\??\\.)?(?:id|code) [!=]== '(?:${names})'`)
  const outside = files.filter((file) => !file.startsWith('core/'))
  expect(outside.filter((file) => compares.test(readFileSync(SRC + file, 'utf8')))).toEqual([])
})

test('one file reads the keys of the obstacles that were released', () => {
  const readers = files.filter((file) => /\breleased\.has\(/.test(readFileSync(SRC + file, 'utf8')))
  expect(readers).toEqual(['core/inputs/obstacle.ts'])
})
