/** What a policy inherits is shown only to those who can write to the repository or read the parent. */
import { expect, test } from 'vitest'
import { useSite } from './pages/site.ts'

const { world, worker, as } = useSite()

const SECRETS = {
  mode: 'check',
  external_review: { paths: ['secret-merger/**'] },
  authority: { owners: ['secret-owner'], shared: ['secret-agent'] },
  bots: { 'secret-bot': { login: 'otter[bot]', role: 'advises' } },
  scopes: [
    {
      name: 'secret-scope',
      when: { paths: ['^secret$'] },
      require: { from: ['@acme/secret-team'] },
    },
  ],
}

async function family(policy, { parentIsPrivate = true, own = {} } = {}) {
  const parent = await world.repo({ policy, private: parentIsPrivate })
  const extending = { extends: parent.fullName, ...own }
  const child = await world.repo({ owner: parent.owner, policy: extending, private: false })
  const pull = await child.open({ ci: 'green' })
  await pull.status()
  return { parent, child, pull }
}

/** The places that show this person a secret. */
async function leaksTo(login, { child }) {
  const [browser, path] = [await as(login), `/repos/${child.fullName}`]
  const headers = { authorization: `Bearer ${world.userToken(login)}` }
  const texts = { github: JSON.stringify(child.writes) }
  for (const page of ['/', '/repos', path, `${path}/pulls/1`, `${path}/bases/main`]) {
    const { status, html } = await browser.request(page)
    expect([page, status]).toEqual([page, 200])
    texts[`page ${page.replace(path, 'R')}`] = html
  }
  const routes =
    'doctor pulls pulls/1 pulls/1/brief bases audit metrics receipts receipts?inputs=true'
  for (const route of routes.split(' '))
    texts[route] = await (await worker.fetch(`/api${path}/${route}`, { headers })).text()
  const body = 'mode: merge'
  const simulation = await worker.fetch(`/api${path}/simulate`, { method: 'POST', headers, body })
  texts.simulate = await simulation.text()
  return Object.keys(texts).filter((place) =>
    /secret-[a-z]/.test(texts[place].replaceAll('webhook-secret', '')),
  )
}

test('a reader sees nothing of a private parent, and a writer sees it', async () => {
  const made = await family(SECRETS)
  expect(await leaksTo('stranger', made)).toEqual([])
  expect(await leaksTo('rita', made)).toEqual(['page R', 'doctor', 'receipts?inputs=true'])
})

test('a reader who can read the parent sees it', async () => {
  const made = await family(SECRETS, { parentIsPrivate: false })
  expect(await leaksTo('stranger', made)).toEqual(['page R', 'doctor'])
})

test('a reader is told that something is withheld, and the doctor does not pass for it', async () => {
  const { child, parent } = await family(SECRETS)
  const headers = { authorization: `Bearer ${world.userToken('stranger')}` }
  const path = `/repos/${child.fullName}`
  const { ok, problems } = await (await worker.fetch(`/api${path}/doctor`, { headers })).json()
  expect(ok).toBe(false)
  expect(problems).toContainEqual(expect.objectContaining({ id: 'withheld', level: 'error' }))
  expect(problems.map(({ id }) => id)).toContain('check-not-required')
  expect((await (await as('stranger')).request(path)).text).toContain(
    `It extends ${parent.fullName}`,
  )
})

test('the last valid policy is withheld too, when the file no longer names its parent', async () => {
  const made = await family(SECRETS)
  await made.child.setPolicy('mode: typo')
  await made.pull.status()
  expect(await leaksTo('stranger', made)).toEqual([])
})

test.each([
  ['is broken', { ...SECRETS, 'secret-key': 1 }, {}],
  ['extends another', { extends: 'acme/secret-root' }, {}],
  ['has a bot that the child lists again', SECRETS, { bots: { mine: { login: 'otter[bot]' } } }],
])('the error about a parent that %s quotes it only to writers', async (_, policy, own) => {
  const made = await family(SECRETS)
  await made.parent.setPolicy(policy)
  await made.child.setPolicy({ extends: made.parent.fullName, mode: 'check', ...own })
  await worker.query('delete from lookups')
  expect(await made.pull.gate('policy')).toMatchObject({
    code: 'policy-broken',
    reason: expect.stringContaining(made.parent.fullName),
  })
  expect(await leaksTo('stranger', made)).toEqual([])
  const { problems } = await (await worker.api(`/api/repos/${made.child.fullName}/doctor`)).json()
  expect(problems.find(({ id }) => id === 'policy').problem).toMatch(/secret-/)
})

test('a pull request that proposes a broken private parent does not publish its text', async () => {
  const parent = await world.repo({ policy: 'secret-key: 1', private: true })
  const child = await world.repo({ owner: parent.owner, policy: { mode: 'check' }, private: false })
  const pull = await child.open({
    files: { '.github/clearhead.yml': `extends: ${parent.fullName}` },
  })
  expect(await pull.gate('policy')).toMatchObject({ code: 'policy-proposal-broken' })
  expect(await leaksTo('stranger', { child })).toEqual([])
})
