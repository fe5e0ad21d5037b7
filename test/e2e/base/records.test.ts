/** What the receipts say of a base's merges is true, whoever merged and whatever was down. */
import { describe, expect, test } from 'vitest'
import { receiptsOf } from '../support.ts'
import { baseGate, CI_TAKES, HOUR, MINUTE, SECOND, useBase } from './support.ts'

const { worker, wait, repoWith, cleared } = useBase()
const TRAIN = { train: { enabled: true } }

async function receipts(pull, kind) {
  const all = await receiptsOf(worker, pull.repo)
  return all.filter((receipt) => receipt.number === pull.number && receipt.kind === kind)
}

/** The outcome, and then the code of each gate that did not pass. */
async function outcomeOf(pull) {
  await wait(MINUTE)
  const [{ outcome, failing }] = await receipts(pull, 'outcome')
  return [outcome, ...failing.map(({ code }) => code)]
}

const down = () => {
  throw new Error('D1_ERROR: It is down')
}

describe('a merge by hand', () => {
  test("of the train's culprit went around the train", async () => {
    const [pull] = await cleared(await repoWith(TRAIN), 'broken.ts')
    await wait(3 * CI_TAKES + MINUTE)
    await pull.merge()
    expect(await outcomeOf(pull)).toEqual(['around', 'train-failed'])
  })

  test('of the culprit did so even if its own CI was run again just before', async () => {
    const [pull] = await cleared(await repoWith({ ...TRAIN, settle_seconds: 20 }), 'broken.ts')
    await wait(3 * CI_TAKES + MINUTE)
    await pull.rerun()
    await wait(MINUTE)
    await pull.ci('green')
    await wait(5 * SECOND)
    await pull.merge()
    expect(await outcomeOf(pull)).toEqual(['around', 'train-failed'])
  })

  test('of a member whose batch is still running went around the train', async () => {
    const [pull] = await cleared(await repoWith(TRAIN), 'a.ts')
    await pull.merge()
    expect(await outcomeOf(pull)).toEqual(['around', 'in-batch'])
  })

  describe('under pause_on_red', () => {
    async function redBase() {
      const repo = await repoWith({ pause_on_red: true }, { policy: { mode: 'check' } })
      const pull = await repo.open({ ci: 'green' })
      await repo.push({ files: ['broken.ts'] })
      await wait(CI_TAKES + MINUTE)
      const mend = async () => {
        await repo.push({ files: { 'broken.ts': null } })
        await wait(CI_TAKES + MINUTE)
      }
      return { repo, pull, mend }
    }

    test('went around a red base, even if Clearhead hears of it once the base is green', async () => {
      const { pull, mend } = await redBase()
      await pull.quietly(() => pull.approve().then(() => pull.merge()))
      await mend()
      await worker.cron()
      expect(await outcomeOf(pull)).toEqual(['around', 'base-red'])
    })

    test('was cleared if it is the fix', async () => {
      const { repo } = await redBase()
      const fix = await repo.open({ ci: 'green', files: { 'broken.ts': null } })
      await fix.approve()
      await wait(MINUTE)
      await fix.merge()
      expect(await outcomeOf(fix)).toEqual(['cleared'])
    })

    test('was cleared if the base was green again by then', async () => {
      const { pull, mend } = await redBase()
      await pull.approve()
      await mend()
      await pull.merge()
      expect(await outcomeOf(pull)).toEqual(['cleared'])
    })

    test('was overridden if an owner said so', async () => {
      const { pull } = await redBase()
      await pull.comment('owen', `/clearhead override ${pull.sha} it is urgent`)
      await wait(MINUTE)
      await pull.merge()
      expect(await outcomeOf(pull)).toEqual(['overridden'])
    })
  })

  const put = (repo, json = {}) =>
    worker.api(`/api/repos/${repo.fullName}/freezes/deploy`, {
      method: 'PUT',
      json: { base: 'main', reason: 'deploying', ...json },
    })
  const lift = (repo) =>
    worker.api(`/api/repos/${repo.fullName}/freezes/deploy`, { method: 'DELETE' })
  const say = (text) => (repo) => repo.pulls[0].comment('owen', `/clearhead ${text}`)

  describe.each([
    ['was lifted by the API', put, lift],
    ['was lifted by a comment', say('freeze a release'), say('unfreeze')],
    ['ran out', (repo) => put(repo, { ttl_seconds: 120 }), () => wait(2 * MINUTE)],
    [
      'ran out, and was made again',
      (repo) => put(repo, { ttl_seconds: 120 }),
      (repo) => wait(2 * MINUTE).then(() => put(repo, { ttl_seconds: 30 })),
    ],
  ])('beside a freeze that %s', (_, begin, end) => {
    test.each([
      ['before', ['cleared']],
      ['during', ['around', 'frozen']],
      ['after', ['cleared']],
    ])('is judged by whether it stood: %s it', async (when, outcome) => {
      const repo = await repoWith({}, { policy: { mode: 'check' } })
      await repo.open()
      const pull = await repo.open({ ci: 'green' })
      const mergeIf = async (now) => {
        await wait(MINUTE)
        if (now === when) await pull.quietly(() => pull.approve().then(() => pull.merge()))
        await wait(5 * SECOND)
      }
      await wait(5 * MINUTE)
      await mergeIf('before')
      await begin(repo)
      await mergeIf('during')
      await end(repo)
      await mergeIf('after')
      await worker.cron()
      expect(await outcomeOf(pull)).toEqual(outcome)
    })
  })
})

test.each([
  ['D1', () => worker.beforeQuery(down)],
  [
    'the table of receipts',
    () => worker.beforeQuery((all) => /into "receipts"/.test(all.join()) && down()),
  ],
  ["the base's object", () => worker.beforeObjectCall((name) => name.startsWith('base') && down())],
])('a landing has its receipt, although %s was down for an hour after it', async (_, fail) => {
  const repo = await repoWith(TRAIN)
  const [pull] = await cleared(repo, 'a.ts')
  repo.faults.after('PUT /merge', () => void fail())
  await wait(HOUR)
  worker.beforeQuery()
  worker.beforeObjectCall()
  await wait(30 * MINUTE)
  expect(await receipts(pull, 'landing')).toMatchObject([{ commit: pull.merges[0].commit }])
})

test('a retry that has to be run twice is still recorded as accepted', async () => {
  const [pull] = await cleared(await repoWith(TRAIN), 'broken.ts')
  await wait(3 * CI_TAKES + MINUTE)
  worker.beforeObjectCall((_, method) => {
    if (method !== 'retry') return
    worker.beforeObjectCall()
    worker.beforeQuery((statements) => {
      if (!statements.join().includes('into "receipts"')) return
      worker.beforeQuery()
      down()
    })
  })
  await pull.comment('alice', '/clearhead retry')
  await wait(MINUTE)
  expect(await receipts(pull, 'command')).toMatchObject([{ accepted: true }])
  expect(await baseGate(pull)).toMatchObject({ code: 'in-batch' })
})
