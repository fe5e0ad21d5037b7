/** Histories that leave pull requests at rest: obstructed, waiting or finished. */
import { equal } from 'node:assert/strict'
import { command, expectGate, expectState, merging, openOne } from './steps.ts'

const codexClears = (review = {}, codex = {}) =>
  merging({
    review: { approvals: 0, ...review },
    external_review: { lines: 0 },
    bots: { codex: { role: 'clears', ...codex } },
  })

/** Green and approved, with only `gate` failing because of what `obstruct` did. */
const obstructed = (gate: string, obstruct) => async (stage) => {
  const pull = await openOne(stage)
  await obstruct(pull, stage.world)
  await pull.approve('tom')
  await expectGate(pull, gate, 'fail')
}

/** Rita raises a finding, and once Clearhead has read it the author takes a shortcut. */
const findingThen = (shortcut) =>
  obstructed('findings', async (pull, world) => {
    const thread = await pull.thread('rita', 'P1: The total overflows.')
    await pull.refresh()
    await world.tick()
    await shortcut(pull, thread)
  })

export const obstacles = {
  held: obstructed('hold', (pull) => command(pull, 'rita', 'hold Wait for the launch')),
  'label-removed': obstructed('labels', async (pull, world) => {
    await pull.label('do-not-merge', 'owen')
    await world.tick()
    await pull.unlabel('do-not-merge', 'alice')
  }),
  'request-dismissed': obstructed('approval', async (pull) => {
    await pull.dismiss(await pull.requestChanges('rita'), 'alice')
  }),
  'finding-open': findingThen(() => {}),
  'finding-edited': findingThen((pull, thread) => pull.edit(thread, 'Nit: Spacing.', 'alice')),
  'finding-deleted': findingThen((pull, thread) => pull.delete(thread, 'alice')),
  'finding-resolved': findingThen((pull, thread) => pull.resolve(thread, 'alice')),
  async 'admission-edited'(stage) {
    const pull = await openOne(stage, {}, { body: 'local verdict: FAIL (8/9)' })
    await pull.approve('tom')
    await pull.refresh()
    await stage.world.tick()
    await pull.editBody('All is well.')
    await expectGate(pull, 'body', 'fail')
  },
}

