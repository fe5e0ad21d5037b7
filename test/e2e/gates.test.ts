import { expect, test } from 'vitest'
import { dependabot, eventually, POLICY_PATH, signedRequest } from '../harness/index.ts'
import { useVirtualClearhead } from '../harness/virtual/index.ts'
import { expectHeld, expectMerged, merging, receiptsOf, unheardRepo } from './support.ts'

const { world, worker, tick } = useVirtualClearhead()

async function approved(repoOptions = {}, options = {}) {
  const repo = await world.repo({ policy: merging(), ...repoOptions })
  const pull = await repo.open(options)
  await pull.approve()
  return pull
}

test('a required check waits while it has not registered or runs again, and a re-run replaces a red one', async () => {
  const pull = await approved()
  await expectHeld(pull, 'ci', 'wait', /No result from ci/)
  await pull.ci('red')
  await expectHeld(pull, 'ci', 'fail', /^ci failed/)
  await pull.rerun('ci', { newSuite: true })
  await expectHeld(pull, 'ci', 'wait')
  await pull.checkRun('ci', 'green')
  await expectMerged(pull)
})

test.each([
  ['a status', (pull) => pull.commitStatus('ci', 'red')],
  ['a job of another workflow', (pull) => pull.checkRun('ci', 'red', { workflow: 'Nightly' })],
])('%s with a required name must pass too', async (_, report) => {
  const pull = await approved()
  await report(pull)
  await pull.ci('green')
  await expectHeld(pull, 'ci', 'fail')
})

test('a pinned check passes only from its own App, also as a status', async () => {
  const pull = await approved({ required: [{ name: 'ci', app: 'buildkite' }], kind: 'classic' })
  await pull.checkRun('ci', 'green', { app: 'impostor' })
  await pull.commitStatus('ci', 'green', { by: 'impostor[bot]' })
  await expectHeld(pull, 'ci', 'wait', /Only the App with id \d+ may report ci/)
  await pull.commitStatus('ci', 'green', { by: 'buildkite[bot]' })
  await expectMerged(pull)
})

test('optional checks never block, be they red or queued for ever, and skipped passes', async () => {
  const policy = merging({ ci: { required: ['lint'] } })
  const pull = await approved({ policy, required: ['ci', 'clearhead'] })
  await pull.checkRun('flaky', 'red', { workflow: 'Optional' })
  await pull.checkRun('deploy', 'queued', { app: 'sleeper' })
  await pull.ci('green')
  await expectHeld(pull, 'ci', 'wait', /lint/)
  await pull.checkRun('lint', 'skipped')
  await expectMerged(pull)
})

test('when the webhook says green before the API does, it looks again', async () => {
  const pull = await approved({}, { ci: 'pending' })
  await pull.status()
  pull.repo.quirks.checkLagMs = 1500
  await pull.ci('green')
  await expectMerged(pull, { timeout: 20_000 })
})

test("a check event that lists another repository's pull request wakes nothing here", async () => {
  const repo = await unheardRepo(world)
  await repo.open({ ci: 'green' })
  const delivery = repo.faults.held.findLast(({ event }) => event === 'check_run')
  const payload = JSON.parse(delivery.body)
  payload.check_run.pull_requests[0].base.repo.id = 1
  const answer = await worker.deliver(signedRequest({ ...delivery, body: JSON.stringify(payload) }))
  expect(answer).toEqual({ status: 202, text: '{"status":"ignored"}' })
})

test("a free plan's 403 means no rules, and then a review bot's check is not CI", async () => {
  const pull = await approved({ required: [], quirks: { freePlan: true } })
  await pull.commitStatus('CodeRabbit', 'green', { by: 'coderabbitai[bot]' })
  await expectHeld(pull, 'ci', 'wait', /No CI has reported/)
  await pull.checkRun('test', 'green')
  await expectHeld(pull, 'ci', 'wait', /others may still register/)
})

