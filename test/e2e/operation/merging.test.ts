import { describe, expect, test } from 'vitest'
import { eventually } from '../../harness/index.ts'
import type { WatchedPull } from '../../harness/pull.ts'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'
import { gateIs, gateOf, held, idle, merging, receiptsOf, saying, times } from './support.ts'

const { world, worker, tick, wait } = useVirtualClearhead()
const policy = merging()

describe('updating a branch', () => {
  const strict = { policy: merging({ update_branch: true }), strict: true }
  const updated = (pull: WatchedPull) => pull.heads.at(-1)?.cause === 'update-branch'

  /** Green and approved, but behind its base. */
  async function behind() {
    const repo = await world.repo(strict)
    const pull = await held(repo)
    await repo.push()
    await tick()
    return { repo, pull, old: pull.sha }
  }

  test('takes one pull request per base at a time, and each runs CI again', async () => {
    const repo = await world.repo(strict)
    const pulls = await Promise.all(times(3, () => held(repo)))
    await repo.push()
    await Promise.all(pulls.map((pull) => pull.unlabel('do-not-merge')))

    for (const _ of pulls) {
      const inTurn = () => pulls.filter((pull) => updated(pull) && !pull.merges[0])
      const pull = await eventually(() => inTurn()[0])
      await pull.until((now) => now.head.sha === pull.sha && gateIs('approval', 'pass')(now))
      expect(await pull.gate('ci')).toMatchObject({ status: 'wait' })
      expect(inTurn().map(({ number }) => number)).toEqual([pull.number])
      expect(pull.mergeCalls).toEqual([])
      await pull.ci('green')
      await pull.until('merged')
    }
    for (const pull of pulls) {
      expect(pull.heads).toHaveLength(2)
      expect(pull.merges).toMatchObject([{ sha: pull.sha }])
    }
  })

  test('passes the turn on when the updated head fails', async () => {
    const repo = await world.repo(strict)
    const [first, second] = await Promise.all([held(repo), held(repo)])
    await repo.push()
    await first.unlabel('do-not-merge')
    await eventually(() => updated(first))
    await second.unlabel('do-not-merge')
    await second.until(saying(/in its turn/))
    await first.ci('red')
    await eventually(() => updated(second))
    await second.ci('green')
    await second.until('merged')
    expect(first.mergeCalls).toEqual([])
  })

  test("carries no review across someone else's update", async () => {
    const { pull } = await behind()
    await pull.updateBranch({ by: 'alice', ci: 'green' })
    await pull.unlabel('do-not-merge')
    expect(await pull.gate('approval')).toMatchObject({ status: 'wait' })
    expect(pull.mergeCalls).toEqual([])
  })

  test('carries no review across an update that someone made in place of ours', async () => {
    const { repo, pull, old } = await behind()
    repo.faults.before('PUT /update-branch', () => pull.updateBranch({ by: 'alice', ci: 'green' }))
    await pull.unlabel('do-not-merge')
    await eventually(() => pull.sha !== old)
    expect(await pull.gate('approval')).toMatchObject({ status: 'wait' })
    expect(pull.mergeCalls).toEqual([])
  })

  test('carries no review across our own update if the diff changed', async () => {
    const { repo, pull, old } = await behind()
    const another = () => new Response('diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n+new\n')
    const ofNewHead = ({ path }: { path: string }) =>
      /\/compare\//.test(path) && !path.endsWith(old)
    repo.faults.after(ofNewHead, another, { times: Infinity })
    await pull.unlabel('do-not-merge')
    await eventually(() => updated(pull))
    await pull.ci('green')
    expect(await pull.gate('approval')).toMatchObject({ status: 'wait' })
    expect(pull.mergeCalls).toEqual([])
    await tick()
    await pull.approve('rita')
    await pull.until('merged')
  })

  test('is left to the author unless the policy asks for it', async () => {
    const repo = await world.repo({ policy, strict: true })
    const pull = await held(repo)
    await repo.push()
    await pull.unlabel('do-not-merge')
    expect(await pull.gate('mergeable')).toMatchObject({ status: 'fail' })
    expect(pull.heads).toHaveLength(1)
  })
})

