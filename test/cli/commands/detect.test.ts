import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { useOffline } from '../offline.ts'

const { setUp, later } = await useOffline()

test("a team's habits become a policy, which is then tested on them", async () => {
  const { merged, clearhead, cwd } = await setUp()
  for (let n = 0; n < 5; n++) {
    await merged({}, async (pull) => {
      await pull.checkRun('lint: "all" #1', 'green')
      await pull.checkRun('flaky', n < 3 ? 'red' : 'green')
      if (n < 2) await pull.checkRun('docs', 'green')
      if (n < 1) await pull.review('sourcery-ai[bot]', { state: 'COMMENTED', body: 'Fine.' })
      if (n < 4) await pull.approve(n % 2 ? 'rita' : 'ravi')
      await pull.codex.clean()
    })
  }
  const { code, out } = await clearhead('policy init detect')
  const text = readFileSync(join(cwd, '.github/clearhead.yml'), 'utf8')
  expect(parse(text)).toEqual({
    mode: 'observe',
    review: { approvals: 1 },
    bots: {
      codex: { role: 'blocks' },
      'sourcery-ai': { login: 'sourcery-ai[bot]', role: 'advises' },
    },
    ci: { required: ['ci', 'lint: "all" #1'], if_present: ['docs'] },
  })
  expect(text.split('\n').filter((line) => line && !/(^|\s)# /.test(line))).toEqual([])
  expect(text).toContain('ravi 2, rita 2')
  expect([code, out]).toEqual([0, expect.stringContaining('4 would have passed, 1 would have')])
  expect((await clearhead('policy check')).code).toBe(0)
  expect((await clearhead('policy init detect')).err).toContain('Use --force')
})

test('where only a bot reviews, it must clear every pull request', async () => {
  const { merged, clearhead } = await setUp({ required: [] })
  await merged({ ci: undefined }, async (pull) => {
    later()
    await pull.codex.thumbsUp()
  })
  const { out, err } = await clearhead('policy init detect --print')
  expect(parse(out)).toMatchObject({
    review: { approvals: 0 },
    bots: { codex: { role: 'clears' } },
    external_review: { lines: 0 },
    ci: { allow_none: true },
  })
  expect(err).toContain('1 would have passed')
})
