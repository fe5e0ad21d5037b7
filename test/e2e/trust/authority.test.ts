import { expect, test } from 'vitest'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import {
  codexClears,
  command,
  expectHeld,
  expectMerged,
  merging,
  receiptsOf,
  said,
} from '../support.ts'

const { world, worker, tick, now } = useVirtualClearhead()

async function open(policy = merging(), options = {}) {
  const repo = await world.repo({ policy })
  return repo.open({ ci: 'green', ...options })
}

/** Codex blocks `rounds` heads in turn, and the author pushes a fix for each. */
async function spendRounds(pull, rounds) {
  for (let round = 0; round < rounds; round++) {
    await tick()
    const { threads } = await pull.codex.findings('P1')
    await pull.push({ ci: 'green' })
    await pull.resolve(threads[0])
  }
  await tick()
}

test('a fourth round stops, until the author adds it under a grant', async ({ expect }) => {
  const pull = await open(codexClears())
  expect(await command(pull, 'owen', 'delegate @alice rounds=1 hours=8')).toMatch(/^Done/)
  await spendRounds(pull, 3)
  expect((await expectHeld(pull, 'rounds', 'fail', /uses up the 3 review rounds/)).state).toBe(
    'escalated',
  )
  expect(await command(pull, 'owen', 'release')).toContain('Nothing stands')

  expect(await command(pull, 'alice', 'round the last fix is one line')).toMatchInlineSnapshot(`
    "Done: round, which alice asked for. One more review round, under owen's grant (0 left). A new head still needs its own review.

    Reason: the last fix is one line"
  `)
  expect((await expectHeld(pull, 'external-review', 'wait')).state).toBe('waiting')
  expect(await receiptsOf(worker, pull.repo)).toContainEqual(
    expect.objectContaining({
      accepted: true,
      grantor: 'owen',
      delegate: 'alice',
      command: { name: 'round', reason: 'the last fix is one line' },
    }),
  )
  expect(await command(pull, 'alice', 'round again')).toContain("owen's grant is spent.")
  await pull.codex.clean()
  await expectMerged(pull)
})

test('a grant that is missing, expired or revoked is refused, and none can be passed on', async () => {
  const pull = await open()
  expect(await command(pull, 'alice', 'round please')).toContain('alice has no grant')
  await command(pull, 'owen', 'delegate @alice rounds=5 hours=1')
  expect(await command(pull, 'alice', 'delegate @bob rounds=1 hours=1')).toContain('Only an owner')
  expect(await command(pull, 'alice', `override ${pull.sha} trust me`)).toContain('Only an owner')
  await worker.query('update grants set expires_at = ? where repo_id = ?', now() - 1, pull.repo.id)
  expect(await command(pull, 'alice', 'round please')).toContain("owen's grant expired")
  await command(pull, 'owen', 'delegate @alice rounds=5 hours=1')
  await command(pull, 'owen', 'revoke @alice')
  expect(await command(pull, 'alice', 'round please')).toContain('owen revoked the grant')
  expect((await pull.status()).evidence.rounds.allowed).toBe(3)
})

test('six pull requests that race for a grant of two rounds get two', async () => {
  const repo = await world.repo({ policy: merging() })
  const pulls = await Promise.all(Array.from({ length: 6 }, () => repo.open()))
  await command(pulls[0], 'owen', 'delegate @alice rounds=2 hours=1')
  const replies = await Promise.all(pulls.map((pull) => command(pull, 'alice', 'round mine')))
  expect(replies.map((reply) => reply.split(':')[0]).sort()).toEqual([
    ...Array(2).fill('Done'),
    ...Array(4).fill('Refused'),
  ])
})

test('two open Minors merge on the automatic path, and refuse an override', async () => {
  const pull = await open(codexClears(), { ci: 'pending' })
  await tick()
  await pull.codex.findings(['P2', 'P2'])
  expect(await command(pull, 'owen', `override ${pull.sha} in a hurry`)).toContain(
    'Open: 2 threads',
  )
  await pull.ci('green')
  await expectMerged(pull)
  expect(pull.merges[0].openThreads).toBe(2)
})