describe('the merge queue', () => {
  const rules = { policy, required: ['ci', 'clearhead'] }
  const groupCheck = (pull: WatchedPull) => pull.repo.ownCheck(pull.groupSha)

  async function queued(repo: Parameters<typeof held>[0]) {
    const pull = await repo.open({ ci: 'green' })
    await pull.approve('rita')
    await eventually(() => groupCheck(pull)?.conclusion === 'success')
    return pull
  }

  test('gets a cleared pull request pinned to its head, and a check on the group', async () => {
    const pull = await queued(await world.repo({ ...rules, queue: true }))
    expect(JSON.stringify(pull.mergeCalls[0]?.body)).toContain(pull.sha)
    await pull.groupCi('green')
    await pull.until('merged')
    expect(pull.mergeCalls).toHaveLength(1)
    expect(pull.merges).toMatchObject([{ via: 'queue', sha: pull.sha }])
  })

  test('does not get a head that was pushed during the call', async () => {
    const repo = await world.repo({ ...rules, required: ['ci'], queue: true })
    const pull = await held(repo)
    repo.faults.before('Enqueue', () => pull.quietly(() => pull.push({ ci: 'green' })))
    await pull.unlabel('do-not-merge')
    await eventually(() => pull.mergeCalls[0])
    expect(pull.queued).toBe(false)
    expect(await pull.gate('approval')).toMatchObject({ status: 'wait' })
  })

  test('loses a pull request that is no longer cleared, and gets it back when it is', async () => {
    const pull = await queued(await world.repo({ ...rules, queue: true }))
    await pull.label('do-not-merge')
    await eventually(() => !pull.queued)
    await pull.unlabel('do-not-merge')
    await eventually(() => groupCheck(pull)?.conclusion === 'success')
    await pull.groupCi('green')
    await pull.until('merged')
    const actions = (await receiptsOf(worker, pull, 'action')).map(({ action }) => action)
    expect(actions).toEqual(['enqueue', 'dequeue', 'enqueue'])
  })

  test('gets no green check for a group that holds an uncleared pull request', async () => {
    const repo = await world.repo({ ...rules, policy: { ...policy, mode: 'check' }, queue: true })
    repo.setRules({ required: ['ci'], queue: 'HEADGREEN' })
    const [ahead, behind] = await Promise.all([held(repo), held(repo)])
    await behind.unlabel('do-not-merge')
    await behind.until('cleared')
    await ahead.enqueue()
    await behind.enqueue()
    const check = await eventually(() => groupCheck(behind))
    expect(check.conclusion).not.toBe('success')
    expect(`${check.title} ${check.summary}`).toContain(`#${ahead.number}`)

    await ahead.unlabel('do-not-merge')
    await eventually(() => groupCheck(behind)?.conclusion === 'success')
  })

  test('keeps a pull request whose group holds one that is being taken out', async () => {
    const repo = await world.repo({ ...rules, queue: true })
    const [ahead, behind] = [await queued(repo), await queued(repo)]
    repo.faults.before('Dequeue', async () => void (await behind.refresh()))
    await ahead.label('do-not-merge')
    await eventually(() => !ahead.queued)
    expect(behind.queued).toBe(true)
    await eventually(() => groupCheck(behind)?.conclusion === 'success')
    await behind.groupCi('green')
    await behind.until('merged')
    expect(ahead.merges).toEqual([])
  })

  test('is not offered a head again that it threw out', async () => {
    const pull = await queued(await world.repo({ ...rules, queue: true }))
    await pull.groupCi('red')
    await pull.until(saying(/taken out of the merge queue/))
    await pull.refresh()
    expect(pull.mergeCalls).toHaveLength(1)
  })
})

describe('a stack', () => {
  test('lands nothing over an uncleared pull request, and then each layer on its own evidence', async () => {
    const repo = await world.repo({ policy })
    const [bottom, top] = (await repo.stack({ ci: 'green' }, { ci: 'green' })) as [
      WatchedPull,
      WatchedPull,
    ]
    repo.setRules({ branch: bottom.branch, required: ['ci'] })
    await top.approve('rita')
    expect(await top.status()).toMatchObject({
      state: 'waiting',
      auto_merge: { eligible: false, reason: expect.stringContaining(`#${bottom.number}`) },
    })
    expect(top.mergeCalls).toEqual([])

    await tick()
    await bottom.approve('rita')
    await bottom.until('merged')
    // GitHub moves it to another base, and rebases it a moment later.
    await wait(60_000)
    await top.until(gateIs('approval', 'wait'))
    await top.approve('rita')
    await top.checkRun('ci', 'green', { newSuite: true })
    await top.until('merged')
    for (const { merges, sha } of [bottom, top]) {
      expect(merges).toMatchObject([{ via: 'merge-async', sha, base: 'main' }])
    }
  })
})

describe('a head that two pull requests share', () => {
  test.each(['cleared', 'closed'])('is not green until the other is %s', async (way) => {
    const repo = await world.repo({ policy, required: ['ci', 'clearhead'] })
    repo.setRules({ branch: 'release', required: ['ci', 'clearhead'] })
    const pull = await held(repo)
    await tick()
    const twin = await repo.open({ head: pull.sha, branch: 'twin', base: 'release' })
    await twin.until('blocked')
    await pull.unlabel('do-not-merge')
    expect(await pull.status()).toMatchObject({ state: 'cleared', auto_merge: { eligible: false } })
    await idle(repo, 500)
    expect(pull.check?.conclusion).not.toBe('success')
    expect(pull.mergeCalls).toEqual([])

    await tick()
    await (way === 'closed' ? twin.close() : twin.approve('rita'))
    if (way === 'cleared') await twin.checkRun('ci', 'green', { newSuite: true })
    await pull.until('merged')
    await twin.until(way === 'closed' ? 'closed' : 'merged')
  })
})

describe('a merge that is overtaken during the call', () => {
  test.each([
    ['a label', (pull: WatchedPull) => pull.label('do-not-merge'), 'labels'],
    ['a review', (pull: WatchedPull) => pull.requestChanges('sam'), 'approval'],
    ['a retarget', (pull: WatchedPull) => pull.retarget('release'), 'approval'],
  ])('by %s is recorded as raced, and says so once', async (_, overtake, gate) => {
    const repo = await world.repo({ policy })
    const pull = await repo.open({ ci: 'green' })
    repo.faults.before('PUT /merge', () => overtake(pull))
    await pull.approve('rita')
    const outcome = await eventually(async () => (await receiptsOf(worker, pull, 'outcome'))[0])
    expect(outcome.outcome).toBe('raced')
    expect(gateOf({ ...outcome, gates: outcome.failing }, gate)).toBeDefined()
    await pull.status()
    expect(pull.botComments.filter((body) => body.includes('raced'))).toHaveLength(1)
  })

  test('is not one whose label came afterwards', async () => {
    const repo = await world.repo({ policy })
    const pull = await repo.open({ ci: 'green' })
    repo.faults.after('PUT /merge', () => pull.label('do-not-merge'))
    await pull.approve('rita')
    const outcome = await eventually(async () => (await receiptsOf(worker, pull, 'outcome'))[0])
    expect(outcome.outcome).toBe('cleared')
  })
})
