import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test } from 'vitest'
import { verifyChain } from '../../src/reports/chain.ts'
import { replayAll } from '../../src/reports/replay.ts'
import { eventually, useClearhead } from '../harness/index.ts'
import { clientOf } from './client.ts'

const { world, worker, tick } = useClearhead()
const call = clientOf(worker)

const check = { mode: 'check', merge: { settle_seconds: 0 } }
const merge = { ...check, mode: 'merge' }

async function opened(options = {}, opening = {}) {
  const repo = await world.repo({ policy: check, ...options })
  const pull = await repo.open({ ci: 'green', ...opening })
  return { repo, pull, status: await pull.status() }
}

describe.concurrent('tokens', () => {
  test('none, a wrong one and one that GitHub rejects are 401, and only the last goes there', async () => {
    const { repo } = await opened()
    for (const token of [null, 'test-api-tokem', 'ghp_revoked']) {
      const { status, headers } = await call(repo, 'GET /pulls/1', { token })
      expect([status, headers.get('www-authenticate')]).toEqual([401, 'Bearer'])
    }
    const rejected = world.requests.filter(
      (r) => r.status === 401 && r.path.includes(repo.fullName),
    )
    expect(rejected).toHaveLength(1)
  })

  test('a stranger cannot tell a private repository from a missing one', async () => {
    const { repo } = await opened({ private: true })
    const token = world.userToken('stranger')
    const routes = ['GET /pulls', 'GET /pulls/1', 'POST /pulls/1/refresh', 'GET /receipts']
    for (const route of [
      ...routes,
      'POST /simulate',
      'GET /audit',
      'GET /metrics',
      'GET /doctor',
    ]) {
      const [hidden, missing] = await Promise.all(
        [repo, 'nobody/nothing'].map((name) => call(name, route, { token })),
      )
      expect([hidden.status, hidden.body]).toEqual([404, missing.body])
    }
    expect((await call(repo, 'GET /pulls/1', { token: world.userToken('rita') })).status).toBe(200)
  })

  test('whoever takes over a name does not get the history that it had', async () => {
    const { repo } = await opened({ private: true, name: 'plans' })
    const [owner] = repo.fullName.split('/')
    await repo.quietly(() => repo.rename('secret-plans'))
    const heir = await repo.quietly(() =>
      world.repo({ owner, name: 'plans', private: false, installed: false }),
    )
    const answer = await call(heir, 'GET /pulls/1', { token: world.userToken('stranger') })
    expect(answer.status).toBe(404)
  })

  test('an outage at GitHub is not a 404', async () => {
    const { repo } = await opened()
    world.faults.fail(new RegExp(`^GET /repos/${repo.fullName}$`))
    const answer = await call(repo, 'GET /pulls/1', { token: world.userToken('rita') })
    expect(answer).toMatchObject({ status: 503, body: { error: expect.stringContaining('502') } })
  })

  test('a reader can ask, but only a writer can claim', async () => {
    const { repo } = await opened({ permissions: { reed: 'read' } })
    const as = (login) => ({ token: world.userToken(login), json: { holder: login } })
    expect((await call(repo, 'GET /pulls', { token: as('reed').token })).status).toBe(200)
    expect((await call(repo, 'PUT /claims/k', as('reed'))).status).toBe(403)
    expect((await call(repo, 'PUT /claims/k', as('rita'))).status).toBe(200)
    const theft = { ...as('reed'), json: { holder: 'rita' } }
    expect((await call(repo, 'DELETE /claims/k', theft)).status).toBe(403)
  })
})

