/** Breaks the database, so it cannot run beside another test. */
import { expect, test } from 'vitest'
import type { Stage } from './stage.ts'

export function testOutage(stage: Stage) {
  const { worker, call, opened } = stage

  test('a cleared decision is not served while the database cannot take a new one', async () => {
    const { repo, pull } = await opened()
    await pull.approve('rita')
    await pull.until('cleared')
    const repair = await worker.breakDatabase('facts')
    try {
      const refreshed = await call(repo, 'POST /pulls/1/refresh')
      for (const { body } of [refreshed, await call(repo, 'GET /pulls/1?wait=1')])
        expect(body).toMatchObject({
          state: 'waiting',
          problem: expect.stringContaining('database'),
        })
    } finally {
      await repair()
    }
    expect(await pull.status()).toMatchObject({ state: 'cleared', problem: null })
  })
}
