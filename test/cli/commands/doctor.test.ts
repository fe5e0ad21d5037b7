import { expect, test } from 'vitest'
import { createWorld } from '../world.ts'

const world = await createWorld()
const warning = {
  id: 'rules',
  level: 'warning',
  problem: 'No check is required.',
  fix: 'Require it.',
}

test.each([
  [null, 0, 'works, with warnings'],
  ['The receiver answered 500.', 1, 'cannot send notifications'],
])('--notify ends with a verdict that fits its exit code: %s', async (problem, code, verdict) => {
  world.answer(/^GET .*doctor$/, { body: { ok: true, problems: [warning] } })
  world.answer(/^POST .*doctor\/notify$/, { body: { ok: !problem, problem } })
  const out = expect.stringContaining(`acme/shop ${verdict}.`)
  expect(await world.clearhead('doctor --notify -R acme/shop')).toMatchObject({ code, out })
})

test('the lines to change keep their indentation, and cannot steer the terminal', async () => {
  const lines = ['on:', '  push:', '    branches: [\u001b[2Jmain]']
  world.answer(/^GET .*doctor$/, { body: { ok: true, problems: [{ ...warning, lines }] } })
  const { out } = await world.clearhead('doctor -R acme/shop')
  expect(out).toMatch(/^( +)on:\n\1 {2}push:\n\1 {4}branches: \[main\]$/m)
})
