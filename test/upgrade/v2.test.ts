/** Today's code carries on from what the second release stored. The histories set each scene. */
import { beforeAll, describe, expect, test } from 'vitest'
import { treeId } from '../github/state/trees.ts'
import { eventually } from '../harness/pull.ts'
import { Client, hiddenFields, pathOf } from '../http/pages/client.ts'
import { testChainsCarryOn, testPullsCarryOn } from './carrying-on.ts'
import { command, expectHeld, expectMerged, PATIENCE, SEVERAL_WAITS } from './expectations.ts'
import { passesCi } from './histories/steps.ts'
import { testOldData } from './old-data.ts'
import { useUpgraded } from './upgraded.ts'

const upgraded = useUpgraded('v2')
const { fixture, world, worker, receiver, api, repoOf, pullOf } = upgraded

const signIn = (login: string) => new Client({ world, worker }).signIn(login)
const basePage = (history: string) => `/repos/${repoOf(history).fullName}/bases/main`
const doctorProblems = async () => (await api('held', 'doctor')).problems.map(({ id }) => id)

async function unfreezeByApi(history: string) {
  const path = `/api/repos/${repoOf(history).fullName}/freezes/deploy`
  expect((await worker.api(path, { method: 'DELETE' })).ok).toBe(true)
}

const landingOrder = ({ pulls }) =>
  pulls
    .filter(({ merges }) => merges.length > 0)
    .sort((a, b) => a.merges[0].id - b.merges[0].id)
    .map(({ number }) => number)

/** The notifications of one kind about one history. */
const about = (notifications, history: string, wanted: string) =>
  notifications.filter(({ repo, event }) => repo === repoOf(history).fullName && event === wanted)

/** The receiver gets what it refused before the upgrade, under the same id. */
async function expectDelivered(history: string, event: string) {
  const [{ delivered, ...refused }] = about(fixture.outside.notifications, history, event)
  expect(delivered).toBe(false)
  await eventually(() => about(receiver.heard, history, event).length > 0)
  expect(about(receiver.heard, history, event)).toMatchObject([refused])
}

