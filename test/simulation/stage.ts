// Everything that one history runs on.

import type { Settings } from '../../src/env.ts'
import { messageOf } from '../../src/services/services.ts'
import {
  APP_ID,
  createWorld,
  type Delivery,
  type Pull,
  type Repo,
  type Thread,
} from '../github/index.ts'
import type { History, Policy, Step } from './history.ts'
import { Bots } from './hostile/bots.ts'
import { SHARED, TEAM, TRIAGER } from './hostile/cast.ts'
import { type Deed, Deeds } from './hostile/deeds.ts'
import { BASE_FILES, openScoped } from './hostile/scopes.ts'
import { open, performHostile } from './hostile/verbs.ts'
import { Receiver } from './loop.ts'
import { Ci, Codex, Model } from './machines.ts'
import { Oracle } from './oracle/oracle.ts'
import { Chaos } from './platform/chaos.ts'
import { Clock, START } from './platform/clock.ts'
import { Cloudflare } from './platform/cloudflare.ts'
import { policyFiles } from './policy.ts'
import { Random } from './random.ts'
import { GENERAL, ON_PULL, WHILE_CLOSED } from './verbs.ts'
import { Webhooks } from './webhooks.ts'

/** The errors that the simulation itself causes. Any other that escapes is a bug. */
const INJECTED = /Network connection lost|its code was updated|GitHub (answered|gave no answer)/

export class Stage {
  readonly history: History
  readonly random: Random
  readonly settings: Settings
  readonly cloudflare: Cloudflare
  readonly clock = new Clock()
  readonly chaos = new Chaos()
  readonly world = createWorld({ ...this.clock, deliver: () => ({ status: 202 }) })
  readonly problems = this.world.problems
  readonly webhooks = new Webhooks(this)
  readonly ci = new Ci(this)
  readonly codex = new Codex(this)
  readonly model = new Model(this)
  readonly receiver = new Receiver(this)
  readonly bots = new Bots(this)
  readonly deeds = new Deeds(this)
  readonly oracle = new Oracle(this)
  readonly pulls: (Pull | undefined)[] = []
  /** The findings outside threads, as they were first written. */
  readonly remarks: { pull: Pull; id: number; at: number; body: string }[] = []
  /** When each thread of an ordinary history was last reopened. */
  readonly reopenings = new Map<Thread, Deed>()
  readonly trace: string[] | undefined
  repo!: Repo
  parent?: Repo
  policy: Policy
  /** The faults have stopped. */
  calm = false

  constructor(history: History, trace?: string[]) {
    this.history = history
    this.trace = trace
    this.policy = history.setup.policy
    this.random = new Random(~history.seed)
    this.settings = {
      GITHUB_APP_ID: String(APP_ID),
      REVIEW_REQUEST_TOKEN: this.world.userToken('relay'),
      MODEL_URL: 'https://model.invalid',
      MODEL_NAME: 'scripted',
      NOTIFY_URL: this.policy.loop ? 'https://receiver.invalid' : undefined,
    }
    this.cloudflare = new Cloudflare(this)
  }

  get hostile() {
    return !!this.policy.trust
  }

  /** No webhook was lost or late, no request failed, and nothing restarted. */
  get undisturbed() {
    return !this.webhooks.disturbed && !this.oracle.metFault && !this.chaos.struck.restart
  }

  async build() {
    const { rules, quirks } = this.history.setup
    const { own, parent } = policyFiles(this.policy)
    this.repo = await this.world.repo({
      ...rules,
      policy: own,
      files: this.policy.trust?.scopes ? BASE_FILES : undefined,
      permissions: { olga: 'admin', [SHARED]: 'admin', [TRIAGER]: 'triage' },
      quirks: Object.fromEntries(Object.entries(quirks).filter(([, ms]) => ms)),
    })
    this.repo.setTeam('reviewers', TEAM)
    await this.repo.act(() => this.repo.ensureBranch('release'))
    this.repo.setRules({ ...rules, branch: 'release' })
    if (this.policy.extends) {
      this.parent = await this.world.repo({ owner: 'acme', name: '.github', policy: parent })
    }
    this.repo.faults.webhooks = (delivery) => {
      this.#announce(delivery)
      return 'hold'
    }
    // Installed only now, so that the App hears of it.
    for (const delivery of this.world.hub.deliveries) {
      if (delivery.event.startsWith('installation')) this.#announce(delivery)
    }
  }

  perform(step: Step) {
    const { ambush, verb, pull: index, args } = step
    const pull = this.pulls[index]
    if (ambush) {
      const spring = () => {
        if (verb !== 'restart') this.chaos.count('race')
        this.perform({ ...step, ambush: undefined })
        return ambush.stall
      }
      return this.chaos.ambush({ ...ambush, pull: pull?.number, spring })
    }
    this.log('STEP', { verb, pull: pull?.number, args })
    if (this.hostile && verb === 'open')
      return (this.policy.trust.scopes ? openScoped : open)(this, index, ...args)
    if (verb in GENERAL) return void GENERAL[verb](this, index, ...args)
    if (!pull || pull.merges.length > 0) return
    if (this.hostile) return performHostile(this, pull, verb, args)
    if (pull.state.state === 'open' || WHILE_CLOSED.includes(verb))
      ON_PULL[verb](pull, ...args, this)
  }

  log(event: string, fields?: Record<string, unknown>) {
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

  /** CI and Codex have webhooks of their own, which always arrive. */
  #announce(delivery: Delivery) {
    const payload = JSON.parse(delivery.body)
    this.webhooks.send(delivery, payload)
    if (delivery.redelivery) return
    const { event, action } = delivery
    const soon = (work: () => void) => this.clock.after(0, work)
    if (action === 'checks_requested') soon(() => this.ci.run(payload.merge_group.head_sha))
    const number = (payload.pull_request ?? payload.issue)?.number
    const pull = number && this.repo.pulls.find((other) => other.number === number)
    if (!pull) return

    const { head } = pull
    const pushed = action === 'synchronize'
    const tested = () => this.ci.reports.some(({ sha }) => sha === head.sha)
    if (pushed || action === 'opened') soon(() => tested() || this.ci.run(head.sha))
    if (pushed || action === 'opened') {
      for (const bot of this.bots.names) this.bots.review(bot, pull)
    }
    const { codex } = this.policy
    const starts =
      event === 'issue_comment'
        ? action === 'created' && payload.comment.body === '@codex review'
        : !pull.state.draft &&
          (['opened', 'reopened', 'ready_for_review'].includes(`${action}`) ||
            (pushed && codex?.onPush))
    if (codex && starts) this.codex.review(pull, head)
  }
}
