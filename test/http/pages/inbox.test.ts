/** The first page: whose turn it is, and the state of each repository. */
import { expect, test } from 'vitest'
import { multiply } from '../../browser/scenes.ts'
import { decode, pathOf } from './client.ts'
import { merging, useSite } from './site.ts'

const { world, worker, as, decided, wait } = useSite()
const titles = ({ text }) => text.match(/(?<=Work: )[\w%]+/g) ?? []
const hrefOf = ({ html }, words) =>
  decode(new RegExp(`href="([^"]*)"[^>]*>${words}`).exec(html)?.[1] ?? '')

test("everything that only an owner can move is in the owner's turn", async () => {
  const open = (name, policy, about = {}) =>
    decided({ policy: { ...merging, ...policy } }, { title: `Work: ${name}`, ...about })
  await open('unreviewable', { review: { reviewers: ['alice'] } })
  const unjudged = await open('unjudged', { merge: { audited_decisions: 3, settle_seconds: 0 } })
  const refused = await open('refused', {})
  refused.repo.faults.fail('PUT /merge', { status: 405, message: 'Not allowed', times: Infinity })
  for (const pull of [unjudged, refused]) {
    await pull.approve('rita')
    await pull.status()
  }
  await open('labelled', {}, { label: 'needs-human-review' })
  await open('red', {}, { ci: 'red' })
  await open('unreviewed', {})
  await open('building', { review: { approvals: 0 } }, { ci: 'pending' })

  const owen = await as('owen')
  const turn = async (actor) => titles(await owen.request(`/?actor=${actor}`))
  expect(await turn('owner')).toEqual(['unreviewable', 'unjudged', 'refused', 'labelled'])
  expect(await turn('author')).toEqual(['red'])
  expect(await turn('reviewer')).toEqual(['unreviewed'])
  expect(await turn('machine')).toEqual(['building'])
  const home = await owen.request('/?actor=all')
  expect(home.text).toContain('4 pull requests wait for an owner')
  expect(home.text).toContain('Not allowed')
  expect(hrefOf(home, 'Judge')).toBe(`${pathOf(unjudged)}?open=judge#decide`)
})