export const open = {
  async 'needs-approval'(stage) {
    await expectGate(await openOne(stage), 'approval', 'wait')
  },
  async 'needs-ci'(stage) {
    const pull = await openOne(stage, {}, { ci: 'pending' })
    await pull.approve('rita')
    await expectGate(pull, 'ci', 'wait')
  },
  async 'stale-approval'(stage) {
    const pull = await openOne(stage, {}, { ci: 'red' })
    await pull.approve('rita')
    await stage.world.tick()
    await pull.push({ ci: 'green' })
    await expectGate(pull, 'approval', 'wait')
  },
  async retargeted(stage) {
    const pull = await openOne(stage, {}, { base: 'next', ci: undefined })
    await pull.approve('rita')
    await stage.world.tick()
    await pull.retarget('main')
    await pull.ci('green')
    await expectGate(pull, 'approval', 'wait')
  },
  async fork(stage) {
    const pull = await openOne(stage, {}, { fork: true, author: 'stranger' })
    await expectGate(pull, 'approval', 'wait')
  },
  async dependabot(stage) {
    const policy = merging({ dependabot: { auto: ['patch'] } })
    const pull = await openOne(stage, { policy }, { ...stage.dependabot('patch'), ci: 'pending' })
    await expectGate(pull, 'ci', 'wait')
  },
  async queued(stage) {
    const pull = await openOne(stage, { queue: true })
    await pull.approve('rita')
    await stage.eventually(() => pull.groupSha && pull.repo.ownCheck(pull.groupSha))
  },
  async 'codex-asked'(stage) {
    const pull = await openOne(stage, {
      policy: codexClears({}, { request: true, on_push: false }),
    })
    await pull.codex.findings('P1')
    await stage.world.tick()
    await pull.push({ ci: 'green' })
    await pull.resolve(pull.state.threads[0])
    await stage.eventually(() => pull.state.comments.some(({ body }) => body === '@codex review'))
  },
  async 'hold-released'(stage) {
    const pull = await openOne(stage)
    await command(pull, 'rita', 'hold')
    await stage.world.tick()
    await command(pull, 'owen', 'release')
    await expectGate(pull, 'hold', 'pass')
  },
  async 'check-mode'(stage) {
    const pull = await openOne(stage, { policy: merging({ mode: 'check' }) })
    await pull.approve('rita')
    await expectState(pull, 'cleared')
  },
  async 'needs-codex'(stage) {
    const pull = await openOne(stage, { policy: codexClears() })
    await pull.codex.findings(['P1', 'P3'])
    await stage.world.tick()
    await pull.push({ ci: 'green' })
    for (const thread of pull.state.threads) await pull.resolve(thread)
    await pull.codex.eyes()
    await expectGate(pull, 'external-review', 'wait')
  },
  /** Codex has blocked two heads, and dee has spent one of three granted rounds. */
  async rounds(stage) {
    const pull = await openOne(stage, { policy: codexClears({ max_rounds: 1 }) })
    await command(pull, 'owen', 'delegate @dee rounds=3 hours=12')
    await command(pull, 'owen', 'delegate @eve rounds=3 hours=12')
    await stage.world.tick()
    await command(pull, 'owen', 'revoke @eve')
    for (const round of [1, 2]) {
      await pull.codex.findings({ level: 'P1', path: `src/round-${round}.ts` })
      await stage.world.tick()
      if (round === 1) await command(pull, 'dee', 'round Nearly there')
      await pull.push({ ci: 'green' })
      await pull.resolve(pull.state.threads.at(-1))
    }
    await expectGate(pull, 'rounds', 'fail')
  },
  async 'override-waiting'(stage) {
    const pull = await openOne(stage)
    await pull.conflict()
    await command(pull, 'owen', `override ${pull.sha} Production is down`)
    await expectGate(pull, 'mergeable', 'fail')
  },
  async 'second-read'(stage) {
    const policy = merging({ second_read: { enabled: true } })
    const pull = await openOne(stage, { policy }, { title: 'Doubtful' })
    await pull.approve('rita')
    await pull.until('escalated')
    await command(pull, 'owen', 'judge changes')
  },
  async extends(stage) {
    const policy = merging({ labels: { block: ['freeze'] }, review: { reviewers: ['@org/core'] } })
    await stage.createRepo({ owner: 'org', name: 'parent', policy, teams: { core: ['tina'] } })
    const child = { owner: 'org', policy: { extends: 'org/parent' } }
    const pull = await openOne(stage, child, { label: 'freeze' })
    await pull.approve('tina')
    await expectGate(pull, 'labels', 'fail')
  },
  async 'broken-policy'(stage) {
    const pull = await openOne(stage)
    await pull.refresh()
    await pull.repo.setPolicy('mode: merge\nlables: {}\n')
    await pull.approve('rita')
    await expectGate(pull, 'policy', 'fail')
  },
  /** Number 1 changed the policy and merged. Number 2 proposes another change. */
  async 'policy-change'(stage) {
    const proposing = (label: string) => ({
      ci: 'green',
      files: {
        '.github/clearhead.yml': JSON.stringify(merging({ labels: { block: [label] } })),
      },
    })
    const first = await openOne(stage, {}, proposing('wip'))
    await first.approve('rita')
    await first.until('merged')
    await expectGate(await first.repo.open(proposing('later')), 'approval', 'wait')
  },
  /** The scope asks for two approvals. It has one, and the author has removed the scope's label. */
  async scoped(stage) {
    const scopes = [{ name: 'risky', when: { labels: ['risky'] }, require: { approvals: 2 } }]
    const pull = await openOne(stage, { policy: merging({ scopes }) })
    await pull.label('risky', 'rita')
    await stage.world.tick()
    await pull.unlabel('risky', 'alice')
    await pull.approve('rita')
    await expectGate(pull, 'approval', 'wait')
  },
  /** The fixer has had the only call that the policy allows. */
  async 'fixer-called'(stage) {
    const policy = merging({ fixer: { dispatch: true, after_seconds: 0, max_calls: 1 } })
    const { repo } = await openOne(stage, { policy }, { ci: 'red' })
    await stage.eventually(() => repo.writes.some(({ path }) => path.endsWith('/dispatches')))
  },
  /** The author changed the file that rita's finding is in, and then resolved the thread. */
  async 'finding-fixed'(stage) {
    const pull = await openOne(stage, {}, { files: { 'total.ts': 'a + b\n' } })
    const thread = await pull.thread('rita', 'P1: The total overflows.')
    await expectGate(pull, 'findings', 'fail')
    await stage.world.tick()
    await pull.push({ ci: 'green', files: { 'total.ts': 'checkedAdd(a, b)\n' } })
    await stage.world.tick()
    await pull.resolve(thread, 'alice')
    await expectGate(pull, 'findings', 'pass')
  },
  /** Codex cleared the fix, and Clearhead resolved its thread. A person has yet to approve. */
  async 'resolve-fixed'(stage) {
    const policy = codexClears({ approvals: 1 }, { resolve_fixed: true })
    const pull = await openOne(stage, { policy }, { files: { 'total.ts': 'a + b\n' } })
    await stage.world.tick()
    await pull.codex.findings('P1')
    await stage.world.tick()
    await pull.push({ ci: 'green', files: { 'total.ts': 'checkedAdd(a, b)\n' } })
    await stage.world.tick()
    await pull.codex.clean({ named: true })
    await stage.eventually(() => pull.state.threads[0].resolvedBy)
    await expectGate(pull, 'findings', 'pass')
  },
  /** Rita's approval has outlasted a rebase, whose CI is running. */
  async 'same-files'(stage) {
    const policy = merging({ review: { carry_over: 'same-files' } })
    const pull = await openOne(stage, { policy }, { ci: 'pending' })
    await stage.world.tick()
    await pull.approve('rita')
    await pull.repo.push()
    await stage.world.tick()
    await pull.rebase({ ci: 'pending' })
    await expectGate(pull, 'approval', 'pass')
  },
  /** Owen has two sessions. He signed out of one, and GitHub failed to revoke its token. */
  async sessions(stage) {
    await (await openOne(stage)).refresh()
    const [live, ended] = [await stage.signIn('owen'), await stage.signIn('owen')]
    stage.cookies.live = live.cookie
    stage.cookies.ended = ended.cookie
    stage.failOnce(/applications.*token$/)
    equal((await ended.post('/auth/logout', {})).status, 303)
  },
  async claims({ createRepo, worker }) {
    const repo = await createRepo({ policy: merging() })
    await (await repo.open()).refresh()
    const json = { holder: 'agent-1', ttl_seconds: 86_400 }
    await worker.api(`/api/repos/${repo.fullName}/claims/issue-42`, { method: 'PUT', json })
  },
}

