/** A repository's page: its checklist, comparison, audit and plots. */
import { expect, test } from 'vitest'
import { decode } from './client.ts'
import { merging, useSite } from './site.ts'

const { world, as, decided, now, wait } = useSite()
const pageOf = async (repo, query = '') =>
  (await as('owen')).request(`/repos/${repo.fullName}${query}`)
const nextStep = ({ html }) => decode(/<li[^>]*class="step next".*?<\/li>/.exec(html)?.[0] ?? '')

test('the checklist leads from no policy to merge mode, with a link at each step', async () => {
  const repo = await world.repo()
  const first = await pageOf(repo)
  expect(first.text).toContain('.github/clearhead.yml is missing')
  expect(nextStep(first)).toContain('/new/main?filename=.github%2Fclearhead.yml')

  await repo.setPolicy({ mode: 'observe' })
  expect(nextStep(await pageOf(repo))).toContain('href="#history"')
  const pull = await repo.open({ ci: 'green' })
  await pull.merge('owen')
  await pull.status()
  expect(nextStep(await pageOf(repo))).toMatch(/mode: check.*\/edit\/main\/.github\/clearhead.yml/)

  await repo.setPolicy({ mode: 'check' })
  expect(nextStep(await pageOf(repo))).toContain('/settings/rules')
  await repo.setRules({ required: [{ name: 'clearhead', app: 'clearhead' }] })
  expect(nextStep(await pageOf(repo))).toContain('mode: merge')
  await repo.setPolicy({ mode: 'merge', merge: { audited_decisions: 2 } })
  expect(nextStep(await pageOf(repo))).toContain('0 of 2')
  await repo.setPolicy(merging)
  expect((await pageOf(repo)).text).toContain('Every step is done')
})

test("the doctor's fixes link to the place on GitHub", async () => {
  const { html } = await pageOf(await world.repo({ policy: merging }))
  expect(html.split('>Doctor<')[1]).toMatch(/href="https:[^"]*\/settings\/rules"/)
})

test('in observe mode the page compares its decisions with what people did', async () => {
  const repo = await world.repo({ policy: { merge: { settle_seconds: 0 } } })
  const open = async (approved) => {
    const pull = await repo.open({ ci: 'green' })
    if (approved) await pull.approve('rita')
    await pull.status()
    await world.tick()
    return pull
  }
  const [agreed, unreviewed, dropped] = [await open(true), await open(false), await open(true)]
  await agreed.merge('owen')
  await unreviewed.merge('owen')
  await dropped.close()
  for (const pull of [agreed, unreviewed, dropped]) await pull.status()
  const { text } = await pageOf(repo)
  expect(text).toContain('People merged 1 1 People closed 1 0')
  expect(text).toMatch(/Would have held #2/)
  expect(text).not.toContain('Around')

  await repo.setPolicy(merging)
  expect((await pageOf(repo)).text).toMatch(/Would have held #2/)
})

test('the mode is unknown while the policy cannot be read', async () => {
  const repo = await world.repo({ policy: merging })
  repo.faults.fail('Policy')
  const unread = await pageOf(repo)
  const neverValid = await pageOf(await world.repo({ policy: 'mode: marge' }))
  for (const { text } of [unread, neverValid]) {
    expect(text).toContain('The mode is unknown')
    expect(text).not.toContain('Current mode')
  }
})

test('the summary of the policy has its checks, description rules and updates', async () => {
  const policy = {
    ci: { required: ['lint-all'] },
    body: { require_agent: true, require_sections: ['Risks'] },
    dependabot: { auto: ['patch'] },
  }
  const [summary] = (await pageOf(await world.repo({ policy }))).text.split('Every setting')
  for (const words of ['lint-all', 'Authoring-Agent', 'Risks', 'patch'])
    expect(summary).toContain(words)
})

test('the audit says since when it has watched', async () => {
  const { text } = await pageOf(await world.repo({ policy: merging }))
  const day = new Date(now()).toISOString().slice(0, 10)
  expect(text).toContain(`No merge since ${day}`)
})

test('an overridden merge shows who overrode it, why, and its commit', async () => {
  const pull = await decided()
  await pull.comment('owen', `/clearhead override ${pull.sha} the shop is down`)
  await pull.until('merged')
  await pull.status()
  const { text, html } = await pageOf(pull.repo)
  expect(text).toContain('owen overrode it: the shop is down')
  expect(html).toContain(`/commit/${pull.merges[0].commit}"`)
  expect(html).toContain('href="?days=7#history"')
})

test('a new grant shows its whole length', async () => {
  const pull = await decided()
  await pull.comment('owen', '/clearhead delegate @rita rounds=1 hours=4')
  await pull.status()
  expect((await pageOf(pull.repo)).text).toContain('ends in 4 h')
})

test('the plots are SVG, and give the same figures as text', async () => {
  const repo = await world.repo({ policy: merging })
  for (const minutes of [30, 600]) {
    const pull = await repo.open({ ci: 'green' })
    await wait(minutes * 60_000)
    await pull.approve('rita')
    await pull.until('merged')
    await pull.status()
  }
  const { text, html } = await pageOf(repo, '?days=7')
  expect(html.match(/<svg class="plot"/g)).toHaveLength(3)
  expect(text).toMatch(/Merges by day 2 merges/)
  expect(text).toContain('Time to merge median 5 h 15 min')
  expect(text).toContain('approval 10 h 30 min 2 5 h 15 min')
})
