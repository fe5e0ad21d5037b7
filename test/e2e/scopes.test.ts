/** Scopes, CI patterns and titles, from the webhook to the merge. */
import { expect, test } from 'vitest'
import { dependabot } from '../harness/index.ts'
import { useSite } from '../http/pages/site.ts'
import { command, expectHeld, expectMerged, merging } from './support.ts'

const { world, worker, as } = useSite()

async function open(policy, options = {}, repoOptions = {}) {
  const repo = await world.repo({ policy: merging(policy), owner: 'acme', ...repoOptions })
  const pull = await repo.open({ ci: 'green', ...options })
  await world.tick()
  return pull
}

const billing = {
  name: 'billing',
  when: { paths: ['billing/**'] },
  require: { from: ['@acme/billing'] },
  method: 'merge',
}
const web = { name: 'web', when: { paths: ['web/**'] }, require: { from: ['@acme/web'] } }
const risky = { name: 'risky', when: { labels: ['risky'] }, require: { approvals: 2 } }
const teams = { billing: ['bill'] }

test('a scope awaits its team, explains itself everywhere, and merges by its own method', async () => {
  const pull = await open({ scopes: [web, billing] }, { files: ['billing/tax.ts'] }, { teams })
  await pull.approve('rita')
  await expectHeld(pull, 'approval', 'wait', /billing needs 1 approval from @acme\/billing/)
  const reason = 'Applies because billing/tax.ts is changed.'
  expect((await pull.status()).scopes).toMatchObject([{ name: 'billing', reason, method: 'merge' }])
  expect(pull.check.summary.replace(/[\\\u200b]/g, '')).toContain(`billing: ${reason}`)
  const page = await (await as('owen')).request(`/repos/${pull.repo.fullName}/pulls/${pull.number}`)
  expect(page.text).toContain(reason)

  await pull.approve('bill')
  await pull.until('merged')
  expect(pull.merges).toMatchObject([{ method: 'merge' }])
  expect(pull.repo.requests.filter(({ path }) => path.includes('/teams/web'))).toEqual([])
})

test('a team that cannot be read holds the pull requests that need it', async () => {
  const pull = await open({ scopes: [web] }, { files: ['web/a.ts'] })
  await pull.approve('rita')
  await expectHeld(pull, 'policy', 'fail', /@acme\/web/)
})

test("a scope's label outlasts the author's removal and a new pull request, until a release", async () => {
  const first = await open({ scopes: [risky] })
  await first.label('risky', 'rita')
  await first.unlabel('risky', 'alice')
  await first.close()
  await first.until('closed')
  const pull = await first.openAgain()
  await world.tick()
  await pull.approve('rita')
  await expectHeld(pull, 'approval', 'wait', /1 of 2/)
  expect((await pull.status()).scopes[0].reason).toContain(`#${first.number}`)
  await world.tick()
  await command(pull, 'owen', 'release')
  await expectMerged(pull)
})

test("a scope's label that the author renames still counts, though its webhook was lost", async () => {
  const pull = await open({ scopes: [risky] })
  await pull.quietly(() => pull.label('risky', 'rita'))
  await pull.refresh()
  await pull.repo.renameLabel('risky', 'fine', 'alice')
  await pull.approve('rita')
  await expectHeld(pull, 'approval', 'wait', /1 of 2/)
})

test("a waiver survives Clearhead's own update of the branch", async () => {
  const scopes = [{ when: { authors: ['renovate[bot]'] }, waive: ['approval'] }]
  const merge = { settle_seconds: 0, update_branch: true }
  const pull = await open(
    { scopes, merge },
    { author: 'renovate[bot]', ci: 'pending' },
    { strict: true },
  )
  const first = pull.sha
  await pull.repo.push({ files: ['other.ts'] })
  await pull.ci('green')
  await pull.until(({ head }) => head.sha !== first)
  await pull.ci('green')
  await pull.until('merged')
})

test('a label changes the method after GitHub has refused the first one', async () => {
  const scopes = [{ when: { labels: ['no-squash'] }, method: 'merge' }]
  const pull = await open({ scopes }, {}, { allowedMethods: ['merge'] })
  await pull.approve('rita')
  await pull.until(({ auto_merge }) => auto_merge.code === 'refused')
  await pull.label('no-squash')
  await pull.until('merged')
})

