/** Statuses, lists and bad input. */
import { describe, expect, test } from 'vitest'
import { check, merge, useStage } from './stage.ts'

const { world, wait, call, opened } = useStage()

describe('status', () => {
  test('a question right after the webhook waits for the first pass', async () => {
    const repo = await world.repo({ policy: check })
    repo.faults.delay('Snapshot', 700)
    await repo.open()
    expect(await call(repo, 'GET /pulls/1')).toMatchObject({ body: { state: 'waiting' } })
  })

  test('only a refresh looks at what Clearhead never heard of', async () => {
    const repo = await world.repo({ policy: check, installed: false })
    await repo.quietly(() => repo.install())
    await repo.quietly(() => repo.open())
    await repo.quietly(() => repo.open())
    expect((await call(repo, 'GET /pulls/1')).status).toBe(404)
    expect((await call(repo, 'POST /pulls/1/refresh')).body).toMatchObject({ number: 1 })
    expect((await call(repo, 'GET /pulls/2?wait=5')).status).toBe(404)
    expect(repo.requests.filter((r) => r.body?.variables?.number === 2)).toEqual([])
    expect((await call(repo, 'POST /pulls/9/refresh')).status).toBe(404)
    expect((await call('nobody/nothing', 'POST /pulls/1/refresh')).status).toBe(404)
  })

  test('wait holds until the decision changes, and not for a revision that is over', async () => {
    const { repo, pull, status } = await opened({ policy: merge })
    expect((await call(repo, 'GET /pulls/1?wait=1')).body.revision).toBe(status.revision)
    const held = call(repo, 'GET /pulls/1?wait=300')
    await wait(1000)
    await pull.approve('rita')
    expect((await held).body.revision).not.toBe(status.revision)
    const late = await call(repo, `GET /pulls/1?wait=300&since=${status.revision}`)
    expect(late.body.revision).not.toBe(status.revision)
    await pull.until('merged')
    expect((await call(repo, 'GET /pulls/1?wait=300')).body.state).toBe('merged')
  })

  test('the list is paged, and shows open pull requests unless asked', async () => {
    const { repo, pull } = await opened()
    for (const label of [undefined, 'do-not-merge', undefined])
      await (await repo.open({ label })).status()
    await pull.close()
    await pull.until('closed')
    const numbers = ({ body }) => body.pulls.map(({ number }) => number)
    const first = await call(repo, 'GET /pulls?limit=2')
    const second = await call(repo, `GET ${first.next}`)
    expect([numbers(first), first.body.next]).toEqual([[2, 3], 3])
    expect([numbers(second), second.body.next, second.next]).toEqual([[4], null, undefined])
    expect(numbers(await call(repo, 'GET /pulls?state=blocked'))).toEqual([3])
    expect(numbers(await call(repo, 'GET /pulls?state=all'))).toEqual([1, 2, 3, 4])
  })

  test.for([
    ['GET /pulls?state=stuck', 'state'],
    ['GET /pulls/1?wait=301', 'wait'],
    ['GET /pulls/one', 'number'],
    ['GET /receipts?limit=0', 'limit'],
    ['GET /audit?since=yesterday', 'since'],
    ['PUT /claims/k', 'holder', { json: { holder: '' } }],
    ['PUT /claims/k', 'ttl_seconds', { json: { holder: 'a', ttl_seconds: 0 } }],
    ['PUT /claims/k', '"ttl", "for"', { json: { holder: 'a', ttl: 5, for: 'b' } }],
    ['DELETE /claims/k', '"force"', { json: { holder: 'a', force: true } }],
    ['PUT /claims/k', 'JSON', { body: '{' }],
    [`PUT /claims/${'k'.repeat(201)}`, 'key', { json: { holder: 'a' } }],
  ])('bad input %# is a 400 that names the cause', async ([route, word, options]) => {
    const answer = await call('any/thing', route, options)
    expect(answer).toMatchObject({ status: 400, body: { error: expect.stringContaining(word) } })
  })

  test('the doctor answers', async () => {
    const { repo } = await opened()
    const { body } = await call(repo, 'GET /doctor')
    expect(body.problems.length).toBeGreaterThan(0)
  })
})