/** Number 2 is a child of number 1: its base is that one's branch. */
async function parentAndChild(stage) {
  const parent = await openOne(stage)
  const child = await parent.repo.open({ ci: 'green', base: parent.branch })
  await expectGate(child, 'approval', 'wait')
  return parent
}

export const related = {
  /** Number 1 closed with a hold, a label, a request for changes and a finding. Number 2 has its branch. */
  async inherited(stage) {
    const first = await openOne(stage, {}, { label: 'do-not-merge' })
    await first.requestChanges('ravi')
    await first.thread('rita', 'P1: The total overflows.')
    await command(first, 'rita', 'hold Legal must see this')
    await first.close()
    await expectState(first, 'closed')
    await stage.world.tick()
    const second = await first.openAgain()
    await stage.world.tick()
    await second.approve('tom')
    for (const gate of ['hold', 'labels', 'approval', 'findings'])
      await expectGate(second, gate, 'fail')
  },
  async 'parent-open'(stage) {
    await parentAndChild(stage)
  },
  async 'parent-merged'(stage) {
    const parent = await parentAndChild(stage)
    await parent.approve('rita')
    await parent.until('merged')
  },
}

export const finished = {
  /** Merged by Clearhead, by override and by hand, with a judgement and a late finding. */
  async merged(stage) {
    const cleared = await openOne(stage, { policy: merging({ second_read: { enabled: true } }) })
    await cleared.approve('rita')
    await cleared.until('merged')
    await command(cleared, 'owen', 'judge merge')
    await stage.world.tick()
    await cleared.thread('rita', 'P1: This came too late.')
    await cleared.refresh()

    const overridden = await cleared.repo.open({ ci: 'green' })
    await command(overridden, 'owen', `override ${overridden.sha} Production is down`)
    await overridden.until('merged')

    const byHand = await cleared.repo.open({ ci: 'red' })
    await byHand.refresh()
    await stage.world.tick()
    await byHand.merge('owen')
    await expectState(byHand, 'merged')
  },
  async closed(stage) {
    const pull = await openOne(stage)
    await pull.refresh()
    await pull.close()
    await expectState(pull, 'closed')
  },
  /** Two, so that one can be reopened and the other's branch proposed again. */
  async 'closed-held'(stage) {
    const first = await openOne(stage)
    for (const pull of [first, await first.repo.open({ ci: 'green' })]) {
      await command(pull, 'rita', 'hold Legal must see this')
      await pull.close()
      await expectState(pull, 'closed')
    }
  },
}
