// What holds a pull request is named, with an action that works.
import { describe, expect, test } from 'vitest'
import { dependabot } from '../../github/tester/commits.ts'
import { MINUTE, useStories } from '../evidence/support.ts'
import { merging } from '../support.ts'

const { world, wait, held, merged } = useStories()

describe('a Dependabot update that is not exempt', () => {
  const patch = dependabot('patch')
  const untyped = { ...patch, message: patch.message.replace(/ {2}update-type:.*\n/, '') }

  test.each([
    ['has no update-type', untyped, /dependabot\.auto does not apply.*no update-type/],
    ['is major', dependabot('major'), /dependabot\.auto does not apply.*major updates/],
    [
      'is not signed',
      { ...patch, verified: false },
      /dependabot\.auto does not apply.*Dependabot's/,
    ],
  ])('says so when it %s', async (_, update, reason) => {
    const policy = merging({ dependabot: { auto: ['patch'] }, external_review: { lines: 0 } })
    const pull = await (await world.repo({ policy })).open({ ...update, ci: 'green' })
    await held(pull, 'approval', { reason })
    await held(pull, 'external-review', { reason })
  })

  test('says nothing of an exemption that the policy does not have', async () => {
    const pull = await (await world.repo({ policy: merging() })).open({ ...untyped, ci: 'green' })
    expect((await held(pull, 'approval')).reason).not.toContain('dependabot.auto')
  })
})

describe("a bot's request for changes, once its findings are answered", () => {
  const RABBIT = 'coderabbitai[bot]'
  const WAYS_OUT = /comment "@coderabbitai review".*write access can dismiss/

  async function answered(role) {
    const policy = merging({ bots: { coderabbit: { role } } })
    const repo = await world.repo({ policy, approvals: 1, permissions: { [RABBIT]: 'write' } })
    const pull = await repo.open({ ci: 'green' })
    await wait(MINUTE)
    const review = await pull.requestChanges(RABBIT, {
      body: '**Actionable comments posted: 1**',
      threads: ['_⚠️ Potential issue_ | _🟠 Major_\n\n**The lock is never released.**'],
    })
    await wait(MINUTE)
    await pull.resolve(review.threads[0])
    await wait(MINUTE)
    await pull.comment('owen', '/clearhead release')
    await pull.approve('rita')
    return { pull, review }
  }

  test.each([
    ['advises', 'github-enforces-review'],
    ['blocks', 'bot-changes-answered'],
  ])('is named with its ways out, for a bot that %s', async (role, code) => {
    const { pull, review } = await answered(role)
    const reason = new RegExp(`coderabbitai\\[bot\\]'s.*pullrequestreview-${review.id}`)
    await held(pull, 'approval', { code, actor: 'author', reason, next: WAYS_OUT })
    await pull.review(RABBIT, { state: 'APPROVED' })
    await merged(pull)
  })

  test("is an owner's to dismiss after two requests", async () => {
    const { pull, review } = await answered('advises')
    for (const _ask of [1, 2]) await pull.comment('alice', '@coderabbitai review')
    await held(pull, 'approval', { actor: 'owner', next: /^Someone with write access can dismiss/ })
    await pull.dismiss(review, 'owen')
    await merged(pull)
  })
})
