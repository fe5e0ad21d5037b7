import { expect, test } from 'vitest'
import { overusedExcuses } from './excuses.ts'

/** A run of 1,000 histories, of which `used` needed the excuse. */
const run = (name, used) =>
  Array.from({ length: 1000 }, (_, index) => ({ counts: { [name]: +(index < used) } }))

test.each([
  ['excused: changed after the last read', 40, false],
  ['excused: changed after the last read', 150, true],
  ['excused: something new', 1, false],
  ['excused: something new', 10, true],
  ['merged', 1000, false],
])('"%s" in %i of 1,000 ordinary histories fails the run: %s', (name, used, fails) => {
  expect(overusedExcuses('ordinary', run(name, used)).length > 0).toBe(fails)
})
