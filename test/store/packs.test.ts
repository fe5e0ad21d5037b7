import { expect, test } from 'vitest'
import { expire } from '../../src/jobs/expire.ts'
import { RETENTION, verifyChain } from '../../src/receipts/chain.ts'
import { replayAll } from '../../src/receipts/replay.ts'
import { connect } from '../../src/store/db.ts'
import { compressJson, expandJson } from '../../src/store/packing/compress.ts'
import { DICTIONARIES } from '../../src/store/packing/dictionary.ts'
import { digest } from '../../src/util/digest.ts'
import { merging } from '../e2e/operation/support.ts'
import { useVirtualClearhead } from '../harness/virtual/index.ts'
import { LIFE_SETUP, life } from './life.ts'
import { longReview, valueBytes } from './sizes.ts'

const { world, worker, wait, now } = useVirtualClearhead()
const DAY = 86_400_000

async function exported(repo, query = '') {
  const response = await worker.api(`/api/repos/${repo.fullName}/receipts?inputs=true${query}`)
  return (await response.text())
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
}
const expireAt = (at) => expire({ db: connect(worker.db), now: () => at })
const results = (lines) => [...new Set(replayAll(lines).map(({ result }) => result))]

test('the dictionaries are the ones that stored data was compressed with', () => {
  expect(DICTIONARIES.map(digest)).toEqual([
    '965ec74bbdf51231162adfcf95262e983ab008b20c292fc1d0b89e894970cc49',
    'cb98c52f264652412c65415f66f2c6ae1def033eed6723f04207b9f68a2827f2',
  ])
  expect(expandJson('Aasm0JKsBQA=')).toEqual({ reason: 'The policy is valid.' })
})

test('any text survives compression, and a newer format is refused', () => {
  const value = ['', 'a\nb\u0000', '👍 \ud800', 'x'.repeat(100_000)]
  expect(expandJson(compressJson(value))).toEqual(value)
  expect(() => expandJson(Buffer.of(3, 3, 0).toString('base64'))).toThrow(/unknown format 3/)
})

test('a life stores little, and after expiry its merge still verifies and replays', async () => {
  const repo = await world.repo(LIFE_SETUP)
  const opened = now()
  const pull = await life(repo, (ms) => wait(opened + ms - now()))
  const before = await exported(repo)
  expect(before.length).toBeGreaterThan(10)
  expect(results(before)).toEqual(['same'])
  expect(valueBytes()).toBeLessThan(14_000)
  const status = await pull.status()
  expect(status.gates.length).toBeGreaterThan(10)
  expect(status.evidence.signals[0].note).toMatch(/Codex/)

  const later = now() + RETENTION + 2 * DAY
  await expireAt(later)
  const after = await exported(repo)
  expect(verifyChain(after, { now: later })).toEqual([])
  expect(replayAll(after.filter(({ receipt }) => receipt))).toMatchObject([{ result: 'same' }])
  expect(valueBytes()).toBeLessThan(7000)
  expect(await pull.refresh()).toEqual(status)
})

test('every page of a long review replays by itself, and a thread costs no more as it goes on', async () => {
  const repo = await world.repo({ policy: { mode: 'check' } })
  await longReview(repo, 5, wait)
  const few = valueBytes()
  const { length: first } = await exported(repo)
  await longReview(repo, 50, wait)
  expect((valueBytes() - few) / few).toBeLessThan(12)
  expect((await exported(repo)).length - first).toBeGreaterThan(50)
  for (const after of [first, first + 38])
    expect(results(await exported(repo, `&after=${after}&limit=4`))).toEqual(['same'])
})

test('the decisions of an open pull request expire one by one', async () => {
  const repo = await world.repo({ policy: { mode: 'check' } })
  await longReview(repo, 4, wait)
  const before = await exported(repo)
  await expireAt(Date.parse(before[2].at) + RETENTION)
  const after = await exported(repo)
  expect(after.map(({ receipt }) => receipt)).toEqual(
    before.map(({ receipt }, index) => (index < 2 ? null : receipt)),
  )
  expect(results(after.slice(2))).toEqual(['same'])
})

test('a damaged pack shows in the export, and does not stop the pull request', async () => {
  const repo = await world.repo({ policy: merging() })
  const pull = await repo.open({ ci: 'green' })
  await pull.status()
  await worker.query(`update packs set body = x'01ff' where base is null`)
  await pull.approve('rita')
  await pull.until('merged')
  const lines = await exported(repo)
  expect(verifyChain(lines, { now: now() })[0]).toMatchObject({ seq: 1, problem: 'expired' })
  const { seq } = lines.find(({ kind }) => kind === 'merge')
  expect(replayAll(lines)).toContainEqual({ seq, number: pull.number, result: 'same' })
  // The harness verifies every chain after each test.
  await worker.query('delete from receipts')
})

test('a merged pull request remembers its folded facts, and stores none of them again', async () => {
  const repo = await world.repo({ policy: merging() })
  const pull = await repo.open({ ci: 'green' })
  await pull.approve('rita')
  await pull.until('merged')
  await wait(60_000)
  const keys = async () => (await worker.query('select key from facts')).map(({ key }) => key)
  const stored = await keys()
  expect(stored.map((key) => key.split(':')[0]).sort()).toEqual(['folded', 'merge', 'notice'])
  await pull.refresh()
  expect(await keys()).toEqual(stored)
})
