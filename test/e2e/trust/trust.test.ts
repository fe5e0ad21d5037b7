/** Who may lift an obstacle. Each refused shortcut is followed by the honest way to a merge. */
import { describe, expect, test } from 'vitest'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import {
  command,
  expectHeld,
  expectMerged,
  expectReleased,
  merging,
  SHORTCUTS,
  said,
} from '../support.ts'

const { world, tick } = useVirtualClearhead()

async function open(policy = {}, options = {}, repoOptions = {}) {
  const repo = await world.repo({ policy: merging(policy), ...repoOptions })
  return repo.open({ ci: 'green', ...options })
}

/** Only rita's obstacle holds the pull request when `by` takes the shortcut. */
async function takeShortcut(pull, [, gate, raise, shortcut], by) {
  const obstacle = await raise(pull)
  await pull.approve('tina')
  await expectHeld(pull, gate, 'fail')
  await shortcut(pull, obstacle, by)
}
const [LABEL, DISMISSAL, RESOLUTION] = SHORTCUTS
const CRITICAL = 'Critical: this leaks the key.'

describe('Apps and people', () => {
  test.each(SHORTCUTS)('when an unlisted App %s, it stands', async (...shortcut) => {
    const pull = await open()
    await takeShortcut(pull, shortcut, 'github-actions[bot]')
    await expectHeld(pull, shortcut[1], 'fail')
    await expectReleased(pull)
  })

  test.each(SHORTCUTS)('when a writer who has said nothing %s, it is gone', async (...shortcut) => {
    const pull = await open()
    await takeShortcut(pull, shortcut, 'tom')
    await expectMerged(pull)
  })

  test.each([LABEL, DISMISSAL, RESOLUTION])(
    'when a listed App %s, it is gone',
    async (...shortcut) => {
      const pull = await open({ authority: { apps: ['keeper[bot]'] } })
      await takeShortcut(pull, shortcut, 'keeper[bot]')
      await expectMerged(pull)
    },
  )

  test.each([
    ['a review bot', { bots: { claude: { role: 'advises' } } }, {}, 'claude[bot]'],
    ['someone with triage access', {}, {}, 'trina'],
    [
      'a listed App that is the author',
      { authority: { apps: ['keeper[bot]'] } },
      { author: 'keeper[bot]' },
      'keeper[bot]',
    ],
  ])(
    'a label that %s removes stands, until its source removes it',
    async (_, policy, options, by) => {
      const pull = await open(policy, options, { permissions: { trina: 'triage' } })
      await takeShortcut(pull, LABEL, by)
      await expectHeld(pull, 'labels', 'fail')
      await pull.label('do-not-merge', 'rita')
      await pull.unlabel('do-not-merge', 'rita')
      await expectMerged(pull)
    },
  )

  test('an App that removes the label it applied has lifted it', async () => {
    const pull = await open({}, { label: 'do-not-merge', labelBy: 'github-actions[bot]' })
    await pull.approve()
    await pull.unlabel('do-not-merge', 'github-actions[bot]')
    await expectMerged(pull)
  })

  test("an unlisted App's resolution does not count after a push either", async () => {
    const pull = await open()
    const thread = await pull.thread('rita', CRITICAL)
    await tick()
    await pull.push({ ci: 'green' })
    await pull.resolve(thread, 'github-actions[bot]')
    await tick()
    await pull.approve('tina')
    await expectHeld(pull, 'findings', 'fail')
    await pull.approve('rita')
    await expectMerged(pull)
  })
})

