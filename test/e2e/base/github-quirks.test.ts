/** A base's object against the ways in which GitHub refuses, lags and gives up. */
import { expect, test } from 'vitest'
import {
  baseGate,
  CI_TAKES,
  HOUR,
  landed,
  MINUTE,
  ownBranches,
  SECOND,
  useBase,
} from './support.ts'

const { worker, wait, repoWith, cleared } = useBase()
const TRAIN = { train: { enabled: true } }

const summaryOf = async (repo) =>
  (await worker.api(`/api/repos/${repo.fullName}/bases/main`)).json()

test('a base that cannot be read is tried more and more slowly, and says why', async () => {
  const repo = await repoWith(TRAIN)
  const pull = await repo.open({ ci: 'green' })
  await wait(5 * MINUTE)
  const before = repo.requests.length
  // The limit ends a loop, which would otherwise never let the clock go on.
  const mend = repo.faults.fail('Base', { times: 50 })
  worker.beforeObjectCall(() => repo.requests.length > 500 && repo.faults.clear())
  await pull.approve()
  await wait(5 * MINUTE)
  expect(repo.requests.length - before).toBeLessThan(40)
  expect(await baseGate(pull)).toMatchObject({
    code: 'base-unreadable',
    reason: expect.stringContaining('502'),
  })
  mend()
  await wait(6 * MINUTE)
  expect(landed([pull])).toEqual([1])
})

test('a pull request whose object is down holds up no wake of another', async () => {
  const repo = await repoWith({ pause_on_red: true })
  const pulls = [await repo.open({ ci: 'green' }), await repo.open({ ci: 'green' })]
  await repo.push({ files: ['broken.ts'] })
  await wait(CI_TAKES + MINUTE)
  for (const pull of pulls) await pull.approve().then(() => wait(5 * SECOND))
  let tries = 0
  worker.beforeObjectCall((name) => {
    if (name.endsWith('/2') && ++tries) throw new Error('Durable Object is overloaded.')
  })
  await repo.push({ files: { 'broken.ts': null } })
  await wait(CI_TAKES + 15 * SECOND)
  expect(landed(pulls)).toEqual([1])
  await wait(30 * MINUTE)
  expect(tries).toBeLessThan(40)
})

test.each([409, 422])("a rule's refusal with %i is not blamed on a conflict", async (status) => {
  const repo = await repoWith(TRAIN, { quirks: { conflicts: true, ruleRefusalStatus: status } })
  repo.setRules({ branch: 'clearhead/**', signatures: true, deletable: true })
  const pulls = await cleared(repo, 'a.ts', 'b.ts')
  for (const pull of pulls)
    expect(await baseGate(pull)).toMatchObject({
      code: 'train-refused',
      actor: 'owner',
      reason: expect.stringContaining('verified signatures'),
      next: expect.stringContaining("'clearhead/**/*'"),
    })
})

test.each([500, 10_000])('a batch lands although new branches lag by %i ms', async (ms) => {
  const repo = await repoWith(TRAIN, { quirks: { conflicts: true, newBranchLagMs: ms } })
  const pulls = await cleared(repo, 'a.ts', 'b.ts')
  await wait(CI_TAKES + 2 * MINUTE)
  expect(landed(pulls)).toEqual([1, 2])
  expect((await summaryOf(repo)).recent).toMatchObject([{ outcome: 'landed' }])
  expect(ownBranches(repo)).toEqual([])
})

test('a branch that is no longer needed before GitHub shows it is still deleted', async () => {
  const repo = await repoWith(TRAIN, { quirks: { conflicts: true, newBranchLagMs: 10_000 } })
  repo.faults.after('POST /git/refs', () => void repo.pulls[0].toDraft())
  await cleared(repo, 'a.ts')
  await wait(5 * MINUTE)
  expect(repo.state.pushes.some(({ branch }) => branch.startsWith('clearhead/'))).toBe(true)
  expect(ownBranches(repo)).toEqual([])
})

test('a base whose history times out is read in parts, as far back as ever', async () => {
  const repo = await repoWith({ pause_on_red: true }, { quirks: { slowLists: true } })
  await repo.push({ files: ['broken.ts'] })
  for (let n = 0; n < 15; n++) await repo.push({ message: 'Docs [skip ci]' })
  await wait(CI_TAKES + MINUTE)
  const pull = await repo.open({ ci: 'green' })
  await repo.push({ message: 'Docs [skip ci]' })
  await pull.approve()
  await wait(HOUR / 2)
  expect(await baseGate(pull)).toMatchObject({ code: 'base-red' })

  await repo.push({ files: { 'broken.ts': null } })
  await wait(CI_TAKES + MINUTE)
  expect(landed([pull])).toEqual([1])
  expect(repo.requests.filter(({ status }) => status === 502)).toHaveLength(1)
})

test('a member is asked again at once if its report began before the train asked for one', async () => {
  const repo = await repoWith(TRAIN)
  const [pull] = await cleared(repo, 'a.ts')
  const freeze = `/api/repos/${repo.fullName}/freezes/deploy`
  await worker.api(freeze, { method: 'PUT', json: { base: 'main', reason: 'deploying' } })
  await wait(CI_TAKES + 10 * MINUTE)
  // The freeze's end starts a pass, whose report comes after the base's read and before its wakes.
  repo.faults.delay('Snapshot', 2 * SECOND)
  worker.beforeObjectCall((_, method) => method === 'release' && wait(3 * SECOND))
  await worker.api(freeze, { method: 'DELETE' })
  await wait(30 * SECOND)
  expect(landed([pull])).toEqual([1])
})

test('one who waits in line does not poll its mergeability while a batch lands', async () => {
  const quirks = { conflicts: true, unknownMs: 2000 }
  const repo = await repoWith({ train: { enabled: true, batch: 6, parallel: 1 } }, { quirks })
  const pulls = await cleared(repo, ...Array.from({ length: 13 }, (_, n) => `${n}.ts`))
  const before = repo.requests.length
  await wait(CI_TAKES + 2 * MINUTE)
  expect(landed(pulls)).toHaveLength(6)
  const reads = repo.requests.slice(before).filter(({ body }) => body?.variables?.number === 13)
  expect(reads).toHaveLength(2)
  expect((await pulls[12].stored()).gates).toContainEqual(
    expect.objectContaining({ code: 'no-conflict' }),
  )
})
