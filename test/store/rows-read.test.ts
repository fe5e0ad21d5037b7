import { expect, test } from 'vitest'
import { MOST_ROWS, rowsRead } from '../bench/measures/history.ts'
import { metered } from '../bench/rig.ts'

test('no page, route, pass or job reads a row for each stored merge', async () => {
  const { readings } = await metered((rig) => rowsRead(rig, MOST_ROWS + 500, 20))
  expect(readings.filter(({ rows }) => rows > MOST_ROWS)).toEqual([])
}, 240_000)
