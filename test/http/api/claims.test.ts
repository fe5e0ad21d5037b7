/** Taking, renewing and giving up a claim. D1 settles the races, so this runs on workerd. */
import { describe, expect, test } from 'vitest'
import { eventually, useClearhead } from '../../harness/index.ts'
import { useStage } from './stage.ts'

const { call, opened } = useStage(useClearhead)

describe.concurrent('claims', () => {
  test('twenty at once have one winner, whom the rest are told of', async () => {
    const { repo } = await opened()
    const answers = await Promise.all(
      Array.from({ length: 20 }, (_, i) =>
        call(repo, 'PUT /claims/issue%2F42', {
          json: { holder: `agent-${i}`, ttl_seconds: 600 },
        }),
      ),
    )
    const won = answers.filter(({ status }) => status === 200)
    expect(won).toMatchObject([{ body: { key: 'issue/42' } }])
    expect(answers.filter(({ status }) => status === 409)).toHaveLength(19)
    for (const { body } of answers) expect(body).toMatchObject(won[0].body)
  })

  test('the holder alone renews or releases, until it expires', async () => {
    const { repo } = await opened()
    const put = (holder, ttl_seconds) =>
      call(repo, 'PUT /claims/k', { json: { holder, ttl_seconds } })
    const drop = (holder) => call(repo, 'DELETE /claims/k', { json: { holder } })
    const first = await put('ann', 600)
    expect((await put('ann', 900)).body.expires_at > first.body.expires_at).toBe(true)
    expect(await drop('bob')).toMatchObject({ status: 409, body: { holder: 'ann' } })
    expect((await drop('ann')).status).toBe(200)
    expect((await put('bob', 1)).status).toBe(200)
    await eventually(async () => (await put('cy', 600)).status === 200)
    expect(await put('bob', 600)).toMatchObject({ status: 409, body: { holder: 'cy' } })
  })
})
