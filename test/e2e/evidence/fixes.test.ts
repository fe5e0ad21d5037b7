/** A push counts as the fix for a finding only if it changes the finding's file. */
import { describe, expect, test } from 'vitest'
import { CODEX } from '../../github/tester/codex.ts'
import { codexClears, merging, receiptsOf } from '../support.ts'
import { MINUTE, useStories } from './support.ts'

const { world, worker, tick, wait, held, merged, press } = useStories()

const FILE = 'src/tax.ts'
const lines = (first, last) => `${first}\nb\nc\nd\ne\nf\ng\n${last}\n`

async function opened(policy) {
  const files = { [FILE]: lines('a', 'z') }
  const repo = await world.repo({ policy, files, quirks: { conflicts: true } })
  const pull = await repo.open({ ci: 'green', files: { [FILE]: lines('wrong', 'z') } })
  await tick()
  return pull
}

const push = (pull, files) => pull.push({ ci: 'green', files }).then(tick)
const fix = (pull) => push(pull, { [FILE]: lines('right', 'z') })

const NO_FIXES = [
  ['an empty commit', (pull) => push(pull, [])],
  ['a line in another file', (pull) => push(pull, ['src/other.ts'])],
  [
    'a fix that is then undone',
    (pull) => fix(pull).then(() => push(pull, { [FILE]: lines('wrong', 'z') })),
  ],
  [
    'a new name for the file',
    (pull) => push(pull, { 'src/vat.ts': { from: FILE, text: lines('wrong', 'z') } }),
  ],
  [
    'an update from a base that changed the file',
    async (pull) => {
      await pull.repo.push({ files: { [FILE]: lines('a', 'y') } })
      await pull.updateBranch({ ci: 'green' }).then(tick)
    },
  ],
]

describe("a bot's critical finding", () => {
  test.each(NO_FIXES)('outlasts %s, resolving and a clean answer', async (_, act) => {
    const pull = await opened(codexClears())
    const { threads } = await pull.codex.findings('P0')
    await tick()
    await act(pull)
    await pull.resolve(threads[0]).then(tick)
    await pull.codex.clean()
    await held(pull, 'findings', { status: 'fail', actor: 'owner', reason: /unchanged/ })
  })

  const ROUTES = [
    ['a later review, where it has no thread', { inBody: true }, {}, () => {}],
    ['resolve_fixed', {}, { resolve_fixed: true }, () => {}],
    ["the bot's own resolving", {}, {}, (pull, [thread]) => pull.resolve(thread, CODEX)],
    ["the author's deleting it", {}, {}, (pull, [thread]) => pull.delete(thread, 'alice')],
  ]

  test.each(ROUTES)('does not end by %s', async (_, how, bot, act) => {
    const pull = await opened(codexClears(bot))
    const { threads } = await pull.codex.findings('P0', how)
    await tick()
    await push(pull, [])
    await act(pull, threads)
    await tick()
    await pull.codex.clean()
    await held(pull, 'findings', { status: 'fail' })
    await fix(pull)
    await pull.codex.clean()
    await merged(pull)
  })

  test("outlasts the bot's rewriting of the comment that held it", async () => {
    const pull = await opened(codexClears())
    const link = `https://github.com/${pull.repo.fullName}/blob/${pull.sha}/${FILE}#L1-L2`
    const badge = '![P0 Badge](https://img.shields.io/badge/P0-red?style=flat)'
    const body = `### 💡 Codex Review\n\n${link}\n**<sub><sub>${badge}</sub></sub>  Tax is wrong**`
    const comment = await pull.comment(CODEX, body)
    await tick()
    await push(pull, [])
    const clean = () =>
      `Codex Review: Didn't find any major issues.\n\n**Reviewed commit:** \`${pull.sha}\``
    await pull.edit(comment, clean())
    await held(pull, 'findings', { status: 'fail', actor: 'owner' })
    await fix(pull)
    await pull.edit(comment, clean())
    await merged(pull)
  })

  test.each([
    ["a person's approval", (pull) => pull.approve('rita')],
    ["an owner's release", (pull) => press(pull, 'owen', 'release')],
  ])('ends with a clean answer and %s', async (_, decide) => {
    const pull = await opened(codexClears())
    await pull.codex.findings('P0', { inBody: true }).then(tick)
    await push(pull, ['src/other.ts'])
    await pull.codex.clean()
    await held(pull, 'findings', { actor: 'owner' })
    await decide(pull)
    await merged(pull)
  })

  test('ends when its file changes, even beside an update from the base', async () => {
    const pull = await opened(codexClears())
    const { threads } = await pull.codex.findings('P0')
    await pull.repo.push({ files: { [FILE]: lines('a', 'y') } }).then(tick)
    await fix(pull)
    await pull.updateBranch({ ci: 'green' }).then(tick)
    await pull.resolve(threads[0])
    await pull.codex.clean()
    await merged(pull)
  })
})

