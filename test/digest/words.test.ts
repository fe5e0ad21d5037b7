import { expect, test } from 'vitest'
import { digestText } from '../../src/digest/words.ts'

const item = (number) => ({ repo: 'acme/app', number, title: 'x'.repeat(300), reason: 'Why.' })
const items = (length) => Array.from({ length }, (_, i) => item(i + 1))

test('a long digest keeps what needs a person, and says how much it left out', () => {
  const lists = { needs_you: items(2), merged: items(100), look_at: [], abandoned: [], bases: [] }
  const text = digestText({ ...lists, left_out: [] }, 1500)
  const lines = text.split('\n')
  expect(text.length).toBeLessThanOrEqual(1500)
  expect(lines[0]).toBe('2 waiting for you and 100 merged.')
  expect(lines[1]).toMatch(/^Needs you: acme\/app#1 /)
  expect(lines.at(-1)).toContain(`${102 - (lines.length - 2)} more lines left out`)
})
