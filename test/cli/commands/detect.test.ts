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

test("the old merge bot's checks are ignored, so the policy works once it is gone", async () => {
  const { repo, merged, clearhead, cwd } = await setUp({ required: [] })
  for (let n = 0; n < 2; n++) {
    const pull = await repo.open({ ci: 'green' })
    await pull.checkRun('Summary', 'green', { app: 'mergify' })
    await pull.checkRun('queue', 'green', { app: 'acme-lander' })
    await pull.checkRun('Label Gate', 'green')
    await pull.checkRun('build', 'green', { app: 'circleci-checks' })
    later()
    await pull.approve('rita')
    later()
    await pull.merge('acme-lander[bot]')
  }
  await clearhead('policy init detect')
  const file = join(cwd, '.github/clearhead.yml')
  expect(parse(readFileSync(file, 'utf8')).ci).toEqual({
    required: ['build', 'ci'],
    ignore: ['Label Gate', 'queue', 'Summary'],
  })
  await merged({}, async (pull) => {
    await pull.checkRun('build', 'green', { app: 'circleci-checks' })
    await pull.approve('rita')
  })
  expect((await clearhead(`backtest --policy ${file}`)).out).toContain('3 would have passed')
})

test("Renovate's updates get a waiver, and do not lower what people need", async () => {
  const { merged, clearhead } = await setUp()
  await merged({}, async (pull) => {
    await pull.approve('rita')
    await pull.codex.clean()
  })
  for (const path of ['package.json', 'web/package-lock.json', 'package.json']) {
    await merged({ author: 'renovate[bot]', files: [path] }, (pull) =>
      pull.commitStatus('renovate/stability-days', 'green', { by: 'renovate[bot]' }),
    )
  }
  const { out } = await clearhead('policy init detect --print')
  const policy = parse(out)
  expect(policy.review).toEqual({ approvals: 1 })
  expect(policy.ci).toEqual({ required: ['ci'] })
  expect(policy.bots.codex).toEqual({ role: 'blocks', on_unavailable: 'proceed' })
  expect(policy.scopes).toMatchObject([
    {
      when: { authors: ['renovate[bot]'], only_paths: ['**/package.json', '**/package-lock.json'] },
      waive: ['body', 'approval', 'external-review'],
    },
    { when: { labels: ['major'] }, require: { approvals: 1 } },
  ])
})

test('Renovate gets no waiver where people approve its updates', async () => {
  const { merged, clearhead } = await setUp()
  await merged({ author: 'renovate[bot]', files: ['package.json'] })
  const policy = parse((await clearhead('policy init detect --print')).out)
  expect([policy.scopes, policy.review]).toEqual([undefined, { approvals: 1 }])
})

test('release branches keep their own checks and approvals', async () => {
  const { repo, merged, clearhead } = await setUp({ required: [] })
  await repo.act(() => repo.ensureBranch('release-1.2'))
  for (let n = 0; n < 2; n++) {
    await merged({}, async (pull) => {
      await pull.checkRun('canary', 'green')
      await pull.approve('rita')
    })
    await merged({ base: 'release-1.2' }, async (pull) => {
      await pull.checkRun('e2e', 'green')
      for (const by of ['rita', 'ravi']) await pull.approve(by)
    })
  }
  const { out, err } = await clearhead('policy init detect --print')
  expect(parse(out)).toMatchObject({
    review: { approvals: 1 },
    merge: { long_lived: expect.arrayContaining(['main', 'release-*']) },
    scopes: [
      { when: { bases: ['release-*'] }, require: { approvals: 2, checks: ['e2e'] } },
      { unless: { bases: ['release-*'] }, require: { checks: ['canary'] } },
    ],
  })
  expect(err).toContain('4 would have passed')
})
