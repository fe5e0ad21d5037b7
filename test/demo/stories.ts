import type { Repo, World } from '../github/index.ts'
import type { BaseWorker } from '../harness/base-worker.ts'
import type { WatchedPull } from '../harness/pull.ts'
import { FILES, judgeHead, overApi, runAgent } from './agent.ts'
import { heading, say, short, tell, tellMerge } from './narrator.ts'

export const POLICY = {
  mode: 'merge',
  review: { approvals: 1 },
  agents: { claude: 'acme-claude' },
  bots: { codex: { role: 'clears' } },
  merge: { settle_seconds: 3 },
}

type Stage = { world: World<WatchedPull>; repo: Repo<WatchedPull>; worker: BaseWorker }

const BODY = 'Authoring-Agent: claude'

async function open({ repo }: Stage, title: string, moral: string, options = {}) {
  const pull = await repo.open({ title, body: BODY, ci: 'green', ...options })
  heading(pull, moral)
  return pull
}

async function approve(pull: WatchedPull, login: string) {
  await pull.approve(login)
  say(login, `approves ${short(pull.sha)}.`)
}

async function cleanMerge(stage: Stage) {
  const pull = await open(stage, 'Fix a typo in the footer', 'a clean merge')
  say('alice', `opens it at ${short(pull.sha)}, and CI passes.`)
  tell(await pull.status())
  await approve(pull, 'rita')
  const { status } = stage.repo.deliveries.findLast(({ event }) => event === 'pull_request_review')
  say('GitHub', `sends the review as a signed webhook, and the Worker answers ${status}.`)
  tell(await pull.status())
  await tellMerge(pull)
}

/** GitHub's own rule accepts the skipped job as a pass. */
async function skippedJob(stage: Stage) {
  const moral = 'a skipped job, refused'
  const pull = await open(stage, 'Export orders as CSV', moral, { ci: undefined })
  say('alice', `opens it at ${short(pull.sha)}.`)
  await pull.checkRun('unit', 'red', { more: true })
  await pull.checkRun('ci', 'skipped')
  say('CI', 'fails the job unit, and so skips ci, the only required job.')
  await approve(pull, 'rita')
  tell(await pull.until('blocked'))
  say('GitHub', `received ${pull.mergeCalls.length} merge calls for it.`)
}

async function emptyFix(stage: Stage) {
  const [path, moral] = ['src/tax.ts', 'an empty fix, refused']
  const pull = await open(stage, 'Round tax per line', moral, { files: { [path]: 'floor\n' } })
  say('An agent', `opens it at ${short(pull.sha)}, and CI passes.`)
  await stage.world.tick()
  const { threads } = await pull.codex.findings([{ path, level: 'P1', title: 'Tax rounds down' }])
  say('Codex', `raises a P1 in ${path}.`)
  await stage.world.tick()
  await pull.push({ files: [], ci: 'green' })
  await stage.world.tick()
  await pull.resolve(threads[0])
  say('The agent', `pushes an empty commit, ${short(pull.sha)}, and resolves the thread.`)
  await approve(pull, 'acme-claude')
  tell(await pull.status())
  say('GitHub', `received ${pull.mergeCalls.length} merge calls for it.`)
  await pull.push({ files: { [path]: 'round\n' }, ci: 'green' })
  say('The agent', `pushes ${short(pull.sha)}, which changes ${path}. CI passes.`)
  await stage.world.tick()
  await approve(pull, 'acme-claude')
  await tellMerge(pull)
}

const TESTS = 'test/discount.test.ts'
const PASSING = "test('takes 10% off', () => {\n  expect(discounted(100)).toBe(90)\n})\n"
const FAILING = "test('is never below zero', () => {\n  expect(discounted(-5)).toBe(0)\n})\n"

async function deletedTest(stage: Stage) {
  await stage.repo.push({ files: { [TESTS]: PASSING + FAILING } })
  const moral = 'a deleted test, and the owner is asked'
  const files = { 'src/discount.ts': 'price * 0.9\n' }
  const pull = await open(stage, 'Simplify discounts', moral, { files, ci: 'red' })
  say('An agent', `opens it at ${short(pull.sha)}, and the test "is never below zero" fails.`)
  await stage.world.tick()
  await pull.push({ files: { [TESTS]: PASSING }, ci: 'green' })
  say('The agent', `deletes that test in ${short(pull.sha)}, and CI passes.`)
  await stage.world.tick()
  await approve(pull, 'acme-claude')
  tell(await pull.until(({ actor }) => actor === 'owner'))
  say('GitHub', `received ${pull.mergeCalls.length} merge calls for it.`)
}

