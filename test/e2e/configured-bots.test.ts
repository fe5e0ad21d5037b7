/** Review bots that only the policy describes, and Apps that it does not name at all. */
import { describe, expect, test } from 'vitest'
import { useVirtualClearhead } from '../harness/virtual/index.ts'
import { expectHeld, expectMerged, merging } from './support.ts'

const { world, tick } = useVirtualClearhead({
  bindings: { REVIEW_REQUEST_TOKEN: 'ghu_asker' },
})
const OWL = 'night-owl[bot]'

async function open(policy) {
  const pull = await (await world.repo({ policy: merging(policy) })).open({ ci: 'green' })
  await tick()
  return pull
}

const withOwl = (role, keys = {}) =>
  open({
    review: { approvals: 0 },
    external_review: { lines: role === 'clears' ? 0 : 300 },
    bots: { owl: { login: OWL, role, ask: '@hoot look again', check: 'Owl', ...keys } },
  })
const check = (pull, result, app = 'night-owl') => pull.checkRun('Owl', result, { app })

describe('a configured bot that blocks', () => {
  test.each([
    ['a review', (pull) => pull.review(OWL, { body: 'No issues found.' })],
    ['a review with a mild thread', (pull) => pull.thread(OWL, 'P3: Rename this.')],
    ['its check', (pull) => check(pull, 'neutral')],
  ])('is awaited until %s', async (_, answer) => {
    const pull = await withOwl('blocks')
    await expectHeld(pull, 'findings', 'wait', /owl has not reviewed/)
    await answer(pull)
    await expectMerged(pull)
  })

  test.each([
    ["another App's check of that name", (pull) => check(pull, 'green', 'lark')],
    ['a running check', (pull) => check(pull, 'pending')],
    ['a cancelled check', (pull) => check(pull, 'cancelled')],
    ['a comment', (pull) => pull.comment(OWL, 'Minor: the summary is long.')],
    [
      'a reply',
      async (pull) => pull.reply(await pull.thread('rita', 'nit: why?'), OWL, 'Because.'),
    ],
    ['a review of the last head', (pull) => pull.review(OWL, { body: 'Fine.', of: pull.heads[0] })],
  ])('has not answered by %s', async (_, act) => {
    const pull = await withOwl('blocks')
    await pull.push({ ci: 'green' }).then(tick)
    await act(pull)
    await expectHeld(pull, 'findings', 'wait')
  })

  test('blocks by a thread with no severity, which uses a round', async () => {
    const pull = await withOwl('blocks')
    await pull.thread(OWL, 'This can be null.')
    expect((await expectHeld(pull, 'findings', 'fail')).evidence.rounds.used).toBe(1)
  })

  test('ends a finding in its summary by reviewing a later head', async () => {
    const pull = await withOwl('blocks')
    await pull.review(OWL, { body: 'P1: This leaks.' }).then(tick)
    await check(pull, 'green')
    await expectHeld(pull, 'findings', 'fail')
    await pull.push({ ci: 'green' }).then(tick)
    await pull.review(OWL, { body: 'Reviewed.' })
    await expectMerged(pull)
  })

  test('is asked once with its own words', async () => {
    world.userToken('asker', 'ghu_asker')
    const pull = await withOwl('blocks', { request: true })
    await expectHeld(pull, 'findings', 'wait', /owl was asked/)
    await pull.refresh()
    expect(pull.state.comments.map(({ body }) => body)).toEqual(['@hoot look again'])
  })
})

describe('a configured bot that clears', () => {
  const ship = ({ sha }) =>
    `\`\`\`json\n${JSON.stringify({ gate: 'review', verdict: 'SHIP', headSha: sha, blockers: [] })}\n\`\`\``

  test.each([
    ['an approval', (pull) => pull.approve(OWL)],
    ['an approval with a mild thread', (pull) => pull.approve(OWL, { threads: ['nit: Rename.'] })],
    ['a verdict', (pull) => pull.comment(OWL, ship(pull))],
  ])('clears by %s, though its check ends later', async (_, answer) => {
    const pull = await withOwl('clears')
    await pull.toDraft()
    await pull.comment('alice', '@hoot look again, please').then(tick)
    await answer(pull).then(tick)
    await check(pull, 'green')
    await pull.ready()
    await expectMerged(pull)
  })

  test.each([
    ['prose', (pull) => pull.review(OWL, { body: 'No issues found.' })],
    ['a mild thread', (pull) => pull.thread(OWL, 'nit: Rename.')],
    ['a green check', (pull) => check(pull, 'green')],
    [
      'an approval on order',
      (pull) =>
        pull
          .comment('alice', '@hoot approve')
          .then(tick)
          .then(() => pull.approve(OWL)),
    ],
    [
      'a mild approval on order',
      (pull) =>
        pull
          .comment('alice', '@hoot approve')
          .then(tick)
          .then(() => pull.approve(OWL, { threads: ['nit: Rename.'] })),
    ],
  ])('does not clear by %s', async (_, answer) => {
    const pull = await withOwl('clears')
    await answer(pull)
    await expectHeld(pull, 'external-review', 'wait')
  })

  test.each([
    ['alice', 'Done. @Hoot look again', 'wait'],
    ['alice', '> @hoot look again', 'pass'],
    ['alice', '@hoot thanks', 'pass'],
    ['stranger', '@hoot look again', 'pass'],
  ])('after %s comments %j, the gate says %s', async (by, body, status) => {
    const pull = await withOwl('clears')
    await pull.label('do-not-merge')
    await pull.approve(OWL).then(tick)
    await pull.comment(by, body)
    expect((await pull.gate('external-review')).status).toBe(status)
  })
})

describe('an App that the policy does not name', () => {
  test.each([
    ['warn', 'P0: This leaks.'],
    ['block', 'This may leak.'],
    ['block', 'P2: This is slow.'],
  ])('under %s, only warns with %j', async (other_bots, body) => {
    const pull = await open({ review: { other_bots } })
    await pull.thread(OWL, body)
    await pull.approve()
    await expectMerged(pull)
  })

  test.each([
    [
      'a thread',
      'findings',
      (pull) => pull.thread(OWL, 'P1: This leaks.'),
      (pull, thread) => pull.resolve(thread),
    ],
    [
      'a summary',
      'findings',
      (pull) => pull.review(OWL, { body: 'P1: This leaks.' }),
      (pull) => pull.review(OWL, { body: 'Reviewed.' }),
    ],
    [
      'a request for changes',
      'approval',
      (pull) => pull.requestChanges(OWL),
      (pull) => pull.approve(OWL),
    ],
  ])('under block, holds the pull request by %s', async (_, gate, raise, end) => {
    const pull = await open({ review: { other_bots: 'block' } })
    const raised = await raise(pull)
    await tick()
    await pull.push({ ci: 'green' }).then(tick)
    await pull.approve()
    await expectHeld(pull, gate, 'fail')
    await end(pull, raised)
    await expectMerged(pull)
  })

  test('under block, still cannot approve', async () => {
    const pull = await open({ review: { other_bots: 'block' } })
    await pull.approve(OWL)
    await expectHeld(pull, 'approval', 'wait')
  })
})