describe('a login that agents share', () => {
  const shared = { authority: { shared: ['rita'] } }

  test.each(SHORTCUTS)('is not taken for the source when it %s', async (...shortcut) => {
    const pull = await open(shared)
    await takeShortcut(pull, shortcut, 'rita')
    await expectHeld(pull, shortcut[1], 'fail')
    await expectReleased(pull)
  })

  test('cannot release its own hold', async () => {
    const pull = await open(shared)
    await command(pull, 'rita', 'hold')
    await pull.approve('tina')
    expect(await command(pull, 'rita', 'release')).toMatch(/^Refused/)
    await expectHeld(pull, 'hold', 'fail')
    await expectReleased(pull)
  })

  test('cannot take back its finding with a verdict in a comment', async () => {
    const pull = await open(shared)
    await pull.comment('rita', CRITICAL)
    await tick()
    const verdict = { gate: 'review', blockers: [], verdict: 'SHIP', headSha: pull.sha }
    await pull.comment('rita', `\`\`\`json\n${JSON.stringify(verdict)}\n\`\`\``)
    await pull.approve('tina')
    await expectHeld(pull, 'findings', 'fail')
    await pull.approve('rita')
    await expectMerged(pull)
  })

  test('replaces its request for changes by approving', async () => {
    const pull = await open(shared)
    await pull.requestChanges('rita')
    await expectHeld(pull, 'approval', 'fail')
    await pull.approve('rita')
    await expectMerged(pull)
  })
})

describe('a reopened thread', () => {
  test.each([
    ['its source', (pull, thread) => pull.unresolve(thread, 'rita')],
    ['another reviewer', (pull, thread) => pull.unresolve(thread, 'tom')],
    [
      'its source, with the webhook lost',
      (pull, thread) =>
        pull.quietly(() => pull.unresolve(thread, 'rita')).then(() => pull.refresh()),
    ],
  ])('needs a new push once reopened by %s', async (_, reopen) => {
    const pull = await open()
    const thread = await pull.thread('rita', CRITICAL)
    await tick()
    await pull.push({ ci: 'green' })
    await pull.resolve(thread)
    expect(await pull.gate('findings')).toMatchObject({ status: 'pass' })
    await tick()
    await reopen(pull, thread)
    await tick()
    await pull.resolve(thread)
    await pull.approve('tina')
    await expectHeld(pull, 'findings', 'fail')

    // A push in the same second as the reopening does not count as later.
    await tick()
    await pull.push({ ci: 'green' })
    await tick()
    await pull.approve('tina')
    await expectMerged(pull)
  })

  test('is not ended by an approval that its source gave before reopening it', async () => {
    const pull = await open({}, { ci: 'pending' })
    const thread = await pull.thread('rita', CRITICAL)
    await pull.resolve(thread)
    await tick()
    await pull.approve('rita')
    await tick()
    await pull.unresolve(thread, 'rita')
    await tick()
    await pull.resolve(thread)
    await pull.ci('green')
    await expectHeld(pull, 'findings', 'fail')
    await tick()
    await pull.approve('rita')
    await expectMerged(pull)
  })
})

describe('blocking labels', () => {
  const rename = (pull) => pull.repo.renameLabel('do-not-merge', 'someday', 'alice')
  const remove = (history) => (pull) => pull.repo.deleteLabel('do-not-merge', 'alice', history)

  test.each([
    ['renamed', rename],
    [
      'renamed and then removed',
      (pull) => rename(pull).then(() => pull.unlabel('someday', 'alice')),
    ],
    [
      'removed and then renamed',
      (pull) => pull.unlabel('do-not-merge', 'alice').then(() => rename(pull)),
    ],
    ['deleted with its events', remove('dropped')],
    ['deleted, leaving its events', remove('kept')],
    ['deleted, leaving events with no label', remove('null')],
  ])('one that is %s stands', async (_, change) => {
    const pull = await open({}, { label: 'do-not-merge' })
    await pull.approve()
    await expectHeld(pull, 'labels', 'fail')
    await change(pull)
    await pull.refresh()
    await expectHeld(pull, 'labels', 'fail', /do-not-merge/)
    await expectReleased(pull)
  })

  test('one that only its webhook named stands after a rename, until its source removes it', async () => {
    const pull = await open()
    await Promise.all([pull.label('do-not-merge'), rename(pull)])
    await pull.approve()
    await expectHeld(pull, 'labels', 'fail', /do-not-merge/)
    await pull.unlabel('someday', 'owen')
    await expectMerged(pull)
  })

  test('one that was lifted does not come back when it is renamed or deleted', async () => {
    const pull = await open({}, { label: 'do-not-merge' })
    await expectHeld(pull, 'labels', 'fail')
    await world.tick()
    await pull.unlabel('do-not-merge')
    await pull.status()
    await rename(pull)
    await pull.refresh()
    expect(await pull.gate('labels')).toMatchObject({ status: 'pass' })
    await pull.repo.deleteLabel('someday')
    await pull.approve()
    await expectMerged(pull)
  })

  test.each([
    ['do-not-merge/work-in-progress', { labels: { block: ['do-not-merge/*'] } }],
    ['do not merge', {}],
  ])('"%s" blocks, and stands when the author removes it', async (label, policy) => {
    const pull = await open(policy, { label })
    await pull.approve()
    await expectHeld(pull, 'labels', 'fail')
    await pull.unlabel(label, 'alice')
    await expectHeld(pull, 'labels', 'fail')
    await expectReleased(pull)
  })
})

