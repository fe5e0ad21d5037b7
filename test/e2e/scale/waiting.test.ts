import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { useClearhead } from '../../harness/index.ts'
import { merging } from '../operation/support.ts'

// The entry counts the calls that are open inside objects.
const entry = readFileSync(new URL('../../bench/entries/apart.js', import.meta.url), 'utf8')
const { world, worker } = useClearhead({ entry })

test('a wait keeps no call open in the object, and still ends when the decision changes', async () => {
  const repo = await world.repo({ policy: merging() })
  const pull = await repo.open({ ci: 'green' })
  await pull.status()
  const waiting = worker.api(`${pull.apiPath}?wait=60`)
  await sleep(1000)
  expect(await (await worker.fetch('/objects')).json()).toMatchObject({ open: 0 })
  await pull.label('do-not-merge')
  expect(await (await waiting).json()).toMatchObject({ state: 'blocked' })
})
