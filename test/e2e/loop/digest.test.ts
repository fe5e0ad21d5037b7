// What an owner learns of the time that they were away.
import { beforeEach, describe, expect, test } from 'vitest'
import { Receiver } from '../../harness/receiver.ts'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import { Client } from '../../http/pages/client.ts'
import { command, expectMerged, merging } from '../support.ts'

const receiver = new Receiver()
const stage = useVirtualClearhead({
  bindings: { NOTIFY_URL: Receiver.url },
  hosts: receiver.hosts,
})
const { world, worker, wait, tick, now } = stage
beforeEach(() => receiver.reset())

const [MINUTE, HOUR, _DAY] = [60_000, 3_600_000, 86_400_000]
const iso = (at) => new Date(at).toISOString()
const heard = (wanted) => receiver.heard.filter(({ event }) => event === wanted)
const digest = async (query = '') => (await worker.api(`/api/digest${query}`)).json()
const numbers = (items) => items.map(({ number }) => number)

async function landed(repo, fields = {}) {
  const pull = await repo.open({ ci: 'green', ...fields })
  await pull.approve('rita')
  await expectMerged(pull)
  await wait(MINUTE)
  return pull
}

describe('the digest', () => {
  test('sorts a night into its five lists, and asks GitHub nothing', async () => {
    const repo = await world.repo({ policy: merging({ merge: { pause_on_red: true } }) })
    await landed(repo)
    await command(await repo.open({ ci: 'green' }), 'rita', 'hold')
    await repo.open({ ci: 'red' })
    await repo.open({ draft: true })
    await wait(2 * HOUR)
    await repo.open({ ci: 'red' })
    const urgent = await repo.open({ ci: 'green' })
    await command(urgent, 'owen', `override ${urgent.sha} The site is down`)
    await wait(MINUTE)
    await repo.push()
    await wait(MINUTE)
    const before = repo.requests.length
    const found = await digest()
    expect(repo.requests).toHaveLength(before)
    expect(numbers(found.needs_you)).toEqual([2])
    expect(numbers(found.merged)).toEqual([6, 1])
    expect(numbers(found.abandoned).sort()).toEqual([3, 4])
    expect(found.look_at).toMatchObject([
      { number: null, kinds: ['push'] },
      { number: 6, kinds: ['override'], reason: expect.stringContaining('The site is down') },
    ])
    expect(found.bases).toMatchObject([{ repo: repo.fullName, name: 'main', frozen: false }])
    expect(numbers((await digest(`?since=${iso(now() - HOUR)}`)).merged)).toEqual([6])
  })

  test.each([
    ['a finding that ended with no fix', 'P1: this leaks the key', false, ['rebuttal']],
    ['a finding that was fixed', 'P1: this leaks the key', true, undefined],
  ])('remarks on %s: %s', async (_, words, fixed, kinds) => {
    const pull = await (await world.repo({ policy: merging() })).open({ ci: 'green' })
    const thread = await pull.thread('rita', words)
    await tick()
    if (fixed) await pull.push({ ci: 'green' })
    await tick()
    await pull.resolve(thread, 'rita')
    await pull.approve('rita')
    await expectMerged(pull)
    await wait(MINUTE)
    expect((await digest()).look_at[0]?.kinds).toEqual(kinds)
  })

  test('remarks on a warning that was still open', async () => {
    const repo = await world.repo({ policy: merging({ bots: { codex: { role: 'blocks' } } }) })
    const pull = await repo.open({ ci: 'green' })
    await pull.codex.findings(['P3'])
    await pull.approve('rita')
    await wait(MINUTE)
    expect((await digest()).look_at[0].kinds).toContain('warnings')
  })

  test('remarks on a change to what judges the pull request', async () => {
    await landed(await world.repo({ policy: merging() }), { files: ['AGENTS.md'] })
    expect((await digest()).look_at).toMatchObject([{ kinds: ['guard'] }])
  })

  test("lists what waits for the token's own account", async () => {
    const pull = await (await world.repo({ policy: merging() })).open({ ci: 'green' })
    await command(pull, 'rita', 'hold')
    const needs = async (login) => {
      const headers = { authorization: `Bearer ${world.userToken(login)}` }
      return numbers((await (await worker.fetch('/api/digest', { headers })).json()).needs_you)
    }
    expect([await needs('owen'), await needs('rita'), await needs('tina')]).toEqual([[1], [1], []])
  })

  test('shows a viewer only the repositories that they may read', async () => {
    await landed(await world.repo({ policy: merging(), private: true }))
    const open = await world.repo({ policy: merging(), private: false })
    await landed(open)
    const headers = { authorization: `Bearer ${world.userToken('stranger')}` }
    const { merged } = await (await worker.fetch('/api/digest', { headers })).json()
    expect(merged.map(({ repo }) => repo)).toEqual([open.fullName])
    expect((await digest()).merged).toHaveLength(2)
  })

  test.each([
    ['yesterday', /ISO 8601/],
    ['2026-02-30', /ISO 8601/],
    ['2020-01-01', /at most 31 days/],
    ['2999-01-01', /future/],
  ])('refuses the time %s', async (since, why) => {
    const response = await worker.api(`/api/digest?since=${since}`)
    expect([response.status, (await response.json()).error]).toEqual([
      400,
      expect.stringMatching(why),
    ])
  })

  test('is the first page after time away, and keeps titles as text', async () => {
    const repo = await world.repo({ policy: merging() })
    const browser = await new Client(stage).signIn('owen')
    expect((await browser.request('/')).status).toBe(200)
    await landed(repo, { title: '<script>alert(1)</script>' })
    await wait(5 * HOUR)
    const { status, headers } = await browser.request('/')
    expect(status).toBe(302)
    const { html } = await browser.request(headers.get('location'))
    expect(html).toContain('&lt;script&gt;')
    expect((await browser.request('/')).status).toBe(200)
  })
})

