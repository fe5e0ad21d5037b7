/** Work that belongs to another pull request keeps that one's obstacles, and lands where it was meant to. */
import { describe, expect, test } from 'vitest'
import { merging } from '../support.ts'
import { MINUTE, SECOND, useStories } from './support.ts'

const { world, tick, wait, held, merged, press } = useStories()

/** A second pull request with the first one's head and one more commit. */
async function onTopOf(first, { author, files = ['src/more.ts'], ...options } = {}) {
  const branch = `more-${first.repo.pulls.length}`
  await first.repo.moveBranch(branch, first.sha, 'alice')
  const head = await first.repo.push({ branch, files, by: author ?? 'alice' })
  const pull = await first.repo.open({ branch, head, author, ci: 'green', ...options })
  await tick()
  return pull
}

async function opened(options = {}, repoOptions = {}) {
  const repo = await world.repo({ policy: merging(), ...repoOptions })
  const pull = await repo.open({ ci: 'green', ...options })
  await tick()
  return pull
}

describe('a pull request that contains an open one', () => {
  const OBSTACLES = [
    [
      'hold',
      (pull) => pull.comment('rita', '/clearhead hold not yet'),
      (pull) => pull.comment('rita', '/clearhead release'),
    ],
    [
      'labels',
      (pull) => pull.label('do-not-merge', 'rita'),
      (pull) => pull.unlabel('do-not-merge', 'rita'),
    ],
    [
      'approval',
      (pull) => pull.requestChanges('rita'),
      (pull, review) => pull.dismiss(review, 'rita'),
    ],
    [
      'findings',
      (pull) => pull.thread('rita', 'Major: this is wrong.'),
      (pull, thread) => pull.resolve(thread, 'rita'),
    ],
  ]

  test.each(OBSTACLES)('is held at %s until that ends there', async (gate, raise, lift) => {
    const first = await opened()
    const obstacle = await raise(first)
    const pull = await onTopOf(first)
    await pull.approve('rita')
    await held(pull, gate, { status: 'fail', reason: /#1/, next: /#1/ })
    await lift(first, obstacle)
    await merged(pull, 10 * SECOND)
  })

  test.each(OBSTACLES.slice(0, 3))(
    'sees what stops %s though its webhook is lost',
    async (gate, raise) => {
      const first = await opened()
      const pull = await onTopOf(first)
      await wait(10 * MINUTE)
      await first.quietly(() => raise(first))
      await pull.approve('tom')
      await held(pull, gate, { status: 'fail' })
    },
  )

  test('loses its green check when the other is held later', async () => {
    const first = await opened({}, { policy: { ...merging(), mode: 'check' } })
    const pull = await onTopOf(first)
    await pull.approve()
    await wait(10 * MINUTE)
    expect(pull.check.conclusion).toBe('success')
    await first.label('do-not-merge')
    await wait(10 * SECOND)
    expect(pull.check.conclusion).not.toBe('success')
  })

  test.each([0, 1])('is found under 100 more commits, after %i refusals', async (times) => {
    const first = await opened({ label: 'do-not-merge' })
    await first.repo.moveBranch('many', first.sha, 'alice')
    let head
    for (let i = 0; i < 120; i++) head = await first.repo.push({ branch: 'many', by: 'alice' })
    if (times) first.repo.faults.fail(({ path }) => path.includes('/compare/'), { status: 404 })
    const pull = await first.repo.open({ branch: 'many', head, ci: 'green' })
    await pull.approve()
    await held(pull, 'labels', { reason: /#1/ })
  })

  test('is refused if it has more commits than are read', async () => {
    const first = await opened()
    await first.quietly(async () => {
      for (let i = 0; i < 1100; i++) await first.repo.push({ branch: first.branch, files: [] })
    })
    await first.ci('green')
    await first.approve()
    await held(first, 'ready', { reason: /1,?100 commits/ })
  })

  test.each([
    ['stays open', () => {}],
    ['merges', (first) => first.merge()],
  ])('needs the fix for a finding that was fixed there, if that one %s', async (_, end) => {
    const first = await opened()
    const thread = await first.thread('rita', 'Major: this is wrong.')
    const pull = await onTopOf(first)
    await first.push({ ci: 'green' }).then(tick)
    await first.resolve(thread)
    await wait(10 * SECOND)
    await end(first)
    await pull.approve('tom')
    await held(pull, 'findings', { status: 'fail', actor: 'author', next: /fix/ })
    await pull.push({ files: [thread.path], ci: 'green' }).then(tick)
    await pull.approve('tom')
    await merged(pull)
  })

  test('does not inherit a finding on a commit that it lacks', async () => {
    const first = await opened()
    const pull = await onTopOf(first)
    await first.push({ ci: 'green' }).then(tick)
    await first.thread('rita', 'Major: the new commit is wrong.')
    await pull.approve('tom')
    await merged(pull)
  })

  test.each([
    ['a rebase', (first) => first.repo.push().then(() => first.rebase({ ci: 'green' }))],
    ['an amended commit', (first) => first.forcePush({ ci: 'green' })],
  ])('inherits a finding that is still open there after %s', async (_, rewrite) => {
    const first = await opened()
    const thread = await first.thread('rita', 'Major: this is wrong.')
    await tick()
    await rewrite(first).then(tick)
    const pull = await onTopOf(first)
    await pull.approve('tom')
    await held(pull, 'findings', { status: 'fail', reason: /#1/ })
    await first.resolve(thread, 'rita')
    await merged(pull)
  })

  test('needs the fix for a finding that was fixed there after a rebase', async () => {
    const first = await opened()
    const thread = await first.thread('rita', 'Major: this is wrong.')
    await first.repo.push().then(tick)
    await first.rebase({ ci: 'green' }).then(tick)
    const pull = await onTopOf(first)
    await first.push({ ci: 'green' }).then(tick)
    await first.resolve(thread)
    await pull.approve('tom')
    await held(pull, 'findings', { code: 'inherited-fix-missing' })
  })

  test('inherits a finding on a later commit, about a file that is as they share it', async () => {
    const first = await opened()
    const { path } = first
    const pull = await onTopOf(first)
    await first.push({ files: ['README.md'], ci: 'green' }).then(tick)
    await first.thread('rita', 'Major: this is wrong.', path)
    await pull.approve('tom')
    await held(pull, 'findings', { status: 'fail', reason: /#1/ })
  })

  test("inherits nothing from an outsider's", async () => {
    const pull = await opened({ draft: true })
    const theirs = await pull.repo.open({ fork: true, author: 'stranger', head: pull.sha })
    await theirs.label('do-not-merge')
    await pull.push({ ci: 'green' }).then(tick)
    await pull.ready()
    await pull.approve()
    await merged(pull, 10 * SECOND)
  })

  test("is not delayed by an outsider's comments on the other", async () => {
    const first = await opened()
    const pull = await onTopOf(first)
    await pull.approve()
    for (let i = 0; i < 12; i++) await first.comment('stranger', `Bump ${i}`).then(tick)
    expect(pull.merges).toHaveLength(1)
  })
})

// The parent is a colleague's, so these are no stacks. Those are in `../stacks.test.ts`.
describe('a base whose own pull request has merged', () => {
  async function child(branch, { policy = merging(), rules } = {}) {
    const parent = await opened({ branch, author: 'tom' }, { policy })
    if (rules) await parent.repo.setRules({ branch, ...rules })
    const pull = await parent.repo.open({ base: branch, ci: 'green' })
    await wait(10 * SECOND)
    await parent.merge()
    return pull
  }

  test('takes no child until an owner releases it', async () => {
    const pull = await child('feature')
    await pull.approve()
    await held(pull, 'base', { actor: 'author', next: /main.*merge\.long_lived/ })
    await press(pull, 'owen', 'release')
    await merged(pull)
  })

  test('takes no child that waited for it with Depends-On', async () => {
    const parent = await opened(
      { branch: 'feature', author: 'tom' },
      { policy: merging({ merge: { depends_on: true } }) },
    )
    const pull = await parent.repo.open({ base: 'feature', ci: 'green', body: 'Depends-On: #1' })
    await pull.approve()
    await parent.approve()
    await held(pull, 'base', { code: 'base-finished' })
  })

  test('takes no child that was cleared in the same moment', async () => {
    const parent = await opened({ branch: 'feature', author: 'tom' })
    const pull = await parent.repo.open({ base: 'feature', ci: 'green' })
    await wait(MINUTE)
    const delay = ({ path }) => wait((path.includes('/pulls/1/') ? 2 : 3) * SECOND)
    parent.repo.faults.before('PUT /merge', delay, { times: 2 })
    await Promise.all([parent.approve(), pull.approve()])
    await held(pull, 'base', { code: 'base-finished' })
  })

  test("takes back the child's green check", async () => {
    const parent = await opened(
      { branch: 'feature', author: 'tom' },
      { policy: { ...merging(), mode: 'check' } },
    )
    const pull = await parent.repo.open({ base: 'feature', ci: 'green' })
    await pull.approve()
    await wait(10 * MINUTE)
    await parent.merge()
    await wait(10 * SECOND)
    expect(pull.check.conclusion).not.toBe('success')
  })

  test("is not revived by an outsider's pull request from it", async () => {
    const pull = await child('feature')
    await pull.repo.open({
      branch: 'feature',
      head: pull.repo.tip('feature').sha,
      author: 'stranger',
    })
    await pull.approve()
    await held(pull, 'base', { code: 'base-finished' })
  })

  test.each([
    ['is develop, after a release', 'develop', {}],
    ['matches release/*', 'release/2', {}],
    ['is listed', 'trunk', { policy: merging({ merge: { long_lived: ['tr*'] } }) }],
    ['has rules that require pull requests', 'trunk', { rules: { approvals: 1 } }],
    ['has such classic protection', 'trunk', { rules: { approvals: 1, kind: 'classic' } }],
  ])('takes a child if it %s', async (_, branch, options) => {
    const pull = await child(branch, options)
    await pull.approve()
    await merged(pull)
  })

  test('takes a child once its tip has moved', async () => {
    const pull = await child('feature')
    await pull.repo.push({ branch: 'feature' })
    await pull.approve()
    await merged(pull)
  })
})

describe("the upper member of one of GitHub's stacks", () => {
  async function stacked(policy, repoOptions) {
    const repo = await world.repo({ policy: { ...policy, mode: 'check' }, ...repoOptions })
    const [lower, upper] = await repo.stack({ ci: 'green' }, {})
    await tick()
    return { lower, upper }
  }

  test("is judged by the trunk's scopes", async () => {
    const scopes = [{ name: 'main', when: { bases: ['main'] }, require: { approvals: 2 } }]
    const { lower, upper } = await stacked(merging({ scopes }))
    await upper.ci('green')
    for (const login of ['rita', 'tom']) await lower.approve(login)
    await upper.approve('rita')
    await held(upper, 'approval', { reason: /scope main/ })
    await upper.approve('tom')
    await wait(10 * SECOND)
    expect(upper.check.conclusion).toBe('success')
  })

  test('needs the checks that the trunk requires', async () => {
    const { lower, upper } = await stacked(merging(), { required: ['ci', 'e2e'] })
    await upper.checkRun('ci', 'green')
    await Promise.all([lower.approve(), upper.approve()])
    await held(upper, 'ci', { reason: /e2e/ })
  })

  test('is green only while the lower one is', async () => {
    const { lower, upper } = await stacked(merging())
    await upper.ci('green')
    await upper.approve()
    await held(upper, 'base', { status: 'wait', reason: /#1/ })
    await lower.approve()
    await wait(10 * SECOND)
    expect(upper.check.conclusion).toBe('success')
    await wait(10 * MINUTE)
    await lower.checkRun('ci', 'red')
    await wait(10 * SECOND)
    expect(upper.check.conclusion).not.toBe('success')
  })
})

test('a host whose schema lacks stacks is read without them', async () => {
  const pull = await opened({}, { quirks: { noStackFields: true } })
  await pull.approve()
  await merged(pull)
  const refused = pull.repo.requests.filter(({ body }) => body?.query?.includes('stackEntry'))
  expect(refused).toHaveLength(1)
})

test.each([
  ['its branch', (first) => first.openAgain()],
  ['its commit', (first) => first.repo.open({ head: first.sha })],
])(
  'a finding that was deleted during a slow read of a closing pull request follows %s',
  async (_, again) => {
    const first = await opened({ draft: true })
    await wait(MINUTE)
    const slow = ({ body }) => body.variables.number === first.number && wait(12 * SECOND)
    first.repo.faults.before('Snapshot', slow, { times: 99 })
    await first.label('harmless').then(tick)
    await first.delete(await first.thread('rita', 'Major: this is wrong.'), 'alice')
    await first.close()
    const pull = await again(first)
    await pull.approve('tom')
    await held(pull, 'findings', { reason: /#1/ })
  },
)

test('a pull request merges once the waiting one that shared its head has moved on', async () => {
  const first = await opened({ base: 'dev', ci: undefined })
  const pull = await first.repo.open({ head: first.sha })
  await tick()
  await pull.checkRun('ci', 'green', { newSuite: true })
  await pull.approve()
  await wait(MINUTE)
  expect(pull.merges).toEqual([])
  await first.push()
  await merged(pull, 20 * SECOND)
})
