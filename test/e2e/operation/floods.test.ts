// Long lists. Floods send no webhooks here, so whatever Clearhead knows, it found by reading.
import { describe, expect, test } from 'vitest'
import { MINUTE, useScene } from './scene.ts'
import { flood, merging } from './support.ts'

const start = useScene()
const policy = merging()

const NOISE = {
  comments: (pull, login = 'stranger') => pull.comment(login, 'P0: this is all wrong'),
  reviews: (pull, login = 'stranger') => pull.requestChanges(login),
  threads: (pull, login = 'stranger') => pull.thread(login, 'P0: this is all wrong'),
}

describe("an outsider's flood does not block", () => {
  test.each(Object.keys(NOISE))('1,501 %s', async (kind) => {
    const { open, expectMerged, stored } = await start({ policy })
    const pull = await open()
    await flood(pull, 1501, () => NOISE[kind](pull))
    await pull.approve()
    await expectMerged(pull)
    expect(await stored()).toBeLessThan(200_000)
  })

  test('6,000 comments, which take more than one invocation to read', async () => {
    const { open, expectMerged } = await start({ policy })
    const pull = await open()
    await flood(pull, 6000, () => pull.comment('stranger', 'Hello'))
    await pull.approve()
    await expectMerged(pull)
  })

  test('100 replies to a nit', async () => {
    const { open, expectMerged } = await start({ policy })
    const pull = await open()
    const nit = await pull.thread('rita', 'nit: a shorter name would do')
    await flood(pull, 100, () => pull.reply(nit, 'stranger', 'Agreed'))
    await pull.approve()
    await expectMerged(pull)
  })

  test.each(Object.keys(NOISE))('%s from 400 outsiders cost few requests', async (kind) => {
    const { repo, open, expectMerged, stored } = await start({ policy })
    const pull = await open()
    await flood(pull, 400, (index) => NOISE[kind](pull, `stranger-${index}`))
    await pull.approve()
    await expectMerged(pull)
    expect(repo.requests.length).toBeLessThan(100)
    expect(await stored()).toBeLessThan(200_000)
  })

  test.each(['heart', '+1'])('1,600 %s reactions beside the 👍 that clears it', async (content) => {
    const { repo, open, wait, expectMerged } = await start({
      policy: merging(
        {},
        {
          review: { approvals: 0 },
          external_review: { lines: 0 },
          bots: { codex: { role: 'clears' } },
        },
      ),
    })
    const pull = await open()
    await flood(pull, 1600, (index) => pull.react(`stranger-${index}`, content))
    await pull.codex.thumbsUp()
    await wait(MINUTE)
    await expectMerged(pull)
    expect(repo.requests.length).toBeLessThan(100)
  })

  test('nor does it once the outsider has deleted their account', async () => {
    const { world, open, wait, expectMerged } = await start({ policy })
    const pull = await open()
    for (const post of Object.values(NOISE)) await post(pull)
    await wait(MINUTE)
    await flood(pull, 1501, () => NOISE.comments(pull))
    world.deleteAccount('stranger')
    await pull.approve()
    await expectMerged(pull)
  })

  test('a flood that was read once is not read again', async () => {
    const { open, wait, repeat, requestsDuring } = await start({ policy })
    const pull = await open()
    await flood(pull, 1400, () => NOISE.comments(pull))
    await pull.label('first')
    await wait(MINUTE)
    const labelling = () => repeat(10, 5000, (index) => pull.label(`label-${index}`))
    expect(await requestsDuring(labelling)).toBeLessThan(50)
  })
})

