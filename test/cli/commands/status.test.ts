import { describe, expect, test } from 'vitest'
import { parseRepo } from '../../../src/cli/local/target.ts'
import { createWorld, status } from '../world.ts'

const world = await createWorld()
const shop = world.clone('shop', 'cache')
const clearhead: typeof world.clearhead = (line, io) =>
  world.clearhead(line, { cwd: shop.cwd, ...io })
const lines = () => world.seen.map(({ line }) => line)
const PULL = /\/api\/.*\/pulls\//

describe('status', () => {
  test('shows the gates and the next step', async () => {
    world.answer(PULL, { body: status('waiting') })
    expect((await clearhead('status 7')).out).toMatchInlineSnapshot(`
      "#7 Add a cache
      waiting · head aaaaaaa · internal lane
      https://github.test/acme/shop/pull/7

        pass  ci        Every check passed.
        wait  approval  Nobody has approved.
                        → Ask rita.

      Next: Ask rita.
      "
    `)
  })

  test.each([
    ['status #7', 'acme/shop/pulls/7'],
    ['status 7 -R other/repo', 'other/repo/pulls/7'],
    ['status https://github.test/other/repo/pull/8/files -R a/b', 'other/repo/pulls/8'],
    ['status other/repo#8', 'other/repo/pulls/8'],
    ['status', 'acme/shop/pulls/11'],
    ['status fork:fix', 'acme/shop/pulls/12'],
  ])('%s asks for %s', async (line, path) => {
    world.answer(/head=acme:cache&/, {
      body: [
        { number: 3, state: 'closed' },
        { number: 11, state: 'open' },
      ],
    })
    world.answer(/head=fork:fix&/, { body: [{ number: 12, state: 'open' }] })
    await clearhead(line)
    expect(lines().at(-1)).toBe(`GET /api/repos/${path}`)
  })

  test.each([
    'git@github.test:acme/a.js.git',
    'ssh://git@github.test:22/acme/a.js',
    'https://github.test/acme/a.js/',
    'github.test/acme/a.js',
  ])('%s is acme/a.js', (url) => expect(parseRepo(url)).toEqual({ owner: 'acme', repo: 'a.js' }))

  test("a fork's branch is looked up in the upstream repository", async () => {
    const fork = world.clone('fork', 'fix')
    fork.git('remote', 'add', 'upstream', `${world.env.GITHUB_API_URL}/big/shop.git`)
    expect((await clearhead('status', { cwd: fork.cwd })).code).toBe(1)
    expect(lines()[0]).toMatch(/^GET \/repos\/big\/shop\/pulls\?head=acme:fix&/)
  })

  test("colour needs a terminal, and nobody's text can steer one", async () => {
    world.answer(PULL, { body: status('blocked', { title: '\x1b]0;x\x07\x9b2Jhi\r' }) })
    expect((await clearhead('status 7', { terminal: true })).out).toContain('\x1b[31mblocked')
    const plain = await clearhead('status 7', { terminal: true, env: { NO_COLOR: '1' } })
    const json = await clearhead('status 7 --json')
    expect(plain.out + json.out).not.toMatch(/[^\P{Cc}\n]/u)
    expect(JSON.parse(json.out).head.source).toBe('activity')
  })

  test('the GitHub token stands in for the API token', async () => {
    await clearhead('status 7', { env: { CLEARHEAD_TOKEN: '' } })
    expect(world.seen[0]?.token).toBe('Bearer github-token')
  })

  test('failures name their cause', async () => {
    const failure = async (line: string, env = {}) => (await clearhead(line, { env })).err
    expect(await failure('status 7', { CLEARHEAD_URL: '' })).toContain('Set CLEARHEAD_URL')
    expect(await failure('status 7', { CLEARHEAD_URL: 'localhost:1' })).toContain('https://')
    expect(await failure('status 7', { CLEARHEAD_TOKEN: 'a\nb' })).toContain('stray character')
    expect(await failure('status 7 -R nope')).toContain('owner/repo')
    expect(await failure('status 7')).toContain('404: Not found.')
    world.answer(PULL, { body: { hello: 1 } })
    expect(await failure('status 7')).toContain('did not answer as Clearhead does')
    expect((await clearhead('status --nope')).code).toBe(2)
    expect((await clearhead('wait --timeout soon')).code).toBe(2)
  })
})

