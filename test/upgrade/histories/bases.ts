/** Histories of a base branch: freezes, the line and the train. */
import { equal } from 'node:assert/strict'
import { baseObject, installationObject, pullObject } from '../objects.ts'
import { command, expectGate, merging, openOne, passesCi, untilCode } from './steps.ts'

const freezeByApi = async ({ worker }, repo, method = 'PUT') => {
  const json = method === 'PUT' ? { reason: 'Deploying', ttl_seconds: 86_400 } : undefined
  const response = await worker.api(`/api/repos/${repo.fullName}/freezes/deploy`, { method, json })
  equal(response.ok, true, await response.text())
}

async function approveFrozen(pull) {
  await pull.approve('rita')
  await expectGate(pull, 'approval', 'pass')
  await untilCode(pull, 'frozen')
}

/** Approved, and held only by the freeze that `freeze` makes. */
const frozen = (freeze) => async (stage) => {
  const pull = await openOne(stage)
  await pull.refresh()
  await freeze(pull, stage)
  await approveFrozen(pull)
}

export const freezes = {
  'frozen-comment': frozen((pull) => command(pull, 'will', 'freeze The release is being cut')),
  'frozen-page': frozen(async ({ repo }, { signIn }) => {
    const fields = { command: 'freeze', reason: 'An incident is open' }
    await (await signIn('will')).post(`/repos/${repo.fullName}/bases/main`, fields)
  }),
  'frozen-api': frozen((pull, stage) => freezeByApi(stage, pull.repo)),
  /** The freeze is lifted, and the installation's object has yet to wake the pull request. */
  async thawed(stage) {
    await freezes['frozen-api'](stage)
    const [repo] = stage.repos
    return async () => {
      await stage.pause(installationObject(repo), baseObject(repo), ...repo.pulls.map(pullObject))
      await freezeByApi(stage, repo, 'DELETE')
    }
  },
}

export const lines = {
  /** Three wait behind a freeze. The last to come has a priority label. */
  async priority(stage) {
    const policy = merging({ merge: { priority_labels: ['hotfix'] } })
    const repo = await stage.createRepo({ policy })
    const pulls = []
    for (const label of [[], [], 'hotfix']) pulls.push(await repo.open({ ci: 'green', label }))
    await pulls[0].refresh()
    await freezeByApi(stage, repo)
    for (const pull of pulls) await approveFrozen(pull)
  },
  async 'depends-on'(stage) {
    const { repo } = await openOne(stage, { policy: merging({ merge: { depends_on: true } }) })
    const second = await repo.open({ ci: 'green', body: 'Adds a page.\n\nDepends-On: #1' })
    await second.approve('rita')
    await untilCode(second, 'dependency-open')
  },
  /** The base turns red while the receiver is down, so its object still owes `base-red`. */
  async red(stage) {
    const pull = await openOne(stage, { policy: merging({ merge: { pause_on_red: true } }) })
    await pull.refresh()
    return async () => {
      const sha = await pull.repo.push({ files: ['broken.ts'] })
      await pull.repo.checkRun(sha, 'ci', 'red', { event: 'push', branch: 'main' })
      await pull.approve('rita')
      await untilCode(pull, 'base-red')
      await stage.refused(pull.repo, 'base-red')
    }
  },
  /** Number 1 has the turn to update its branch and waits for CI. Number 2 waits for the turn. */
  async 'update-turn'(stage) {
    const policy = merging({ merge: { update_branch: true } })
    const first = await openOne(stage, { policy, strict: true })
    const second = await first.repo.open({ ci: 'green' })
    await first.repo.push()
    await stage.world.tick()
    await first.approve('rita')
    await stage.eventually(() => first.heads.length === 2)
    await expectGate(first, 'ci', 'wait')
    await expectGate(first, 'approval', 'pass')
    await second.approve('rita')
    await second.refresh()
  },
}

/**
 * Puts one pull request for each file in line, in order, and waits for the train's first run.
 * A run lasts until the history finishes it.
 */
async function board(stage, files: string[], batch = files.length) {
  const repo = await stage.createRepo({
    policy: merging({ merge: { train: { enabled: true, batch } } }),
  })
  repo.runCi({
    passes: passesCi,
    takesMs: Infinity,
    pulls: false,
    branches: ['clearhead/train/**'],
  })
  for (const file of files) await (await repo.open({ ci: 'green', files: [file] })).refresh()
  // A lone pull request that contains the base's tip would need no run.
  await repo.push()
  // The freeze keeps a batch from leaving before everyone is in line.
  await freezeByApi(stage, repo)
  for (const pull of repo.pulls) await approveFrozen(pull)
  await freezeByApi(stage, repo, 'DELETE')
  const run = (nth: number) => stage.eventually(() => repo.ciRuns[nth - 1])
  await run(1)
  return { repo, run }
}

export const trains = {
  /** CI is testing numbers 1 and 2, and number 3 waits in line. */
  async 'train-running'(stage) {
    await board(stage, ['a.ts', 'b.ts', 'c.ts'], 2)
  },
  /** The batch has passed, and waits for a freeze to end. */
  async 'train-frozen'(stage) {
    const { repo, run } = await board(stage, ['a.ts', 'b.ts'])
    await freezeByApi(stage, repo)
    await (await run(1)).finish()
    await stage.eventually(async () => (await stage.readBase(repo)).batch.phase === 'passed')
  },
  /** Number 1 has landed. So has number 2, but its merge call got a 502. Number 3 is next. */
  async 'train-landing'(stage) {
    const { repo, run } = await board(stage, ['a.ts', 'b.ts', 'c.ts'])
    return async () => {
      const loseReply = async () => {
        await stage.pause(baseObject(repo), ...repo.pulls.map(pullObject))
        return Response.json({ message: 'Server Error' }, { status: 502 })
      }
      repo.faults.after('PUT /pulls/2/merge', loseReply)
      await (await run(1)).finish()
      await stage.eventually(() => repo.pulls[1].mergeCalls.at(0))
      equal((await stage.readBase(repo)).batch.phase, 'landing')
    }
  },
  /** Number 3 has failed a batch of four, and CI is testing the first half. */
  async 'train-halving'(stage) {
    const { repo, run } = await board(stage, ['a.ts', 'b.ts', 'broken.ts', 'd.ts'])
    await (await run(1)).finish()
    await run(2)
    equal((await stage.readBase(repo)).batch.members.length, 2)
  },
  async 'train-blamed'(stage) {
    const { repo, run } = await board(stage, ['broken.ts'])
    await (await run(1)).finish()
    await untilCode(repo.pulls[0], 'train-failed')
  },
  async 'train-resting'(stage) {
    const { repo, run } = await board(stage, ['a.ts'])
    await (await run(1)).finish('cancelled')
    await untilCode(repo.pulls[0], 'train-cancelled')
  },
}
