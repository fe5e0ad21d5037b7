import { expect, test } from 'vitest'
import { OWN_SAMPLES, SAMPLES } from './samples.ts'

const FOLDER = '../../../src/core/messages/'
const modules = import.meta.glob('../../../src/core/messages/**/*.ts', { eager: true })

/** Every exported table of functions is a catalog, but for the one that only joins the gates'. */
const catalogs = Object.entries(modules).flatMap(([path, exports]) =>
  Object.entries(exports)
    .filter(([name, value]) => /^[A-Z_]+$/.test(name) && typeof value === 'object')
    .map(([name, catalog]) => ({ file: path.slice(FOLDER.length), name, catalog })),
)
const parts = catalogs.filter(({ name }) => name !== 'GATE_MESSAGES')

function samplesFor(catalog) {
  return new Proxy(
    { ...SAMPLES, ...OWN_SAMPLES[catalog] },
    { get: (all, key) => (key in all ? all[key] : expect.fail(`Add a sample of ${String(key)}`)) },
  )
}

test.each(parts)('each message of $name reads as its snapshot', async ({ name, catalog }) => {
  const entries = Object.entries(catalog).map(([code, say]) => {
    const words = say(samplesFor(name))
    const lines = words.reason
      ? [words.reason, words.next && `Next: ${words.next}`]
      : [words].flat()
    return [code, ...lines.filter(Boolean).map((line) => `  ${line}`)].join('\n')
  })
  const text = `${entries.join('\n')}\n`
  expect(text).not.toMatch(/undefined|\[object|NaN/)
  await expect(text).toMatchFileSnapshot(`snapshots/${name.toLowerCase()}.txt`)
})

test('no two gate messages share a code, and each is in the joined catalog', () => {
  const codes = parts
    .filter(({ file }) => file.startsWith('gates/'))
    .flatMap(({ catalog }) => Object.keys(catalog))
  const joined = catalogs.find(({ name }) => name === 'GATE_MESSAGES').catalog
  expect(codes.sort()).toEqual(Object.keys(joined).sort())
})
