/** This test breaks the real D1, so it has a Worker of its own. */
import { expect, test } from 'vitest'
import { useClearhead } from '../../harness/index.ts'
import { useStage } from './stage.ts'

const { worker, call, opened } = useStage(useClearhead)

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
  expect(await pull.until(({ problem }) => !problem)).toMatchObject({
    state: 'cleared',
    problem: null,
  })
})