describe("a writer's objection is found in an outsider's flood", () => {
  const BURIED = [
    ['a hold', 'comments', 'hold', (pull) => pull.comment('will', '/clearhead hold')],
    ['a P0 comment', 'comments', 'findings', (pull) => pull.comment('will', 'P0: loses data')],
    ['a request for changes', 'reviews', 'approval', (pull) => pull.requestChanges('will')],
    ['a P0 thread', 'threads', 'findings', (pull) => pull.thread('will', 'P0: loses data')],
  ] as const

  test.each(BURIED)('%s among %s', async (_, kind, gate, object) => {
    // A private member's posts are marked like an outsider's.
    const { open, wait, expectBlocked } = await start({ policy, quirks: { privateMembers: true } })
    const pull = await open()
    await flood(pull, 450, () => NOISE[kind](pull))
    await pull.label('seen')
    await wait(MINUTE)
    await flood(pull, 550, () => NOISE[kind](pull))
    await pull.quietly(() => object(pull))
    await flood(pull, 550, () => NOISE[kind](pull))
    await pull.approve()
    await expectBlocked(pull, gate, /will/)
  })

  test.each([
    ['a P0 reply', 'P0: loses data', 'findings'],
    ['a hold', '/clearhead hold', 'hold'],
  ])('%s after 150 replies', async (_, body, gate) => {
    const { open, expectBlocked } = await start({ policy })
    const pull = await open()
    const nit = await pull.thread('rita', 'nit: a shorter name would do')
    await flood(pull, 150, () => pull.reply(nit, 'stranger', 'Agreed'))
    await pull.quietly(() => pull.reply(nit, 'will', body))
    await flood(pull, 150, () => pull.reply(nit, 'stranger', 'Agreed'))
    await pull.approve()
    await expectBlocked(pull, gate, /will/)
  })

  /** Long enough for Clearhead to skip outsiders' posts from now on. */
  async function readPast(pull, kind, wait) {
    await flood(pull, 450, () => NOISE[kind](pull))
    await pull.label('seen')
    await wait(MINUTE)
  }

  test("a P0 reply to an outsider's thread that was skipped before", async () => {
    const { open, wait, expectBlocked } = await start({ policy })
    const pull = await open()
    await readPast(pull, 'threads', wait)
    await pull.quietly(() => pull.reply(pull.state.threads[200], 'will', 'P0: it does lose data'))
    await pull.approve()
    await expectBlocked(pull, 'findings', /will/)
  })

  test('an old comment that is edited into a P0', async () => {
    const { open, wait, expectBlocked } = await start({ policy })
    const pull = await open()
    const comment = await pull.comment('will', 'I will look at this later.')
    await readPast(pull, 'comments', wait)
    await pull.quietly(() => pull.edit(comment, 'P0: loses data'))
    await pull.approve()
    await expectBlocked(pull, 'findings', /will/)
  })

  test('an old thread that is reopened', async () => {
    const { open, wait, expectBlocked } = await start({ policy })
    const pull = await open()
    const thread = await pull.thread('will', 'P0: loses data')
    await pull.resolve(thread, 'will')
    await readPast(pull, 'threads', wait)
    await pull.quietly(() => pull.unresolve(thread, 'will'))
    await pull.approve()
    await expectBlocked(pull, 'findings', /will/)
  })

  test('a review that was begun before the flood and submitted after it', async () => {
    const { open, wait, expectBlocked } = await start({ policy })
    const pull = await open()
    // GitHub hides a pending review from others, and lists it later by when it was begun.
    const review = await pull.quietly(() => pull.requestChanges('will'))
    pull.state.reviews.pop()
    await readPast(pull, 'reviews', wait)
    pull.state.reviews.unshift(review)
    await pull.approve()
    await expectBlocked(pull, 'approval', /will/)
  })

  test('a thread of such a review, when an outsider has deleted one of their own', async () => {
    const { open, wait, expectBlocked } = await start({ policy })
    const pull = await open()
    const thread = await pull.quietly(() => pull.thread('will', 'P0: loses data'))
    const review = pull.state.reviews.pop()
    pull.state.threads.pop()
    await readPast(pull, 'threads', wait)
    await pull.delete(pull.state.threads[0])
    pull.state.reviews.unshift(review)
    pull.state.threads.unshift(thread)
    await pull.approve()
    await expectBlocked(pull, 'findings', /will/)
  })

  test('a hold by an outsider who has since been given write access', async () => {
    const { repo, open, wait, expectBlocked } = await start({ policy })
    const pull = await open()
    await readPast(pull, 'comments', wait)
    repo.setPermission('stranger', 'write')
    await pull.quietly(() => pull.comment('stranger', '/clearhead hold'))
    await pull.approve()
    await expectBlocked(pull, 'hold', /stranger/)
  })

  test("a hold whose writer's account is deleted afterwards", async () => {
    const { world, open, wait, expectBlocked } = await start({ policy })
    const pull = await open()
    await pull.comment('will', '/clearhead hold')
    await readPast(pull, 'comments', wait)
    world.deleteAccount('will')
    await pull.approve()
    await expectBlocked(pull, 'hold', /will/)
  })
})

test("a writer's own 1,501 comments are refused, and the limit is named", async () => {
  const { open, wait } = await start({ policy })
  const pull = await open()
  await flood(pull, 1501, (index) => pull.comment('will', `Note ${index}`))
  await pull.approve()
  await wait(MINUTE)
  expect(pull.mergeCalls).toEqual([])
  expect(JSON.stringify((await pull.stored()).gates)).toMatch(/more than 1,?500 comments/)
})
