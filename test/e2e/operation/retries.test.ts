// GitHub never lets something finish. Clearhead must slow down, say why, and recover afterwards.
import { expect, test } from 'vitest'
import { MINUTE, useScene } from './scene.ts'
import { flood, merging } from './support.ts'

const start = useScene()
const forever = { times: Infinity }

/** After half an hour the status gives the cause, and the next half hour costs little. */
async function expectSlowAndVisible({ wait, requestsDuring }, pull, cause) {
  await wait(30 * MINUTE)
  const { problem, auto_merge } = await pull.stored()
  expect
    .soft(problem ?? (auto_merge.eligible ? 'Nothing is wrong.' : auto_merge.reason))
    .toMatch(cause)
  expect.soft(await requestsDuring(() => wait(30 * MINUTE))).toBeLessThan(100)
  expect(pull.merges).toEqual([])
}

test('the head moves during every read of several pages', async () => {
  const scene = await start({ policy: merging(), latency: 400 })
  const pull = await scene.open()
  await flood(pull, 150, () => pull.comment('will', 'Hello'))
  const heads = [pull.sha, await pull.quietly(() => pull.push({ ci: 'green' }))]
  // Only the head is changed, so that the timeline does not grow past its own limit.
  const move = () => {
    pull.state.head = scene.world.hub.commits.get(heads.find((sha) => sha !== pull.state.head.sha))
  }
  const stop = scene.repo.faults.after('Snapshot', move, forever)
  await pull.label('seen')
  await expectSlowAndVisible(scene, pull, /chang|mov/i)

  stop()
  await pull.push({ ci: 'green' })
  await scene.wait(MINUTE)
  await pull.approve()
  await scene.expectMerged(pull)
})

test('every merge is answered with "Base branch was modified"', async () => {
  const scene = await start({ policy: merging() })
  const message = 'Base branch was modified. Review and try the merge again.'
  const stop = scene.repo.faults.fail('PUT /merge', { status: 405, message, ...forever })
  const pull = await scene.open()
  await pull.approve()
  await expectSlowAndVisible(scene, pull, /Base branch was modified/)
  stop()
  await scene.expectMerged(pull, 20 * MINUTE)
})

test('every merge is answered with a 502 and does nothing', async () => {
  const scene = await start({ policy: merging() })
  const stop = scene.repo.faults.fail('PUT /merge', forever)
  const pull = await scene.open()
  await pull.approve()
  await expectSlowAndVisible(scene, pull, /merge/i)
  stop()
  await scene.expectMerged(pull, 20 * MINUTE)
})

test('an update of the branch is accepted and never happens', async () => {
  const scene = await start({ policy: merging({ update_branch: true }), strict: true })
  const accepted = () => Response.json({ message: 'Updating the branch.' }, { status: 202 })
  scene.repo.faults.before('PUT /update-branch', accepted, forever)
  const pull = await scene.open()
  await scene.repo.push()
  await pull.approve()
  await expectSlowAndVisible(scene, pull, /update/i)

  await pull.updateBranch({ ci: 'green' })
  await scene.wait(MINUTE)
  await pull.approve()
  await scene.expectMerged(pull)
})

test('an asynchronous merge stays pending', async () => {
  const scene = await start({ policy: merging(), quirks: { asyncMs: 70 * MINUTE } })
  const [pull] = await scene.repo.stack({ ci: 'green' }, { ci: 'green' })
  await scene.wait(MINUTE)
  await pull.approve()
  await expectSlowAndVisible(scene, pull, /merge/i)
  await scene.expectMerged(pull, 20 * MINUTE)
  expect(await pull.stored()).toMatchObject({ state: 'merged', problem: null })
})

test('mergeability stays unknown', async () => {
  const scene = await start({ policy: merging(), quirks: { unknownMs: 65 * MINUTE } })
  const pull = await scene.open()
  await pull.approve()
  await scene.wait(30 * MINUTE)
  expect(JSON.stringify((await pull.stored()).gates)).toContain('GitHub is still working out')
  expect(await scene.requestsDuring(() => scene.wait(30 * MINUTE))).toBeLessThan(75)
  await scene.expectMerged(pull, 70 * MINUTE)
})
