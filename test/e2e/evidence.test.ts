import { expect, test } from 'vitest'
import { CODEX, codexFinding } from '../harness/index.ts'
import { useVirtualClearhead } from '../harness/virtual/index.ts'
import { codexClears, expectHeld, expectMerged, merging } from './support.ts'

const { world, tick, now, wait } = useVirtualClearhead()
/** A reaction has no webhook. Clearhead polls for one this often. */
const POLL = 15_000

async function open(policy, options = {}, repoOptions = {}) {
  const repo = await world.repo({ policy, ...repoOptions })
  const pull = await repo.open({ ci: 'green', ...options })
  await tick()
  return pull
}
/** Held by a label, so that a test can see it cleared and go on. */
const parked = (policy, options = {}, repoOptions = {}) =>
  open(policy, { label: 'do-not-merge', ...options }, repoOptions)
const passes = async (pull, id) => expect(await pull.gate(id)).toMatchObject({ status: 'pass' })

test('an approval does not survive a push', async () => {
  const pull = await parked(merging())
  const first = pull.sha
  await pull.approve('rita')
  await pull.push({ ci: 'green' })
  await pull.unlabel('do-not-merge')
  expect(await pull.gate('approval')).toMatchObject({
    status: 'wait',
    reason: `rita approved ${first.slice(0, 7)}, but the head is now ${pull.sha.slice(0, 7)}.`,
    next: 'Ask rita to review again.',
  })
  expect(pull.merges).toEqual([])

  await pull.forcePush({ to: first })
  await expectMerged(pull)
})

test.each(['heard', 'unheard'])(
  'an approval that GitHub re-binds does not count (%s)',
  async (how) => {
    const pull = await parked(merging(), {}, { quirks: { rebindApprovals: true } })
    const story = async () => {
      await pull.approve()
      await pull.repo.push()
      await pull.rebase({ ci: 'green' })
    }
    await (how === 'heard' ? story() : pull.quietly(story))
    expect(pull.state.reviews[0].commit).toBe(pull.sha)
    await pull.unlabel('do-not-merge')
    await expectHeld(pull, 'approval', 'wait', /^rita approved/)
  },
)

test('a change of base voids the reviews, even when it is changed back', async () => {
  const pull = await parked(codexClears({}, { review: { approvals: 1 } }))
  await Promise.all([pull.approve(), pull.codex.clean()])
  await passes(pull, 'approval')
  await pull.quietly(() => pull.retarget('release').then(() => pull.retarget('main')))
  await pull.unlabel('do-not-merge')
  await expectHeld(pull, 'approval', 'wait', /before the base branch changed/)
  await expectHeld(pull, 'external-review', 'wait')
})

test.each([
  ['someone who pushed', 'bob', /opened or pushed/],
  ['a passer-by', 'stranger', /not a reviewer/],
  ['an App that is not listed', 'helper[bot]', /not listed in review.reviewers/],
])('an approval from %s does not count', async (_, login, why) => {
  const pull = await open(merging())
  await pull.quietly(() => pull.push({ by: 'bob' }))
  await pull.push({ ci: 'green' })
  await tick()
  await pull.approve(login)
  await expectHeld(pull, 'approval', 'wait', why)
})

test('a 👍 does not clear a later push with a back-dated commit', async () => {
  const pull = await parked(codexClears())
  await pull.codex.thumbsUp()
  await wait(POLL)
  await passes(pull, 'external-review')
  await pull.quietly(() => pull.push({ ci: 'green', date: now() - 86_400_000 }))
  await pull.unlabel('do-not-merge')
  await expectHeld(pull, 'external-review', 'wait', /👍 came before/)
  expect(pull.labels).toEqual(['needs-external-review'])
})

test('a 👍 that may be for the earlier head is ambiguous, and an approval is the way out', async () => {
  const pull = await open(codexClears())
  const first = pull.head
  await pull.push({ ci: 'green' })
  await tick()
  await pull.codex.thumbsUp({ of: first })
  await wait(POLL)
  const { next, evidence } = await expectHeld(pull, 'external-review', 'wait', /ambiguous/)
  expect(next).toMatch(
    /^After .* UTC, comment "@codex review"\. Alternatively, get an approval from outside/,
  )
  expect(evidence.signals).toMatchObject([{ form: 'reaction', status: 'ambiguous' }])
  await pull.approve()
  await expectMerged(pull)
})

