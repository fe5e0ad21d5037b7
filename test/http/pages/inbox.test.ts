/** The first page: whose turn it is, and the state of each repository. */
import { expect, test } from 'vitest'
import { decode, pathOf } from './client.ts'
import { merging, useSite } from './site.ts'

const { world, as, decided, wait } = useSite()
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
  const home = await owen.request('/')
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
  expect(titles(await owen.request('/?page=99'))).toHaveLength(4)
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
  const { text } = await owen.request('/')
  expect(text).toMatch(/acme\/sound Merge/)
  expect(text).toMatch(/acme\/child Merge/)
  expect(text).toMatch(/acme\/broken Broken policy/)
  expect(text).toMatch(/acme\/bare Observe 0 open, no policy file/)
  world.faults.fail('Policies')
  expect((await owen.request('/')).text).toMatch(/acme\/sound Mode unknown/)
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
