/** Histories that the upgrade interrupts: each leaves work in a Durable Object's storage. */
import { match } from 'node:assert/strict'
import { expectGate, merging, openOne } from './steps.ts'

/** The merge call gets a 502, before or after it takes effect, and the object runs no more. */
const mergeUnanswered = (when: 'before' | 'after', quirks?) => async (stage) => {
  const pull = await openOne(stage, { quirks })
  await pull.status()
  return async () => {
    let called = false
    pull.repo.faults[when]('PUT /merge', async () => {
      await stage.pause(pull)
      called = true
      return Response.json({ message: 'Server Error' }, { status: 502 })
    })
    await pull.approve('rita')
    await stage.eventually(async () => called && (await stage.read(pull)).storage.intent)
  }
}

/** The object accepts what `send` causes, and no pass deals with it. */
const undelivered = (send) => async (stage) => {
  const pull = await openOne(stage)
  await pull.status()
  return async () => {
    await stage.pause(pull)
    await stage.read(pull)
    await send(pull, stage)
  }
}

async function press(pull, { signIn, read, eventually }, name: string) {
  const owen = await signIn('owen')
  const { forms } = await owen.open(pull)
  // The page waits for a pass that never comes.
  owen.press(pull, { ...forms[name], reason: 'Pressed before the upgrade' }).catch(() => {})
  await eventually(async () => JSON.stringify(await read(pull)).includes('Pressed before'))
}

export const interrupted = {
  'intent-landed': mergeUnanswered('after'),
  // The commit is on the base branch, and the pull request keeps reading as open.
  'intent-lagging': mergeUnanswered('after', { mergeLagMs: 3_600_000 }),
  'intent-lost': mergeUnanswered('before'),

  'mail-approval': undelivered((pull) => pull.approve('rita')),
  // Only the object's storage knows of this finding, since GitHub no longer shows it.
  'mail-deleted-finding': undelivered(async (pull) => {
    await pull.delete(await pull.comment('rita', 'P1: The total overflows.'), 'alice')
    await pull.approve('tom')
  }),
  'pressed-hold': undelivered(async (pull, stage) => {
    await press(pull, stage, 'hold')
    await pull.approve('tom')
  }),
  'pressed-override': undelivered((pull, stage) => press(pull, stage, 'override')),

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
    await second.status()
  },

  /** An outsider's comments hold so many findings that the release can store no more decisions. */
  async flooded(stage) {
    const pull = await openOne(stage, {}, { ci: 'pending' })
    await pull.status()
    return async () => {
      const body = 'P1:x\n'.repeat(13_107)
      for (let count = 0; count < 6; count++) await pull.comment('stranger', body)
      await pull.ci('green')
      match(await pull.status().then(JSON.stringify, String), /SQLITE_TOOBIG/)
      await stage.pause(pull)
    }
  },
}
