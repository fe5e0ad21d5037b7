// What every kind of history runs on: the clock, the simulated GitHub, Cloudflare and the faults.
import type { Settings } from '../../../src/env.ts'
import { messageOf } from '../../../src/services/services.ts'
import { APP_ID, createWorld } from '../../github/index.ts'
import { Random } from '../random.ts'
import { Webhooks } from '../webhooks.ts'
import { Chaos } from './chaos.ts'
import { Clock, START } from './clock.ts'
import { Cloudflare } from './cloudflare.ts'

/** The errors that the simulation itself causes. Any other that escapes is a bug. */
const INJECTED =
  /Network connection lost|its code was updated|is overloaded|GitHub (answered|gave no answer)/

export class Platform<H extends { seed: number }> {
  readonly history: H
  readonly random: Random
  readonly settings: Settings
  readonly cloudflare: Cloudflare
  readonly clock = new Clock()
  readonly chaos = new Chaos()
  readonly world = createWorld({ ...this.clock, deliver: () => ({ status: 202 }) })
  readonly problems = this.world.problems
  readonly webhooks = new Webhooks(this)
  readonly trace: string[] | undefined
  readonly decisions: unknown[] = []
  /** The faults have stopped. */
  calm = false
  calmAt = Infinity

  constructor(history: H, trace: string[] | undefined, notifies: boolean) {
    this.history = history
    this.trace = trace
    this.random = new Random(~history.seed)
    this.settings = {
      GITHUB_APP_ID: String(APP_ID),
      REVIEW_REQUEST_TOKEN: this.world.userToken('relay'),
      MODEL_URL: 'https://model.invalid',
      MODEL_NAME: 'scripted',
      NOTIFY_URL: notifies ? 'https://receiver.invalid' : undefined,
    }
    this.cloudflare = new Cloudflare(this)
  }

  stopFaults() {
    this.calm = true
    this.calmAt = this.clock.now()
    this.webhooks.weather = undefined
    this.chaos.stop()
  }

  log(event: string, fields?: Record<string, unknown>) {
    if (event === 'decision') this.decisions.push(fields)
    const problem = `${fields?.problem}`
    if (/-failed$/.test(event) && !INJECTED.test(problem) && !/rate limit/.test(problem)) {
      this.problems.push(`${event}: ${problem}`)
    }
    this.trace?.push(
      `${((this.clock.now() - START) / 1000).toFixed(3)} ${event} ${JSON.stringify(fields)}`,
    )
  }

  crashed(error: unknown) {
    this.log('handler-failed', { problem: messageOf(error) })
    return true
  }
}
