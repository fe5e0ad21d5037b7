// Each guide is played from its first policy to its first merge, with the policy that it produces.
// The guide for one developer is played as a whole night, in test/night.
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { useOffline } from '../cli/offline.ts'
import { expectHeld, expectMerged } from '../e2e/support.ts'
import { useVirtualClearhead } from '../harness/virtual/index.ts'
import { Client } from '../http/pages/client.ts'

const POLICY = '.github/clearhead.yml'
const site = useVirtualClearhead()
const offline = await useOffline()

/** What `policy init` writes in a repository with one approved merge. */
async function initial(template) {
  const { clearhead, cwd, merged } = await offline.setUp()
  await merged()
  await clearhead(`policy init ${template}`)
  return readFileSync(`${cwd}/${POLICY}`, 'utf8')
}
const detected = await initial('detect')

async function pressApprove(pull) {
  const owen = await new Client(site).signIn('owen')
  await owen.press(pull, (await owen.open(pull)).forms.approve)
}

/** The admin requires the check, proposes `merge` mode, and merges that by hand once `clear` is done. */
async function turnOn(first, clear, mode = 'mode: merge') {
  const repo = await site.world.repo({ policy: first.replace('mode: observe', 'mode: check') })
  await repo.setRules({ required: ['ci', { name: 'clearhead', app: 'clearhead' }] })
  const policy = first.replace(/^mode: observe.*/m, mode)
  const pull = await repo.open({ author: 'owen', ci: 'green', files: { [POLICY]: policy } })
  await expectHeld(pull, 'approval', 'wait', /changes the policy file/)
  await expectHeld(pull, 'external-review', 'wait')
  await clear(pull)
  await pull.until('cleared')
  await site.wait(60_000)
  expect(pull.check.conclusion).toBe('success')
  expect(pull.mergeCalls).toEqual([])
  await pull.merge('owen')
  return repo
}

test('a team merges what is approved and labelled, and nothing else', async () => {
  const guide = readFileSync(new URL('../../docs/guides/team.md', import.meta.url), 'utf8')
  const rules = /```yaml\n([^`]*)```/.exec(guide)[1].replace(/^ {3}/gm, '')
  const repo = await turnOn(detected, (pull) => pull.approve('rita'), rules)
  const plain = await repo.open({ ci: 'green' })
  const pull = await repo.open({ ci: 'green', label: 'automerge' })
  await plain.approve('rita')
  await expectHeld(pull, 'approval', 'wait')
  await pull.approve('rita')
  await expectMerged(pull, { timeout: 60_000 })
  await plain.until('cleared')
  expect(plain.mergeCalls).toEqual([])
})

test("the team guide's rules merge what the Renovate recipe clears", async () => {
  const yamlOf = (page, from = '') => {
    const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), 'utf8')
    return /```yaml\n([^`]*)```/.exec(text.slice(text.indexOf(from)))[1]
  }
  const policy =
    yamlOf('guides/team.md').replace(/^ {3}/gm, '') + yamlOf('policy.md', '### Renovate')
  const repo = await site.world.repo({ policy, required: ['build'] })
  const files = { 'package-lock.json': '{}\n' }
  const pull = await repo.open({ author: 'renovate[bot]', files, ci: 'green' })
  await expectMerged(pull, { timeout: 60_000 })
})

test.each([
  ['another maintainer approves the policy', (pull) => pull.approve('rita')],
  ['its only maintainer presses Approve', pressApprove],
])('an open-source project merges from a fork after %s', async (_, clear) => {
  const repo = await turnOn(detected, clear)
  const pull = await repo.open({ author: 'stranger', fork: true, ci: 'green' })
  await expectHeld(pull, 'approval', 'wait', /no write access/)
  await pull.approve('owen')
  await expectMerged(pull, { timeout: 60_000 })
})
