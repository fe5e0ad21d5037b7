import { expect, test } from 'vitest'
import { createWorld } from '../world.ts'

const world = await createWorld()

test.each(['audit', 'metrics', 'policy simulate -'])(
  '%s refuses a --since in the future, and passes on one in the past',
  async (name) => {
    const run = (date) => world.clearhead(`${name} -R acme/shop --since ${date}`)
    const err = expect.stringContaining('in the future')
    expect(await run('2999-01-01')).toMatchObject({ code: 2, err })
    expect(world.seen).toEqual([])
    await run('2020-01-31')
    expect(world.seen[0].line).toContain('since=2020-01-31')
  },
)