test('a row says why it waits and for how long, and leads to the open form', async () => {
  const pull = await decided()
  await pull.comment('rita', '/clearhead hold wait for the audit')
  await pull.until('escalated')
  await wait(119 * 60_000)
  const owen = await as('owen')
  const home = await owen.request('/')
  expect(home.text).toMatch(/rita's hold.* 1 h 59 min/)
  const { html } = await owen.request(hrefOf(home, 'Release'))
  expect(html).toMatch(/<details[^>]* open[^>]*><summary>Release/)
})

test('a long list is paged, and keeps its search from page to page', async () => {
  const repo = await world.repo({ policy: merging })
  for (let n = 1; n <= 28; n++) await (await repo.open({ title: `Work: n${n}` })).status()
  await decided({}, { title: 'Work: 100%', author: 'sam', ci: 'red' })
  const owen = await as('owen')
  const first = await owen.request('/?q=work%3A+N')
  const second = await owen.request(hrefOf(first, 'Next'))
  expect([...titles(first), ...titles(second)]).toEqual(
    Array.from({ length: 28 }, (_, i) => `n${i + 1}`),
  )
  expect(second.text).toContain('26 to 28 of 28')
  for (const query of ['q=%25', 'q=@SAM', 'state=blocked'])
    expect(titles(await owen.request(`/?${query}`))).toEqual(['100%'])
  expect(titles(await owen.request(`/?q=%237&repo=${repo.fullName}`))).toEqual(['n7'])
  expect(titles(await owen.request('/?actor=all&page=99'))).toHaveLength(4)
  expect(titles(await owen.request('/?sort=newest&actor=reviewer'))[0]).toBe('n28')

  const none = await owen.request(`/?${new URLSearchParams({ q: '"><b-search>', state: 'odd' })}`)
  expect(none.text).toContain('No open pull request matches')
  expect(none.text).toContain('"odd" is not a state')
  expect(none.html).toContain('value="&quot;&gt;&lt;b-search&gt;"')
})

test('a filter cannot reach a repository that the viewer cannot read', async () => {
  const { repo } = await decided({ private: true }, { title: 'Work: secret' })
  await decided()
  const stranger = await as('stranger')
  for (const path of [`/?repo=${repo.fullName}`, '/?q=secret', '/repos'])
    expect(titles(await stranger.request(path))).toEqual([])
  expect((await stranger.request('/repos')).text).not.toContain(repo.fullName)
})

test('each repository shows its mode, or that its policy is broken or missing', async () => {
  await world.repo({ owner: 'acme', name: 'sound', policy: merging })
  await world.repo({ owner: 'acme', name: 'child', policy: 'extends: acme/sound' })
  await world.repo({ owner: 'acme', name: 'broken', policy: 'mode: marge' })
  await world.repo({ owner: 'acme', name: 'bare' })
  const owen = await as('owen')
  const { text } = await owen.request('/repos')
  expect(text).toMatch(/acme\/sound Merge/)
  expect(text).toMatch(/acme\/child Merge/)
  expect(text).toMatch(/acme\/broken Broken policy/)
  expect(text).toMatch(/acme\/bare Observe 0 open, no policy file/)
  world.faults.fail('Policies')
  expect((await owen.request('/repos')).text).toMatch(/acme\/sound Mode unknown/)
})

test('a suspended App is called suspended, and a missing one can be installed', async () => {
  const owen = await as('owen')
  expect(hrefOf(await owen.request('/'), 'Install the App')).toMatch(/\/installations\/new$/)
  const { repo } = await decided()
  await repo.suspend()
  const home = await owen.request('/')
  expect(home.text).toContain('The App is suspended')
  expect(home.text).not.toContain('not installed')
  expect(hrefOf(home, 'Unsuspend')).toContain('/settings/installations/')
})

const mine = async (login) => titles(await (await as(login)).request('/'))

test('the inbox opens on what waits for the viewer, in each capacity', async () => {
  const scopes = [
    { name: 'db', when: { paths: ['db/**'] }, require: { from: ['owen', '@acme/data'] } },
  ]
  const repo = await world.repo({
    owner: 'acme',
    policy: { ...merging, scopes },
    teams: { data: ['dan', 'alice'], web: ['wen'] },
  })
  const open = (name, about = {}) => repo.open({ title: `Work: ${name}`, ci: 'green', ...about })
  const scoped = await open('scoped', { files: ['db/schema.sql'] })
  await (await open('asked')).requestReview('rita')
  await (await open('team')).requestReview('@acme/web')
  await open('anyone')
  await (await open('held')).comment('sam', '/clearhead hold')
  await (await open('labelled')).label('needs-human-review', 'lee')
  await open('red', { ci: 'red' })
  const objected = await open('objected')
  await objected.requestChanges('olga')
  await objected.push({ ci: 'green' })
  const owned = await decided({ codeOwners: ['cody'] }, { title: 'Work: owned' })
  await owned.approve('rita')
  await wait(60_000)

  const inboxes = {
    owen: ['anyone', 'held', 'labelled', 'scoped'],
    dan: ['scoped'],
    rita: ['asked'],
    wen: ['team'],
    sam: ['held'],
    lee: ['labelled'],
    olga: ['objected'],
    cody: ['owned'],
    alice: ['red'],
    stranger: [],
  }
  for (const [login, expected] of Object.entries(inboxes))
    expect(`${login}: ${(await mine(login)).sort()}`).toBe(`${login}: ${expected}`)
  expect((await owned.status()).next).toContain('GitHub has asked cody')

  await scoped.approve('dan')
  await scoped.until('merged')
  expect(await mine('dan')).toEqual([])
})

test('the owners are those whom the policy lists, and nobody sees what they cannot read', async () => {
  const policy = { ...merging, authority: { owners: ['@acme/leads'] } }
  const pull = await decided(
    { owner: 'acme', policy, private: true, teams: { leads: ['tess'] } },
    { title: 'Work: secret' },
  )
  await pull.comment('sam', '/clearhead hold')
  await pull.until('escalated')
  expect([await mine('tess'), await mine('owen'), await mine('sam')]).toEqual([
    ['secret'],
    [],
    ['secret'],
  ])
  pull.repo.state.roles.set('sam', 'none')
  expect(await mine('sam')).toEqual([])
})

test('the inbox asks GitHub only what the viewer can read', async () => {
  const { repo } = await decided()
  const owen = await as('owen')
  const before = world.requests.length
  expect((await owen.request('/')).text).toContain(repo.fullName)
  expect(world.requests.slice(before)).toHaveLength(1)
})

test('a search ignores case in any script, and finds a pull request by its full name', async () => {
  const french = await decided({ owner: 'acme' }, { title: 'Work: one ÉCHEC ΟΔΟΣ Ошибка' })
  const other = await decided({ owner: 'zeta' }, { title: 'Work: two échec οδος' })
  const owen = await as('owen')
  const found = async (q) => titles(await owen.request(`/?${new URLSearchParams({ q })}`))
  for (const q of ['échec', 'Échec', 'οδος', 'ΟΔΟΣ']) expect(await found(q)).toEqual(['one', 'two'])
  for (const q of ['оШИБКА', `${french.repo.fullName.toUpperCase()}#1`])
    expect(await found(q)).toEqual(['one'])
  const narrowed = await owen.request(`/?repo=${french.repo.fullName}`)
  expect(titles(narrowed)).toEqual(['one'])
  expect(narrowed.html).toContain(`<option>${other.repo.fullName}</option>`)
})

test('a repository in which nothing can merge comes first, with the cause', async () => {
  await decided({ owner: 'acme', name: 'fine' })
  const policy = { ...merging, review: { reviewers: ['@acme/gone'] } }
  await decided({ owner: 'acme', name: 'stuck', policy })
  const owen = await as('owen')
  const cause = 'The policy names the team @acme/gone'
  expect((await owen.request('/repos')).text).toMatch(
    new RegExp(`acme/stuck Held up ${cause}.*acme/fine Merge`),
  )
  const { text } = await owen.request('/?repo=acme/stuck')
  expect(text).toMatch(new RegExp(`acme/stuck : ${cause}.*#1 by alice ${cause}.*See details`))
})

test('a long inbox is counted only so far, and every row of it can be reached', async () => {
  for (let n = 0; n < 6; n++) await decided({}, { title: `Work: r${n}` })
  await multiply(worker, 19)
  const owen = await as('owen')
  let page = await owen.request('/')
  expect(page.text).toContain('Over 100 pull requests wait for you')
  const links = []
  for (;;) {
    links.push(...page.html.match(/(?<=class="title" href=")[^"]+/g))
    if (!hrefOf(page, 'Next')) break
    page = await owen.request(hrefOf(page, 'Next'))
  }
  expect([links.length, new Set(links).size]).toEqual([120, 120])
})
