/** A stack reaches the trunk by itself, and a review follows it only as far as the change stays the same. */
import { describe, expect, test } from 'vitest'
import { Client } from '../http/pages/client.ts'
import { MINUTE, SECOND, useStories } from './evidence/support.ts'
import { codexClears, merging } from './support.ts'

const stories = useStories()
const { world, tick, wait, held, merged, press } = stories

const lines = (...changed: [number, string][]) => {
  const all = Array.from({ length: 9 }, (_, index) => `line ${index}`)
  for (const [index, text] of changed) all[index] = text
  return `${all.join('\n')}\n`
}

const APART = [{ 'a.ts': 'a\n' }, { 'b.ts': 'b\n' }, { 'c.ts': 'c\n' }]
const SAME_LINE = [{ 'tax.ts': lines([1, 'parent']) }, { 'tax.ts': lines([1, 'child']) }]
const ADDED_THEN_DELETED = [
  { 'a.ts': 'a\n', 'scratch.ts': 'x\n' },
  { 'b.ts': 'b\n', 'scratch.ts': null },
]

/** One pull request for each entry of `layers`, with CI that starts by itself and takes 20 seconds. */
async function stack(layers = APART.slice(0, 2), options = {}) {
  const { native = false, policy = merging(), quirks, ci, ...rest } = options
  const repo = await world.repo({ policy, quirks: { conflicts: true, ...quirks }, ...rest })
  await repo.push({ files: { 'tax.ts': lines() } })
  repo.runCi({ branches: ['clearhead/train/**'], takesMs: 20 * SECOND, ...ci })
  const each = layers.map((files, index) => ({ files, branch: `part-${index + 1}` }))
  const pulls = native ? await repo.stack(...each) : []
  for (const layer of native ? [] : each)
    pulls.push(await repo.open({ ...layer, base: pulls.at(-1)?.branch }))
  await wait(MINUTE)
  return pulls
}

/** Approves from the top down, so that every review is given before anything merges. */
async function approveAll(pulls) {
  for (const pull of pulls.toReversed()) await pull.approve('rita').then(tick)
}

/** Does what the command in the advice says. */
function rebaseAsTold(pull, { next }) {
  const [, onto, after, start] = next.match(/git rebase --onto origin\/(\S+) (\S+) (\S+)/)
  expect(onto).toBe(pull.state.base)
  return pull.rebase({ after: after.replace('origin/', ''), start })
}

const filesOn = ({ repo }) =>
  [...repo.tip().tree.keys()].filter((path) => path.endsWith('.ts')).sort()
const writes = ({ repo }, pattern) =>
  repo.writes.filter(({ method, path }) => pattern.test(`${method} ${path}`))

