/** The page of a base branch, and its buttons. */
import { describe, expect, test } from 'vitest'
import { CI_TAKES, MINUTE, SECOND, useBase } from '../../e2e/base/support.ts'
import { command } from '../../e2e/support.ts'
import { costsOf } from '../costs.ts'
import { Client, hiddenFields } from './client.ts'

const site = useBase()
const { worker, wait, repoWith, cleared } = site
const as = (login) => new Client(site).signIn(login)
const pathOf = (repo, base = 'main') => `/repos/${repo.fullName}/bases/${encodeURIComponent(base)}`
const formsOn = ({ html }, name) =>
  html
    .split('<form')
    .map(hiddenFields)
    .filter((form) => form.command === name)
/** The key of a freeze that has ended starts with `~`. */
const frozenBy = async () =>
  (await worker.query(`select "by" from freezes where key < '~'`)).map(({ by }) => by)

async function press(client, path, fields) {
  const answer = await client.post(path, fields)
  return answer.status === 303 ? client.request(answer.location) : answer
}

describe('what it shows', () => {
  test("the batch with its CI and the line, and then each member's landing", async () => {
    const repo = await repoWith({
      pause_on_red: true,
      train: { enabled: true, batch: 2, parallel: 1 },
    })
    const titled = (title) => ({ title, files: [`${title}.ts`] })
    const [first] = await cleared(repo, titled('One'), titled('Two'), titled('Three'))
    const rita = await as('rita')
    expect((await rita.request(`/repos/${repo.fullName}`)).html).toContain(`"${pathOf(repo)}"`)
    const { text, html } = await rita.request(pathOf(repo))
    expect(text).toMatch(
      /Green.*Testing Run 1: #1 ?, #2 See its CI.*Waiting to land.*#1 One.*#2 Two.* 3 #3 Three/,
    )
    expect(html).toContain(`/commit/${repo.ciRuns.at(-1).sha}`)
    expect((await rita.open(first)).text).toMatch(/which holds #1 and #2\. See its CI/)
    const inbox = (await rita.request('/?actor=all')).text
    expect(inbox).toMatch(/which holds #1 and #2\. Wait for/)

    await wait(CI_TAKES + MINUTE)
    expect((await rita.request(pathOf(repo))).text).toMatch(/Recent runs.*Landed Run 1/)
    expect((await rita.open(first)).text).toContain('It landed in run 1, and left the tree')
  })

  test('who waits for a freeze, where the policy has no line', async () => {
    const repo = await repoWith({})
    const will = await as('will')
    await press(will, pathOf(repo), { command: 'freeze' })
    await cleared(repo, 'a.ts', 'b.ts')
    const { text } = await will.request(pathOf(repo))
    expect(text).toMatch(/The freeze holds #1 ?, #2/)
    expect(text).not.toContain('Nobody is in line')
  })

  test('no health where CI never ran, and no branch that nobody has seen', async () => {
    const repo = await repoWith({ pause_on_red: true }, { ci: { branches: [] } })
    await repo.open()
    await wait(MINUTE)
    const rita = await as('rita')
    const { text } = await rita.request(pathOf(repo))
    expect(text).toContain('CI has finished no required check')
    expect(text).not.toContain('Green')
    expect((await rita.request(pathOf(repo, 'invented'))).text).toContain(
      'has not checked that it exists',
    )
  })

  test('a red base, with the merges since it was green', async () => {
    const repo = await repoWith({ pause_on_red: true })
    await cleared(repo, { title: 'The culprit', files: ['broken.ts'] })
    await wait(CI_TAKES + MINUTE)
    const { text } = await (await as('rita')).request(pathOf(repo))
    expect(text).toMatch(/Red.*failed.*last green: #1 The culprit/)
    const above = (await (await as('rita')).request(`/repos/${repo.fullName}`)).text
    expect(above).toMatch(/main is red: ci failed\..*Checklist/)
  })

  test('who has the turn to update, and who is next', async () => {
    const repo = await repoWith({ update_branch: true }, { required: ['test'], strict: true })
    await cleared(repo, 'a.ts', 'b.ts')
    const { text } = await (await as('rita')).request(pathOf(repo))
    expect(text).toMatch(/Update turn.*#1 .*It has the turn.*Next: #2/)
  })

  test("users' text stays text", async () => {
    const markup = '"><script>alert(1)</script>'
    const base = `release/${markup}`
    const repo = await repoWith({ train: { enabled: true } })
    await repo.push({ branch: base })
    const rita = await as('rita')
    await press(rita, pathOf(repo, base), { command: 'freeze', reason: `reason${markup}` })
    const key = encodeURIComponent(`key${markup}`)
    await worker.api(`/api/repos/${repo.fullName}/freezes/${key}`, {
      method: 'PUT',
      body: JSON.stringify({ base }),
    })
    await cleared(repo, { files: ['a.ts'], title: `title${markup}` }, 'b.ts')
    const paths = [pathOf(repo, base), pathOf(repo), `/repos/${repo.fullName}`]
    const pages = await Promise.all(paths.map((path) => rita.request(path)))
    for (const { html } of pages) expect(html).not.toContain('<script')
    for (const lead of ['release/', 'reason', 'key']) expect(pages[0].text).toContain(lead + markup)
    expect(pages[1].text).toContain(`title${markup}`)
  })
})

describe('its buttons', () => {
  test('a writer stops landing, and lets it go on', async () => {
    const repo = await repoWith({})
    const will = await as('will')
    const frozen = await press(will, pathOf(repo), { command: 'freeze', reason: 'Release day' })
    expect(frozen.text).toMatch(/main is frozen\..*will Release day/)
    const [pull] = await cleared(repo, 'a.ts')
    expect(pull.merges).toEqual([])
    expect((await will.open(pull)).text).toContain('will or an owner must press Unfreeze')

    const [form] = formsOn(frozen, 'unfreeze')
    for (const _ of ['click', 'double click'])
      expect((await press(will, pathOf(repo), form)).text).toContain('main is no longer frozen.')
    await wait(20 * SECOND)
    expect(pull.merges).toHaveLength(1)
    expect(await worker.query("select seq from receipts where kind = 'freeze'")).toHaveLength(2)
  })

  test("only an owner lifts someone else's freeze, by the policy of this moment", async () => {
    const repo = await repoWith({}, { policy: { authority: { owners: ['owen', 'rita'] } } })
    await command(await repo.open(), 'will', 'freeze')
    await worker.api(`/api/repos/${repo.fullName}/freezes/deploy`, { method: 'PUT' })
    const [owen, rita, will] = [await as('owen'), await as('rita'), await as('will')]
    const [all, own, api] = formsOn(await rita.request(pathOf(repo)), 'unfreeze')
    expect(formsOn(await will.request(pathOf(repo)), 'unfreeze')).toEqual([own])

    await repo.quietly(() => repo.setPolicy({ mode: 'merge', authority: { owners: ['owen'] } }))
    for (const [client, form] of [
      [will, all],
      [will, api],
      [rita, own],
    ])
      expect((await press(client, pathOf(repo), form)).status).toBe(403)
    expect(await frozenBy()).toHaveLength(2)
    await press(owen, pathOf(repo), all)
    expect(await frozenBy()).toEqual([])
  })

  test('a press lifts only the freezes that the page showed', async () => {
    const repo = await repoWith({})
    const deploy = (method) => worker.api(`/api/repos/${repo.fullName}/freezes/deploy`, { method })
    const owen = await as('owen')
    await deploy('PUT')
    const [form] = formsOn(await owen.request(pathOf(repo)), 'unfreeze')
    await deploy('DELETE')
    await deploy('PUT')
    expect((await press(owen, pathOf(repo), form)).status).toBe(409)
    expect(await frozenBy()).toEqual(['deploy'])
  })

  test('a reader has none, and neither reading nor pressing costs anything', async () => {
    const repo = await repoWith({ pause_on_red: true }, { private: false })
    const stranger = await as('stranger')
    await wait(MINUTE)
    const before = costsOf(worker, repo)
    const page = await stranger.request(pathOf(repo, 'invented'))
    expect([page.status, formsOn(page, 'freeze')]).toEqual([200, []])
    expect((await press(stranger, pathOf(repo), { command: 'freeze' })).status).toBe(403)
    expect([costsOf(worker, repo), await frozenBy()]).toEqual([before, []])
  })

  test('a press from elsewhere, or for no branch, freezes nothing', async () => {
    const repo = await repoWith({}, { private: true })
    const [will, fields] = [await as('will'), { command: 'freeze', reason: 'Keep these words' }]
    const refused = [
      await will.post(pathOf(repo), fields, { origin: 'https://elsewhere.test' }),
      await new Client(site).post(pathOf(repo), fields),
      await (await as('stranger')).post(pathOf(repo), fields),
      await will.post(pathOf(repo), { command: 'melt' }),
      await will.post(pathOf(repo, 'mian'), fields),
    ]
    expect(refused.map(({ status }) => status)).toEqual([403, 401, 404, 400, 400])
    expect(refused.at(-1).html).toMatch(/has no branch mian.*value="Keep these words"/s)
    expect(await frozenBy()).toEqual([])
  })
})
