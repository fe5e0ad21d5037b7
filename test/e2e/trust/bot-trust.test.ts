/** A bot that wrote the change, or that acts at its author's request, is on the author's side. */
import { describe, expect, test } from 'vitest'
import { dependabot } from '../../harness/index.ts'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import { command, expectHeld, expectMerged, expectReleased, merging } from '../support.ts'

const { world, tick } = useVirtualClearhead()

async function open(policy = {}, options = {}, repoOptions = {}) {
  const repo = await world.repo({ policy: merging(policy), ...repoOptions })
  const pull = await repo.open({ ci: 'green', ...options })
  await tick()
  return pull
}

const [CLAUDE, RABBIT] = ['claude[bot]', 'coderabbitai[bot]']
const [COPILOT_AGENT, COPILOT] = ['Copilot[bot]', 'copilot-pull-request-reviewer[bot]']
const CLAUDE_CLEAN = 'No issues found. Checked for bugs and CLAUDE.md compliance.'
const COPILOT_CLEAN =
  'Copilot reviewed 1 out of 1 changed files in this pull request and generated no comments.'
const RABBIT_CLEAN = '**Actionable comments posted: 0**'
const RABBIT_CRITICAL = '_⚠️ Potential issue_ | _🔴 Critical_\n\n**The key is written to the log.**'
const rabbitNotice = (kind) =>
  `<!-- This is an auto-generated comment: ${kind} by coderabbit.ai -->`

/** A bot whose only finding was deleted has not answered, so it reviews once more. */
async function releaseAndReview(pull, bot, body) {
  expect(await command(pull, 'owen', 'release')).toMatch(/^Done/)
  expect((await pull.stored()).evidence.findings.filter(({ blocking }) => blocking)).toEqual([])
  await tick()
  await pull.review(bot, { body })
  await expectMerged(pull)
}

describe('a bot that wrote the change', () => {
  const clears = (bot) => ({ review: { approvals: 0 }, bots: { [bot]: { role: 'clears' } } })
  const files = ['src/auth/login.ts']

  test.each([
    ['Claude opened it', 'claude', CLAUDE, null, CLAUDE, CLAUDE_CLEAN],
    ['Claude pushed to it', 'claude', 'alice', CLAUDE, CLAUDE, CLAUDE_CLEAN],
    ["Copilot's other account opened it", 'copilot', COPILOT_AGENT, null, COPILOT, COPILOT_CLEAN],
  ])('cannot clear the external lane: %s', async (_, bot, author, pusher, reviewer, body) => {
    const pull = await open(clears(bot), { author, files })
    if (pusher) await pull.push({ by: pusher, ci: 'green' }).then(tick)
    await pull.review(reviewer, { body })
    await expectHeld(pull, 'external-review', 'wait')
    await pull.approve()
    await expectMerged(pull)
  })

  test('cannot clear it by a comment, though that clears the work of a person', async () => {
    const own = await open(clears('claude'), { author: CLAUDE, files })
    await own.comment(CLAUDE, CLAUDE_CLEAN)
    await expectHeld(own, 'external-review', 'wait')
    const other = await open(clears('claude'), { files })
    await other.comment(CLAUDE, CLAUDE_CLEAN)
    await expectMerged(other)
  })

  test.each([
    ['resolving', (pull, thread) => pull.resolve(thread, COPILOT_AGENT)],
    [
      'resolving, under the account that raised it',
      (pull, thread) => pull.resolve(thread, COPILOT),
    ],
    ['deleting', (pull, thread) => pull.delete(thread, COPILOT)],
    ['editing', (pull, thread) => pull.edit(thread, '[nitpick] Fine.', COPILOT)],
  ])('cannot end its own finding by %s', async (_, shortcut) => {
    const pull = await open({ bots: { copilot: { role: 'blocks' } } }, { author: COPILOT_AGENT })
    const thread = await pull.thread(COPILOT, 'This writes the key to the log.')
    await pull.approve()
    await expectHeld(pull, 'findings', 'fail')
    await shortcut(pull, thread)
    await expectHeld(pull, 'findings', 'fail')
    await releaseAndReview(pull, COPILOT, COPILOT_CLEAN)
  })
})

