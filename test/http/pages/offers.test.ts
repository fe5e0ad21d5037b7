/** A button or a piece of advice appears only where it works, and promises only what is true. */
import { expect, test } from 'vitest'
import { decode, hiddenFields } from './client.ts'
import { merging, useSite } from './site.ts'

const { world, worker, as, decided, wait, presses } = useSite()
const offered = async (client, pull) => Object.keys((await client.open(pull)).forms)
const rowAction = async (client) =>
  /class="act">.*?class="button"[^>]*>([^<]*)/.exec((await client.request('/?actor=all')).html)[1]

test('the buttons work once rounds are delegated to the author', async () => {
  const policy = { ...merging, bots: { codex: {} }, review: { max_rounds: 1 } }
  const pull = await decided({ policy })
  await pull.codex.findings()
  await pull.push({ ci: 'green' })
  await pull.comment('owen', '/clearhead delegate @alice rounds=2 hours=1')
  expect((await pull.status()).evidence.rounds.grant).toBeDefined()
  const owen = await as('owen')
  const { forms } = await owen.open(pull)
  expect((await owen.press(pull, { ...forms.round, reason: 'Go on' })).text).toContain(
    'Done: round',
  )
})

test.each([
  ['GitHub', (pull) => pull.repo.faults.fail(/./, { status: 502, times: Infinity })],
  [
    'D1',
    () => {
      worker.beforeQuery(() => {
        throw new Error('D1_ERROR: down')
      })
      return () => worker.beforeQuery()
    },
  ],
])('a Hold that meets an outage of %s keeps its reason, and then acts once', async (_, fail) => {
  const [pull, rita] = [await decided(), await as('rita')]
  const { forms } = await rita.open(pull)
  const recover = fail(pull)
  const failed = await rita.press(pull, { ...forms.hold, reason: 'Wait for "legal"' })
  recover()
  expect(failed).toMatchObject({ status: 503, text: expect.stringContaining('Press Hold again') })
  const reason = decode(/name="reason" value="([^"]*)"/.exec(failed.html)[1])
  const again = { ...hiddenFields(failed.html), reason }
  await rita.press(pull, again)
  expect((await rita.press(pull, again)).text).toContain('Reason: Wait for "legal"')
  expect(await presses(pull)).toBe(1)
})

test('a row leads to what works for its viewer', async () => {
  const scopes = [{ name: 'all', require: { from: ['alice'] } }]
  const pull = await decided({ policy: { ...merging, scopes } })
  const [owen, rita, stranger] = [await as('owen'), await as('rita'), await as('stranger')]
  expect(await offered(owen, pull)).not.toContain('approve')
  expect(await rowAction(owen)).toBe('Override')

  await pull.comment('rita', '/clearhead hold')
  await pull.until('escalated')
  expect([await rowAction(rita), await rowAction(stranger)]).toEqual(['Release', 'See details'])
  expect(await offered(rita, pull)).toEqual(['release', 'freeze'])
  // rita can release her own hold at any time, so another person may want one of their own.
  expect(await offered(await as('sam'), pull)).toEqual(['hold', 'freeze'])
})

test('a blocking label says who applied it, and a judged pull request is not asked about again', async () => {
  const policy = { ...merging, merge: { settle_seconds: 0, audited_decisions: 5 } }
  const [pull, owen] = [await decided({ policy }), await as('owen')]
  await pull.approve('rita')
  await pull.label('do-not-merge', 'lee')
  expect((await pull.status()).next).toContain('Have lee, who applied')
  expect(await rowAction(owen)).toBe('Remove the label')
  await pull.unlabel('do-not-merge', 'lee')
  await pull.until('cleared')
  expect(await rowAction(owen)).toBe('Judge')
  await owen.press(pull, { ...(await owen.open(pull)).forms.judge, call: 'merge' })
  expect(await rowAction(owen)).toBe('Merge')
})

test('a solo owner is sent to the button', async () => {
  const pull = await decided({}, { author: 'owen' })
  expect((await pull.status()).next).toContain('press Approve')
  await pull.comment('rita', '/clearhead hold')
  expect((await pull.status()).next).toContain('use the Release button')
})

test("a hold's source is told to comment only if that would count", async () => {
  const policy = { ...merging, authority: { owners: ['owen'], shared: ['sam'] } }
  const advice = async (source) => {
    const pull = await decided({ policy })
    await pull.comment(source, '/clearhead hold')
    return (await pull.status()).next
  }
  expect(await advice('rita')).toContain('comment "/clearhead release"')
  expect(await advice('sam')).toContain('use the Release button')
})