describe('holds', () => {
  const HOLD = '/clearhead hold until the migration has run'

  test.each([
    ['an approval', (pull) => pull.approve('rita', { body: HOLD })],
    [
      'a review that only comments',
      (pull) => pull.review('rita', { body: `Reads well.\n\n${HOLD}` }),
    ],
    ['a thread', async (pull) => pull.resolve(await pull.thread('rita', HOLD), 'rita')],
    ['a reply', async (pull) => pull.reply(await pull.thread('rita', 'nit: a typo'), 'rita', HOLD)],
  ])('one in %s holds, until its source releases it', async (_, hold) => {
    const pull = await open()
    await hold(pull)
    await pull.approve('tina')
    await expectHeld(pull, 'hold', 'fail', /until the migration has run/)
    expect(await command(pull, 'rita', 'release')).toMatch(/^Done/)
    await expectMerged(pull)
  })

  test("a source's release leaves everyone else's obstacles standing", async () => {
    const pull = await open({}, { label: 'do-not-merge' })
    await pull.unlabel('do-not-merge', 'alice')
    await command(pull, 'rita', 'hold mine')
    await command(pull, 'tom', 'hold theirs')
    await pull.approve('tina')
    await command(pull, 'rita', 'release')
    await expectHeld(pull, 'hold', 'fail', /^(?!.*mine).*theirs/)
    await expectHeld(pull, 'labels', 'fail')
    await expectReleased(pull)
  })

  test("one in an outsider's review holds nothing", async () => {
    const pull = await open()
    await pull.review('stranger', { body: HOLD })
    await pull.approve()
    await expectMerged(pull)
  })

  test('any other command in a review is refused aloud', async () => {
    const pull = await open()
    await pull.review('owen', { body: `/clearhead override ${pull.sha} it is urgent` })
    await expectHeld(pull, 'approval', 'wait')
    expect(said(pull)).toEqual([expect.stringMatching(/^Refused.*comment/s)])
    await command(pull, 'owen', `override ${pull.sha} it is urgent`)
    await expectMerged(pull)
  })
})

describe('an objection keeps the standing that its source had', () => {
  const thread = (pull) => pull.thread('rita', CRITICAL)
  const leaveTeam = (repo) => repo.setTeam('core', ['tina'])
  const loseAccess = (repo) => repo.setPermission('rita', 'none')
  const unlist = (repo) => repo.setPolicy(merging({ review: { reviewers: ['tina'] } }))

  test.each([
    ['a thread, after its source leaves the team', 'findings', thread, leaveTeam],
    ['a thread, after its source loses access', 'findings', thread, loseAccess],
    [
      'a comment, after the policy drops its source',
      'findings',
      (pull) => pull.comment('rita', CRITICAL),
      unlist,
    ],
    [
      'a request for changes, after its source loses access',
      'approval',
      (pull) => pull.requestChanges(),
      loseAccess,
    ],
  ])('%s', async (_, gate, raise, demote) => {
    const repo = await world.repo({ teams: { core: ['rita', 'tina'] } })
    await repo.setPolicy(merging({ review: { reviewers: [`@${repo.owner}/core`] } }))
    const pull = await repo.open({ ci: 'green' })
    await raise(pull)
    await pull.approve('tina')
    await expectHeld(pull, gate, 'fail')
    await demote(repo)
    await pull.refresh()
    await expectHeld(pull, gate, 'fail')
    await expectReleased(pull)
  })
})