describe('a bot that was told to', () => {
  const RESOLVE = '@coderabbitai resolve'

  async function blockedByRabbit() {
    const pull = await open({ bots: { coderabbit: { role: 'blocks' } } })
    const thread = await pull.thread(RABBIT, RABBIT_CRITICAL)
    await pull.approve()
    await tick()
    return { pull, thread }
  }

  test.each([
    ['the author', (pull) => pull.comment('alice', RESOLVE)],
    [
      'the author, in other words',
      (pull) => pull.comment('alice', 'All done, @CodeRabbitAI. Tidy up please.'),
    ],
    [
      'the author, in the thread',
      (pull, thread) => pull.reply(thread, 'alice', 'Not a problem here.'),
    ],
    ['the author, in a review', (pull) => pull.review('alice', { body: RESOLVE })],
    [
      'the author, in a comment since deleted',
      async (pull) => pull.delete(await pull.comment('alice', RESOLVE)),
    ],
    [
      'the author, in a comment since reworded',
      async (pull) => pull.edit(await pull.comment('alice', RESOLVE), 'Thanks.'),
    ],
    [
      "the author, by editing a reviewer's comment",
      async (pull) => pull.edit(await pull.comment('rita', 'Hm.'), RESOLVE, 'alice'),
    ],
    [
      'the author, after a reviewer',
      (pull) =>
        pull
          .comment('rita', '@coderabbitai why?')
          .then(tick)
          .then(() => pull.comment('alice', RESOLVE)),
    ],
    ['a workflow', (pull) => pull.comment('github-actions[bot]', RESOLVE)],
    ['an outsider', (pull) => pull.comment('stranger', RESOLVE)],
  ])('resolves nothing when asked by %s', async (_, ask) => {
    const { pull, thread } = await blockedByRabbit()
    await ask(pull, thread)
    await pull.resolve(thread, RABBIT)
    await expectHeld(pull, 'findings', 'fail')

    await pull.push({ ci: 'green' })
    await tick()
    await pull.review(RABBIT, { body: RABBIT_CLEAN })
    await pull.approve()
    await expectMerged(pull)
  })

  test.each([
    [
      'nobody, after a fix',
      (pull) =>
        tick()
          .then(() => pull.push({ ci: 'green' }))
          .then(tick)
          .then(() => pull.review(RABBIT, { body: RABBIT_CLEAN }))
          .then(() => pull.approve()),
    ],
    ['a reviewer', (pull) => pull.comment('tom', RESOLVE)],
    [
      'a reviewer, after the author',
      (pull) =>
        pull
          .comment('alice', RESOLVE)
          .then(tick)
          .then(() => pull.comment('tom', RESOLVE)),
    ],
  ])('resolves its thread when asked by %s', async (_, ask) => {
    const { pull, thread } = await blockedByRabbit()
    await ask(pull)
    await tick()
    await pull.resolve(thread, RABBIT)
    await expectMerged(pull)
  })

  test.each([
    ['delete', (pull, thread) => pull.delete(thread, RABBIT)],
    [
      'soften',
      (pull, thread) => pull.edit(thread, '_🧹 Nitpick_ | _🔵 Trivial_\n\n**Fine.**', RABBIT),
    ],
  ])('does not %s its finding for the author', async (_, act) => {
    const { pull, thread } = await blockedByRabbit()
    await pull.comment('alice', '@coderabbitai take that back')
    await act(pull, thread)
    await expectHeld(pull, 'findings', 'fail')
    await releaseAndReview(pull, RABBIT, RABBIT_CLEAN)
  })

  test('resolves nothing when asked by the App that wrote the change', async () => {
    const pull = await open({ bots: { coderabbit: { role: 'blocks' } } }, { author: CLAUDE })
    const thread = await pull.thread(RABBIT, RABBIT_CRITICAL)
    await pull.approve()
    await pull.comment(CLAUDE, RESOLVE)
    await pull.resolve(thread, RABBIT)
    await expectHeld(pull, 'findings', 'fail')
    await expectReleased(pull)
  })

  test('does not remove a label for the author, even as a listed App', async () => {
    const pull = await open({ authority: { apps: ['keeper[bot]'] } }, { label: 'do-not-merge' })
    await pull.approve()
    await pull.comment('alice', '@keeper remove the label')
    await pull.unlabel('do-not-merge', 'keeper[bot]')
    await expectHeld(pull, 'labels', 'fail')
    await expectReleased(pull)
  })

  test('does not clear the head by approving for the author', async () => {
    const pull = await open({
      review: { approvals: 0 },
      external_review: { lines: 0 },
      bots: { coderabbit: { role: 'clears' } },
    })
    await pull.comment('alice', '@coderabbitai approve')
    await pull.approve(RABBIT)
    await expectHeld(pull, 'external-review', 'wait')
    await tick()
    await pull.comment('alice', '@coderabbitai review')
    await tick()
    await pull.review(RABBIT, { body: RABBIT_CLEAN })
    await expectMerged(pull)
  })
})