test('an override waives its gates for one SHA, and lists them', async ({ expect }) => {
  const policy = merging({ ci: { required: ['slow'] }, merge: { rules: [] } })
  const pull = await open(policy, { label: 'human-hold' })
  const first = pull.sha
  expect(await command(pull, 'owen', `override ${first} outage`)).toContain(
    'does not waive the labels gate',
  )
  await pull.push({ ci: 'green' })
  await pull.unlabel('human-hold')
  expect(await command(pull, 'owen', `override ${first} outage`)).toContain('is not the head')
  expect(await command(pull, 'rita', `override ${pull.sha} outage`)).toContain('Only an owner')
  expect(pull.mergeCalls).toEqual([])

  const reply = await command(pull, 'owen', `override ${pull.sha.slice(0, 7)} the site is down`)
  expect(reply.replaceAll(pull.sha.slice(0, 7), 'SHA')).toMatchInlineSnapshot(`
    "Done: override, which owen asked for. Overridden for SHA alone.

    Waived ci: No result from slow on SHA yet.

    Waived approval: SHA has 0 of 1 approval.

    Reason: the site is down"
  `)
  await expectMerged(pull)
  await pull.status()
  expect(await receiptsOf(worker, pull.repo)).toContainEqual(
    expect.objectContaining({ outcome: 'overridden' }),
  )
})

test('in check mode an override turns the check green, until a thread or a push', async () => {
  const pull = await open({ ...merging(), mode: 'check' })
  await command(pull, 'owen', `override ${pull.sha} reviewed offline`)
  expect(pull.check.conclusion).toBe('success')
  await pull.thread('stranger', 'Critical: I object.')
  expect((await pull.status()).state).toBe('cleared')
  const thread = await pull.thread('rita', 'nit: a typo')
  await expectHeld(pull, 'findings', 'fail', /needs every thread resolved/)
  await pull.resolve(thread, 'owen')
  await pull.push({ ci: 'green' })
  await expectHeld(pull, 'approval', 'wait')
})

test("an override does not get past GitHub's own rules", async () => {
  const pull = await open(merging(), { ci: 'red' })
  await command(pull, 'owen', `override ${pull.sha} flaky`)
  expect((await pull.stored()).auto_merge).toMatchObject({
    eligible: false,
    reason: expect.stringContaining('GitHub refused'),
  })
  expect(pull.merges).toEqual([])
})