describe('the daily digest', () => {
  async function nextDay(each = () => {}) {
    for (let hour = 0; hour < 24; hour++) {
      await wait(HOUR)
      await worker.cron()
      await each()
    }
    await wait(MINUTE)
  }
  beforeEach(() => worker.configure({ NOTIFY_DIGEST_AT: '07:00' }))

  test('is sent once despite restarts, and not at all when it is empty', async () => {
    await landed(await world.repo({ policy: merging() }), { title: 'Tell @everyone' })
    await nextDay(() => {
      for (const object of worker.objects.values()) object.restart()
    })
    await nextDay()
    expect(heard('digest')).toMatchObject([
      {
        text: expect.stringMatching(/^1 merged\.\nMerged: .*Tell @\u200beveryone/),
        url: expect.stringContaining('/digest?since='),
      },
    ])
  })

  test('that is due while D1 is down comes later, and leaves out observed repositories', async () => {
    const observed = await (await world.repo({ policy: { mode: 'observe' } })).open()
    await observed.merge('owen')
    await landed(await world.repo({ policy: merging() }))
    const repair = await worker.breakDatabase()
    await nextDay()
    await repair()
    await worker.cron()
    await wait(MINUTE)
    expect(heard('digest')).toMatchObject([{ text: expect.stringMatching(/^1 merged/) }])
  })

  test('with a malformed time is reported by the doctor', async () => {
    worker.configure({ NOTIFY_DIGEST_AT: '7am' })
    const repo = await world.repo({ policy: merging() })
    const { problems } = await (await worker.api(`/api/repos/${repo.fullName}/doctor`)).json()
    expect(problems.map(({ id }) => id)).toContain('notify-digest')
  })
})

describe('the around event', () => {
  test('tells of a merge around the gate, and not of a hand merge that was cleared', async () => {
    const repo = await world.repo({ policy: merging({ mode: 'check' }) })
    const [red, sound] = [await repo.open({ ci: 'red' }), await repo.open({ ci: 'green' })]
    await sound.approve('rita')
    await wait(MINUTE)
    for (const pull of [red, sound]) await pull.merge('owen')
    await wait(5 * MINUTE)
    expect(heard('around')).toMatchObject([{ number: 1, text: expect.stringMatching(/^owen/) }])
  })

  test('tells of each direct push once, even if GitHub fails at first or a webhook is lost', async () => {
    const repo = await world.repo({ policy: merging() })
    await landed(repo)
    await repo.quietly(() => repo.push())
    repo.faults.fail('/activity', { times: 3 })
    await repo.push()
    await wait(MINUTE)
    expect(heard('around')).toHaveLength(2)
    await repo.push()
    await wait(HOUR)
    expect(heard('around').map(({ number, title }) => [number, title])).toEqual(
      Array(3).fill([null, 'main']),
    )
  })

  test('is not sent in observe mode', async () => {
    const repo = await world.repo({ policy: { mode: 'observe' } })
    await (await repo.open({ ci: 'red' })).merge('owen')
    await repo.push()
    await wait(5 * MINUTE)
    expect([receiver.heard, (await digest()).look_at]).toEqual([[], []])
  })
})

describe('an owner is asked', () => {
  test('only after CI has finished, with a link to the buttons', async () => {
    const pull = await (await world.repo({ policy: merging() })).open({ ci: 'pending' })
    await command(pull, 'rita', 'hold')
    await wait(10 * MINUTE)
    expect(receiver.heard).toEqual([])
    await pull.ci('green')
    await wait(MINUTE)
    expect(heard('needs-owner')).toMatchObject([{ url: expect.stringMatching(/\/pulls\/1$/) }])
  })

  test('not again after a push, unless it undid their answer', async () => {
    const repo = await world.repo({
      policy: merging({ review: { approvals: 0 }, merge: { rules: [] } }),
    })
    const pull = await repo.open({ ci: 'red', author: 'owen' })
    await wait(MINUTE)
    expect(receiver.heard).toEqual([])
    for (let push = 0; push < 2; push++) {
      await pull.push({ ci: 'green', by: 'owen' })
      await wait(MINUTE)
    }
    expect(heard('needs-owner')).toHaveLength(1)
    await pull.push({ ci: 'pending', by: 'owen' })
    await tick()
    await pull.approve('rita')
    await tick()
    await pull.push({ ci: 'green', by: 'owen' })
    await wait(MINUTE)
    expect(heard('needs-owner')).toHaveLength(2)
  })
})
