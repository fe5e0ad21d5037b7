/** Freezing a base from a deploy pipeline. */
import { describe, expect, test } from 'vitest'
import { baseGate, HOUR, MINUTE, SECOND, useBase } from '../../e2e/base/support.ts'
import { command } from '../../e2e/support.ts'
import { costsOf } from '../costs.ts'
import { clientOf } from './client.ts'

const { world, worker, wait, repoWith } = useBase()
const call = clientOf(worker)
const standing = async (repo) => (await call(repo, 'GET /freezes')).body

async function approved(repo, fields = {}) {
  const pull = await repo.open({ ci: 'green', ...fields })
  await pull.approve('rita')
  await wait(20 * SECOND)
  return pull
}

describe('a freeze by the API', () => {
  test('stops landing until it is lifted, and leaves a receipt for each change', async () => {
    const repo = await repoWith({})
    const put = () => call(repo, 'PUT /freezes/deploy%2Feu', { json: { reason: 'Release 4' } })
    const { body } = await put()
    expect(body).toMatchObject({ base: 'main', via: 'api', by: 'deploy/eu', expires_at: null })
    const pull = await approved(repo)
    await wait(HOUR)
    expect((await put()).body).toEqual(body)
    expect([pull.merges, await standing(repo)]).toEqual([[], [body]])
    expect((await baseGate(pull)).reason).toContain('under the key deploy/eu: Release 4')

    const lift = async () => (await call(repo, 'DELETE /freezes/deploy%2Feu')).body.lifted
    expect([await lift(), await lift()]).toEqual([true, false])
    await wait(20 * SECOND)
    expect(pull.merges).toHaveLength(1)
    const receipts = (await call(repo, 'GET /receipts')).body
    expect(receipts.filter(({ kind }) => kind === 'freeze')).toMatchObject([
      { number: 0, receipt: { via: 'api', by: 'deploy/eu', frozen: true, reason: 'Release 4' } },
      { number: 0, receipt: { base: 'main', frozen: false } },
    ])
  })

  test('takes back a green check', async () => {
    const repo = await repoWith({ rules: [] })
    const pull = await approved(repo)
    await wait(HOUR)
    expect(pull.check.conclusion).toBe('success')
    await call(repo, 'PUT /freezes/deploy')
    await wait(20 * SECOND)
    expect(pull.check.conclusion).toBeNull()
  })

  test('ends by itself, unless it is renewed', async () => {
    const repo = await repoWith({})
    const put = () => call(repo, 'PUT /freezes/deploy', { json: { ttl_seconds: 600 } })
    await put()
    const pull = await approved(repo)
    await wait(8 * MINUTE)
    await put()
    await wait(9 * MINUTE)
    expect(pull.merges).toEqual([])
    await wait(2 * MINUTE)
    expect([pull.merges.length, await standing(repo)]).toEqual([1, []])
  })

  test('is for one base, whatever the type of the body, and moves with its key', async () => {
    const repo = await repoWith({})
    await repo.push({ branch: 'release/1' })
    const type = 'application/x-www-form-urlencoded'
    await call(repo, 'PUT /freezes/deploy', { json: { base: 'release/1' }, type })
    const [held, free] = [await approved(repo, { base: 'release/1' }), await approved(repo)]
    expect([held.merges.length, free.merges.length]).toEqual([0, 1])
    await call(repo, 'PUT /freezes/deploy', { json: { base: 'main' } })
    await wait(20 * SECOND)
    expect([held.merges.length, await standing(repo)]).toMatchObject([1, [{ base: 'main' }]])
  })

  test("cannot lift or replace a person's freeze, though an owner can lift the API's", async () => {
    const repo = await repoWith({})
    const note = await repo.open()
    await command(note, 'will', 'freeze mine')
    const [{ key }] = await worker.query('select key from freezes')
    const route = `/freezes/${encodeURIComponent(key)}`
    expect((await call(repo, `DELETE ${route}`)).body.lifted).toBe(false)
    await call(repo, `PUT ${route}`)
    expect(await standing(repo)).toMatchObject([{ via: 'comment', by: 'will' }, { via: 'api' }])
    await command(note, 'owen', 'unfreeze')
    expect(await standing(repo)).toEqual([])
  })

  test('needs write access, and a refusal costs the App nothing', async () => {
    const repo = await repoWith({}, { private: false, permissions: { reed: 'read' } })
    await call(repo, 'PUT /freezes/deploy', { token: world.userToken('rita') })
    await wait(MINUTE)
    const before = costsOf(worker, repo)
    for (const token of [world.userToken('reed'), world.userToken('stranger')]) {
      for (const route of ['PUT /freezes/other', 'DELETE /freezes/deploy'])
        expect((await call(repo, route, { token, json: { base: 'nowhere' } })).status).toBe(403)
      expect((await call(repo, 'GET /freezes', { token })).body).toMatchObject([{ by: 'deploy' }])
    }
    expect(costsOf(worker, repo)).toEqual(before)
  })

  test('names what is wrong with bad input, and stores nothing', async () => {
    const repo = await repoWith({})
    for (const [body, words] of [
      ['{', 'not JSON'],
      ['[]', 'Bad body'],
      ['{"ttl":60}', '"ttl"'],
      ['{"ttl_seconds":0}', 'ttl_seconds'],
      ['{"ttl_seconds":"60"}', 'ttl_seconds'],
      [JSON.stringify({ reason: 'x'.repeat(501) }), 'reason'],
      ['{"base":""}', 'name of a branch'],
      ['{"base":"../../other"}', 'name of a branch'],
      ['{"base":"mian"}', 'has no branch mian'],
    ]) {
      const answer = await call(repo, 'PUT /freezes/deploy', { body })
      expect([answer.status, answer.body.error]).toEqual([400, expect.stringContaining(words)])
    }
    for (const key of ['a%0Ab', 'k'.repeat(201)])
      expect((await call(repo, `PUT /freezes/${key}`)).body.error).toContain('Bad key')
    expect(await standing(repo)).toEqual([])
  })

  test('is limited to 100, and a known base can be frozen while GitHub is down', async () => {
    const repo = await repoWith({})
    await call(repo, 'PUT /freezes/0')
    repo.faults.fail(/./, { times: Infinity })
    const put = (key) => call(repo, `PUT /freezes/${key}`, { json: { base: 'main' } })
    for (let key = 1; key < 100; key++) expect((await put(key)).status).toBe(200)
    expect([(await put(100)).status, (await put(7)).status]).toEqual([409, 200])
  })
})
