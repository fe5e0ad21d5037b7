import { beforeEach, expect, test } from 'vitest'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import { codexClears, command, expectMerged, merging, said } from '../support.ts'

const { world, wait, tick } = useVirtualClearhead({
  bindings: { REVIEW_REQUEST_TOKEN: 'ghu_asker' },
})

beforeEach(() => void world.userToken('asker', 'ghu_asker'))

async function open(policy = merging(), options = {}) {
  const repo = await world.repo({ policy })
  const pull = await repo.open({ ci: 'green', ...options })
  await wait(2000)
  return pull
}

test('an outage that Clearhead will retry is a wait, until the retries run out', async () => {
  const pull = await open(codexClears({ request: true, timeout_seconds: 60 }))
  await pull.codex.quota()
  expect(await pull.status()).toMatchObject({ state: 'waiting', actor: 'machine' })
  expect(said(pull)).toEqual([])
  await wait(600_000)
  expect(await pull.status()).toMatchObject({ state: 'escalated', actor: 'owner' })
})

test('an author who holds a grant is told to spend it, for as long as it lasts', async () => {
  const pull = await open(codexClears({}, { review: { max_rounds: 1 } }))
  await pull.codex.findings(['P1'])
  await tick()
  await pull.push({ ci: 'green' })
  expect(await pull.status()).toMatchObject({ state: 'escalated', actor: 'owner' })

  const other = await pull.repo.open()
  await command(other, 'owen', 'delegate @alice rounds=2 hours=1')
  const told = await pull.until(({ actor }) => actor === 'author')
  expect(told.next).toMatch(/owen's grant.*\/clearhead round/)
  expect(told.evidence.rounds.grant).toMatchObject({ delegate: 'alice', grantor: 'owen', left: 2 })
  await wait(3_601_000)
  expect(await pull.stored()).toMatchObject({ actor: 'owner' })
})

test('once the fix is pushed and cleared, only the threads are left to resolve', async () => {
  const pull = await open(codexClears())
  await pull.codex.findings(['P1', 'P1', 'P1'])
  expect((await pull.status()).next).toMatch(/^Push a fix/)
  await tick()
  await pull.push({ ci: 'green' })
  expect((await pull.status()).next).toMatch(/^If the last push fixed it, resolve/)
  await tick()
  await pull.codex.clean({ named: true })
  expect(await pull.status()).toMatchObject({
    actor: 'author',
    next: expect.stringMatching(/^Resolve these 3 threads/),
  })
})

test('a remark in an approval is an unresolved comment, which the author may resolve', async () => {
  const pull = await open()
  const thread = await pull.thread('rita', 'Nice!')
  await pull.approve('rita')
  const { reason, next } = await pull.gate('findings')
  expect(reason).toMatch(/unresolved comment/)
  expect(`${reason} ${next}`).not.toMatch(/major|push/i)
  await pull.resolve(thread)
  await expectMerged(pull)
})

test.each([
  ['is graded', 'P1: this leaks', 'rita'],
  ['is from someone who did not approve', 'Hmm, does this leak?', 'ravi'],
])('the author may not resolve a thread that %s', async (_, body, approver) => {
  const pull = await open()
  const thread = await pull.thread('rita', body)
  await pull.approve(approver)
  await tick()
  await pull.resolve(thread)
  expect(await pull.gate('findings')).toMatchObject({ code: 'finding-resolved-unpushed' })
})

test.each([
  ['praise: neat', 'pass'],
  ['**note:** see the docs', 'pass'],
  ['Thought: a map might do', 'pass'],
  ['optional: rename it', 'pass'],
  ['note (blocking): it leaks', 'fail'],
  ['note: two things\n\nCritical: it leaks', 'fail'],
  ['Note that this leaks', 'fail'],
])('with the thread %j, findings is %s', async (body, status) => {
  const pull = await open()
  await pull.thread('rita', body)
  expect(await pull.gate('findings')).toMatchObject({ status })
})

test.each([
  ['action_required', 'owner', /needs someone to act/],
  ['cancelled', 'author', /was cancelled/],
  ['timed_out', 'author', /timed out/],
])('a check that ends as %s is for the %s', async (conclusion, actor, words) => {
  const pull = await open(merging(), { ci: undefined })
  await pull.checkRun('ci', conclusion)
  const gate = await pull.gate('ci')
  expect(gate).toMatchObject({ status: 'fail', actor, reason: expect.stringMatching(words) })
  expect(gate.reason).not.toMatch(/failed/)
})

test('an owner whose login agents share is pointed to the button', async () => {
  const pull = await open(merging({ authority: { owners: ['owen'], shared: ['owen'] } }))
  await command(pull, 'rita', 'hold')
  const { next } = await pull.status()
  expect(next).toMatch(/Release button/)
  expect(next).not.toMatch(/\/clearhead/)
})

test('a writer who is not a listed reviewer is told just that', async () => {
  const pull = await open(merging({ review: { reviewers: ['rita'] } }))
  await pull.approve('ravi')
  const { reason } = await pull.gate('approval')
  expect(reason).toMatch(/ravi approved .* not listed in review\.reviewers/)
})

test('help and status are answered, and a writer can lift their own hold', async () => {
  const pull = await open()
  await pull.comment('alice', '/clearhead help')
  await pull.comment('alice', '/clearhead status')
  await pull.comment('stranger', '/clearhead help')
  await pull.status()
  expect(said(pull)).toEqual([
    expect.stringMatching(/hold.*release.*override/s),
    expect.stringMatching(/waiting.*reviewer.*Get an approval/s),
  ])
  expect(await command(pull, 'rita', 'hold')).toMatch(/^Done.* is on hold\./)
  await tick()
  expect(await command(pull, 'rita', 'release')).toMatch(/^Done/)
})

test("an outsider's own pull request gets only a few such answers", async () => {
  const pull = await open(merging(), { author: 'stranger', fork: true })
  for (let asked = 0; asked < 6; asked++) await pull.comment('stranger', '/clearhead status')
  await wait(3_600_000)
  expect(said(pull)).toHaveLength(3)
})

test('the next step is always for the actor', async () => {
  const pull = await open(merging(), { ci: 'pending' })
  expect(await pull.status()).toMatchObject({
    actor: 'reviewer',
    next: expect.stringMatching(/approval/),
  })
  await pull.requestChanges('rita')
  expect(await pull.status()).toMatchObject({ actor: 'author' })
  await tick()
  await pull.push({ ci: 'green' })
  expect(await pull.status()).toMatchObject({
    actor: 'reviewer',
    next: 'Ask rita to review again.',
  })
})

test("after a push, a person's finding outside a thread waits for that person", async () => {
  const pull = await open()
  await pull.comment('rita', 'P1: this leaks')
  expect(await pull.gate('findings')).toMatchObject({ actor: 'author' })
  await tick()
  await pull.push({ ci: 'green' })
  expect(await pull.gate('findings')).toMatchObject({ actor: 'reviewer' })
})

test("the check's summary starts with what holds it, and folds the rest away", async () => {
  const pull = await open(codexClears())
  expect((await pull.gate('external-review')).reason).not.toMatch(/threshold is 0/)
  await pull.codex.findings([{ level: 'P1', title: 'Leak', path: 'src/a.ts' }, 'P1', 'P1'])
  expect((await pull.gate('findings')).reason).toMatch(/^3 blocking findings are open\. .*Codex/)
  const [shown, folded] = pull.check.summary.split('<details>')
  expect(shown).toMatch(/^[^\n]*\n\n- ❌ \*\*findings\*\*/)
  expect(shown).toMatch(/src\/a\.ts.*Leak.*\]\(https:.*discussion_r/)
  expect(shown).not.toMatch(/No hold|No conflict/)
  expect(folded).toMatch(/No hold/)
})
