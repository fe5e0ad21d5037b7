// Answers from review bots that are neither a plain all-clear nor a list of findings.

import { expect, test } from 'vitest'
import { CODEX } from '../harness/index.ts'
import { useVirtualClearhead } from '../harness/virtual/index.ts'
import { codexClears, expectHeld, expectMerged, merging } from './support.ts'

const { world, tick } = useVirtualClearhead()

const RABBIT = 'coderabbitai[bot]'
const rabbitClears = merging({
  review: { approvals: 0 },
  external_review: { lines: 0 },
  bots: { coderabbit: { role: 'clears' } },
})
const rabbitReplies = (words) =>
  `<!-- This is an auto-generated reply by CodeRabbit -->\n<details>\n<summary>Action performed</summary>\n\n${words}\n\n</details>`

/** CI is still running, so nothing merges until the test says so. */
async function open(policy) {
  const pull = await (await world.repo({ policy })).open({ ci: 'pending' })
  await pull.status()
  await tick()
  return pull
}

test('a clean answer stands when the bot declines to review again', async () => {
  const pull = await open(rabbitClears)
  await pull.review(RABBIT, { body: '**Actionable comments posted: 0**' })
  await tick()
  await pull.comment('alice', '@coderabbitai review')
  await expectHeld(pull, 'external-review', 'wait')
  await tick()
  await pull.comment(RABBIT, rabbitReplies('Already reviewed the last commit.'))
  await pull.ci('green')
  await expectMerged(pull)
})

test('a declined request clears nothing by itself', async () => {
  const pull = await open(rabbitClears)
  await pull.review(RABBIT, { body: '**Actionable comments posted: 0**' })
  await pull.push({ ci: 'green' })
  await tick()
  await pull.comment('alice', '@coderabbitai review')
  await pull.comment(RABBIT, rabbitReplies('Already reviewed the last commit.'))
  await expectHeld(pull, 'external-review', 'wait')
})

test("a clean answer stands when the bot turns down an outsider's request", async () => {
  const pull = await open(codexClears())
  await pull.codex.clean()
  await tick()
  await pull.comment('stranger', '@codex review')
  await pull.comment(CODEX, 'To use Codex here, create a Codex account and connect to GitHub.')
  await pull.ci('green')
  await expectMerged(pull)
})

test('a refusal that may be the answer to an outsider does not excuse a blocking bot', async () => {
  const pull = await open(
    merging({ bots: { codex: { role: 'blocks', on_unavailable: 'proceed' } } }),
  )
  await pull.comment('stranger', '@codex review')
  await tick()
  await pull.codex.quota()
  await pull.approve('rita')
  await pull.ci('green')
  await expectHeld(pull, 'findings', 'wait')
  // The outsider asked once, so a second refusal answers the opening.
  await pull.codex.quota()
  await expectMerged(pull)
})

test("a bot's approving review is a clean answer", async () => {
  const pull = await open(rabbitClears)
  await pull.approve(RABBIT)
  await pull.ci('green')
  await expectMerged(pull)
})

test("a bot's approving review of an earlier head is no answer", async () => {
  const pull = await open(rabbitClears)
  const earlier = pull.head
  await pull.push({ ci: 'green' })
  await tick()
  await pull.approve(RABBIT, { of: earlier })
  await expectHeld(pull, 'external-review', 'wait')
})

test("a bot's approving review that the author ordered is no answer", async () => {
  const pull = await open(rabbitClears)
  await pull.comment('alice', '@coderabbitai approve')
  await tick()
  await pull.approve(RABBIT)
  await pull.ci('green')
  await expectHeld(pull, 'external-review', 'wait')
})

test('the findings of an App that the policy does not name are warnings', async () => {
  const pull = await open(merging())
  await pull.thread('lintel[bot]', 'P0: the token is written to the log')
  await pull.comment('lintel[bot]', 'P1: the lock is never released')
  expect((await pull.status()).evidence.findings).toMatchObject([
    { by: 'lintel[bot]', severity: 'critical', blocking: false },
    { by: 'lintel[bot]', severity: 'major', blocking: false },
  ])
  await pull.approve()
  await pull.ci('green')
  await expectMerged(pull)
})

test.for(['comment', 'review'])(
  "an awaited bot's %s that is not recognised is named, with a link",
  async (form) => {
    const pull = await open(codexClears())
    const body = 'I went through the change and wrote down my impressions elsewhere.'
    const { id } = await (form === 'review'
      ? pull.review(CODEX, { body })
      : pull.comment(CODEX, body))
    await pull.ci('green')
    const status = await expectHeld(pull, 'external-review', 'wait', /recogni[sz]e/)
    expect(JSON.stringify(status)).toMatch(new RegExp(`/pull/1#\\w+-${id}`))
  },
)

test("a writer's comment in the second of a bot's approval does not hide who ordered it", async () => {
  const pull = await open(rabbitClears)
  await pull.comment('alice', '@coderabbitai approve')
  await tick()
  await pull.approve(RABBIT)
  await pull.comment('rita', '@coderabbitai resolve')
  await pull.ci('green')
  await expectHeld(pull, 'external-review', 'wait')
})
