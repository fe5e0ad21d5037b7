/** Reviews that outlast a push: `review.carry_over` and `merge.update_early`. */
import { describe, expect, test } from 'vitest'
import { useVirtualClearhead } from '../harness/virtual/index.ts'
import { expectHeld, expectMerged, merging } from './support.ts'

const { world, tick, wait } = useVirtualClearhead()
const MINUTE = 60_000

describe('same-files', () => {
  const policy = merging({ review: { carry_over: 'same-files' }, external_review: { lines: 9000 } })
  async function approved(files = { 'a.ts': 'new\n' }) {
    const repo = await world.repo({ policy, files: { 'a.ts': 'old\n' } })
    const pull = await repo.open({ files })
    await tick()
    await pull.approve().then(tick)
    await repo.push({ files: ['other.ts'] })
    return pull
  }

  test("an approval survives the author's rebase and another person's update", async () => {
    const pull = await approved()
    await pull.rebase()
    await pull.repo.push({ files: ['more.ts'] })
    await pull.updateBranch({ by: 'owen', ci: 'green' })
    await expectMerged(pull)
  })

  test.each([
    ['the file changes', (pull) => pull.push({ files: { 'a.ts': 'newer\n' } })],
    ['another file changes too', (pull) => pull.push({ files: ['b.ts'] })],
    ['the base changed the file', (pull) => pull.repo.push({ files: { 'a.ts': 'mid\n' } })],
    ['the base is another', (pull) => pull.retarget('release')],
    [
      'the policy no longer allows it',
      (pull) =>
        pull
          .rebase()
          .then(() => pull.status())
          .then(() => pull.repo.setPolicy(merging())),
    ],
  ])('it does not survive when %s', async (name, change) => {
    const pull = await approved()
    await change(pull).then(tick)
    if (!name.includes('policy')) await pull.rebase()
    await pull.ci('green')
    await expectHeld(pull, 'approval', 'wait')
  })

  test('it does not survive when GitHub cannot list every file', async () => {
    const pull = await approved(Array.from({ length: 301 }, (_, n) => `f${n}.ts`))
    await pull.rebase({ ci: 'green' })
    await expectHeld(pull, 'approval', 'wait')
  })

  test('a rebase is no fix for a finding', async () => {
    const pull = await approved()
    const thread = await pull.thread('ravi', 'P1: This leaks.')
    await tick()
    await pull.rebase({ ci: 'green' }).then(tick)
    await pull.resolve(thread)
    await expectHeld(pull, 'findings', 'fail', /without a push/)
  })
})

describe('update_early', () => {
  const strict = (changes = {}) =>
    world.repo({ strict: true, policy: merging({ merge: { update_early: true }, ...changes }) })
  const updates = (repo) => repo.writes.filter(({ path }) => path.endsWith('/update-branch'))
  async function fallBehind(pull, files = [`base-${pull.repo.state.pushes.length}.ts`]) {
    await pull.repo.push({ files })
    // A push to the base wakes no pull request that waits for a person.
    await pull.refresh()
    await wait(10_000)
  }

  test('updates before the review, and a review of the old head still counts', async () => {
    const pull = await (await strict()).open({ ci: 'green' })
    await wait(5 * MINUTE)
    await pull.repo.push()
    await wait(15 * MINUTE)
    expect(pull.heads).toHaveLength(2)
    await pull.ci('green')
    await pull.approve('rita', { of: pull.heads[0] })
    await expectMerged(pull)
    expect(updates(pull.repo)).toHaveLength(1)
  })

  test.each([
    ['CI is running', { ci: 'pending' }],
    ['it is a draft', { draft: true }],
    ['it comes from a fork', { fork: true }],
    ['it has a blocking label', { label: 'do-not-merge' }],
    ['the base changed one of its files', {}, ['a.ts']],
    ['a bot may be reviewing', {}, undefined, { bots: { codex: { role: 'clears' } } }],
  ])('does not update while %s', async (_, options, files, changes) => {
    const pull = await (await strict(changes)).open({ ci: 'green', files: ['a.ts'], ...options })
    await fallBehind(pull, files)
    expect(updates(pull.repo)).toEqual([])
  })

  test('a busy base causes three updates, half an hour apart, and one more to merge', async () => {
    const pull = await (await strict()).open({ ci: 'green' })
    const counts = []
    for (let move = 0; move < 7; move++) {
      await fallBehind(pull)
      counts.push(updates(pull.repo).length)
      await pull.ci('green')
      await wait(16 * MINUTE)
    }
    expect([counts[1], counts.at(-1)]).toEqual([1, 3])
    await pull.approve()
    await wait(10_000)
    await pull.ci('green')
    await expectMerged(pull)
  })

  test('pull requests into one base are updated one after another', async () => {
    const repo = await strict()
    const pulls = [await repo.open({ ci: 'green' }), await repo.open({ ci: 'green' })]
    await fallBehind(pulls[0])
    await pulls[1].refresh()
    expect(updates(repo)).toHaveLength(1)
    await wait(10 * MINUTE)
    expect(updates(repo)).toHaveLength(2)
  })

  test('blocks of a commit and of its update are one round', async () => {
    const pull = await (await strict({ bots: { codex: { role: 'clears' } } })).open({ ci: 'green' })
    await tick()
    await pull.codex.clean()
    await fallBehind(pull)
    expect(pull.heads).toHaveLength(2)
    for (const of of pull.heads) await pull.codex.findings('P1', { of })
    expect((await pull.status()).evidence.rounds.used).toBe(1)
  })
})
