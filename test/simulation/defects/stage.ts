// Everything that one history with defects runs on.
import type { Delivery, Pull, Repo } from '../../github/index.ts'
import type { Deploy } from '../base/pipeline.ts'
import type { Step } from '../history.ts'
import { DefectsOracle } from '../oracle/defects/oracle.ts'
import { Platform } from '../platform/platform.ts'
import { Ci } from './ci.ts'
import { castOf, type DefectsHistory, defectsPolicyFile } from './history.ts'
import { Pages } from './pages.ts'
import { Reviews } from './reviews.ts'
import { ON_PULL, ON_REPO, type Stop } from './verbs.ts'

export class DefectsStage extends Platform<DefectsHistory> {
  readonly ci = new Ci(this)
  readonly reviews = new Reviews(this)
  readonly pages = new Pages(this)
  readonly oracle = new DefectsOracle(this)
  readonly cast = castOf(this.history.setup)
  readonly rules = this.history.setup.rules
  readonly pulls: (Pull | undefined)[] = []
  readonly stops: Stop[] = []
  readonly deploys: Deploy[] = []
  repo!: Repo
  #counter = 0

  constructor(history: DefectsHistory, trace?: string[]) {
    super(history, trace, false)
    // The owner can sign in, and so has buttons.
    Object.assign(this.settings, { GITHUB_CLIENT_ID: 'id', GITHUB_CLIENT_SECRET: 'secret' })
  }

  get open() {
    return this.repo.pulls.filter(({ state, merges }) => state.state === 'open' && !merges[0])
  }

  next() {
    return ++this.#counter
  }

  /** A line of code that no file has yet. */
  line() {
    return `line ${this.next()}\n`
  }

  async build() {
    const { policy, quirks } = this.history.setup
    const repo = await this.world.repo({
      required: [],
      policy: defectsPolicyFile(policy),
      permissions: { olga: 'admin' },
      quirks,
    })
    this.repo = repo
    repo.installation.permissions.actions = 'write'
    await repo.act(() => repo.ensureBranch('dev'))
    repo.state.ci = {
      onHead() {},
      onRerun: (suite) => this.ci.rerunFailed(suite),
      onPush: (branch, commit) => {
        if (branch.startsWith('clearhead/train/'))
          this.clock.after(0, () => this.ci.onPush(branch, commit))
      },
    }
    repo.faults.webhooks = (delivery) => {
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
    if (verb in ON_REPO) ON_REPO[verb](this, index, ...args)
    else if (this.open.includes(pull)) ON_PULL[verb](pull, this, ...args)
  }

  /** CI and Codex have webhooks of their own, which always arrive. */
  #announce(delivery: Delivery) {
    const payload = JSON.parse(delivery.body)
    this.webhooks.send(delivery, payload)
    const { event, action = '', redelivery } = delivery
    const number = (payload.pull_request ?? payload.issue)?.number
    const pull = !redelivery && this.repo.pulls.find((other) => other.number === number)
    if (!pull) return
    const { team, bot } = this.history.setup.policy
    const changed = event === 'pull_request' && /^(opened|reopened|synchronize)$/.test(action)
    const asked = event === 'issue_comment' && payload.comment.body === '@codex review'
    this.clock.after(0, () => {
      if (changed || (event === 'pull_request' && action === 'edited')) this.ci.onPull(pull, action)
      if ((changed || asked) && (bot || !team)) this.reviews.byCodex(pull)
    })
  }
}