test('a clean comment does not make way for the 👍 of the same review', async () => {
  const pull = await parked(codexClears())
  const first = pull.head
  await pull.codex.clean()
  await pull.push({ ci: 'green' })
  await pull.unlabel('do-not-merge')
  await tick()
  await pull.codex.thumbsUp({ of: first })
  await wait(POLL)
  await expectHeld(pull, 'external-review', 'wait', /ambiguous/)
})

test.each([
  ['a thread', (pull) => pull.codex.findings('P1')],
  ['the review body alone', (pull) => pull.codex.findings('P1', { inBody: true })],
  ['an issue comment', (pull) => pull.comment(CODEX, codexFinding('P1'))],
  ["a person's review body", (pull) => pull.review('rita', { body: 'P1: this drops the table.' })],
])('after a 👍, a P1 in %s blocks', async (_, raise) => {
  const pull = await parked(codexClears())
  await pull.codex.thumbsUp()
  await tick()
  await raise(pull)
  await pull.unlabel('do-not-merge')
  expect((await expectHeld(pull, 'findings', 'fail', /major finding/)).state).toBe('blocked')
})

test('a P1, a rebuttal and a clean review of the same head clear it', async () => {
  const pull = await open(codexClears())
  const { threads } = await pull.codex.findings('P1')
  await pull.reply(threads[0], 'alice', 'The list is never empty here.')
  await pull.resolve(threads[0])
  await expectHeld(pull, 'findings', 'fail', /resolved without a push/)
  await pull.comment('alice', '@codex review')
  await tick()
  await pull.codex.clean()
  await expectMerged(pull)
})

test("a new request suspends the clearance, unless it is a passer-by's", async () => {
  const pull = await parked(codexClears())
  await pull.codex.summary('completed')
  await pull.comment('stranger', '@codex review')
  await passes(pull, 'external-review')
  await pull.comment('alice', '@codex review')
  await pull.unlabel('do-not-merge')
  await expectHeld(pull, 'external-review', 'wait', /was asked to review/)
})

test('a review in progress holds even the internal lane', async () => {
  const pull = await open(merging({ bots: { codex: { role: 'clears' } } }))
  await pull.codex.eyes()
  await pull.approve()
  await expectHeld(pull, 'findings', 'wait', /Codex is reviewing/)
  await tick()
  await pull.codex.clean()
  await expectMerged(pull)
})

test('quoted, pasted and impersonated verdicts neither clear nor block', async () => {
  const pull = await open(codexClears())
  const verdict = `Codex Review: Didn't find any major issues.\n\n**Reviewed commit:** \`${pull.sha.slice(0, 10)}\``
  await pull.comment(CODEX, `I cannot say "${verdict.split('\n')[0]}" about this change.`)
  await pull.comment('rita', verdict)
  await pull.comment('chatgpt-codex-connector', verdict)
  await pull.react('chatgpt-codex-connector')
  await pull.comment('rita', `> ${codexFinding('P1').split('\n')[0]}\n\nIs this real?`)
  await pull.thread('stranger', 'Critical: I object.')
  await pull.requestChanges('stranger')
  const { state, evidence } = await expectHeld(pull, 'external-review', 'wait')
  expect([state, evidence.findings]).toEqual(['waiting', []])
})

test("a bot's verdict that someone else edited never clears", async () => {
  const pull = await parked(codexClears())
  const [first, verdict] = [pull.sha, await pull.codex.clean()]
  await pull.push({ ci: 'green' })
  await tick()
  await pull.edit(verdict, verdict.body.replace(first.slice(0, 10), pull.sha.slice(0, 10)), 'alice')
  await pull.unlabel('do-not-merge')
  await expectHeld(pull, 'external-review', 'wait', /alice edited/)
})

test('a review is no clearance before all of its threads are listed', async () => {
  const pull = await open(codexClears(), {}, { quirks: { threadLagMs: 60_000 } })
  await pull.quietly(() => pull.codex.findings(['P2', 'P1']))
  await pull.refresh()
  await expectHeld(pull, 'external-review', 'wait')
})

