/** Histories that the upgrade interrupts: each leaves work in a Durable Object's storage. */
import { pullObject } from '../objects.ts'
import { command, expectGate, openOne } from './steps.ts'

/** The merge call gets a 502, before or after it takes effect, and the object runs no more. */
const mergeUnanswered = (when: 'before' | 'after', quirks?) => async (stage) => {
  const pull = await openOne(stage, { quirks })
  await pull.refresh()
  return async () => {
    let called = false
    pull.repo.faults[when]('PUT /merge', async () => {
      await stage.pause(pullObject(pull))
      called = true
      return Response.json({ message: 'Server Error' }, { status: 502 })
    })
    await pull.approve('rita')
    await stage.eventually(
      async () => called && (await stage.read(pullObject(pull))).storage.intent,
    )
  }
}

/** The object accepts what `send` causes, and no pass deals with it. */
const undelivered = (send) => async (stage) => {
  const pull = await openOne(stage)
  await pull.refresh()
  return async () => {
    await stage.pause(pullObject(pull))
    await stage.read(pullObject(pull))
    await send(pull, stage)
  }
}

async function press(pull, { signIn, read, eventually }, name: string) {
  const owen = await signIn('owen')
  const { forms } = await owen.open(pull)
  // The page waits for a pass that never comes.
  owen.press(pull, { ...forms[name], reason: 'Pressed before the upgrade' }).catch(() => {})
  await eventually(async () =>
    JSON.stringify(await read(pullObject(pull))).includes('Pressed before'),
  )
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

  /** A hold calls for an owner while the receiver is down. */
  async unnotified(stage) {
    const pull = await openOne(stage)
    return async () => {
      await command(pull, 'rita', 'hold Wait for the launch')
      await stage.refused(pull.repo, 'needs-owner')
    }
  },

  /** The installation's quota is nearly spent, so the pass for a removed label waits for the reset. */
  async 'quota-low'(stage) {
    const pull = await openOne(stage, {}, { label: 'do-not-merge' })
    await pull.approve('rita')
    await expectGate(pull, 'labels', 'fail')
    return async () => {
      // The reset comes before the upgraded Worker starts.
      const resetAt = (Math.floor(Date.now() / 1000) + 80) * 1000
      pull.repo.faults.quota = { limit: 5000, resetAt, core: 4800, graphql: 4800 }
      await pull.refresh()
      await pull.unlabel('do-not-merge', 'owen')
      await pull.until(({ problem }) => problem?.includes('hourly quota'))
    }
  },
}