describe('wait', () => {
  test.each([
    ['cleared', 0],
    ['merged', 0],
    ['blocked', 3],
    ['escalated', 4],
    ['closed', 6],
  ])('looks at GitHub first, then exits for %s with %i', async (state, code) => {
    world.answer(PULL, { body: status('waiting') }, { body: status(state) })
    expect(await clearhead('wait 7')).toMatchObject({
      code,
      err: 'aaaaaaa is waiting for approval. Ask rita.\n',
    })
    expect(lines()).toEqual([
      'POST /api/repos/acme/shop/pulls/7/refresh',
      'GET /api/repos/acme/shop/pulls/7?wait=50&since=waiting',
    ])
  })

  test('times out with the last status', async () => {
    world.answer(PULL, { body: status('waiting') })
    const { code, out } = await clearhead('wait 7 --timeout 1s --json')
    expect([code, JSON.parse(out).state]).toEqual([5, 'waiting'])
  })

  test.each([
    ['an outage', { status: 503, body: {} }],
    ['a stale decision', { body: status('cleared', { problem: 'GitHub is down.' }) }],
  ])('outlasts %s', async (_, first) => {
    world.answer(/refresh/, first, { body: status('blocked') })
    expect((await clearhead('wait 7')).code).toBe(3)
  })

  test('does not report the head from before our push', async () => {
    const { cwd, git } = world.clone('pushed', 'fix')
    git('config', 'branch.fix.remote', 'origin')
    git('config', 'branch.fix.merge', 'refs/heads/fix')
    const [old, pushed] = ['one', 'two'].map((message) => {
      git(
        '-c',
        'user.name=a',
        '-c',
        'user.email=a@a.test',
        'commit',
        '--allow-empty',
        '-qm',
        message,
      )
      git('update-ref', 'refs/remotes/origin/fix', 'HEAD')
      return { head: { sha: git('rev-parse', 'HEAD') } }
    })
    world.answer(/head=acme:fix/, { body: [{ number: 7, state: 'open' }] })
    world.answer(/refresh/, { body: status('cleared', old) }, { body: status('blocked', pushed) })
    expect((await clearhead('wait', { cwd })).code).toBe(3)
  })
})

describe('claim', () => {
  const claim = { key: 'issue/4', holder: 'ann', expires_at: '2026-01-01T01:00:00Z' }

  test('takes and releases', async () => {
    world.answer(/claims/, { body: claim })
    expect((await clearhead('claim issue/4 --holder ann --ttl 5m')).out).toContain('ann holds')
    expect(
      (await clearhead('claim issue/4 --release', { env: { CLEARHEAD_HOLDER: 'ann' } })).code,
    ).toBe(0)
    expect(world.seen.map(({ line, body }) => [line, JSON.parse(body)])).toMatchObject([
      ['PUT /api/repos/acme/shop/claims/issue/4', { holder: 'ann', ttl_seconds: 300 }],
      ['DELETE /api/repos/acme/shop/claims/issue/4', { holder: 'ann' }],
    ])
  })

  test('names the holder of a claim that is taken', async () => {
    world.answer(/claims/, { status: 409, body: { error: 'Taken.', ...claim } })
    expect(await clearhead('claim issue/4 --holder bob')).toMatchObject({
      code: 3,
      out: 'Taken: ann holds issue/4 until 2026-01-01T01:00:00Z.\n',
    })
  })

  test('never guesses the holder', async () => {
    expect((await clearhead('claim a')).err).toContain('--holder')
  })
})