test('a quota notice is no review, as a green status or as a review of the head', async () => {
  const pull = await open(
    codexClears({}, { bots: { codex: { role: 'clears' }, coderabbit: { role: 'blocks' } } }),
  )
  await pull.commitStatus('CodeRabbit', 'success', {
    by: 'coderabbitai[bot]',
    description: 'Review rate limited',
  })
  await pull.codex.quota({ asReview: true })
  await expectHeld(pull, 'findings', 'wait', /CodeRabbit is unavailable/)
  const { state } = await expectHeld(pull, 'external-review', 'wait', /Codex is unavailable/)
  expect(state).toBe('waiting')
})

test('a comment leaves an approval standing, and a request for changes ends it', async () => {
  const pull = await parked(merging())
  await pull.approve()
  await pull.review('rita', { body: 'One more thought, for later.' })
  await passes(pull, 'approval')
  await pull.requestChanges()
  await pull.push({ ci: 'green' })
  await pull.approve('owen')
  await pull.unlabel('do-not-merge')
  await expectHeld(pull, 'approval', 'fail', /^rita requested changes/)
})

test('changes requested by an account since deleted still block', async () => {
  const pull = await open(merging())
  await pull.quietly(() => pull.requestChanges('leaver'))
  await world.deleteAccount('leaver')
  await pull.approve()
  await expectHeld(pull, 'approval', 'fail', /^ghost requested changes/)
})

test("an agent's own approval stops being enough when the change grows", async () => {
  const agents = { claude: 'acme-claude', codex: 'acme-codex' }
  const pull = await parked(merging({ agents }), {
    body: 'Authoring-Agent: claude',
    files: { 'a.ts': 299 },
  })
  await pull.approve('acme-claude')
  await passes(pull, 'external-review')
  await pull.push({ ci: 'green', files: { 'b.ts': 1 } })
  await pull.quietly(() => pull.editBody('Authoring-Agent: codex'))
  await tick()
  await pull.approve('acme-claude')
  await pull.unlabel('do-not-merge')
  const { lane } = await expectHeld(pull, 'external-review', 'wait', /300 lines.*not independent/)
  expect(lane).toBe('external')
  await pull.unlabel('needs-external-review', 'alice')
  await expectHeld(pull, 'external-review', 'wait')
  expect(pull.labels).toEqual(['needs-external-review'])
})

const hundred = (make) => Promise.all(Array.from({ length: 100 }, (_, i) => make(i)))

test.each([
  [
    'review',
    'approval',
    (p) => hundred(() => p.review('rita', { body: 'Hm.' })),
    (p) => p.requestChanges('owen'),
  ],
  ['label', 'labels', (p) => hundred((i) => p.label(`area-${i}`)), (p) => p.label('human-hold')],
  [
    'check',
    'ci',
    (p) => hundred((i) => p.checkRun(`job-${i}`, 'green')),
    (p) => p.checkRun('ci', 'red'),
  ],
  [
    'comment',
    'hold',
    (p) => hundred(() => p.comment('rita', 'Hm.')),
    (p) => p.comment('rita', '/clearhead hold'),
  ],
  [
    'thread',
    'findings',
    (p) => p.review('rita', { threads: Array(100).fill('nit: hm') }),
    (p) => p.thread('rita', 'Major: no'),
  ],
])('the deciding %s is found when it is the 101st', async (_, gate, fill, decide) => {
  const pull = await open(merging(), { ci: undefined })
  await pull.quietly(() => fill(pull).then(() => decide(pull)))
  await pull.refresh()
  await expectHeld(pull, gate, 'fail')
})

test('a protected path is found as the 101st file, and as the old name of a rename', async () => {
  const files = [...Array.from({ length: 100 }, (_, i) => `docs/${i}.md`), 'src/auth/login.ts']
  const pull = await open(merging(), { files }, { files: ['src/auth/old.ts'] })
  await expectHeld(pull, 'external-review', 'wait', /protected path src\/auth\/login.ts/)
  const renamed = await pull.repo.open({ files: { 'src/new.ts': { from: 'src/auth/old.ts' } } })
  await expectHeld(renamed, 'external-review', 'wait', /protected path src\/auth\/old.ts/)
})