describe.concurrent('status', () => {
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
    await sleep(1000)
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

describe.concurrent('claims', () => {
  test('twenty at once have one winner, whom the rest are told of', async () => {
    const { repo } = await opened()
    const answers = await Promise.all(
      Array.from({ length: 20 }, (_, i) =>
        call(repo, 'PUT /claims/issue%2F42', { json: { holder: `agent-${i}`, ttl_seconds: 600 } }),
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

describe.concurrent('receipts', () => {
  test('an export verifies and replays, however it is paged and whoever seals it', async () => {
    const { repo, pull } = await opened({ policy: merge })
    await pull.approve('rita')
    await eventually(async () => (await call(repo, 'GET /audit')).body.counts.cleared)
    const [whole, ...others] = await Promise.all(
      [1, 2, 3].map(async () => (await call(repo, 'GET /receipts?inputs=true')).body),
    )
    expect(others).toEqual([whole, whole])
    expect(whole.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['merge', 'outcome']))
    expect(verifyChain(whole)).toEqual([])
    expect(new Set(replayAll(whole).map(({ result }) => result))).toEqual(new Set(['same']))
    const parts = whole.flatMap((line) => Object.keys(line.parts))
    expect(parts).toEqual([...new Set(parts)])

    const paged = []
    for (let next = '/receipts?limit=2'; next; ) {
      const page = await call(repo, `GET ${next}`)
      paged.push(...page.body)
      next = page.next
    }
    expect(paged).toEqual(whole.map(({ parts: _, ...line }) => line))
  })

  test('simulate names what would have changed and why, and writes nothing', async () => {
    const { repo, pull } = await opened({}, { label: 'wip' })
    await (await repo.open({ ci: 'green' })).status()
    await pull.approve('rita')
    await pull.until('cleared')
    const ledger = () => worker.query('select * from receipts where repo_id = ?', repo.id)
    const before = await ledger()
    const simulate = async (body, query = '') =>
      (await call(repo, `POST /simulate${query}`, { body, type: 'application/yaml' })).body
    const same = 'mode: check\nmerge: { settle_seconds: 0 }\n'

    expect(await simulate(same)).toEqual({
      checked: before.length,
      changed: [],
      lacking: [],
      next: null,
    })
    const { changed } = await simulate(`${same}labels: { block: [wip] }`)
    expect(new Set(changed.map(({ number }) => number))).toEqual(new Set([1]))
    expect(changed.at(-1)).toMatchObject({ was: { state: 'cleared' }, would: { state: 'blocked' } })
    expect(changed.at(-1).gates[0]).toMatchObject({ id: 'labels', was: 'pass', would: 'fail' })
    expect(await simulate(same, '?limit=1')).toMatchObject({ checked: 1, next: 1 })

    const more =
      'bots: { codex: { role: clears } }\nreview: { reviewers: ["@acme/core"] }\nsecond_read: { enabled: true }'
    expect((await simulate(same + more)).lacking.at(-1).needs).toEqual([
      'the reactions',
      'the members of @acme/core',
      "the model's opinion",
    ])
    expect((await simulate('mode: check\nlables: {}')).error).toContain('Line 2')
    expect(await ledger()).toEqual(before)
    expect(before.every(({ hash }) => hash === null)).toBe(true)
  })

  test("simulate follows extends, with the caller's own access", async () => {
    const { repo } = await opened({ private: false }, { label: 'wip' })
    const [owner] = repo.fullName.split('/')
    const parent = await world.repo({
      owner,
      private: true,
      policy: { labels: { block: ['wip'] } },
    })
    const json = { policy: `extends: ${parent.fullName}` }
    const { body } = await call(repo, 'POST /simulate', { json })
    expect(body.changed.at(-1).would.state).toBe('blocked')
    const token = world.userToken('stranger')
    expect((await call(repo, 'POST /simulate', { json, token })).status).toBe(400)
  })
})

describe.concurrent('reports', () => {
  test('the audit tells each way that a change landed', async () => {
    const repo = await world.repo({ policy: merge, required: [] })
    const open = async (options) => {
      const pull = await repo.open(options)
      await pull.status()
      return pull
    }
    await repo.setPolicy({ ...merge, ci: { required: ['ci'] } })
    const [cleared, overridden, around, raced] = [
      await open(),
      await open(),
      await open(),
      await open(),
    ]
    await tick()
    await cleared.checkRun('ci', 'green')
    await cleared.approve('rita')
    await cleared.until('merged')
    await overridden.comment('owen', `/clearhead override ${overridden.sha} the build is down`)
    await overridden.until('merged')
    await around.thread('rita', 'nit: rename this')
    await around.merge('owen')
    repo.faults.before('PUT /merge', () => raced.quietly(() => raced.label('do-not-merge')))
    await raced.checkRun('ci', 'green')
    await raced.approve('rita')
    await raced.until('merged')
    await tick()
    await cleared.thread('rita', 'P1: this leaks')
    await repo.push({ by: 'alice', files: ['hotfix.ts'] })

    const audit = await eventually(async () => {
      const { body } = await call(repo, 'GET /audit')
      return body.merges.length === 4 && body.late_findings[0] && body
    })
    expect(audit).toMatchObject({
      counts: { cleared: 1, overridden: 1, raced: 1, around: 1 },
      late_findings: [{ number: cleared.number, severity: 'major', by: 'rita' }],
      incomplete: [],
    })
    expect(audit.direct_pushes[0]).toMatchObject({ by: 'alice', branch: 'main', forced: false })
    expect(audit.merges.at(-1)).toMatchObject({ number: cleared.number, failing: [] })
    expect(audit.merges.find(({ outcome }) => outcome === 'around')).toMatchObject({
      number: around.number,
      merged_by: 'owen',
      failing: [{ id: 'ci' }, { id: 'approval' }],
      admin_over_threads: true,
    })
    expect((await call(repo, 'GET /audit?since=2999-01-01')).body).toMatchObject({
      merges: [],
      direct_pushes: [],
    })

    repo.faults.fail((request) => request.query.get('activity_type') === 'push')
    const { body } = await call(repo, 'GET /audit')
    expect(body.incomplete).toEqual([expect.stringContaining('Direct pushes could not be read')])
  })

  test('the metrics tell a known story', async () => {
    const policy = { ...merge, agents: { codex: 'rex' } }
    const { repo, pull } = await opened({ policy })
    await tick()
    await pull.requestChanges('rex')
    await pull.until('blocked')
    await tick()
    await pull.push({ ci: 'green' })
    await pull.comment('rita', '/clearhead hold')
    await pull.until('escalated')
    await tick()
    await pull.approve('rex')
    await pull.comment('owen', '/clearhead release')
    await pull.until('merged')
    await pull.comment('owen', '/clearhead revert it broke the build')
    const metrics = await eventually(async () => {
      const { body } = await call(repo, 'GET /metrics')
      return body.reverts && body.merges.cleared && body
    })
    expect(metrics).toMatchObject({
      truncated: false,
      rounds: { max: 1 },
      stops: [
        { gate: 'hold', blocked: 0, escalated: 1 },
        { gate: 'approval', blocked: 1, escalated: 0 },
      ],
      interventions: { total: 3, commands: { hold: 1, release: 1, revert: 1 }, merged_by_hand: 0 },
      review_latency: { count: 2, reviewers: [{ by: 'rex', count: 2 }] },
      calibration: { rules: { judged: 1, too_lenient: 1 }, second_read: { judged: 0 } },
      reverts: 1,
    })
    expect(metrics.review_latency.median).toBeGreaterThanOrEqual(1)
    expect(metrics.held.map(({ gate }) => gate)).toEqual(
      expect.arrayContaining(['hold', 'approval']),
    )
  })
})

test('a cleared decision is not served while the database cannot take a new one', async () => {
  const { repo, pull } = await opened()
  await pull.approve('rita')
  await pull.until('cleared')
  const repair = await worker.breakDatabase('facts')
  try {
    const refreshed = await call(repo, 'POST /pulls/1/refresh')
    for (const { body } of [refreshed, await call(repo, 'GET /pulls/1?wait=1')])
      expect(body).toMatchObject({ state: 'waiting', problem: expect.stringContaining('database') })
  } finally {
    await repair()
  }
  expect(await pull.status()).toMatchObject({ state: 'cleared', problem: null })
})
