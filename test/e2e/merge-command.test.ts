/** `/clearhead merge` and the Merge button ask for a merge that the policy leaves to a person. */
import { describe, expect, test } from 'vitest'
import { Client } from '../http/pages/client.ts'
import { CI_TAKES, passes, tipPassedOnTrain, trainRuns } from './base/support.ts'
import { MINUTE, useStories } from './evidence/support.ts'
import { command, merging } from './support.ts'

const stage = useStories()
const { world, tick, wait, held, merged, press } = stage

const RULES = { merge: { rules: [{ name: 'asked for', labels: ['automerge'] }] } }
const MANUAL = { scopes: [{ name: 'all', require: { manual_merge: true } }] }
const AUDITED = { merge: { audited_decisions: 5 } }
const UNREVIEWED = { ...RULES, review: { approvals: 0 } }

async function opened(policy: object = RULES, repoOptions = {}, pullOptions = {}) {
  const repo = await world.repo({ policy: merging(policy), ...repoOptions })
  const pull = await repo.open({ ci: 'green', ...pullOptions })
  await tick()
  return pull
}

async function approved(...options: Parameters<typeof opened>) {
  const pull = await opened(...options)
  await pull.approve('rita')
  await wait(MINUTE)
  return pull
}

async function unmerged(pull) {
  await wait(2 * MINUTE)
  expect(pull.mergeCalls).toEqual([])
}

const buttonsOf = async (pull, login) =>
  Object.keys((await (await new Client(stage).signIn(login)).open(pull)).forms)

describe('the comment', () => {
  test('merges what the rules left out, once a person has approved', async () => {
    const pull = await approved()
    await unmerged(pull)
    expect(await command(pull, 'alice', 'merge')).toMatch(/^Done/)
    await merged(pull)
  })

  test('counts only once a trusted person approves, even where no approval is needed', async () => {
    const pull = await opened(UNREVIEWED)
    expect(await command(pull, 'owen', 'merge')).toMatch(/^Done.*counts once a trusted person/)
    await unmerged(pull)
    await pull.approve('rita')
    await merged(pull)
  })

  test.each([
    ['manual_merge', MANUAL],
    ['audited_decisions', AUDITED],
    ['manual_merge beside merge.rules', { ...RULES, ...MANUAL }],
  ])('is refused under %s, where the button works', async (_, policy) => {
    const pull = await approved(policy)
    expect(await command(pull, 'owen', 'merge')).toMatch(/^Refused.*Use the Merge button/)
    await unmerged(pull)
    await press(pull, 'rita', 'merge')
    await merged(pull)
  })

  test('stops counting when the policy comes to need the button', async () => {
    const pull = await opened()
    await command(pull, 'rita', 'merge')
    await pull.repo.setPolicy(merging({ ...RULES, ...MANUAL }))
    await pull.approve('rita')
    await unmerged(pull)
  })

  test('is about the head that stood when it was written', async () => {
    const pull = await approved()
    pull.repo.faults.webhooks = 'hold'
    await pull.comment('rita', '/clearhead merge')
    await tick()
    await pull.push({ ci: 'green' })
    await tick()
    await pull.approve('rita')
    await pull.refresh()
    await unmerged(pull)
    expect(pull.botComments.join()).toMatch(/Refused.*has changed since then/)
  })

  test.each([
    ['an outsider', 'stranger', 'merge', RULES],
    ['a condition', 'rita', 'merge after Friday', RULES],
    ['check mode', 'rita', 'merge', { ...RULES, mode: 'check' }],
  ])('does nothing with %s', async (_, by, text, policy) => {
    const pull = await approved(policy)
    expect(await command(pull, by, text)).toMatch(/^Refused/)
    await unmerged(pull)
  })

  test('is refused from an App that wrote the change', async () => {
    const pull = await approved(RULES, {}, { author: 'renovate[bot]' })
    expect(await command(pull, 'renovate[bot]', 'merge')).toMatch(/^Refused.*write access/)
    await unmerged(pull)
  })

  test('is not kept in store while a rule matches', async () => {
    const pull = await opened(RULES, {}, { label: 'automerge' })
    expect(await command(pull, 'rita', 'merge')).toMatch(/^Refused.*already merges it/)
    await pull.unlabel('automerge', 'rita')
    await pull.approve('rita')
    await unmerged(pull)
  })
})

