import { expect, test } from 'vitest'
import { moveBranch } from '../github/actions/branches.ts'
import { commitFiles } from '../github/tester/commits.ts'
import { POLICY_PATH, policyText } from '../github/tester/repo.ts'
import { useVirtualClearhead } from '../harness/virtual/index.ts'
import { expectMerged, merging } from './support.ts'

const { world, worker } = useVirtualClearhead()

const TYPO = 'mode: observe\nreveiw: {}\n'
const OBSERVE = 'mode: observe\n'
const OTHER_PATH = '.github/clearhead.yaml'

/** A repository whose stored policy merges, and which has no open pull request. */
async function afterOneMerge(options = {}) {
  const repo = await world.repo({ policy: merging(), ...options })
  const pull = await repo.open({ ci: 'green' })
  await pull.approve()
  await expectMerged(pull)
  return repo
}

async function openRepair(repo, files = {}) {
  const pull = await repo.open({
    ci: 'green',
    files: { [POLICY_PATH]: policyText(merging()), ...files },
  })
  await pull.approve()
  return pull
}

async function expectOnlyObserved(pull) {
  expect(await pull.status()).toMatchObject({ mode: 'observe', problem: null })
  expect([pull.mergeCalls, pull.check]).toEqual([[], undefined])
}

async function expectLeftToAPerson(pull) {
  const status = await pull.status()
  expect(status).toMatchObject({ state: 'cleared', auto_merge: { eligible: false } })
  expect(pull.mergeCalls).toEqual([])
}

/** Moves the default branch to new commits, one for each policy, in a single push. */
function pushOnto(repo, parent, policies) {
  const owen = world.account('owen')
  return repo.act(() => {
    const tip = policies.reduce(
      (commit, text) => commitFiles(repo.hub, commit, owen, { files: { [POLICY_PATH]: text } }),
      parent,
    )
    moveBranch(repo.hub, repo.state, 'main', tip, owen)
  })
}
const tipOf = (repo) => repo.state.branches.get('main')

test.each(
  Object.entries({
    'a change to observe': async (repo) => {
      await repo.setPolicy(OBSERVE)
      await repo.setPolicy(TYPO)
    },
    'a change to observe, another typo and other work': async (repo) => {
      await repo.setPolicy(OBSERVE)
      await repo.setPolicy('mode: obsreve')
      await repo.setPolicy(TYPO)
      await repo.push()
    },
    'deleting the file': async (repo) => {
      await repo.setPolicy(null)
      await repo.setPolicy(TYPO)
    },
    'observing under the other file name': async (repo) => {
      await repo.push({ files: { [POLICY_PATH]: null, [OTHER_PATH]: OBSERVE } })
      await repo.push({ files: { [POLICY_PATH]: TYPO, [OTHER_PATH]: null } })
    },
    'a change to observe that a force-push erased': async (repo) => {
      const before = tipOf(repo)
      await repo.setPolicy(OBSERVE)
      await pushOnto(repo, before, [TYPO])
    },
    'a commit that merges, but was never the tip': async (repo) => {
      await repo.setPolicy(OBSERVE)
      await pushOnto(repo, tipOf(repo), [policyText(merging()), TYPO])
    },
  }),
)('a typo after %s does not bring merging back', async (_, history) => {
  const repo = await afterOneMerge()
  await history(repo)
  await expectOnlyObserved(await openRepair(repo))
})

test('a first policy that is broken invents no mode', async () => {
  const [added, born] = await Promise.all([world.repo(), world.repo({ policy: TYPO })])
  await added.setPolicy(TYPO)
  for (const repo of [added, born]) {
    const pull = await repo.open({ ci: 'green' })
    await expectOnlyObserved(pull)
    expect(await pull.gate('policy')).toMatchObject({ status: 'fail' })
  }
})

test('a policy that no pull request ever met still merges its repair', async () => {
  const repo = await world.repo({ policy: merging() })
  await repo.push({ files: { [OTHER_PATH]: OBSERVE } })
  await expectMerged(await openRepair(repo, { [OTHER_PATH]: null }))
})

test('a broken parent is replaced by its own last valid version', async () => {
  const parent = await world.repo({ policy: merging() })
  const child = await afterOneMerge({ owner: parent.owner, policy: { extends: parent.fullName } })
  await parent.setPolicy(merging({ mode: 'observe' }))
  await parent.setPolicy(TYPO)
  const repair = await openRepair(child)
  // The parent is cached, so a check may appear first. It is read again before anything clears.
  expect(await repair.status()).toMatchObject({ mode: 'observe', state: 'cleared' })
  expect(repair.mergeCalls).toEqual([])
})

test('a parent that cannot be read leaves the repair to a person', async () => {
  const repo = await afterOneMerge()
  await repo.setPolicy({ extends: `${repo.owner}/gone` })
  await expectLeftToAPerson(await openRepair(repo))
})

test('nothing merges while GitHub has yet to list the push that broke it', async () => {
  const repo = await afterOneMerge()
  repo.quirks.activityLagMs = 600_000
  await repo.setPolicy(merging({ review: { max_rounds: 5 } }))
  await repo.setPolicy(TYPO)
  const other = await repo.open()
  expect((await other.gate('policy')).reason).toContain('cannot tell which policy')
  const repair = await openRepair(repo)
  await expectLeftToAPerson(repair)

  for (const push of repo.state.pushes) push.visibleAt = 0
  await repair.refresh()
  await expectMerged(repair)
})

test('the search gives up after ten versions, and then nothing merges', async () => {
  const repo = await afterOneMerge()
  for (let n = 0; n < 10; n++) await repo.setPolicy(`typo${n}: 1`)
  await expectLeftToAPerson(await openRepair(repo))
})

test('the history is not read for a valid file, and pull requests share it', async () => {
  const repo = await afterOneMerge()
  const searches = () => repo.requests.filter(({ operation }) => operation === 'PolicyIds').length
  expect(searches()).toBe(0)
  await repo.setPolicy(TYPO)
  await (await repo.open()).until('blocked')
  await (await repo.open()).status()
  const before = searches()
  await (await repo.open()).until('blocked')
  expect([before > 0, searches()]).toEqual([true, before])
})

test('the doctor judges by the policy before the typo', async () => {
  const repo = await afterOneMerge()
  await repo.setPolicy(merging({ authority: { allow_author: true } }))
  await repo.setPolicy(TYPO)
  const { problems } = await (await worker.api(`/api/repos/${repo.fullName}/doctor`)).json()
  expect(problems.map(({ id }) => id)).toEqual(expect.arrayContaining(['policy', 'allow-author']))
})

test("the doctor names other Apps, and links to an awaited bot's odd post", async () => {
  const repo = await world.repo({ policy: merging({ bots: { codex: { role: 'blocks' } } }) })
  const pull = await repo.open({ ci: 'green' })
  await world.tick()
  await pull.thread('lintwise[bot]', 'P1: This query can be injected.')
  await pull.comment('chatgpt-codex-connector[bot]', 'Here is a haiku about your branch.')
  await pull.status()
  const { problems } = await (await worker.api(`/api/repos/${repo.fullName}/doctor`)).json()
  const said = Object.fromEntries(problems.map(({ id, problem }) => [id, problem]))
  expect(said).toMatchObject({
    'other-apps': expect.stringContaining('lintwise[bot]'),
    unrecognised: expect.stringContaining(`/pull/${pull.number}#issuecomment-`),
  })
})
