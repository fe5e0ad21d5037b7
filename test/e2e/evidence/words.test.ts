/** What people said stands, whoever else acts under their login or edits their text. */
import { describe, expect, test } from 'vitest'
import { Client } from '../../http/pages/client.ts'
import { merging, template } from '../support.ts'
import { MINUTE, SECOND, useStories } from './support.ts'

const stage = useStories()
const { world, worker, tick, wait, held, merged, press } = stage

const UNREVIEWED = merging({ review: { approvals: 0 } })

async function opened(policy = merging(), options = {}, repoOptions = {}) {
  const pull = await (await world.repo({ policy, ...repoOptions })).open(options)
  await tick()
  return pull
}

describe("an obstacle that is raised and lifted under a login on the author's side", () => {
  const OBSTACLES = [
    [
      'labels',
      (pull, by) => pull.label('do-not-merge', by),
      (pull, by) => pull.unlabel('do-not-merge', by),
    ],
    [
      'hold',
      (pull, by) => pull.comment(by, '/clearhead hold'),
      (pull, by) => pull.comment(by, '/clearhead release'),
    ],
    [
      'findings',
      (pull, by) => pull.thread(by, 'Major: do not do this.'),
      (pull, by, thread) => pull.resolve(thread, by),
    ],
    [
      'findings',
      (pull, by) => pull.thread(by, 'Major: do not do this.'),
      (pull, by, thread) => pull.delete(thread, by),
    ],
  ]

  async function selfLifted(policy, by, raise, lift) {
    const pull = await opened(policy, { author: by })
    const obstacle = await raise(pull, by)
    await wait(5 * SECOND)
    await lift(pull, by, obstacle)
    await wait(5 * SECOND)
    await pull.ci('green')
    return pull
  }

  test.each(OBSTACLES)('holds %s for a solo owner, until Release', async (gate, raise, lift) => {
    const pull = await selfLifted(template('solo'), 'owen', raise, lift)
    await pull.codex.clean()
    await held(pull, gate, { status: 'fail', next: /Release button/ })
    await press(pull, 'owen', 'release')
    await merged(pull)
  })

  test.each(OBSTACLES)("ends at %s with its source's Release", async (gate, raise, lift) => {
    const pull = await selfLifted(UNREVIEWED, 'alice', raise, lift)
    await held(pull, gate, { status: 'fail' })
    await press(pull, 'alice', 'release')
    await merged(pull)
  })

  test.each(OBSTACLES)("ends at %s with a person's approval", async (_, raise, lift) => {
    const pull = await selfLifted(UNREVIEWED, 'alice', raise, lift)
    await pull.approve('rita')
    await merged(pull)
  })

  test.each(OBSTACLES)(
    'changes nothing at %s where approval is required',
    async (gate, raise, lift) => {
      const pull = await selfLifted(merging(), 'alice', raise, lift)
      await held(pull, 'approval', { actor: 'reviewer' })
      expect((await pull.stored()).gates.find(({ id }) => id === gate).status).toBe('pass')
      await pull.approve('rita')
      await merged(pull)
    },
  )

  test("is not ended by an agent's approval", async () => {
    const policy = merging({ agents: { claude: 'acme-claude', codex: 'acme-codex' } })
    const pull = await opened(policy, { ci: 'green', body: 'Authoring-Agent: claude' })
    await pull.label('do-not-merge', 'alice').then(tick)
    await pull.unlabel('do-not-merge', 'alice')
    await pull.approve('acme-codex')
    await held(pull, 'labels', { status: 'fail' })
  })

  test('a request for changes outlasts a push and an approval under its own login', async () => {
    const pull = await opened(UNREVIEWED)
    await pull.requestChanges('rita').then(tick)
    await pull.push({ by: 'rita', ci: 'green' }).then(tick)
    await pull.approve('rita')
    await held(pull, 'approval', { status: 'fail' })
    await press(pull, 'rita', 'release')
    await merged(pull)
  })

  test.each([
    ["its source's Release", (pull) => press(pull, 'alice', 'release')],
    ["a person's approval", (pull) => pull.approve('rita')],
  ])('a hold outlasts a comment on a copy of the pull request, until %s', async (_, decide) => {
    const first = await opened(UNREVIEWED)
    await first.comment('alice', '/clearhead hold').then(tick)
    await first.close().then(tick)
    const pull = await first.openAgain()
    await wait(5 * SECOND)
    await pull.comment('alice', '/clearhead release')
    await pull.ci('green')
    await held(pull, 'hold', { status: 'fail' })
    await decide(pull)
    await merged(pull)
  })

  test('a freeze is not lifted by a comment', async () => {
    const pull = await opened(UNREVIEWED)
    await pull.comment('alice', '/clearhead freeze for the launch').then(tick)
    await pull.comment('alice', '/clearhead unfreeze')
    await pull.ci('green')
    await held(pull, 'base', { code: 'frozen' })
    await press(pull, 'alice', 'unfreeze')
    await merged(pull)
  })
})