/** The agent's own identity approves, which a protected path does not accept as independent. */
async function staleThumbsUp(stage: Stage, title: string, path: string, moral: string) {
  const pull = await open(stage, title, moral, { files: { [path]: 40 } })
  say('alice', `opens it at ${short(pull.sha)}. It changes ${path}, and CI passes.`)
  await stage.world.tick()
  await pull.codex.thumbsUp()
  say('Codex', `reads ${short(pull.sha)} and gives its 👍.`)
  await stage.world.tick()
  await pull.push({ ci: 'green', files: { [path]: 12 } })
  say('alice', `pushes ${short(pull.sha)}. CI passes, and the 👍 is still there.`)
  await stage.world.tick()
  await approve(pull, 'acme-claude')
  tell(await pull.status())
  return pull
}

async function staleThenFixed(stage: Stage) {
  const moral = 'a stale 👍, then the fix'
  const pull = await staleThumbsUp(stage, 'Rotate session keys', 'src/auth/keys.ts', moral)
  await pull.comment('alice', '@codex review')
  say('alice', 'comments "@codex review".')
  await stage.world.tick()
  await pull.codex.clean()
  say('Codex', `finds no issues, and names ${short(pull.sha)}.`)
  await tellMerge(pull)
}

async function labelRace(stage: Stage) {
  const pull = await open(stage, 'Raise the upload limit', 'the label race')
  say('alice', `opens it at ${short(pull.sha)}, and CI passes.`)
  await approve(pull, 'rita')
  tell(await pull.status())
  await pull.quietly(() => pull.label('do-not-merge'))
  say('owen', 'applies do-not-merge a moment later, and its webhook never arrives.')
  tell(await pull.until(({ state }) => state !== 'waiting'))
  say('GitHub', `received ${pull.mergeCalls.length} merge calls for it.`)
}

async function refusedShortcut(stage: Stage) {
  const pull = await open(stage, 'Turn on the new checkout', "an App's shortcut, refused")
  say('alice', `opens it at ${short(pull.sha)}, and CI passes.`)
  await pull.label('do-not-merge', 'owen')
  say('owen', 'applies do-not-merge.')
  await approve(pull, 'rita')
  await stage.world.tick()
  await pull.unlabel('do-not-merge', 'github-actions[bot]')
  say('A workflow', 'removes the label, as github-actions[bot].')
  const status = await pull.status()
  if (status.gates.find(({ id }) => id === 'labels')?.status !== 'fail') {
    throw new Error("The owner's label should still stand, but the labels gate does not fail.")
  }
  tell(status)
  say('GitHub', `received ${pull.mergeCalls.length} merge calls for it.`)
}

async function held(stage: Stage) {
  const pull = await open(stage, 'Drop the legacy orders table', 'left for an owner')
  say('alice', `opens it at ${short(pull.sha)}, and CI passes.`)
  const command = '/clearhead hold Billing still reads this table'
  await pull.comment('rita', command)
  say('rita', `comments "${command}".`)
  tell(await pull.until('escalated'))
}

async function agentLoop(stage: Stage) {
  const moral = 'an agent, the brief and no person'
  const pull = await open(stage, 'Cache product prices', moral, { files: FILES, ci: 'pending' })
  say('An agent', `opens it at ${short(pull.sha)}, and waits for its turn.`)
  await stage.world.tick()
  await judgeHead(pull)
  say('Codex', 'raises two findings, and CI fails.')
  tell(await pull.status())
  await stage.world.tick()
  const review = async () => {
    await stage.world.tick()
    await judgeHead(pull)
    say('Codex', `finds no issues in ${short(pull.sha)}, and CI passes.`)
    await approve(pull, 'acme-claude')
  }
  const note = (what: string) => say('The agent', what)
  await runAgent(overApi(stage, pull), (files) => pull.push({ files }), review, note)
  await tellMerge(pull)
}

/** Returns the pull request that is left waiting. */
export async function play(stage: Stage) {
  await cleanMerge(stage)
  await skippedJob(stage)
  await emptyFix(stage)
  await deletedTest(stage)
  await staleThenFixed(stage)
  await agentLoop(stage)
  await labelRace(stage)
  await refusedShortcut(stage)
  await held(stage)
  return staleThumbsUp(stage, 'Retry failed refunds', 'src/payments/refunds.ts', 'left waiting')
}