describe('a major finding', () => {
  test.each(NO_FIXES)("is only rebutted by %s and the author's resolving", async (_, act) => {
    const pull = await opened(merging())
    const thread = await pull.thread('rita', 'Major: the tax is wrong.')
    await tick()
    await act(pull)
    await pull.resolve(thread)
    await pull.approve('tom')
    await held(pull, 'findings', { status: 'fail', next: /rita/ })
    await pull.approve('rita')
    await merged(pull)
  })

  test('that was fixed in another file merges on a clean review, with no person', async () => {
    const pull = await opened(codexClears())
    const { threads } = await pull.codex.findings('P1')
    await tick()
    await push(pull, ['src/rates.ts'])
    await pull.resolve(threads[0]).then(tick)
    await pull.codex.clean()
    await merged(pull)
  })

  test('stands again when its fix is undone after a clean review of the fix', async () => {
    const pull = await opened(merging())
    const thread = await pull.thread('rita', 'Major: the tax is wrong.')
    await pull.toDraft().then(tick)
    await fix(pull)
    await pull.resolve(thread)
    await pull.approve('rita').then(tick)
    await push(pull, { [FILE]: lines('wrong', 'z') })
    await pull.ready()
    await pull.approve('tom')
    await held(pull, 'findings', { status: 'fail' })
  })

  test('is not ended by a review of only the newer commits, so the bot is asked for a full one', async () => {
    const RABBIT = 'coderabbitai[bot]'
    world.userToken('asker', 'ghu_asker')
    const bots = { coderabbit: { role: 'blocks', request: true } }
    const pull = await opened(merging({ review: { approvals: 0 }, bots }))
    const summary = (from) =>
      [
        '<!-- This is an auto-generated comment: summarize by coderabbit.ai -->',
        '<!-- recent_review_start -->',
        'No actionable comments were generated in the recent review.',
        `Reviewing files that changed from the base of the PR and between ${from} and ${pull.sha}.`,
        '<!-- recent_review_end -->',
      ].join('\n\n')
    const thread = await pull.thread(RABBIT, '_⚠️ Potential issue_ | _🟠 Major_\n\n**Wrong tax**')
    const first = pull.sha
    await tick()
    await push(pull, ['src/rates.ts'])
    await pull.resolve(thread).then(tick)
    const comment = await pull.comment(RABBIT, summary(first))
    await held(pull, 'findings', { status: 'fail', actor: 'machine' })
    expect(pull.state.comments.at(-1).body).toBe('@coderabbitai full review')
    await pull.edit(comment, summary(pull.repo.tip().sha))
    await merged(pull)
  })

  test.each([
    ['an empty commit', [], 'fail'],
    ['a real change in another file', ['src/rates.ts'], 'pass'],
  ])('raised again after a rebuttal and %s leaves rounds at %s', async (_, files, status) => {
    const pull = await opened(codexClears({}, { review: { max_rounds: 5 } }))
    const { threads } = await pull.codex.findings('P1')
    await tick()
    await push(pull, files)
    await pull.resolve(threads[0]).then(tick)
    await pull.codex.findings('P1')
    await wait(MINUTE)
    expect((await pull.stored()).gates.find(({ id }) => id === 'rounds').status).toBe(status)
  })

  test.each([
    ['holds', 'src/rates.ts'],
    ['merges', FILE],
  ])('%s after a push to %s and Bugbot\'s "no new issues"', async (outcome, path) => {
    const bots = { bugbot: { role: 'blocks' } }
    const pull = await opened(merging({ review: { approvals: 0 }, bots }))
    const thread = await pull.thread('cursor[bot]', '### Wrong tax\n\n**High Severity**')
    await tick()
    await push(pull, [path])
    await pull.resolve(thread).then(tick)
    const body = '✅ Bugbot reviewed your changes and found no new issues!'
    await pull.review('cursor[bot]', { body })
    if (outcome === 'holds') {
      await held(pull, 'findings', { code: 'finding-needs-person', actor: 'owner' })
      await pull.approve('rita')
    }
    await merged(pull)
  })

  test('that was fixed before the pull request closed stands on a copy without the fix', async () => {
    const first = await opened(merging())
    const [thread, faulty] = [await first.thread('rita', 'Major: the tax is wrong.'), first.sha]
    await tick()
    await fix(first)
    await first.resolve(thread)
    await first.close()
    const pull = await first.repo.open({ head: faulty })
    await push(pull, [])
    await pull.approve('tom')
    await held(pull, 'findings', { status: 'fail', reason: /#1/ })
  })
})

test('an admission that was edited out outlasts an empty commit', async () => {
  const policy = merging({ review: { approvals: 0 }, body: { admissions: true } })
  const pull = await (await world.repo({ policy })).open({ ci: 'green', body: '2 tests fail.' })
  await tick()
  await pull.editBody('All good.').then(tick)
  await push(pull, [])
  await held(pull, 'body', { status: 'fail' })
  await push(pull, ['src/other.ts'])
  await merged(pull)
})

test('a pull request with no finding compares no commits', async () => {
  const pull = await opened(merging())
  await fix(pull)
  await pull.approve()
  await merged(pull)
  expect(pull.repo.requests.filter(({ path }) => path.includes('/compare/'))).toEqual([])
})

test('a hand merge of a fix that Clearhead had not read is not recorded as around', async () => {
  const pull = await opened({ ...merging(), mode: 'check' })
  await pull.comment('rita', 'Major: the tax is wrong.')
  const thread = await pull.thread('tom', 'Major: so is the rate.')
  await pull.resolve(thread)
  await wait(MINUTE)
  pull.repo.faults.webhooks = 'hold'
  await fix(pull)
  await pull.approve('rita').then(tick)
  await pull.merge('owen', { method: 'merge' })
  await wait(5000)
  await pull.repo.release()
  await wait(MINUTE)
  const receipts = await receiptsOf(worker, pull.repo)
  expect(receipts.find(({ kind }) => kind === 'outcome').outcome).toBe('cleared')
})

test("an agent's account cannot take back its own critical finding on unchanged code", async () => {
  const agents = { claude: 'acme-claude', codex: 'acme-codex' }
  const repo = await world.repo({ policy: merging({ agents }) })
  const pull = await repo.open({ ci: 'green', body: 'Authoring-Agent: claude' })
  const thread = await pull.thread('acme-codex', 'Critical: this leaks the key.')
  await tick()
  await pull.resolve(thread, 'acme-codex')
  await pull.approve('acme-codex')
  await held(pull, 'findings', { code: 'finding-needs-person' })
  await pull.approve('rita')
  await merged(pull)
})

test("a rebutted critical finding does not promise that the bot's clean review will do", async () => {
  const pull = await opened(codexClears())
  const { threads } = await pull.codex.findings('P0')
  await pull.resolve(threads[0])
  await held(pull, 'findings', { next: /clean review.*and a trusted person's approval/ })
})

test('a push from before a reopening is no new fix, although Clearhead first saw it afterwards', async () => {
  const pull = await opened(merging())
  const thread = await pull.thread('rita', 'Major: this is wrong.', FILE)
  await pull.resolve(thread).then(tick)
  pull.repo.faults.fail('GET /activity', { status: 404, times: Infinity })
  await pull.quietly(() => pull.push({ ci: 'green', files: { [FILE]: lines('right', 'z') } }))
  await pull.unresolve(thread, 'rita')
  await wait(MINUTE)
  await pull.resolve(thread)
  await pull.approve('tom')
  await held(pull, 'findings', { status: 'fail' })
})