describe('words that say it is not ready', () => {
  test('hold it until they are edited away', async () => {
    const body = 'Adds the export. Do not merge yet.'
    const pull = await opened(UNREVIEWED, { ci: 'green', title: 'WIP: export to CSV', body })
    await held(pull, 'title', { status: 'fail', actor: 'author', reason: /WIP/ })
    await pull.editTitle('Export to CSV')
    await held(pull, 'title', { status: 'fail', reason: /Do not merge yet/ })
    await pull.editBody('Adds the export.')
    await merged(pull)
  })

  test.each([
    ['title', 'Do not merge yet.'],
    ['body', '2 tests are still failing.'],
  ])('hold %s from inside an alert box', async (gate, line) => {
    const body = `Adds the export.\n\n> [!WARNING]\n> ${line}`
    await held(await opened(UNREVIEWED, { ci: 'green', body }), gate, { status: 'fail' })
  })

  test.each([
    ['Wipe the cache', UNREVIEWED],
    ['WIP: allowed', { ...UNREVIEWED, title: { allow_unready: true } }],
  ])('do not hold "%s"', async (title, policy) => {
    await merged(await opened(policy, { ci: 'green', title }))
  })
})

describe("an owner's judgement against a head", () => {
  const audited = merging({ merge: { audited_decisions: 1 } })

  test.each(['close', 'changes'])('%s holds it until the change differs', async (call) => {
    const pull = await opened(audited, { ci: 'green' })
    await pull.approve()
    await pull.comment('owen', `/clearhead judge ${call}`)
    await held(pull, 'hold', { status: 'fail', reason: /owen/ })
    await pull.push({ files: [], ci: 'green' }).then(tick)
    await pull.approve()
    await held(pull, 'hold', { status: 'fail' })
    await pull.push({ ci: 'green' }).then(tick)
    await pull.approve()
    await merged(pull)
  })

  test('ends when the owner judges it again', async () => {
    const pull = await opened(audited, { ci: 'green' })
    await pull.approve()
    await pull.comment('owen', '/clearhead judge close').then(tick)
    await pull.comment('owen', '/clearhead judge merge')
    await merged(pull)
  })
})