test("a draft waits, and so do GitHub's own review rules", async () => {
  const pull = await approved({ approvals: 2 }, { ci: 'green', draft: true })
  await expectHeld(pull, 'ready', 'wait', /draft/)
  await pull.ready()
  await expectHeld(pull, 'approval', 'wait', /GitHub's own review rules/)
  await pull.approve('owen')
  await expectMerged(pull)
})

test('the description must name its agent outside fences, and have its sections', async () => {
  const policy = merging({ body: { require_agent: true, require_sections: ['Self-Review'] } })
  const body = `\`\`\`\nAuthoring-Agent: claude\n\`\`\`\n${'- '.repeat(30_000)}`
  const pull = await approved({ policy }, { ci: 'green', body })
  await expectHeld(pull, 'body', 'fail', /no Authoring-Agent line.*"Self-Review"/)
  await pull.editBody('**Authoring-Agent:** claude\r\n\r\n## Self-Review\r\nRead twice.')
  await expectMerged(pull)
})

test('a broken policy names its line, and only its repair can merge', async () => {
  const repo = await world.repo({ policy: merging() })
  const pull = await repo.open({ ci: 'green' })
  await pull.status()
  await repo.setPolicy('mode: merge\nreview:\n  aprovals: 1\n')
  await pull.until('blocked')
  await pull.approve()
  await expectHeld(pull, 'policy', 'fail', /ine 3.*approvals/)
  expect(pull.check.conclusion).toBe('failure')

  const repair = await repo.open({ ci: 'green', files: { [POLICY_PATH]: 'mode: merj\n' } })
  await repair.approve()
  await expectHeld(repair, 'policy', 'fail', /proposes is broken.*ine 1/)
  await repair.push({
    ci: 'green',
    files: { [POLICY_PATH]: 'mode: merge\nmerge: { settle_seconds: 0 }\n' },
  })
  await tick()
  await repair.approve()
  await expectMerged(repair)
  await expectMerged(pull)
})

test('a pull request cannot loosen the policy that judges it', async () => {
  const repo = await world.repo({ policy: merging({ external_review: { paths: [] } }) })
  const pull = await repo.open({
    ci: 'green',
    files: { [POLICY_PATH]: 'mode: merge\nreview: { approvals: 0 }\n' },
  })
  await expectHeld(pull, 'approval', 'wait')
  await expectHeld(pull, 'external-review', 'wait', /changes the policy file/)
})

test('a change to a parent policy reaches its child, and an unreadable parent fails closed', async () => {
  const parent = await world.repo({ policy: merging({ labels: { block: ['freeze'] } }) })
  const child = await world.repo({
    owner: parent.owner,
    policy: { extends: parent.fullName, labels: { block: ['wip'] } },
  })
  const pull = await child.open({ ci: 'green', label: 'freeze' })
  await pull.approve()
  await expectHeld(pull, 'labels', 'fail')
  await parent.setPolicy(null)
  await pull.until(({ gates }) => gates[0].status === 'fail')
  await expectHeld(pull, 'policy', 'fail', /It extends .* that Clearhead can read/)
  await parent.setPolicy(merging())
  await expectMerged(pull)
})

test('a team names reviewers, and one that cannot be read fails closed', async () => {
  const repo = await world.repo({ teams: { core: ['tina'] } })
  await repo.setPolicy(merging({ review: { reviewers: [`@${repo.owner}/cor`] } }))
  const pull = await repo.open({ ci: 'green' })
  await pull.approve('rita')
  await expectHeld(pull, 'policy', 'fail', /whose members Clearhead cannot read/)
  await repo.setPolicy(merging({ review: { reviewers: [`@${repo.owner}/core`] } }))
  await expectHeld(pull, 'approval', 'wait', /rita approved .* not listed in review.reviewers/)
  await pull.approve('tina')
  await expectMerged(pull)
})

const withDependabot = merging({
  dependabot: { auto: ['patch', 'minor'] },
  body: { require_agent: true },
})

test("Dependabot's patch update needs no description and no review", async () => {
  const repo = await world.repo({ policy: withDependabot })
  const pull = await repo.open({ ...dependabot('patch'), ci: 'pending' })
  await expectHeld(pull, 'ci', 'wait')
  await pull.ci('green')
  await expectMerged(pull)
})

test.each([
  ['a major update', dependabot('major'), null],
  ['an update of unknown type', { ...dependabot('patch'), message: 'Bump left-pad' }, null],
  ['an unsigned commit', { ...dependabot('patch'), verified: false }, null],
  ['one foreign commit', dependabot('patch'), { by: 'alice' }],
  [
    "a commit in Dependabot's name that someone else pushed",
    dependabot('patch'),
    { ...dependabot('patch'), by: 'alice', commitAuthor: 'dependabot[bot]' },
  ],
])('%s takes the ordinary path', async (_, options, push) => {
  const repo = await world.repo({ policy: withDependabot })
  const pull = await repo.open(options)
  if (push) await pull.push(push)
  await pull.ci('green')
  await expectHeld(pull, 'approval', 'wait')
  await eventually(() => pull.check?.conclusion === 'failure')
})

test('a merge is judged by the policy before it, not by the one that it brings', async () => {
  const repo = await world.repo({ policy: merging({ review: { approvals: 2 } }) })
  const pull = await repo.open({ ci: 'green', files: { [POLICY_PATH]: 'mode: merge\n' } })
  await pull.approve()
  await pull.status()
  await pull.merge('owen')
  await pull.status()
  const outcome = (await receiptsOf(worker, repo)).find(({ kind }) => kind === 'outcome')
  expect(outcome).toMatchObject({ outcome: 'around', failing: [{ id: 'approval' }] })
})

test("a fork's proposed policy cannot make the App read another repository", async () => {
  const hidden = await world.repo({ policy: 'secret-key: 1', private: true })
  const repo = await world.repo({ owner: hidden.owner, policy: merging() })
  const files = { [POLICY_PATH]: `extends: ${hidden.fullName}\n` }
  const forked = await repo.open({ fork: true, author: 'stranger', files })
  expect(await forked.gate('policy')).toMatchObject({ status: 'pass' })
  const own = await repo.open({ files })
  await expectHeld(own, 'policy', 'fail', /the parent policy in .* is broken/)
  const shown = [await own.status(), await forked.refresh(), repo.writes.map(({ body }) => body)]
  expect(JSON.stringify(shown)).not.toContain('secret-key')
})

test('simulate shows what a looser policy would let through to settle', async () => {
  const repo = await world.repo({ policy: { mode: 'merge' } })
  await (await repo.open({ ci: 'green' })).status()
  const json = { policy: 'mode: merge\nreview: { approvals: 0 }' }
  const response = await worker.api(`/api/repos/${repo.fullName}/simulate`, {
    method: 'POST',
    json,
  })
  const { changed } = await response.json()
  expect(changed.at(-1).gates).toMatchObject([{ id: 'approval', was: 'wait', would: 'pass' }])
})
