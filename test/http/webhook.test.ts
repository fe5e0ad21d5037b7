import { createHmac } from 'node:crypto'
import { createRequire } from 'node:module'
import { expect, test } from 'vitest'
import { WEBHOOK_EVENTS } from '../../src/github/setup/manifest.ts'
import { expectMerged, merging, unheardRepo } from '../e2e/support.ts'
import { createClearhead } from '../harness/clearhead.ts'
import { eventually, signedRequest, useClearhead, WEBHOOK_SECRET } from '../harness/index.ts'

// These tests look at the whole database, or break it, so they take turns.
const { world, worker } = useClearhead()

const sign = (body, secret = WEBHOOK_SECRET) =>
  `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`
const post = (body, headers = {}, to = worker) =>
  to.fetch('/webhook', {
    method: 'POST',
    body,
    headers: {
      'content-type': 'application/json',
      'x-github-event': 'pull_request',
      'x-hub-signature-256': sign(body),
      ...headers,
    },
  })

async function unannounced() {
  const repo = await unheardRepo(world)
  const pull = await repo.open()
  return { repo, pull, body: repo.faults.held.find((d) => d.action === 'opened').body }
}

test('a delivery that is refused stores nothing', async () => {
  const { pull, body } = await unannounced()
  const { pull_request: _, ...lacking } = JSON.parse(body)
  const answers = await Promise.all([
    post(body, { 'x-hub-signature-256': sign(body, 'another secret') }),
    post(body, { 'x-hub-signature-256': 'sha256=zz' }),
    post(`${body} `, { 'x-hub-signature-256': sign(body) }),
    post(body.slice(0, -1)),
    post('[]'),
    post(JSON.stringify(lacking)),
  ])
  expect(answers.map(({ status }) => status)).toEqual([401, 401, 401, 400, 400, 400])
  expect((await answers[5].json()).error).toContain('malformed at pull_request')

  const padded = JSON.stringify({ ...JSON.parse(body), pad: 'x'.repeat(25 * 1024 * 1024) })
  const headers = { 'x-hub-signature-256': sign(padded), 'x-github-event': 'pull_request' }
  const oversized = await worker.miniflare.dispatchFetch(`${worker.url}/webhook`, {
    method: 'POST',
    body: padded,
    headers,
  })
  expect(oversized.status).toBe(413)

  expect(await pull.stored()).toBeUndefined()
  expect(await worker.query('select 1 from facts union all select 1 from pulls')).toEqual([])
})

test('a ping and an unknown event are accepted and ignored', async () => {
  for (const event of ['ping', 'sponsorship', 'constructor']) {
    const response = await post('{"zen":"Keep it simple."}', { 'x-github-event': event })
    expect([response.status, await response.json()]).toEqual([202, { status: 'ignored' }])
  }
})

test('a form delivery is read like a JSON one', async () => {
  const { pull, body } = await unannounced()
  const form = new URLSearchParams({ payload: body }).toString()
  const response = await post(form, { 'content-type': 'application/x-www-form-urlencoded' })
  expect(response.status).toBe(202)
  expect((await pull.until('waiting')).head.sha).toBe(pull.sha)
})

test('deliveries that come backwards, and twice, give the same heads', async () => {
  const { repo, pull } = await unannounced()
  repo.faults.fail('/activity', { status: 404, times: Infinity })
  const shas = [pull.sha, await pull.push(), await pull.push({ ci: 'green' })]
  await repo.release((held) => [...held.toReversed(), ...held])
  const { evidence } = await pull.status()
  expect(evidence.heads.map(({ sha, source }) => [sha, source])).toEqual(
    shas.map((sha) => [sha, 'webhook']),
  )
})

test('while D1 fails the pull request waits and says why, and then it merges', async () => {
  const repo = await world.repo({ policy: merging() })
  const pull = await repo.open({ ci: 'green' })
  await eventually(() => pull.check)
  const repair = await worker.breakDatabase('facts')
  await pull.approve()
  await eventually(() => pull.check.title.startsWith('The database failed'))
  const status = await pull.until(({ problem }) => problem)
  expect(status).toMatchObject({ state: 'waiting', problem: pull.check.title })
  expect(repo.deliveries.find(({ action }) => action === 'submitted').status).toBe(202)
  expect(pull.mergeCalls).toEqual([])
  await repair()
  await expectMerged(pull)
})

test('/health names what is missing, and a missing secret closes the webhook', async () => {
  expect(await (await worker.fetch('/health')).json()).toMatchObject({ ok: true, problems: [] })

  const bindings = {
    GITHUB_WEBHOOK_SECRET: undefined,
    GITHUB_PRIVATE_KEY: 'hunter2',
    MODEL_OPTIONS: 'hunter2',
  }
  const { worker: bare } = createClearhead({ migrate: false, bindings })
  await bare.start()
  try {
    const response = await bare.fetch('/health')
    const text = await response.text()
    expect(response.status).toBe(503)
    expect(text).not.toContain('hunter2')
    expect(JSON.parse(text).problems).toEqual([
      'GITHUB_WEBHOOK_SECRET is not set.',
      expect.stringContaining('GITHUB_PRIVATE_KEY is not'),
      'MODEL_OPTIONS is not a JSON object.',
      expect.stringContaining('apply the migrations'),
    ])
    expect((await post('{}', { 'x-hub-signature-256': sign('{}', '') }, bare)).status).toBe(401)
  } finally {
    await bare.stop()
  }
})

test("every one of GitHub's example payloads is accepted", async () => {
  const all = createRequire(import.meta.url)('@octokit/webhooks-examples')
  const events = [...WEBHOOK_EVENTS, 'installation', 'installation_repositories']
  const subscribed = all.filter(({ name }) => events.includes(name))
  expect(subscribed).toHaveLength(events.length)
  for (const { name: event, examples } of subscribed) {
    for (const example of examples) {
      const body = JSON.stringify({ installation: { id: 1 }, ...example })
      const answer = await worker.deliver(signedRequest({ event, guid: 'example', body }))
      expect({ event, action: example.action, ...answer }).toMatchObject({ status: 202 })
    }
  }
})