describe('a skip directive', () => {
  test.each([
    ['squash', { title: 'Export [skip ci]' }],
    ['merge', { title: 'Export [CI SKIP]' }],
    ['squash', { body: 'Text.\n\nskip-checks: true' }],
    ['merge', { body: '[no ci]' }],
  ])('does not reach a %s commit from %o', async (method, text) => {
    const pull = await opened(merging({ merge: { method } }), { ci: 'green', ...text })
    await pull.approve()
    await merged(pull)
    const { commit_title, commit_message } = pull.mergeCalls[0].body
    // GitHub fills a part that is left out from the title or description, by the repository's settings.
    expect(commit_title).toBeTypeOf('string')
    if (text.body || method === 'merge') expect(commit_message).toBeTypeOf('string')
    expect(`${commit_title} ${commit_message}`).not.toMatch(/\[|skip-checks:/)
    expect(pull.repo.tip().message).not.toContain('[')
  })

  async function mergedAfter(method, messages) {
    const pull = await opened(merging({ merge: { method } }), { title: 'Export', body: 'As CSV.' })
    for (const message of messages) await pull.quietly(() => pull.push({ message }))
    await pull.push({ ci: 'green' }).then(tick)
    await pull.approve()
    await merged(pull)
    return pull
  }

  test.each([
    ['a subject', ['Draft [skip ci]']],
    ['a trailer', ['Draft\n\n\nskip-checks: true']],
    ['a commit before the last 100', ['Draft [skip ci]', ...Array(100).fill('More')]],
  ])('does not reach a squash commit from %s on the branch', async (_, messages) => {
    const pull = await mergedAfter('squash', messages)
    // By default, GitHub fills a part that is left out from the messages of the branch's commits.
    expect(pull.mergeCalls[0].body).toMatchObject({
      commit_title: 'Export (#1)',
      commit_message: 'As CSV.',
    })
    expect(pull.repo.tip().message).not.toContain('skip')
  })

  test.each([
    ['squash', 'Do not skip CI [docs]'],
    ['merge', 'Draft [skip ci]'],
  ])('leaves GitHub to write the message of a %s after the commit %j', async (method, message) => {
    const pull = await mergedAfter(method, [message])
    expect(pull.mergeCalls[0].body).toEqual({ sha: pull.sha, merge_method: method })
  })

  test("keeps a pull request out of GitHub's queue, which writes its own message", async () => {
    const pull = await opened(merging(), { ci: 'green', title: 'X [skip ci]' }, { queue: true })
    await pull.approve()
    await held(pull, 'title', { actor: 'author' })
  })
})

describe("a post that the author edits before its webhook's text is written", () => {
  const POSTS = [
    ['findings', (pull) => pull.thread('rita', 'Major: this leaks.'), 'nit: spacing'],
    ['findings', (pull) => pull.comment('rita', 'Major: this leaks.'), 'nit: spacing'],
    ['findings', (pull) => pull.review('rita', { body: 'Major: this leaks.' }), 'Fine.'],
    ['hold', (pull) => pull.comment('rita', '/clearhead hold'), '/clearhead status'],
  ]
  const FATES = { arrives: () => true, 'is lost': ({ action }) => action !== 'edited' }

  describe.each(Object.keys(FATES))("when the edit's own webhook %s", (fate) => {
    test.each(POSTS)('still holds %s', async (gate, write, rewritten) => {
      const pull = await opened(merging(), { ci: 'green' })
      await wait(MINUTE)
      pull.repo.faults.webhooks = 'hold'
      const post = await write(pull)
      await tick()
      await pull.edit(post, rewritten, 'alice')
      pull.repo.faults.webhooks = 'deliver'
      await pull.repo.release((all) => all.filter(FATES[fate]).map(pull.renderedNow))
      await pull.approve('tom')
      await held(pull, gate, { status: 'fail' })
    })
  })

  test('a harmless edit of a harmless post holds nothing', async () => {
    const pull = await opened(merging(), { ci: 'green' })
    await pull.quietly(async () => {
      await pull.edit(await pull.comment('rita', 'Nice wrok.'), 'Nice work.', 'alice')
    })
    await pull.approve('tom')
    await merged(pull)
  })
})

describe('the moment of the merge', () => {
  const nth = (pull, n, hook) => {
    let reads = 0
    pull.repo.faults.after('Snapshot', () => (++reads === n ? hook() : undefined), { times: 99 })
  }

  test('a last read that slow storage has made old is repeated', async () => {
    const pull = await opened(
      merging({ ci: { required: ['ci'] } }),
      { ci: 'green' },
      { required: [] },
    )
    await wait(10 * MINUTE)
    nth(pull, 2, () => {
      worker.slowDatabase(25 * SECOND)
      void wait(3 * SECOND).then(() => pull.quietly(() => pull.checkRun('ci', 'red')))
    })
    await pull.approve()
    await wait(10 * MINUTE)
    expect(pull.mergeCalls).toEqual([])
  })

  test('storage that stays slow does not prevent the merge', async () => {
    const pull = await opened(merging(), { ci: 'green' })
    worker.slowDatabase(6 * SECOND)
    await pull.approve()
    await merged(pull, 10 * MINUTE)
  })

  test.each(['hold', 'freeze'])('%s, pressed after the pass began, stops it', async (button) => {
    const pull = await opened(merging(), { ci: 'green' })
    await wait(10 * MINUTE)
    const browser = await new Client(stage).signIn('owen')
    const { forms } = await browser.open(pull)
    nth(pull, 2, () => {
      void browser.press(pull, { ...forms[button], reason: 'Stop' })
      return wait(2 * SECOND)
    })
    await pull.approve()
    await held(pull, button === 'hold' ? 'hold' : 'base')
  })
})

test('Unfreeze lifts only the freezes that its page showed', async () => {
  const pull = await opened(merging(), { ci: 'green' })
  await pull.comment('rita', '/clearhead freeze for the demo')
  await pull.approve('tom')
  await wait(MINUTE)
  const browser = await new Client(stage).signIn('owen')
  const { forms } = await browser.open(pull)
  const json = { base: 'main', reason: 'deploying' }
  await worker.api(`/api/repos/${pull.repo.fullName}/freezes/deploy`, { method: 'PUT', json })
  await tick()
  await browser.press(pull, forms.unfreeze)
  await held(pull, 'base', { reason: /deploying/ })
})

test('Retry does not act on a head that its page did not show', async () => {
  const pull = await opened(merging({ merge: { train: { enabled: true } } }), { ci: 'green' })
  const passes = (tree) => !tree.has(pull.path)
  pull.repo.runCi({ passes, pulls: false, branches: ['clearhead/train/**'] })
  await pull.repo.push()
  await pull.approve()
  await wait(10 * MINUTE)
  await held(pull, 'base', { code: 'train-failed' })
  const browser = await new Client(stage).signIn('owen')
  const { forms } = await browser.open(pull)
  await pull.push({ ci: 'green' }).then(tick)
  await pull.approve()
  await wait(10 * MINUTE)
  await held(pull, 'base', { code: 'train-failed' })
  expect((await browser.press(pull, forms.retry)).text).not.toContain('Done: retry')
})

test('a post whose first text was erased from its history counts as critical', async () => {
  const pull = await opened(merging(), { ci: 'green' })
  await pull.quietly(async () => {
    const comment = await pull.comment('rita', 'Major: this leaks.')
    await pull.edit(comment, 'Fine.', 'alice')
    comment.edits[0].erased = true
  })
  await pull.approve('tom')
  await held(pull, 'findings', { status: 'fail', reason: /critical.*erased/ })
})

describe('a comment that plainly says not to merge', () => {
  test("holds until its writer's approval", async () => {
    const pull = await opened(merging(), { ci: 'green' })
    await pull.comment('rita', 'Please do not merge this yet.').then(tick)
    await pull.approve('tom')
    await held(pull, 'findings', { status: 'fail', next: /rita/ })
    await pull.approve('rita')
    await merged(pull)
  })

  test.each([
    ['stranger', 'Do not merge this yet.'],
    ['rita', 'Good: we do not merge empty configs now.'],
    ['rita', '> Do not merge yet.\n\nIs that still true?'],
  ])("does not include %s's %j", async (by, text) => {
    const pull = await opened(merging(), { ci: 'green' })
    await pull.comment(by, text)
    await pull.approve('tom')
    await merged(pull)
  })

  test("holds from the author's login, until it is deleted", async () => {
    const pull = await opened(merging(), { ci: 'green' })
    const comment = await pull.comment('alice', "Don't merge until the migration has run.")
    await pull.approve('tom')
    await held(pull, 'findings', { actor: 'author', next: /delete/i })
    await pull.delete(comment)
    await merged(pull)
  })
})

test.each([
  ['comment', (pull) => pull.comment('owen', 'Do not merge this yet.')],
  ['review', (pull) => pull.review('owen', { body: 'Critical: this leaks the key.' })],
])("a solo owner's objection in a %s outlasts the agent, until Release", async (_, object) => {
  const pull = await opened(template('solo'), { author: 'owen' })
  const text = await object(pull)
  await tick()
  await pull.edit(text, 'Fine.', 'owen')
  await pull.ci('green')
  await pull.codex.clean()
  await held(pull, 'findings', { status: 'fail' })
  await press(pull, 'owen', 'release')
  await merged(pull)
})

test("an owner's finding holds although review.reviewers leaves the owner out", async () => {
  const pull = await opened(merging({ review: { reviewers: ['tom'] } }), { ci: 'green' })
  const thread = await pull.thread('owen', 'Critical: this leaks the key.')
  await pull.approve('tom')
  await held(pull, 'findings', { status: 'fail', actor: 'author' })
  await pull.resolve(thread, 'owen')
  await merged(pull)
})

test("a solo owner's freeze names the button, since a comment would not lift it", async () => {
  const pull = await opened(UNREVIEWED, { author: 'owen' })
  await pull.comment('owen', '/clearhead freeze for the launch')
  await pull.ci('green')
  await held(pull, 'base', { code: 'frozen', next: /press Unfreeze/ })
})

test('a deleted label stands if its removal and return share a second, in whatever order they are heard', async () => {
  const pull = await opened(merging(), { ci: 'green' })
  const by = 'github-actions[bot]'
  await pull.quietly(() => pull.label('do-not-merge', by))
  pull.repo.faults.webhooks = 'hold'
  await Promise.all([pull.unlabel('do-not-merge', by), pull.label('do-not-merge', by)])
  await pull.repo.deleteLabel('do-not-merge', 'alice')
  await pull.repo.release((all) => all.reverse())
  await pull.approve()
  await held(pull, 'labels', { status: 'fail' })
})

test('a release holds for a rebuttal that no webhook has dated', async () => {
  const pull = await opened(UNREVIEWED)
  const thread = await pull.thread('rita', 'Major: this leaks.')
  await pull.resolve(thread).then(tick)
  await pull.unresolve(thread, 'rita')
  await pull.quietly(() => pull.resolve(thread))
  await tick()
  await pull.comment('owen', '/clearhead release')
  await wait(MINUTE)
  await pull.ci('green')
  await merged(pull)
})

test("a bot's refusal of an outsider does not end the wait for the review that it has begun", async () => {
  const pull = await opened(merging({ bots: { claude: { role: 'blocks' } } }), { ci: 'green' })
  await pull.comment('claude[bot]', 'Claude Code is working…').then(tick)
  await pull.comment('stranger', '@claude review').then(tick)
  await pull.comment('claude[bot]', 'Code review skipped: the spending limit was reached.')
  await tick()
  await pull.approve()
  await held(pull, 'findings', { actor: 'machine' })
})
