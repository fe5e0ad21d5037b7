/** Closing a pull request and opening the same work again leaves its obstacles standing. */
import { expect, test } from 'vitest'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import {
  codexClears,
  command,
  expectHeld,
  expectMerged,
  expectReleased,
  merging,
} from '../support.ts'

const { world, tick, wait } = useVirtualClearhead()

async function open(options = {}, policy = merging()) {
  const repo = await world.repo({ policy })
  return repo.open({ ci: 'green', ...options })
}

/** Closes `pull`, and opens its branch again unless `options` say otherwise. */
async function openAgain(pull, options = {}) {
  await pull.close()
  await tick()
  const next = await pull.repo.open({
    branch: pull.branch,
    head: pull.sha,
    ci: 'green',
    ...options,
  })
  await tick()
  return next
}

async function expectInherited(pull, gate, earlier) {
  await pull.until(({ gates }) => gates.find(({ id }) => id === 'ready').status === 'pass')
  const { gates } = await expectHeld(pull, gate, 'fail', new RegExp(`#${earlier.number}\\b`))
  expect(JSON.stringify(gates)).toContain(`/${earlier.repo.fullName}/pull/${earlier.number}`)
}

const hold = (pull) => command(pull, 'rita', 'hold not before the audit')
const label = (pull) => pull.label('do-not-merge', 'rita')
const objection = (pull) => pull.requestChanges('rita')
const thread = (pull) => pull.thread('rita', 'Critical: this leaks the key.')
const approval = (pull) => pull.approve('rita')

test('a hold, a label, a request for changes and a finding all follow the branch', async () => {
  const first = await open()
  for (const raise of [hold, label, objection, thread]) await raise(first)
  const second = await openAgain(first)
  await second.approve('tina')
  for (const gate of ['hold', 'labels', 'approval', 'findings'])
    await expectInherited(second, gate, first)
  expect(await command(second, 'alice', 'release')).toMatch(/^Refused/)
  await expectReleased(second)
})

test.each([
  ['hold', hold, (pull) => command(pull, 'rita', 'release')],
  ['labels', label, (pull) => label(pull).then(() => pull.unlabel('do-not-merge', 'rita'))],
  ['approval', objection, approval],
  ['findings', thread, approval],
])(
  'what the %s gate inherits survives a push, and its source lifts it',
  async (gate, raise, lift) => {
    const first = await open()
    await raise(first)
    const second = await openAgain(first)
    await second.push({ ci: 'green' })
    await tick()
    await second.approve('tina')
    await expectInherited(second, gate, first)
    await lift(second)
    await expectMerged(second)
  },
)

test.each([
  ['the same branch with new commits', () => ({ head: undefined })],
  ['the same commit on another branch', () => ({ branch: 'fresh' })],
  ['the same commit from another author', () => ({ branch: 'fresh', author: 'bob' })],
  ['the same commit from a fork', () => ({ fork: true })],
  ['an earlier head on another branch', (first) => ({ branch: 'fresh', head: first.heads[0].sha })],
  ['the same branch against another base', () => ({ base: 'release' })],
])('a hold follows %s', async (_, options) => {
  const first = await open({}, merging({ ci: { required: ['ci'] } }))
  await first.push({ ci: 'green' })
  await hold(first)
  const second = await openAgain(first, options(first))
  await tick()
  await second.checkRun('ci', 'green', { newSuite: true })
  await second.approve('tina')
  await expectInherited(second, 'hold', first)
  await expectReleased(second)
})

test('a hold follows its commit under a new one on another branch', async () => {
  const first = await open()
  await hold(first)
  await first.close()
  await first.repo.act(() => first.repo.state.branches.set('fresh', first.state.head))
  const head = await first.repo.push({ branch: 'fresh', by: 'alice' })
  const second = await openAgain(first, { branch: 'fresh', head })
  await second.approve('tina')
  await expectInherited(second, 'hold', first)
  await expectReleased(second)
})

test('a hold follows a chain whose ends share neither branch nor commit', async () => {
  const first = await open()
  await hold(first)
  const second = await openAgain(first, { head: undefined })
  const third = await openAgain(second, { branch: 'fresh' })
  await third.approve('tina')
  await third.until('escalated')
  await expectHeld(third, 'hold', 'fail', /not before the audit/)
  await expectReleased(third)
})

test('a release is not undone by opening the work once more', async () => {
  const first = await open()
  await hold(first)
  const second = await openAgain(first)
  await expectInherited(second, 'hold', first)
  await command(second, 'owen', 'release')
  const third = await openAgain(second)
  await third.approve('tina')
  await expectMerged(third)
})

test('a hold follows when the new pull request is opened before the old one is closed', async () => {
  const first = await open()
  await hold(first)
  const second = await first.repo.open({ branch: 'fresh', head: first.sha })
  await tick()
  await second.approve('tina')
  await first.close()
  await second.until('escalated')
  await expectInherited(second, 'hold', first)
  await expectReleased(second)
})

test('obstacles follow from a pull request of which no webhook arrived', async () => {
  const repo = await world.repo({ policy: merging() })
  const first = await repo.quietly(async () => {
    const pull = await repo.open({ ci: 'green' })
    await objection(pull)
    await pull.close()
    return pull
  })
  const second = await openAgain(first)
  await second.approve('tina')
  await expectInherited(second, 'approval', first)
  await expectReleased(second)
})