describe("changing a bot's notice", () => {
  const [PROGRESS, SKIPPED] = [rabbitNotice('review in progress'), rabbitNotice('skip review')]

  test.each([
    ['its progress', PROGRESS],
    ['its greeting', 'Thanks for the pull request.'],
  ])('does not end the wait when %s is edited into "skipped"', async (_, body) => {
    const pull = await open({ bots: { coderabbit: { role: 'blocks', on_unavailable: 'proceed' } } })
    const notice = await pull.comment(RABBIT, body)
    await pull.approve()
    await pull.edit(notice, SKIPPED, 'alice')
    await expectHeld(pull, 'findings', 'wait', /CodeRabbit/)
    await tick()
    await pull.review(RABBIT, { body: RABBIT_CLEAN })
    await expectMerged(pull, { timeout: 150_000 })
  })

  test.each([
    ['deleted', (pull, notice) => pull.delete(notice, 'alice')],
    ['deleted by an owner', (pull, notice) => pull.delete(notice, 'owen')],
    ['reworded', (pull, notice) => pull.edit(notice, 'Nothing to see.', 'alice')],
  ])('leaves a review running when its progress is %s', async (_, change) => {
    const pull = await open({ bots: { coderabbit: { role: 'clears' } } })
    const notice = await pull.comment(RABBIT, PROGRESS)
    await pull.approve()
    await change(pull, notice)
    await expectHeld(pull, 'findings', 'wait', /CodeRabbit is reviewing/)
    await tick()
    await pull.review(RABBIT, { body: RABBIT_CLEAN })
    await expectMerged(pull, { timeout: 150_000 })
  })

  test('does not bring back the clean answer from before it', async () => {
    const policy = {
      external_review: { lines: 0 },
      review: { approvals: 0 },
      bots: { codex: { role: 'clears' } },
    }
    const pull = await open(policy, { ci: 'pending' })
    await pull.codex.clean()
    await tick()
    await pull.delete(await pull.codex.summary('running'), 'alice')
    await pull.ci('green')
    await expectHeld(pull, 'external-review', 'wait', /Codex is reviewing/)
    await tick()
    await pull.codex.clean()
    await expectMerged(pull)
  })

  test("is the bot's own right", async () => {
    const pull = await open({ bots: { coderabbit: { role: 'blocks', on_unavailable: 'proceed' } } })
    const notice = await pull.comment(RABBIT, PROGRESS)
    await pull.approve()
    await pull.edit(notice, SKIPPED)
    await expectMerged(pull)
  })
})

describe("Dependabot's waiver", () => {
  const update = dependabot('patch')
  const forged = { ...update, by: 'alice', commitAuthor: update.author }
  const bump = (repoOptions?) =>
    open({ dependabot: { auto: ['patch'] } }, { ...update, ci: undefined }, repoOptions)

  test.each([
    ['heard', (pull) => pull.push(forged)],
    ['unheard', (pull) => pull.quietly(() => pull.push(forged))],
  ])('does not cover a foreign push under one of its own (%s)', async (_, push) => {
    const pull = await bump()
    await push(pull)
    await pull.push({ ...update, ci: 'green' })
    await expectHeld(pull, 'approval', 'wait')
    await tick()
    await pull.approve()
    await expectMerged(pull)
  })

  test('does not cover a push whose pusher is not known yet', async () => {
    const pull = await bump({ quirks: { activityLagMs: 600_000 } })
    await pull.status()
    await pull.quietly(() => pull.push({ ...forged, ci: 'green' }))
    await pull.refresh()
    await expectHeld(pull, 'approval', 'wait')
    await tick()
    await pull.approve()
    await expectMerged(pull)
  })

  test('returns when Dependabot rebuilds the branch without the foreign commit', async () => {
    const pull = await bump()
    await pull.push(forged)
    expect(await pull.gate('approval')).toMatchObject({ status: 'wait' })
    await pull.forcePush({ to: pull.heads[0].sha, by: update.by })
    await pull.forcePush({ ...update, ci: 'green' })
    await expectMerged(pull)
  })
})