describe.concurrent('before any new pass', () => {
  testOldData(upgraded)

  test('every base has the freezes, health, setbacks and update turn that it had', async () => {
    for (const [name, { base }] of Object.entries(fixture.answers)) {
      const { freezes, health, update_turn, titles } = base
      const set_aside = base.set_aside.map(({ number, sha, code }) => ({ number, sha, code }))
      const kept = { freezes, health, update_turn, set_aside, titles }
      expect(await api(name, 'bases/main'), name).toMatchObject(kept)
    }
  })

  test('the pages show what the bases and the pull requests wait for', async () => {
    const owen = await signIn('owen')
    for (const [path, shown] of [
      [basePage('frozen-comment'), /will.*The release is being cut/],
      [basePage('frozen-page'), /will.*An incident is open/],
      [basePage('frozen-api'), /deploy.*Deploying/],
      [basePage('red'), /Red.*ci/],
      [basePage('update-turn'), /#1.*#2/],
      [basePage('train-running'), /#1.*#2.*#3/],
      [basePage('train-halving'), /#1.*#2.*#3.*#4/],
      [basePage('train-landing'), /#3/],
      [basePage('train-blamed'), /#1.*failed/],
      [pathOf(pullOf('inherited', 2)), /hold.*#1/],
      [pathOf(pullOf('scoped')), /risky/],
    ]) {
      expect(await owen.request(path), path).toMatchObject({
        status: 200,
        text: expect.stringMatching(shown),
      })
    }
  })

  test('a session goes on, and one that was signed out of stays ended', async () => {
    const statusWith = async (cookie: string) =>
      (await worker.fetch(pathOf(pullOf('sessions')), { headers: { cookie } })).status
    expect(await statusWith(fixture.outside.cookies.live)).toBe(200)
    expect(await statusWith(fixture.outside.cookies.ended)).toBe(401)
  })

  test('the doctor knows that the last notification failed', async () => {
    expect(await doctorProblems()).toContain('notify-failing')
  })

  test('the last run of the cron is known', async () => {
    const { cron } = await (await worker.fetch('/health')).json()
    expect(Date.parse(cron.finished_at)).toBeLessThan(fixture.release.frozenAt)
  })
})

describe('once the alarms run', SEVERAL_WAITS, () => {
  beforeAll(async () => {
    for (const name of Object.keys(fixture.answers).filter((name) => name.startsWith('train-')))
      repoOf(name).runCi({ passes: passesCi, pulls: false, branches: ['clearhead/train/**'] })
    // After a squash, only a simulator that compares trees gives Git's diff.
    for (const name of ['parent-open', 'parent-merged']) repoOf(name).state.quirks.conflicts = true
    await upgraded.startAlarms()
  })

  describe.concurrent('each history carries on', () => {
    describe('the train', () => {
      /** Finishes the runs that were going at the freeze. Later ones finish by themselves. */
      async function finishOldRuns(repo) {
        const old = repo.state.checkRuns.filter(
          ({ suite, conclusion }) => !conclusion && suite.branch?.startsWith('clearhead/'),
        )
        expect(old).not.toEqual([])
        for (const { suite, name } of old) {
          const colour = passesCi(world.hub.commits.get(suite.sha).tree) ? 'green' : 'red'
          await repo.checkRun(suite.sha, name, colour, { event: 'push', branch: suite.branch })
        }
      }

      /** These merge in order, once each, on a tree that passed. No branch of the train remains. */
      async function expectLanded(repo, numbers: number[]) {
        for (const number of numbers) await expectMerged(repo.pulls[number - 1])
        expect(landingOrder(repo)).toEqual(numbers)
        for (const { number, mergeCalls } of repo.pulls)
          expect(mergeCalls).toHaveLength(numbers.includes(number) ? 1 : 0)
        const passed = repo.state.checkRuns
          .filter(({ name, conclusion }) => name === 'ci' && conclusion === 'success')
          .map(({ suite }) => treeId(world.hub.commits.get(suite.sha).tree))
        expect(passed).toContain(treeId(repo.tip().tree))
        await eventually(
          () => ![...repo.state.branches.keys()].some((name) => name.startsWith('clearhead/')),
          PATIENCE,
        )
      }

      test('a run that was going lands its members, and the rest of the line follows', async () => {
        await expectHeld(pullOf('train-running'), 'base', 'wait')
        await finishOldRuns(repoOf('train-running'))
        await expectLanded(repoOf('train-running'), [1, 2, 3])
      })

      test('a landing goes on, and each merge has one receipt', async () => {
        await expectLanded(repoOf('train-landing'), [1, 2, 3])
        const receipts = await api('train-landing', 'receipts')
        const merges = receipts.filter(({ kind }) => kind === 'merge')
        expect(merges.map(({ number }) => number).sort()).toEqual([1, 2, 3])
      })

      test('the search for a culprit blocks it, and lands the others', async () => {
        await finishOldRuns(repoOf('train-halving'))
        await pullOf('train-halving', 3).until('blocked', PATIENCE)
        await expectLanded(repoOf('train-halving'), [1, 2, 4])
      })

      test('a batch that passed waits for the freeze to end', async () => {
        const repo = repoOf('train-frozen')
        await expectHeld(repo.pulls[0], 'base', 'wait')
        await unfreezeByApi('train-frozen')
        await expectLanded(repo, [1, 2])
      })

      test('a member that was blamed stays blocked until it is fixed', async () => {
        const pull = pullOf('train-blamed')
        await expectHeld(pull, 'base')
        await pull.push({ ci: 'green', files: { 'broken.ts': null, 'mended.ts': 1 } })
        await world.tick()
        await pull.approve('rita')
        await expectLanded(pull.repo, [1])
      })

      test('a member rests until someone retries it', async () => {
        const pull = pullOf('train-resting')
        const { gates } = await pull.refresh()
        expect(gates).toContainEqual(expect.objectContaining({ code: 'train-cancelled' }))
        expect(await command(pull, 'will', 'retry')).toContain('Done')
        await expectLanded(pull.repo, [1])
      })
    })

    describe('a base', () => {
      test("a comment's freeze holds until its source lifts it", async () => {
        const pull = pullOf('frozen-comment')
        expect(await command(pull, 'rita', 'unfreeze')).toContain('Refused')
        await expectHeld(pull, 'base', 'wait')
        await command(pull, 'will', 'unfreeze')
        await expectMerged(pull)
      })

      test("a page's freeze holds until its source presses the button", async () => {
        const [pull, will] = [pullOf('frozen-page'), await signIn('will')]
        expect(await command(pull, 'will', 'unfreeze')).toContain('Refused')
        await expectHeld(pull, 'base', 'wait')
        const { html } = await will.request(basePage('frozen-page'))
        const forms = html.split('<form').map(hiddenFields)
        const unfreeze = forms.find((form) => form.command === 'unfreeze')
        await will.post(basePage('frozen-page'), unfreeze)
        await expectMerged(pull)
      })

      test.for([
        ['frozen-api', [1]],
        ['priority', [3, 1, 2]],
      ])('%s holds until its key is deleted, and lands in order', async ([name, order]) => {
        const repo = repoOf(name)
        for (const pull of repo.pulls) await expectHeld(pull, 'base', 'wait')
        await unfreezeByApi(name)
        for (const pull of repo.pulls) await expectMerged(pull)
        expect(landingOrder(repo)).toEqual(order)
      })

      test('a red base holds until it is mended, and each change is told once', async () => {
        const pull = pullOf('red')
        await expectHeld(pull, 'base', 'wait')
        await expectDelivered('red', 'base-red')
        const sha = await pull.repo.push({ files: { 'broken.ts': null } })
        await pull.repo.checkRun(sha, 'ci', 'green', { event: 'push', branch: 'main' })
        await expectMerged(pull)
        await eventually(() => about(receiver.heard, 'red', 'base-green').length === 1)
        expect(about(receiver.heard, 'red', 'base-red')).toHaveLength(1)
      })

      test("a dependency's merge wakes what depends on it", async () => {
        const [first, second] = repoOf('depends-on').pulls
        expect(second.mergeCalls).toEqual([])
        await first.approve('rita')
        await expectMerged(second)
        expect(landingOrder(first.repo)).toEqual([1, 2])
      })
    })

    describe('pull requests', () => {
      testPullsCarryOn(upgraded)

      test.for(['thawed', 'quota-low'])(
        "%s, which waited on its installation's object, merges with no further webhook",
        (name) => expectMerged(pullOf(name)),
      )

      test.for([
        ['scoped', 'approval', (pull) => pull.approve('tom')],
        ['finding-fixed', 'approval', (pull) => pull.approve('tom')],
        ['resolve-fixed', 'approval', (pull) => pull.approve('tom')],
        ['same-files', 'ci', (pull) => pull.ci('green')],
      ])('%s waits for the %s gate, and needs nothing else', async ([name, gate, supply]) => {
        const pull = pullOf(name)
        await expectHeld(pull, gate, 'wait')
        await supply(pull)
        await expectMerged(pull)
      })

      test('inherited obstacles stand until an owner releases them', async () => {
        const pull = pullOf('inherited', 2)
        for (const gate of ['hold', 'labels', 'approval', 'findings']) await expectHeld(pull, gate)
        await world.tick()
        await command(pull, 'owen', 'release')
        await expectMerged(pull)
      })

      test("the fixer's call still counts, so the next failure goes to an owner", async () => {
        const pull = pullOf('fixer-called')
        await expectHeld(pull, 'ci')
        await pull.push({ ci: 'red', by: 'fixer[bot]' })
        await pull.until(({ head, actor }) => head.sha === pull.sha && actor === 'owner')
        expect(pull.repo.writes.filter(({ path }) => path.endsWith('/dispatches'))).toEqual([])
      })

      test.for(['parent-open', 'parent-merged'])(
        'the child in %s follows its parent into the default branch',
        async (name) => {
          const [parent, child] = repoOf(name).pulls
          expect(await child.refresh()).toMatchObject({ problem: null })
          if (name === 'parent-open') await parent.approve('rita')
          await expectMerged(parent)
          // Clearhead moves the base and updates the branch. A push before that would need a rebase.
          await eventually(() => child.heads.at(-1).cause === 'update-branch', PATIENCE)
          expect(child.state.base).toBe('main')
          await world.tick()
          await child.ci('green')
          await child.approve('rita')
          await expectMerged(child)
          expect(child.repo.tip().tree.has(`src/${child.branch}.ts`)).toBe(true)
        },
      )

      test('a notification that was refused is delivered, and the doctor is content', async () => {
        await expectDelivered('unnotified', 'needs-owner')
        await eventually(async () => !(await doctorProblems()).includes('notify-failing'))
      })
    })
  })

  test('no notification that was delivered is sent again', () => {
    const delivered = fixture.outside.notifications.filter(({ delivered }) => delivered)
    const ids = delivered.map(({ id }) => id)
    expect(receiver.heard.filter(({ id }) => ids.includes(id))).toEqual([])
    expect(about(delivered, 'held', 'needs-owner')).toHaveLength(1)
    expect(about(receiver.heard, 'held', 'needs-owner')).toEqual([])
  })

  testChainsCarryOn(upgraded)
})