describe('a request', () => {
  test('is taken from the page of a pull request that the line has cleared', async () => {
    const pull = await approved({ ...MANUAL, merge: { priority_labels: ['hotfix'] } })
    expect(await press(pull, 'rita', 'merge')).toMatch(/Done: merge/)
    await merged(pull)
  })

  test('may come early, and waives no gate', async () => {
    const pull = await opened(MANUAL, {}, { ci: 'red' })
    await press(pull, 'alice', 'merge')
    await held(pull, 'ci')
    await pull.checkRun('ci', 'green')
    await held(pull, 'approval')
    await pull.approve('rita')
    await merged(pull)
  })

  test.each([
    ['a push', (pull) => pull.push({ ci: 'green' })],
    ['the loss of write access', (pull) => pull.repo.setPermission('alice', 'read')],
    [
      'a change of base',
      async (pull) => {
        await pull.repo.act(() => pull.repo.ensureBranch('dev'))
        await pull.retarget('dev')
        await tick()
        await pull.checkRun('ci', 'green', { newSuite: true })
      },
    ],
  ])('ends with %s', async (_, change) => {
    const pull = await opened(MANUAL, {}, { author: 'owen' })
    await press(pull, 'alice', 'merge')
    await tick()
    await change(pull)
    await tick()
    await pull.approve('rita')
    await unmerged(pull)
    expect((await pull.stored()).state).toBe('cleared')
  })

  test("survives Clearhead's own update of the branch", async () => {
    const policy = { ...MANUAL, merge: { update_branch: true } }
    const pull = await approved(policy, { strict: true })
    const first = pull.sha
    await pull.repo.push({ files: ['notes.md'] })
    await pull.refresh()
    await press(pull, 'rita', 'merge')
    await wait(MINUTE)
    expect(pull.sha).not.toBe(first)
    await pull.checkRun('ci', 'green')
    await merged(pull)
  })

  test.each([
    ['a ruleset restricts updates', { restrictPushes: true }, /restricts who may push/],
    ['classic protection may restrict them', { kind: 'classic' }, /hides who may push/],
  ])('needs an owner where %s', async (_, rules, why) => {
    const pull = await approved(RULES, rules)
    expect(await buttonsOf(pull, 'rita')).not.toContain('merge')
    expect(await buttonsOf(pull, 'owen')).toContain('merge')
    expect(await command(pull, 'rita', 'merge')).toMatch(why)
    await unmerged(pull)
    expect(await command(pull, 'owen', 'merge')).toMatch(/^Done/)
    await wait(MINUTE)
    expect(pull.mergeCalls).not.toEqual([])
  })
})

describe('with the train on', () => {
  const TRAIN = { merge: { ...RULES.merge, train: { enabled: true } } }

  test('it is not green until someone asks, and then it rides', async () => {
    const pull = await approved(TRAIN)
    const { repo } = pull
    repo.runCi({ passes, takesMs: CI_TAKES, pulls: false, branches: ['clearhead/**'] })
    await repo.push({ files: ['notes.md'] })
    const next = /comment "\/clearhead merge", or press Merge/
    await held(pull, 'base', { code: 'awaiting-merge-request', actor: 'owner', next })
    expect(trainRuns(repo)).toEqual([])
    await command(pull, 'alice', 'merge')
    await merged(pull, CI_TAKES + 2 * MINUTE)
    expect(tipPassedOnTrain(repo)).toBe(true)
  })

  test('the Retry button sends it to the train again after a failure', async () => {
    const pull = await approved(TRAIN, {}, { files: ['broken.ts'] })
    pull.repo.runCi({ passes, takesMs: MINUTE, pulls: false, branches: ['clearhead/**'] })
    await pull.repo.push({ files: ['notes.md'] })
    await press(pull, 'rita', 'merge')
    await wait(10 * MINUTE)
    expect(await press(pull, 'rita', 'retry')).toMatch(/Done: retry/)
  })

  test('it advises only the button where a comment would be refused', async () => {
    const pull = await approved({ ...TRAIN, ...MANUAL })
    await held(pull, 'base', { next: /^Someone with write access must press Merge/ })
  })

  test.each([
    ['write', null],
    [undefined, 'success'],
  ])('with Workflows: %s, the check of a change to a workflow is %s', async (level, conclusion) => {
    const repo = await world.repo({ policy: merging(TRAIN) })
    repo.installation.permissions.workflows = level
    const pull = await repo.open({ ci: 'green', files: ['.github/workflows/ci.yml'] })
    await pull.approve('rita')
    await unmerged(pull)
    expect(pull.check.conclusion === 'success' ? 'success' : null).toBe(conclusion)
    expect((await buttonsOf(pull, 'rita')).includes('merge')).toBe(!!level)
  })

  test('it turns green where GitHub prevents the train', async () => {
    const pull = await approved(TRAIN, { strict: true })
    await unmerged(pull)
    expect(pull.check.conclusion).toBe('success')
  })
})