test.each([
  [{}, { ci: 'green' }, 'Clearhead then merges it.'],
  [{}, { ci: 'green', draft: true }, 'It does not waive ready: The pull request is a draft.'],
  [{}, { ci: 'red' }, 'GitHub still holds the merge for the check ci.'],
  [{ approvals: 1 }, { ci: 'green' }, 'GitHub still holds the merge for its own review rules.'],
])('Override says what will happen: %j %j', async (rules, about, promise) => {
  const { text } = await (await as('owen')).open(await decided(rules, about))
  expect(/on the record\. (.*?) Reason/.exec(text)[1]).toBe(promise)
})

test('Override gives way to a note while a thread is open', async () => {
  const pull = await decided({ policy: { ...merging, bots: { codex: {} } } })
  await pull.codex.findings(['P3'])
  await pull.status()
  const { forms, text } = await (await as('owen')).open(pull)
  expect(forms).not.toHaveProperty('override')
  expect(text).toContain('An override needs every thread resolved')
})

test('Freeze and Hold promise to stop a merge by hand only where the check is required', async () => {
  const warns = async (required) =>
    (await (await as('rita')).open(await decided({ required }))).text.includes('merge by hand')
  expect([await warns(['ci']), await warns(['ci', 'clearhead'])]).toEqual([true, false])
})

test('a pull request that was never read can be held, and offers nothing else', async () => {
  const repo = await world.repo({ policy: merging })
  const recover = repo.faults.fail('Snapshot', { times: Infinity })
  const pull = await repo.quietly(() => repo.open({ ci: 'green' }))
  await pull.approve('rita')
  await wait(5000)
  const owen = await as('owen')
  const { forms } = await owen.open(pull)
  expect(Object.keys(forms)).toEqual(['hold'])
  expect((await owen.press(pull, forms.hold)).text).toContain('No answer yet')
  recover()
  await pull.until('escalated')
  expect(pull.merges).toEqual([])
})

test('there is one open revert, even after a lost reply, and another once it is closed', async () => {
  const [pull, owen] = [await decided(), await as('owen')]
  await pull.approve('rita')
  await pull.until('merged')
  const revert = async () =>
    (await owen.press(pull, { ...(await owen.open(pull)).forms.revert, reason: 'Broken' })).text
  pull.repo.faults.fail('Revert', { when: 'after' })
  expect(await revert()).toContain('did not confirm')
  expect(await revert()).toContain('Opened #2')
  expect(pull.repo.pulls).toHaveLength(2)
  expect(await offered(owen, pull)).not.toContain('revert')
  await pull.repo.pulls[1].close('owen')
  await pull.repo.pulls[1].until('closed')
  expect(await revert()).toContain('Opened #3')
})

test('the history says why a press was refused, and an App must exist to be a delegate', async () => {
  const [pull, owen] = [await decided(), await as('owen')]
  const { delegate } = (await owen.open(pull)).forms
  await owen.press(pull, { ...delegate, login: 'nowhere[bot]', rounds: '1', hours: '1' })
  expect((await owen.open(pull)).text).toContain(
    'owen was refused. GitHub has no account named nowhere[bot].',
  )
})

test("a freeze from a base's page is among the metrics' commands, and the API's is not", async () => {
  const [{ repo }, rita] = [await decided(), await as('rita')]
  await rita.post(`/repos/${repo.fullName}/bases/main`, { command: 'freeze' })
  await worker.api(`/api/repos/${repo.fullName}/freezes/deploy`, { method: 'PUT', json: {} })
  const metrics = await (await worker.api(`/api/repos/${repo.fullName}/metrics`)).json()
  expect(metrics.interventions.commands).toEqual({ freeze: 1 })
})

test("a typo in a parent policy links to the parent's file, above the checklist", async () => {
  await world.repo({ owner: 'acme', name: 'rules', policy: 'mode: marge' })
  await world.repo({ owner: 'acme', name: 'shop', policy: 'extends: acme/rules' })
  const { html, text } = await (await as('owen')).request('/repos/acme/shop')
  const links = new Set(html.match(/href="[^"]*clearhead\.yml"/g))
  expect([...links]).toEqual([
    'href="https://github.com/acme/rules/blob/HEAD/.github/clearhead.yml"',
  ])
  expect(text).toMatch(/Doctor Error .* Checklist/)
})

test('a comparison that was never made is skipped, not done', async () => {
  const { repo } = await decided()
  const { text } = await (await as('owen')).request(`/repos/${repo.fullName}`)
  expect(text).toContain('Skipped Compare its decisions')
})
