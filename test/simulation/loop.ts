// Histories with a fixer and a receiver of notifications, and what must hold of them.
import { generate } from './generate.ts'
import type { History, Step } from './history.ts'
import { query } from './platform/database.ts'
import { Random } from './random.ts'
import type { Stage } from './stage.ts'

/** An ordinary history with more red CI, doubled webhooks, and a restart after every step. */
export function generateLoop(seed: number): History {
  const { setup, steps } = generate(seed)
  const r = new Random(seed + 1)
  const restart = ({ pull }: Step): Step => ({
    after: 0,
    verb: 'restart',
    pull,
    args: ['object'],
    ambush: { moment: 'await', skip: r.between(0, 60), stall: 0 },
  })
  const doubling: Step = { after: 0, verb: 'webhooks', pull: 0, args: ['double', 1, 600] }
  const duringCall = (step: Step): Step[] =>
    step.verb === 'open' && r.chance(0.5)
      ? [{ ...restart(step), ambush: { moment: 'fixer', skip: 0, stall: 0 } }]
      : []
  return {
    seed,
    setup: {
      ...setup,
      policy: { ...setup.policy, loop: true },
      ci: [...r.list(0, 3, () => ({ colour: 'red' as const, ms: 500 })), ...setup.ci],
    },
    steps: [doubling, ...steps.flatMap((step) => [step, restart(step), ...duringCall(step)])],
  }
}

/** It refuses half of all attempts until the faults stop. */
export class Receiver {
  readonly tried = new Set<string>()
  readonly heard = new Map<string, { event: string; number: number }>()
  #stage: Stage

  constructor(stage: Stage) {
    this.#stage = stage
  }

  async answer(body: string) {
    const { clock, random, calm } = this.#stage
    const notification = JSON.parse(body)
    this.tried.add(notification.id)
    await clock.sleep(random.between(10, 3000))
    if (!calm && random.chance(0.5)) return new Response(null, { status: 500 })
    this.heard.set(notification.id, notification)
    return new Response(null, { status: 200 })
  }
}

export function fixerCalls({ repo }: Stage) {
  const calls = repo.writes.filter(({ path }) => path.endsWith('/dispatches'))
  return calls.map(({ body }) => body.client_payload)
}

/** What is wrong once everything has had time to arrive, as a kind and its details. */
export function loopViolation(stage: Stage): [string, string] | undefined {
  const { tried, heard } = stage.receiver
  const calls = fixerCalls(stage)
  const names = calls.map(({ number, sha }) => `#${number} at ${sha}`)
  const twice = names.find((name, at) => names.indexOf(name) < at)
  if (twice) return ['fixer called twice', twice]
  const forks = stage.repo.pulls.filter(({ state }) => state.headRepo !== stage.repo.state)
  const fork = forks.find((pull) => calls.some(({ number }) => number === pull.number))
  if (fork) return ['fixer called for a fork', `#${fork.number}`]

  const lost = [...tried].find((id) => !heard.has(id))
  if (lost) return ['lost notification', `${lost} was tried and never delivered`]
  const told = [...heard.values()].filter(({ event }) => event === 'needs-owner')
  for (const { number, status } of query(
    "select number, status from pulls where actor = 'owner'",
  )) {
    const { mode, gates } = JSON.parse(status)
    // An owner is called about an obstacle where it stands, and not again where it is inherited.
    const quiet = ['draft', 'inherited-from-open']
    const excused = mode === 'observe' || gates.some(({ code }) => quiet.includes(code))
    // An owner is asked last.
    const early = !isLast(status)
    if (!excused && !early && !told.some((one) => one.number === number))
      return ['lost notification', `#${number} needs an owner, and nobody was told`]
  }
}

/** Neither CI nor, short of an escalation, a bot or the author has anything left to do. */
function isLast(status: string) {
  const { state, gates } = JSON.parse(status)
  const working =
    state === 'escalated' ? ['ci'] : ['ci', 'findings', 'external-review', 'second-read']
  return !gates.some(
    ({ id, actor }) =>
      (actor === 'machine' && working.includes(id)) ||
      (actor === 'author' && state !== 'escalated'),
  )
}