test('a check that matches a pattern wakes the pull request', async () => {
  const pull = await open({ ci: { required: ['test (*)'], if_present: ['web-*'] } })
  await pull.approve('rita')
  await pull.until('waiting')
  await pull.commitStatus('web-build', 'red')
  await pull.until('blocked', { timeout: 5000 })
  await pull.commitStatus('web-build', 'green')
  await pull.until('waiting', { timeout: 5000 })
  await pull.checkRun('test (linux)', 'green')
  await pull.until('merged', { timeout: 5000 })
})

test.each([{ required: ['test/*'] }, { required: ['test/a'], if_present: ['test/b'] }])(
  'under %j, the author cannot hide a red status by replacing it in another letter case',
  async (ci) => {
    const pull = await open({ ci })
    await pull.commitStatus('test/a', 'green')
    await pull.commitStatus('test/b', 'red')
    await world.tick()
    await pull.commitStatus('TEST/b', 'pending', { by: 'alice' })
    await pull.approve('rita')
    await expectHeld(pull, 'ci', 'wait', /TEST\/b/)
  },
)

test.each(['arrived', 'was lost'])(
  "a reviewer's label that the author renames makes no exception, if its webhook %s",
  async (webhook) => {
    const scopes = [{ unless: { labels: ['skip-e2e'] }, require: { checks: ['e2e'] } }]
    const pull = await open({ scopes })
    const label = () => pull.label('bug', 'rita')
    await (webhook === 'arrived' ? label() : pull.quietly(label))
    await pull.refresh()
    await pull.repo.renameLabel('bug', 'skip-e2e', 'alice')
    await pull.approve('rita')
    await expectHeld(pull, 'ci', 'wait', /e2e/)
  },
)

test('an edit of the title is noticed in both directions', async () => {
  const pull = await open({ mode: 'check', title: { block: ['WIP*'] } })
  await pull.approve('rita')
  await pull.until('cleared')
  await pull.editTitle('WIP: not yet')
  await pull.until('blocked', { timeout: 5000 })
  await pull.editTitle('Ready now')
  await pull.until('cleared', { timeout: 5000 })
})

test('simulate tries scopes on past decisions, and says which team it would need', async () => {
  const pull = await open({ mode: 'check' }, { files: ['billing/tax.ts'] })
  await pull.approve('rita')
  await pull.until('cleared')
  const simulate = async (scopes) => {
    const json = { policy: JSON.stringify(merging({ mode: 'check', scopes })) }
    const path = `/api/repos/${pull.repo.fullName}/simulate`
    return (await worker.api(path, { method: 'POST', json })).json()
  }
  const stricter = await simulate([web, { ...billing, require: { approvals: 2 } }])
  expect(stricter.lacking).toEqual([])
  expect(stricter.changed.map(({ would }) => [would.state, would.method])).toContainEqual([
    'waiting',
    'merge',
  ])
  expect((await simulate([billing])).lacking[0].needs).toEqual(['the members of @acme/billing'])
})

test('scopes that do not match cost no request', async () => {
  const cost = async (scopes) => {
    const pull = await open({ scopes }, {}, { owner: undefined })
    await pull.approve('rita')
    await pull.until('merged')
    return pull.repo.requests.length
  }
  expect(await cost([risky, web])).toBe(await cost([]))
})

test('a merge rule can pick the kinds of Dependabot update', async () => {
  const eligible = async (level) => {
    const merge = { rules: [{ updates: ['patch', 'minor'] }] }
    const pull = await open({ merge }, dependabot(level), { owner: undefined })
    await expectHeld(pull, 'approval', 'wait')
    return (await pull.status()).auto_merge.eligible
  }
  expect([await eligible('minor'), await eligible('major')]).toEqual([true, false])
})

test('a pull request that needs more teams than one invocation can read still merges', async () => {
  const names = Array.from({ length: 120 }, (_, n) => `team-${n}`)
  const scopes = names.map((name) => ({ require: { from: [`@acme/${name}`] } }))
  const teams = Object.fromEntries(names.map((name) => [name, ['rita']]))
  const pull = await open({ scopes }, {}, { teams })
  await pull.approve('rita')
  await pull.until('merged', { timeout: 120_000 })
})