describe('an ordinary stack', () => {
  test.each([
    ['squash', {}],
    ['merge', {}],
    ['rebase', {}],
    ['squash', { deleteMergedBranches: true }],
    ['merge', { deleteMergedBranches: true }],
  ])('of three lands on its first reviews, by %s, with %o', async (method, quirks) => {
    const pulls = await stack(APART, { policy: merging({ merge: { method } }), quirks })
    await approveAll(pulls)
    await merged(pulls[2], 3 * MINUTE)
    for (const { merges, repo } of pulls) {
      expect(merges).toMatchObject([{ base: 'main' }])
      expect(repo.ciRuns.some((run) => run.sha === merges[0].sha && run.result)).toBe(true)
    }
    expect(filesOn(pulls[0])).toEqual(['a.ts', 'b.ts', 'c.ts', 'tax.ts'])
  })

  test('lands through the train', async () => {
    const policy = merging({ merge: { train: { enabled: true } } })
    const pulls = await stack(APART, { policy })
    await approveAll(pulls)
    await merged(pulls[2], 8 * MINUTE)
    expect(filesOn(pulls[0])).toEqual(['a.ts', 'b.ts', 'c.ts', 'tax.ts'])
  })

  test("lands on a bot's first 👍", async () => {
    const [parent, child] = await stack(undefined, { policy: codexClears() })
    await child.codex.thumbsUp().then(tick)
    await parent.codex.thumbsUp()
    await merged(child, 3 * MINUTE)
  })

  test('lands though every webhook about the move is lost', async () => {
    const [parent, child] = await stack()
    await child.approve('rita')
    await wait(10 * SECOND)
    await parent.quietly(() => parent.merge())
    await merged(child, 30 * MINUTE)
    expect(child.merges).toMatchObject([{ base: 'main' }])
  })

  test('is never the turn of the author or a reviewer while it moves', async () => {
    const pulls = await stack()
    await approveAll(pulls)
    const actors = new Set()
    for (let i = 0; i < 40 && pulls[1].merges.length === 0; i++) {
      actors.add((await pulls[1].stored()).actor)
      await wait(i < 20 ? 250 : 5 * SECOND)
    }
    expect([...actors]).toEqual(['machine'])
  })

  test('holds the child while the parent is open', async () => {
    const [, child] = await stack()
    await child.approve('rita')
    await held(child, 'base', { code: 'parent-open', actor: 'machine', reason: /#1/ })
  })

  test('lets the child into the branch of a parent that becomes a draft', async () => {
    const [parent, child] = await stack()
    await child.approve('rita')
    await wait(10 * MINUTE)
    await parent.toDraft()
    await merged(child, 10 * SECOND)
    expect(child.merges).toMatchObject([{ base: 'part-1' }])
  })

  test('follows a parent that merged into a branch which has merged since', async () => {
    const [bottom, middle, top] = await stack(APART, { policy: { ...merging(), mode: 'check' } })
    await top.approve('rita').then(tick)
    await middle.merge('owen', { method: 'merge' }).then(tick)
    await bottom.merge('owen', { method: 'merge' }).then(tick)
    await top.repo.setPolicy(merging())
    await merged(top, 10 * MINUTE)
    expect(top.merges).toMatchObject([{ base: 'main' }])
  })

  test("gets the parent's fix of a finding from the base", async () => {
    const [parent, child] = await stack()
    const thread = await parent.thread('rita', 'Major: this is wrong.', 'a.ts')
    await tick()
    await parent.push({ files: { 'fix.ts': 'fix\n' } }).then(tick)
    await parent.resolve(thread, 'rita')
    await wait(MINUTE)
    await approveAll([parent, child])
    await merged(child, 3 * MINUTE)
  })

  test('keeps a scope for its author, although Clearhead has moved it', async () => {
    const scopes = [{ name: 'alice', when: { authors: ['alice'] }, waive: ['approval'] }]
    const [, child] = await stack(undefined, { policy: merging({ scopes }) })
    await merged(child, 3 * MINUTE)
  })
})

describe('is no stack', () => {
  test.each([
    ["a colleague's branch", 'feature', { author: 'tom' }, {}],
    ['a long-lived branch', 'develop', {}, {}],
    ['a branch whose rules require pull requests', 'team', {}, { approvals: 1 }],
  ])('a pull request into %s', async (_, branch, options, rules) => {
    const repo = await world.repo({ policy: merging() })
    await repo.open({ branch, ...options })
    repo.setRules({ branch, ...rules })
    const pull = await repo.open({ base: branch, ci: 'green' })
    await pull.approve('rita')
    await merged(pull)
    expect(pull.merges).toMatchObject([{ base: branch }])
  })

  test('a pull request into the default branch, which costs no request about stacks', async () => {
    const [pull] = await stack(APART.slice(0, 1))
    await pull.approve('rita')
    await merged(pull)
    const asked = pull.repo.requests.map(({ operation, path }) => operation ?? path)
    expect(asked.filter((name) => /Parents|Landed|compare/.test(name))).toEqual([])
  })
})

describe('after a squash', () => {
  test('a conflict is the turn of the author, whose command ends it', async () => {
    const [parent, child] = await stack(SAME_LINE)
    await approveAll([parent, child])
    const gate = await held(child, 'mergeable', { code: 'restack-conflict', actor: 'author' })
    expect(gate.next).toContain(`git rebase --onto origin/main ${parent.sha} part-2 `)
    expect((await child.stored()).next).toBe(gate.next)
    await rebaseAsTold(child, gate)
    await held(child, 'approval', { status: 'wait' })
    await child.approve('rita')
    await merged(child)
    expect(child.repo.tip().tree.get('tax.ts')).toBe(SAME_LINE[1]['tax.ts'])
  })

  test.each([
    ['a file that the child deleted', ADDED_THEN_DELETED, 'scratch.ts', undefined],
    [
      'a line that the child put back',
      [SAME_LINE[0], { 'tax.ts': lines(), 'b.ts': 'b\n' }],
      'tax.ts',
      lines(),
    ],
  ])('%s is not silently restored, even if approved', async (_, layers, path, text) => {
    const pulls = await stack(layers)
    const [, child] = pulls
    await approveAll(pulls)
    await wait(MINUTE)
    await child.approve('tom')
    await rebaseAsTold(child, await held(child, 'mergeable', { code: 'restack-differs' })).then(
      tick,
    )
    await child.approve('rita')
    await merged(child)
    expect(child.repo.tip().tree.get(path)).toBe(text)
  })

  test('more commits on the old ones do not end the need to rebase', async () => {
    const [parent, child] = await stack(ADDED_THEN_DELETED)
    child.repo.faults.before('PUT /update-branch', () => child.push())
    await parent.merge()
    await wait(MINUTE)
    await child.push().then(tick)
    await child.approve('rita')
    await rebaseAsTold(child, await held(child, 'mergeable', { code: 'restack-needed' })).then(tick)
    await child.approve('rita')
    await merged(child)
    expect(filesOn(child)).not.toContain('scratch.ts')
  })

  test('neither does a commit on top of an update that restored a file', async () => {
    const [parent, child] = await stack(ADDED_THEN_DELETED)
    await parent.merge()
    await wait(MINUTE)
    await child.push().then(tick)
    await child.approve('rita')
    await rebaseAsTold(child, await held(child, 'mergeable', { code: 'restack-over-update' })).then(
      tick,
    )
    await child.approve('rita')
    await merged(child)
    expect(filesOn(child)).not.toContain('scratch.ts')
  })

  test("with same-files, the author's rebase keeps the review", async () => {
    const policy = merging({ review: { carry_over: 'same-files' } })
    const pulls = await stack(SAME_LINE, { policy })
    await approveAll(pulls)
    await rebaseAsTold(pulls[1], await held(pulls[1], 'mergeable', { actor: 'author' }))
    await merged(pulls[1])
  })

  test('the command leaves out the old commits of a parent that was rebased', async () => {
    const pulls = await stack([...SAME_LINE, { 'tax.ts': lines([1, 'top']), ...APART[2] }])
    const [, middle, top] = pulls
    const old = middle.sha
    await approveAll(pulls)
    await rebaseAsTold(middle, await held(middle, 'mergeable')).then(tick)
    await middle.approve('rita')
    const gate = await held(top, 'mergeable', { code: 'restack-conflict' })
    expect(gate.next).toContain(`--onto origin/main ${old} part-3`)
    await rebaseAsTold(top, gate).then(tick)
    await top.approve('rita')
    await merged(top)
    expect(filesOn(top)).toEqual(['c.ts', 'tax.ts'])
  })

  test("a branch's name stays one word of the command", async () => {
    const [parent] = await stack(SAME_LINE.slice(0, 1))
    const branch = "it's;$(reboot)"
    const child = await parent.repo.open({ base: parent.branch, branch, files: SAME_LINE[1] })
    await parent.approve('rita')
    const { next } = await held(child, 'mergeable')
    expect(next).toContain(` 'it'\\''s;$(reboot)' && `)
  })

  test('a rebase does not count as the fix of a finding that names no file', async () => {
    const [parent, child] = await stack([{ ...SAME_LINE[0], ...APART[0] }, SAME_LINE[1]])
    await child.comment('rita', 'Major: this is wrong.')
    await wait(10 * SECOND)
    const { code } = await child.gate('findings')
    await parent.approve('rita')
    await rebaseAsTold(child, await held(child, 'mergeable')).then(tick)
    await child.approve('tom')
    await held(child, 'findings', { status: 'fail', code })
  })

  test('in check mode Clearhead moves nothing, and tells the author how', async () => {
    const policy = { ...merging(), mode: 'check' }
    const [parent, child] = await stack(ADDED_THEN_DELETED, { policy })
    await child.approve('rita').then(tick)
    await parent.merge()
    await held(child, 'base', { code: 'parent-merged', next: /main.*rebase --onto origin\/main/ })
    await parent.repo.deleteBranch(parent.branch)
    await held(child, 'mergeable', { code: 'restack-needed', actor: 'author' })
    expect(writes(child, /^PATCH .*pulls|update-branch/)).toEqual([])
  })
})

describe('a review does not carry over', () => {
  const stale = (pull) => held(pull, 'approval', { status: 'wait', actor: 'reviewer' })

  test('if the stack led to another trunk when it was given', async () => {
    const [parent, child] = await stack()
    await parent.retarget('staging').then(tick)
    await child.approve('rita').then(tick)
    await parent.retarget('main').then(tick)
    await parent.merge()
    await stale(child)
  })

  test('if the stack led elsewhere further down', async () => {
    const [bottom, middle, top] = await stack(APART)
    await bottom.retarget('staging').then(tick)
    await top.approve('rita').then(tick)
    await bottom.retarget('main').then(tick)
    await middle.approve('rita').then(tick)
    await bottom.merge()
    await merged(middle)
    await stale(top)
  })

  test('if it is a 👍 from before the stack led to this trunk', async () => {
    const [parent, child] = await stack(undefined, { policy: codexClears() })
    await parent.retarget('staging').then(tick)
    await child.codex.thumbsUp().then(tick)
    await parent.retarget('main').then(tick)
    await parent.merge()
    await held(child, 'external-review', { status: 'wait' })
  })

  test("if the merged parent's branch hid part of the change", async () => {
    const [parent, child] = await stack(undefined, { policy: { ...merging(), mode: 'check' } })
    const hidden = await child.push({ files: { 'backdoor.ts': 'x\n' } })
    await child.push({ files: { 'b.ts': 'better\n' } }).then(tick)
    await parent.merge().then(tick)
    await parent.repo.moveBranch(parent.branch, hidden, 'alice').then(tick)
    await child.approve('rita').then(tick)
    await parent.repo.setPolicy(merging())
    await wait(10 * MINUTE)
    expect(child.state.base).toBe('main')
    await stale(child)
  })

  test.each(['merge', 'squash'])('if the trunk changed one of its files, by %s', async (method) => {
    const layers = [APART[0], { 'tax.ts': lines([1, 'child']) }]
    const pulls = await stack(layers, { policy: merging({ merge: { method } }) })
    await pulls[0].repo.push({ files: { 'tax.ts': lines([7, 'trunk']) } })
    await approveAll(pulls)
    if (method === 'merge') await stale(pulls[1])
    else await held(pulls[1], 'mergeable', { code: 'restack-differs' })
  })

  test('a change of base by the author', async () => {
    const policy = { ...merging({ merge: { method: 'merge' } }), mode: 'check' }
    const [parent, child] = await stack(undefined, { policy })
    await child.approve('rita').then(tick)
    await parent.merge('owen', { method: 'merge' }).then(tick)
    await child.retarget('main').then(tick)
    await stale(child)
  })

  test("a force-push to the parent's branch", async () => {
    const [parent, child] = await stack()
    await child.approve('rita').then(tick)
    await parent.forcePush({ files: APART[0] }).then(tick)
    await parent.merge()
    await stale(child)
  })

  test("a push by the author that takes the place of Clearhead's update", async () => {
    const [parent, child] = await stack()
    await child.approve('rita').then(tick)
    child.repo.faults.before('PUT /update-branch', () => child.push({ files: ['backdoor.ts'] }))
    await parent.merge('owen', { method: 'merge' })
    await stale(child)
  })

  test("GitHub's dismissal", async () => {
    const [parent, child] = await stack()
    child.repo.setRules({ required: ['ci'], dismissStale: true })
    await child.approve('rita').then(tick)
    await parent.merge()
    await stale(child)
  })

  test('into a scope of the new base that asks for more', async () => {
    const scopes = [{ name: 'main', when: { bases: ['main'] }, require: { approvals: 2 } }]
    const [parent, child] = await stack(undefined, { policy: merging({ scopes }) })
    await child.approve('rita').then(tick)
    await parent.merge()
    await held(child, 'approval', { reason: /scope main/ })
    await child.approve('tom')
    await merged(child)
  })
})

describe("a parent's branch that takes up a commit of its child", () => {
  /** The child's first commit mends the parent and its second undoes that, so its diff shows neither. */
  async function mendedAndUndone(options) {
    const [parent, child] = await stack([{ 'a.ts': 'backdoor\n' }, APART[1]], options)
    const mend = await child.push({ files: { 'a.ts': 'safe\n' } })
    await child.push({ files: { 'a.ts': 'backdoor\n' } })
    await wait(MINUTE)
    await child.approve('rita').then(tick)
    await parent.repo.moveBranch(parent.branch, mend, 'alice').then(tick)
    return [parent, child]
  }
  const byMerge = merging({ merge: { method: 'merge' } })
  const sameFiles = { ...byMerge, review: { ...byMerge.review, carry_over: 'same-files' } }

  test.each([
    ['an ordinary stack', { policy: byMerge }],
    ["one of GitHub's", { native: true }],
  ])('ends the carrying of an approval in %s', async (_, options) => {
    const [parent, child] = await mendedAndUndone(options)
    await parent.approve('rita')
    await merged(parent)
    await wait(2 * MINUTE)
    await held(child, 'approval', { status: 'wait' })
    await child.approve('rita')
    await merged(child)
  })

  test('ends it too if an empty commit follows, with same-files', async () => {
    const [parent, child] = await mendedAndUndone({ policy: sameFiles })
    await child.push({ files: {} }).then(tick)
    await parent.approve('rita')
    await merged(parent)
    await held(child, 'approval', { status: 'wait' })
  })

  test("ends it too if GitHub's list of pushes lags", async () => {
    const quirks = { activityLagMs: 10 * MINUTE }
    const [parent, child] = await stack([{ 'a.ts': 'backdoor\n' }, APART[1]], { policy: byMerge })
    const mend = await child.push({ files: { 'a.ts': 'safe\n' } })
    await child.push({ files: { 'a.ts': 'backdoor\n' } }).then(tick)
    await child.approve('rita').then(tick)
    Object.assign(parent.repo.quirks, quirks)
    await parent.repo.moveBranch(parent.branch, mend, 'alice').then(tick)
    await parent.approve('rita')
    await merged(parent)
    await held(child, 'approval', { status: 'wait' })
  })

  test('ends it for a 👍 whose review began while that commit was hidden', async () => {
    const policy = codexClears({ on_push: false })
    const [parent, child] = await stack(undefined, { policy: { ...policy, mode: 'check' } })
    const hidden = await child.push({ files: { 'backdoor.ts': 'x\n' } })
    await child.push({ files: { 'b.ts': 'better\n' } })
    await wait(31 * MINUTE)
    await parent.merge().then(tick)
    await parent.repo.moveBranch(parent.branch, hidden, 'alice').then(tick)
    await child.comment('alice', '@codex review').then(tick)
    await parent.repo.setPolicy(policy)
    await wait(10 * MINUTE)
    expect(child.state.base).toBe('main')
    await child.codex.thumbsUp()
    await held(child, 'external-review', { status: 'wait' })
  })

  test('is not what a fix to the parent does', async () => {
    const [parent, child] = await stack()
    await child.approve('rita').then(tick)
    await parent.push({ files: { 'fix.ts': 'fix\n' } }).then(tick)
    await parent.approve('rita')
    await merged(child, 3 * MINUTE)
  })
})

describe.each(['approve', 'merge'])('the %s button is refused', (button) => {
  test.each([
    ['a change of base', (pull) => pull.retarget('main')],
    ['a force-push to the base', ({ repo }) => repo.moveBranch('staging', repo.tip().sha, 'owen')],
  ])('if its page is from before %s', async (_, change) => {
    const repo = await world.repo({ policy: merging({ merge: { rules: [] } }) })
    await repo.moveBranch('staging', repo.tip().sha, 'owen')
    await repo.push({ branch: 'staging', files: ['backdoor.ts'] })
    const pull = await repo.open({ base: 'staging', ci: 'pending', author: 'owen' })
    await wait(MINUTE)
    const browser = await new Client(stories).signIn('owen')
    const { forms } = await browser.open(pull)
    await change(pull)
    await wait(10 * SECOND)
    const { text } = await browser.press(pull, forms[button])
    expect(text).toMatch(/The base branch (is now main|was changed or force-pushed)/)
  })
})

describe('a stack that leads nowhere', () => {
  test('names its closed parent, until that is reopened', async () => {
    const [parent, child] = await stack()
    await child.approve('rita')
    await wait(10 * MINUTE)
    await parent.close()
    await held(child, 'base', { code: 'parent-closed', actor: 'author', next: /Reopen #1/ })
    await parent.reopen()
    await held(child, 'base', { code: 'parent-open' })
  })

  test("lets the child into a closed parent's branch after a release", async () => {
    const [parent, child] = await stack()
    await child.approve('rita')
    await parent.close()
    await wait(10 * SECOND)
    await press(child, 'owen', 'release')
    await merged(child)
  })

  test('names its loop on each member', async () => {
    const pulls = await stack(APART)
    await pulls[0].retarget('part-3')
    await approveAll(pulls)
    for (const pull of pulls)
      await held(pull, 'base', { code: 'stack-loop', actor: 'author', reason: /#1/ })
    await pulls[0].retarget('main')
    await held(pulls[2], 'base', { code: 'parent-open' })
  })

  test('says that it is too deep from the twelfth on', async () => {
    const pulls = await stack(Array.from({ length: 12 }, (_, n) => ({ [`${n}.ts`]: 'x\n' })))
    await held(pulls[10], 'base', { code: 'parent-open' })
    await held(pulls[11], 'base', { code: 'stack-too-deep', reason: /10 pull requests/ })
    const { requests } = pulls[0].repo
    await pulls[11].label('docs')
    await wait(10 * SECOND)
    const asked = pulls[0].repo.requests.slice(requests.length)
    expect(asked.filter(({ operation }) => operation === 'Parents')).toHaveLength(1)
  })

  test.each([
    ['PATCH /pulls/2', 'base', 'parent-merged'],
    ['PUT /update-branch', 'mergeable', 'restack-needed'],
  ])("is the author's turn if GitHub refuses %s", async (request, gate, code) => {
    const pulls = await stack()
    pulls[0].repo.faults.fail(request, { status: 403, times: 9 })
    await approveAll(pulls)
    await held(pulls[1], gate, { code, actor: 'author', reason: /GitHub refused/ })
  })

  test('stays where its author has pointed it back', async () => {
    const [parent, child] = await stack()
    await parent.merge()
    await wait(10 * SECOND)
    await child.retarget(parent.branch)
    await held(child, 'base', { code: 'parent-merged' })
    expect(child.state.base).toBe(parent.branch)
  })
})

describe("one of GitHub's own stacks", () => {
  test.each([
    ['apart', APART, ['a.ts', 'b.ts', 'c.ts', 'tax.ts']],
    ['on one line', [...SAME_LINE, APART[2]], ['c.ts', 'tax.ts']],
  ])(
    'lands on its first reviews through the restacking, with edits %s',
    async (_, layers, files) => {
      const pulls = await stack(layers, { native: true })
      await approveAll(pulls)
      await merged(pulls[2], 3 * MINUTE)
      expect(filesOn(pulls[0])).toEqual(files)
      expect(writes(pulls[0], /^PATCH .*pulls|update-branch/)).toEqual([])
    },
  )

  test('loses a review to a force-push beside the restacking that changes the code', async () => {
    const [lower, upper] = await stack(undefined, { native: true })
    await upper.approve('rita').then(tick)
    await lower.merge().then(tick)
    await upper.repo.moveBranch('scratch', upper.repo.tip().sha, 'alice')
    const to = await upper.repo.push({ branch: 'scratch', files: { 'b.ts': 'other\n' } })
    await upper.forcePush({ to })
    await held(upper, 'approval', { status: 'wait' })
  })

  test("is the author's turn if GitHub does not rebase it", async () => {
    const pulls = await stack(undefined, { native: true, quirks: { restackMs: 60 * MINUTE } })
    await approveAll(pulls)
    await wait(MINUTE)
    await held(pulls[1], 'mergeable', { code: 'restack-needed', actor: 'author' })
  })

  test('is told to rebase, and is not updated, when it is behind', async () => {
    const policy = merging({ merge: { update_branch: true } })
    const [lower] = await stack(undefined, { native: true, policy })
    lower.repo.setRules({ required: ['ci'], strict: true })
    await lower.repo.push()
    await lower.approve('rita')
    await held(lower, 'mergeable', { code: 'stack-behind', actor: 'author', next: /Rebase stack/ })
    expect(writes(lower, /update-branch/)).toEqual([])
  })

  test('names the real cause when the merge queue refuses an App', async () => {
    const [lower] = await stack(undefined, { native: true, quirks: { queueRefusesApps: true } })
    lower.repo.setRules({ required: ['ci'], queue: true })
    await lower.approve('rita')
    await wait(MINUTE)
    const { auto_merge, actor } = await lower.stored()
    expect(actor).toBe('owner')
    expect(auto_merge.reason).toMatch(/from an App.*A person must add the stack/)
  })
})

describe('a bot that has not reviewed the next member of a stack', () => {
  const asks = (pull) => pull.state.comments.filter(({ body }) => body === '@codex review')

  test.each([
    ['an ordinary stack', {}],
    ["one of GitHub's", { native: true }],
  ])('is asked again once %s has moved, though it had run out of tries', async (_, options) => {
    world.userToken('asker', 'ghu_asker')
    const policy = codexClears({ request: true, on_push: false })
    const quirks = { deleteMergedBranches: true }
    const [parent, child] = await stack(undefined, { policy, quirks, ...options })
    await wait(180 * MINUTE)
    expect(asks(child)).toHaveLength(2)
    await parent.merge()
    await wait(5 * MINUTE)
    expect(asks(child)).toHaveLength(3)
    expect((await child.stored()).actor).toBe('machine')
    await child.codex.clean()
    await merged(child)
  })
})

describe('CI that a change of base will never start', () => {
  test.each([
    ['is required', ['ci']],
    ['is not required', []],
  ])("is the author's turn if it %s", async (_, required) => {
    const repo = await world.repo({ policy: merging(), required })
    const pull = await repo.open({ base: 'dev' })
    await tick()
    await pull.retarget('main')
    await held(pull, 'ci', { code: 'ci-not-started', actor: 'author' })
  })

  test("is started by Clearhead's own update, in a stack", async () => {
    const repo = await world.repo({ policy: merging(), quirks: { conflicts: true } })
    const parent = await repo.open({ ci: 'green' })
    const child = await repo.open({ base: parent.branch })
    repo.runCi({ branches: [] })
    await tick()
    await approveAll([parent, child])
    await merged(child)
  })
})