test('a hold freezes it against overrides too, even if its comment is deleted', async () => {
  const pull = await open()
  expect(await command(pull, 'stranger', 'hold')).toContain('needs write access')
  await pull.delete(await pull.comment('rita', '/clearhead hold waiting for legal'), 'alice')
  await pull.approve()
  await expectHeld(pull, 'hold', 'fail', /rita's hold \("waiting for legal"\)/)
  expect(await command(pull, 'owen', `override ${pull.sha} now`)).toContain(
    'does not waive the hold gate',
  )
  expect(await command(pull, 'tom', 'release')).toContain('Only an owner')
  await command(pull, 'owen', 'release')
  await expectMerged(pull)
})

test.each([
  ['is the author', merging(), 'owen', "on the author's side"],
  [
    'is listed as shared',
    merging({ authority: { shared: ['owen'], allow_author: true } }),
    'alice',
    'agents use the login',
  ],
  [
    "is an agent's identity",
    merging({ agents: { claude: 'owen' } }),
    'alice',
    "an agent's identity",
  ],
])(
  "an owner's login that %s cannot override, release or delegate",
  async (_, policy, author, why) => {
    const pull = await open(policy, { author })
    expect(await command(pull, 'owen', `override ${pull.sha} ship it`)).toContain(why)
    await command(pull, 'rita', 'hold')
    expect(await command(pull, 'owen', 'release')).toContain(why)
    expect(await command(pull, 'owen', 'delegate @owen rounds=9 hours=9')).toContain(why)
    await expectHeld(pull, 'hold', 'fail')
    expect(await worker.query('select 1 from grants where repo_id = ?', pull.repo.id)).toEqual([])
  },
)

test('allow_author lets an owner command their own pull request', async () => {
  const pull = await open(merging({ authority: { allow_author: true } }), { author: 'owen' })
  await command(pull, 'owen', `override ${pull.sha} my own typo`)
  await expectMerged(pull)
})

test('an owner who has lost that role is refused at once', async () => {
  const pull = await open()
  await command(pull, 'rita', 'hold')
  await command(pull, 'owen', 'judge changes')
  await pull.repo.setPermission('owen', 'write')
  await pull.comment('owen', '/clearhead release')
  await pull.until(() => said(pull).length === 3)
  expect(said(pull)[2]).toContain('Only an owner')
})

test('a command is answered once, though its webhook is doubled and our reply is lost', async () => {
  const pull = await open()
  pull.repo.faults.webhooks = 'double'
  pull.repo.faults.fail('POST /comments', { when: 'after' })
  await pull.comment('owen', '/clearhead round one more')
  await pull.status()
  expect((await pull.refresh()).evidence.rounds.allowed).toBe(4)
  expect(pull.botComments).toHaveLength(1)
})

test('what is quoted, fenced, edited in or malformed is no command', async ({ expect }) => {
  const pull = await open()
  const override = `/clearhead override ${pull.sha} now`
  await pull.comment('owen', `> ${override}\n\n\`\`\`\n${override}\n\`\`\``)
  await pull.edit(await pull.comment('owen', 'Thanks!'), override, 'alice')
  await pull.comment('stranger', '/clearhead land')
  await pull.comment('owen', `/clearhead override ${pull.sha}`)
  await expectHeld(pull, 'approval', 'wait')
  expect(said(pull)).toMatchInlineSnapshot(`
    [
      "Refused: a command, which owen asked for. The reason is missing: write \`/clearhead override <​sha> <​reason>\`.",
    ]
  `)
})

test('without its token Clearhead says so, and gives the comment to post', async () => {
  const pull = await open(codexClears({ request: true }))
  expect((await pull.status()).next).toMatch(
    /^REVIEW_REQUEST_TOKEN is not set.*comment "@codex review"/,
  )
  expect(pull.check.title).toContain('"@codex review"')
  expect(pull.state.comments).toEqual([])
})

test('nothing merges by itself until owners have judged enough decisions', async () => {
  const repo = await world.repo({ policy: merging({ merge: { audited_decisions: 2 } }) })
  const [pull, other] = [await repo.open({ ci: 'green' }), await repo.open({ ci: 'red' })]
  await pull.approve()
  await command(pull, 'owen', 'judge changes')
  await command(pull, 'owen', 'judge merge')
  await command(other, 'rita', 'judge close')
  expect(await pull.refresh()).toMatchObject({
    state: 'cleared',
    auto_merge: { eligible: false, reason: expect.stringContaining('judged 1 of the 2') },
  })
  await command(other, 'owen', 'judge changes')
  await expectMerged(pull)
})

test('revert opens one pull request, and counts against the merge', async () => {
  const pull = await open()
  expect(await command(pull, 'owen', 'revert too soon')).toContain('Only a merged')
  await pull.approve()
  await pull.until('merged')
  expect(await command(pull, 'owen', 'revert it broke checkout')).toContain('Opened #2')
  expect(await command(pull, 'owen', 'revert again')).toContain('opened already')
  expect(pull.repo.pulls).toHaveLength(2)
  await expectHeld(pull.repo.pulls[1], 'approval', 'wait')
  expect(
    await worker.query('select call, rules_merge from judgements where repo_id = ?', pull.repo.id),
  ).toEqual([{ call: 'revert', rules_merge: 1 }])
})

test('a hold that only the last read sees stops the merge', async () => {
  const pull = await open()
  await pull.status()
  const hold = () => pull.quietly(() => pull.comment('rita', '/clearhead hold')).then(() => {})
  pull.repo.faults.before('Snapshot', hold, { skip: 1 })
  await pull.approve('rita')
  await pull.until('escalated')
  expect(pull.mergeCalls).toEqual([])
})
