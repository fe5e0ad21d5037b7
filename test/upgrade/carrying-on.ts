/** The tests of every release's data that run once the alarms do. The histories set each scene. */
import { expect, test } from 'vitest'
import { eventually } from '../harness/pull.ts'
import { command, expectHeld, expectMerged, PATIENCE } from './expectations.ts'
import { linesOf, type Upgraded } from './upgraded.ts'

export function testPullsCarryOn({ fixture, world, worker, api, repoOf, pullOf }: Upgraded) {
  test.for([
    ['held', 'hold'],
    ['label-removed', 'labels'],
    ['request-dismissed', 'approval'],
    ['finding-deleted', 'findings'],
    ['finding-resolved', 'findings'],
    ['admission-edited', 'body'],
    ['second-read', 'second-read'],
    ['mail-deleted-finding', 'findings'],
    ['pressed-hold', 'hold'],
  ])('%s fails the %s gate until an owner releases it', async ([name, gate]) => {
    const pull = pullOf(name)
    await expectHeld(pull, gate)
    await world.tick()
    await pull.comment('owen', '/clearhead release')
    await expectMerged(pull)
  })

  test.for([
    ['needs-approval', 'approval', 'wait', (pull) => pull.approve('rita')],
    ['stale-approval', 'approval', 'wait', (pull) => pull.approve('rita')],
    ['hold-released', 'approval', 'wait', (pull) => pull.approve('rita')],
    ['needs-ci', 'ci', 'wait', (pull) => pull.ci('green')],
    ['needs-codex', 'external-review', 'wait', (pull) => pull.codex.clean()],
    ['finding-open', 'findings', 'fail', (pull) => pull.resolve(pull.state.threads[0], 'rita')],
    ['finding-edited', 'findings', 'fail', (pull) => pull.resolve(pull.state.threads[0], 'rita')],
    [
      'retargeted',
      'approval',
      'wait',
      (pull) => pull.checkRun('ci', 'green', { newSuite: true }).then(() => pull.approve('rita')),
    ],
    ['fork', 'approval', 'wait', (pull) => pull.approve('rita')],
    ['dependabot', 'ci', 'wait', (pull) => pull.ci('green')],
    ['extends', 'labels', 'fail', (pull) => pull.unlabel('freeze', 'owen')],
    [
      'broken-policy',
      'policy',
      'fail',
      (pull) => pull.repo.setPolicy({ mode: 'merge', merge: { settle_seconds: 0 } }),
    ],
    [
      'override-waiting',
      'mergeable',
      'fail',
      (pull) => pull.conflict(false).then(() => pull.refresh()),
    ],
  ])('%s is held by the %s gate, and then merges', async ([name, gate, status, supply]) => {
    const pull = pullOf(name)
    await expectHeld(pull, gate, status)
    await supply(pull)
    await expectMerged(pull)
  })

  test('a change to the policy merges once a person approves it', async () => {
    const pull = pullOf('policy-change', 2)
    await expectHeld(pull, 'approval', 'wait')
    await pull.approve('rita')
    await expectMerged(pull)
  })

  test('a green check stays green, and no second comment is posted', async () => {
    const pull = pullOf('check-mode')
    const comments = pull.botComments.length
    expect(await pull.refresh()).toMatchObject({ state: 'cleared' })
    expect(pull.check.conclusion).toBe('success')
    expect(pull.botComments).toHaveLength(comments)
  })

  test('a review that was asked for is not asked for again', async () => {
    const pull = pullOf('codex-asked')
    await expectHeld(pull, 'external-review', 'wait')
    await pull.codex.clean()
    await expectMerged(pull)
    expect(pull.state.comments.filter(({ body }) => body === '@codex review')).toHaveLength(1)
  })

  test('a pull request in the merge queue keeps its place, and merges', async () => {
    const pull = pullOf('queued')
    await pull.refresh()
    await pull.groupCi('green')
    await pull.until('merged', PATIENCE)
    expect(pull.merges).toMatchObject([{ via: 'queue' }])
    expect(pull.mergeCalls).toHaveLength(1)
  })

  test('a hold stands when its pull request is reopened', async () => {
    const pull = pullOf('closed-held', 1)
    await pull.reopen()
    await pull.approve('tom')
    await expectHeld(pull, 'hold')
  })

  test("a new pull request from a closed one's branch inherits its hold", async () => {
    const { repo, branch, sha } = pullOf('closed-held', 2)
    const pull = await repo.open({ branch, head: sha })
    await pull.approve('tom')
    await pull.until(({ state }) => state !== 'waiting')
    await expectHeld(pull, 'hold')
  })

  test('a grant keeps its balance, and a revoked one stays revoked', async () => {
    const pull = pullOf('rounds')
    await expectHeld(pull, 'rounds')
    expect(await command(pull, 'eve', 'round Once more')).toContain('Refused')
    expect(await command(pull, 'dee', 'round Once more')).toContain('(1 left)')
    expect((await pull.status()).evidence.rounds.allowed).toBe(3)
    await pull.codex.clean()
    await expectMerged(pull)
  })

  test('a claim keeps its holder', async () => {
    const path = `/api/repos/${repoOf('claims').fullName}/claims/issue-42`
    const response = await worker.api(path, { method: 'PUT', json: { holder: 'agent-2' } })
    expect(response.status).toBe(409)
    expect(await response.json()).toMatchObject({ holder: 'agent-1' })
  })

  test.for(['intent-landed', 'intent-lagging'])(
    '%s is recorded as merged, with no second call',
    async (name) => {
      await expectMerged(pullOf(name))
      expect(pullOf(name).mergeCalls).toHaveLength(1)
      const receipts = await api(name, 'receipts')
      expect(receipts.filter(({ kind }) => kind === 'merge')).toHaveLength(1)
    },
  )

  test.for(['intent-lost', 'mail-approval', 'pressed-override'])(
    '%s merges with no further webhook',
    (name) => expectMerged(pullOf(name)),
  )

  test('those that took turns to update their branches merge in that order', async () => {
    const [first, second] = repoOf('update-turn').pulls
    // Format 1's turn is not kept, so the second may be updated both before and after the first merges.
    first.repo.runCi({ pulls: true, takesMs: 100 })
    await first.ci('green')
    await expectMerged(first)
    await eventually(() => second.heads.length >= 2, PATIENCE)
    await second.ci('green')
    await expectMerged(second)
  })

  test('finished pull requests stay as they were', async () => {
    for (const pull of [...repoOf('merged').pulls, pullOf('policy-change'), pullOf('closed')]) {
      const [{ state }, comments] = [await pull.stored(), pull.botComments]
      expect(await pull.refresh()).toMatchObject({ state, problem: null })
      expect(pull.botComments).toEqual(comments)
    }
    expect((await api('merged', 'audit')).counts).toEqual(fixture.answers.merged.audit.counts)
  })
}

/** Comes last, so that the other tests have added to the chains. */
export function testChainsCarryOn({ fixture, worker, cli, repoOf }: Upgraded) {
  test('after the cron, each chain verifies from its old receipts through its new ones', async () => {
    await worker.cron()
    expect(await (await worker.fetch('/health')).json()).toMatchObject({
      ok: true,
      cron: { failed: [] },
    })
    const verify = async ([name, { receipts }]) => {
      const { seq, hash } = linesOf(receipts).at(-1)
      const result = await cli(
        `receipts verify -R ${repoOf(name).fullName} --anchor ${seq}:${hash}`,
      )
      expect(result, name).toMatchObject({ ok: true })
      if (name === 'held') expect(result.receipts).toBeGreaterThan(seq)
    }
    await Promise.all(
      Object.entries(fixture.answers)
        .filter(([, { receipts }]) => receipts)
        .map(verify),
    )
  })
}