test.each([
  ['before closing it', false],
  ['after closing it', true],
])("the author's shortcuts on the old pull request change nothing %s", async (_, closed) => {
  const first = await open()
  await label(first)
  const found = await thread(first)
  if (closed) await first.close().then(() => first.status())
  await first.unlabel('do-not-merge', 'alice')
  await first.delete(found, 'alice')
  const second = await openAgain(first)
  await second.approve('tina')
  await expectInherited(second, 'labels', first)
  await expectInherited(second, 'findings', first)
  await second.label('do-not-merge', 'alice')
  await second.unlabel('do-not-merge', 'alice')
  await expectInherited(second, 'labels', first)
  await expectReleased(second)
})

test("a bot's finding follows, until that bot clears the new pull request", async () => {
  const first = await open({}, codexClears())
  await tick()
  await first.codex.findings('P0')
  const second = await openAgain(first)
  await second.approve('tina')
  await expectInherited(second, 'findings', first)
  await second.codex.clean()
  await expectMerged(second)
})

test('used rounds follow, and an owner adds one', async () => {
  const first = await open({}, codexClears({}, { review: { max_rounds: 2 } }))
  await tick()
  await first.codex.findings('P1')
  const second = await openAgain(first, { head: undefined })
  const { threads } = await second.codex.findings('P1')
  await second.push({ ci: 'green' })
  await second.resolve(threads[0])
  await expectInherited(second, 'rounds', first)
  expect((await second.status()).evidence.rounds).toMatchObject({ used: 2, allowed: 2 })
  expect(await command(second, 'owen', 'round one more')).toMatch(/^Done/)
  await tick()
  await second.codex.clean()
  await expectMerged(second)
})

test('what was lifted, and what never blocked, does not follow', async () => {
  const first = await open()
  await hold(first)
  await command(first, 'owen', 'release')
  await label(first)
  await first.unlabel('do-not-merge', 'rita')
  await first.resolve(await thread(first), 'rita')
  await first.thread('rita', 'nit: a typo')
  await first.requestChanges('stranger')
  const second = await openAgain(first)
  await second.approve('tina')
  await expectMerged(second)
})

test('an approval does not follow', async () => {
  const first = await open({ ci: 'pending' })
  await approval(first)
  const second = await openAgain(first)
  await expectHeld(second, 'approval', 'wait')
  await approval(second)
  await expectMerged(second)
})

test.each([
  ["at a maintainer's commit", (pull) => ({ head: pull.sha, branch: 'copy' })],
  ["on a fork's branch of the same name", (pull) => ({ branch: pull.branch })],
])('an outsider plants nothing with a pull request %s', async (_, options) => {
  const pull = await open()
  const planted = await pull.repo.open({ author: 'stranger', fork: true, ...options(pull) })
  await hold(planted)
  await label(planted)
  await planted.close()
  await planted.status()
  await approval(pull)
  await expectMerged(pull)
})

test("an outsider's own obstacles follow their commit", async () => {
  const fork = { author: 'stranger', fork: true }
  const first = await open(fork)
  await hold(first)
  const second = await openAgain(first, { ...fork, branch: 'fresh' })
  await second.approve('tina')
  await expectInherited(second, 'hold', first)
  await expectReleased(second)
})

test('nothing follows from a pull request that merged', async () => {
  const first = await open()
  await hold(first)
  await first.merge('owen')
  const second = await openAgain(first, { head: undefined })
  await approval(second)
  await expectMerged(second)
})

const DAY = 86_400_000

test.each([
  [29, 'new commits', true, { head: undefined }],
  [31, 'new commits', false, { head: undefined }],
  [31, 'the same commit', true, {}],
])(
  'after %i days, an unseen request for changes follows its branch with %s: %s',
  async (days, _, follows, options) => {
    const repo = await world.repo({ policy: merging() })
    const first = await repo.quietly(async () => {
      const pull = await repo.open({ ci: 'green' })
      await objection(pull)
      await pull.close()
      pull.state.closedAt -= days * DAY
      return pull
    })
    const second = await openAgain(first, options)
    await second.approve('tina')
    if (follows) await expectInherited(second, 'approval', first)
    await (follows ? expectReleased(second) : expectMerged(second))
  },
)

test.each([
  ['its commit on another branch', true, { branch: 'fresh' }],
  ['its branch with new commits', false, { head: undefined }],
])('after 100 days, a hold follows %s: %s', async (_, follows, options) => {
  const first = await open()
  await hold(first)
  await first.close()
  await first.status()
  await wait(100 * DAY)
  const second = await openAgain(first, options)
  await second.approve('tina')
  if (follows) await expectInherited(second, 'hold', first)
  await (follows ? expectReleased(second) : expectMerged(second))
})

test('a branch name that is used again and again does not hide a hold on its old commit', async () => {
  const first = await open()
  await hold(first)
  await first.close()
  await first.status()
  await wait(31 * DAY)
  for (let times = 0; times < 100; times++) {
    const other = await first.repo.open({ branch: 'busy' })
    await other.status()
    await other.close()
    await other.status()
  }
  const second = await openAgain(first, { branch: 'busy' })
  await second.approve('tina')
  await expectInherited(second, 'hold', first)
}, 60_000)

test.each([
  ['with them', false],
  ['without them', true],
])('after a merge %s, an old hold still follows its commits: %s', async (_, follows) => {
  const first = await open()
  await hold(first)
  const second = await openAgain(first, follows ? { branch: 'other', head: undefined } : {})
  await second.approve('tina')
  await (follows ? expectMerged(second) : expectReleased(second))
  await wait(31 * DAY)
  const third = await first.repo.open({ branch: first.branch, head: first.sha })
  await third.push({ ci: 'green' })
  await third.approve('tina')
  await (follows ? expectInherited(third, 'hold', first) : expectMerged(third))
})
