/** Today's code carries on from what the first release stored. The histories set each scene. */
import { beforeAll, describe, expect, test } from 'vitest'
import { command as runCli } from '../cli/world.ts'
import { ROOT } from '../harness/bundle.ts'
import { eventually } from '../harness/pull.ts'
import { API_TOKEN } from '../harness/worker.ts'
import { Client, pathOf } from '../http/pages/client.ts'
import { hashMigrations } from './migrations.ts'
import { useUpgraded } from './upgraded.ts'

const { fixture, world, worker, repoOf, pullOf, startAlarms } = useUpgraded('v1')
const answers = Object.entries(fixture.answers)
const exports = answers.map(([name, { receipts }]) => [name, receipts]).filter(([, text]) => text)
const linesOf = (text: string) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))

async function api(history: string, route: string, init?) {
  const response = await worker.api(`/api/repos/${repoOf(history).fullName}/${route}`, init)
  const text = await response.text()
  expect(response.status, `${history}: ${route}: ${text}`).toBe(200)
  return route.startsWith('receipts') ? linesOf(text) : JSON.parse(text)
}

async function cli(line: string, input = '') {
  const env = { CLEARHEAD_URL: worker.url, CLEARHEAD_TOKEN: API_TOKEN }
  const { out, err } = await runCli(`${line} --json`, { cwd: ROOT, env, stdin: async () => input })
  expect(err).toBe('')
  return JSON.parse(out)
}

async function expectHeld(pull, id: string, status = 'fail') {
  const { gates, problem } = await pull.status()
  expect(problem).toBeNull()
  expect(gates.find((gate) => gate.id === id)).toMatchObject({ status })
  expect(pull.mergeCalls).toEqual([])
}

async function expectMerged(pull) {
  await pull.until('merged', { timeout: 20_000 })
  expect(pull.merges).toMatchObject([{ sha: pull.sha }])
}

/** Gives a command, and returns what Clearhead then posted. */
async function command(pull, login: string, text: string) {
  const before = pull.botComments.length
  await pull.comment(login, `/clearhead ${text}`)
  await pull.status()
  return pull.botComments.slice(before).join('\n')
}

test('released migrations are unchanged, and newer ones sort after them', () => {
  const released = Object.entries(fixture.release.migrations)
  expect(Object.entries(hashMigrations(ROOT)).slice(0, released.length)).toEqual(released)
})

describe.concurrent('before any new pass', () => {
  test('every stored status reads as it did', async () => {
    for (const [name, { statuses }] of answers) {
      for (const status of statuses) {
        expect(await api(name, `pulls/${status.number}`)).toMatchObject(status)
      }
    }
  })

  test.for(['merged', 'rounds', 'second-read'])(
    'audit and metrics count %s alike',
    async (name) => {
      const { audit, metrics } = fixture.answers[name]
      const { merges, counts, late_findings } = audit
      expect(await api(name, 'audit')).toMatchObject({ merges, counts, late_findings })
      const { pulls, rounds, stops, interventions, calibration, review_latency } = metrics
      // The first release gave the lower of the two middle values as the median.
      const { count, max, p90 } = review_latency
      const counted = {
        pulls,
        rounds,
        stops,
        interventions,
        calibration,
        review_latency: { count, max, p90 },
      }
      expect(await api(name, 'metrics')).toMatchObject(counted)
    },
  )

  test('the pages open', async () => {
    const owen = await new Client({ world, worker }).signIn('owen')
    const show = async (path: string) => {
      const { status, text } = await owen.request(path)
      expect(status, `${path}: ${text}`).toBe(200)
      return text
    }
    await show('/')
    for (const name of [
      'held',
      'rounds',
      'second-read',
      'merged',
      'broken-policy',
      'closed-held',
    ]) {
      expect(await show(`/repos/${repoOf(name).fullName}`)).toContain(name)
      for (const pull of repoOf(name).pulls) {
        expect(await show(pathOf(pull))).toContain(pull.state.title)
      }
    }
    expect(await show(pathOf(pullOf('held')))).toContain('Wait for the launch')
  })

  test('an old export verifies, and each decision in it replays', async () => {
    for (const [name, text] of exports) {
      expect(await cli('receipts verify -', text), name).toMatchObject({ ok: true })
      const { same, problems } = await cli('receipts replay -', text)
      // A reworded or stricter gate makes a decision come out differently, which is allowed.
      expect(problems.filter(({ result }) => result !== 'different')).toEqual([])
      const decisions = linesOf(text).filter(({ kind }) => kind === 'decision' || kind === 'merge')
      expect(same + problems.length, name).toBe(decisions.length)
    }
  })

  test('a proposed policy is tried on old decisions', async () => {
    const simulate = (name: string, policy: string) =>
      api(name, 'simulate', { method: 'POST', json: { policy } })
    const { changed } = await simulate('needs-approval', 'mode: merge\nreview: { approvals: 0 }')
    expect(changed.at(-1).gates).toContainEqual(
      expect.objectContaining({ id: 'approval', was: 'wait', would: 'pass' }),
    )
    for (const name of ['rounds', 'merged', 'policy-change', 'finding-deleted', 'update-turn']) {
      const { checked, lacking } = await simulate(name, 'mode: merge')
      expect(checked + lacking.length, name).toBeGreaterThan(0)
    }
  })
})

describe('once the alarms run', () => {
  beforeAll(startAlarms)

  describe.concurrent('pull requests', () => {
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
      ['retargeted', 'approval', 'wait', (pull) => pull.approve('rita')],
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
        (pull) => pull.conflict(false).then(() => pull.status()),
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
      expect(await pull.status()).toMatchObject({ state: 'cleared' })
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
      await pull.status()
      await pull.groupCi('green')
      await pull.until('merged')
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

    test("a pull request that an outsider's huge comments broke recovers and merges", async () => {
      const pull = pullOf('flooded')
      await pull.approve('rita')
      expect(await pull.status()).toMatchObject({ problem: null })
      await expectMerged(pull)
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

    test('the turn to update a branch is kept, and then passed on', async () => {
      const [first, second] = repoOf('update-turn').pulls
      await second.status()
      expect(second.heads).toHaveLength(1)
      await first.ci('green')
      await expectMerged(first)
      await eventually(() => second.heads.length === 2)
      await second.ci('green')
      await expectMerged(second)
    })

    test('finished pull requests stay as they were', async () => {
      for (const pull of [...repoOf('merged').pulls, pullOf('policy-change'), pullOf('closed')]) {
        const [{ state }, comments] = [await pull.stored(), pull.botComments]
        expect(await pull.status()).toMatchObject({ state, problem: null })
        expect(pull.botComments).toEqual(comments)
      }
      expect((await api('merged', 'audit')).counts).toEqual(fixture.answers.merged.audit.counts)
    })
  })

  test('after the cron, each chain verifies from its old receipts through its new ones', async () => {
    await worker.cron()
    const verify = async ([name, text]) => {
      const { seq, hash } = linesOf(text).at(-1)
      const result = await cli(
        `receipts verify -R ${repoOf(name).fullName} --anchor ${seq}:${hash}`,
      )
      expect(result, name).toMatchObject({ ok: true })
      if (name === 'held') expect(result.receipts).toBeGreaterThan(seq)
    }
    await Promise.all(exports.map(verify))
  })
})
