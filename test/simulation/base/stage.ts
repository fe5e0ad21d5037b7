// Everything that one history of a base branch runs on.

import type { Call, Pull, Repo } from '../../github/index.ts'
import type { CiRun } from '../../github/tester/runner.ts'
import { Receiver } from '../loop.ts'
import { BaseOracle } from '../oracle/base/oracle.ts'
import { BASE_OBJECT } from '../platform/cloudflare.ts'
import { Platform } from '../platform/platform.ts'
import { BASE_FILES, startCi } from './ci.ts'
import type { Outcome } from './history.ts'
import {
  type BaseHistory,
  type BaseMoment,
  type BaseStep,
  basePolicyFile,
  OWNER,
  TRAIN_PREFIX,
} from './history.ts'
import type { Deploy } from './pipeline.ts'
import { ON_BASE, ON_MEMBER } from './verbs.ts'

/** Other people's branches, with names close to Clearhead's. */
const BYSTANDERS = ['clearhead/notes', 'clearhead/training/main/1']
/** No such step is a reason to stop a landing halfway. */
const HARMLESS = ['wait', 'open', 'putRight', 'tamper']

export class BaseStage extends Platform<BaseHistory> {
  readonly receiver = new Receiver(this)
  readonly oracle = new BaseOracle(this)
  readonly pulls: (Pull | undefined)[] = []
  readonly deploys: Deploy[] = []
  /** How long a run of CI takes that the setup does not script. */
  ciMs = 3000
  /** How each run of CI went. */
  readonly outcomes = new Map<CiRun, Outcome>()
  /** While it lasts, every run on a push fails. A history has one at most. */
  outage?: { from: number; until: number }
  /** When people took steps that may interrupt a landing. */
  readonly interruptions: number[] = []
  repo!: Repo

  constructor(history: BaseHistory, trace?: string[]) {
    super(history, trace, !!history.setup.quirks.skewedLandings)
  }

  get policy() {
    return this.history.setup.policy
  }

  /** GitHub's rule that branches be up to date turns the train off. */
  get hasTrain() {
    return !!this.policy.train && !this.history.setup.rules.strict
  }

  get open() {
    return this.repo.pulls.filter(({ state, merges }) => state.state === 'open' && !merges[0])
  }

  async build() {
    const { rules, quirks } = this.history.setup
    const repo = await this.world.repo({
      required: rules.required,
      strict: rules.strict,
      policy: basePolicyFile(this.history.setup),
      files: BASE_FILES,
      permissions: { [OWNER]: 'admin' },
      quirks: {
        ...Object.fromEntries(Object.entries(quirks).filter(([, on]) => on)),
        conflicts: true,
      },
    })
    this.repo = repo
    await repo.push()
    await repo.act(() => BYSTANDERS.map((name) => repo.ensureBranch(name)))
    if (rules.closed) repo.setRules({ branch: 'clearhead/**', restrictCreations: true })
    if (rules.noWorkflows) repo.installation.permissions.workflows = undefined
    startCi(this)
    repo.faults.webhooks = (delivery) => {
      this.webhooks.send(delivery, JSON.parse(delivery.body))
      return 'hold'
    }
    // Installed only now, so that the App hears of it.
    for (const delivery of this.world.hub.deliveries) {
      if (delivery.event.startsWith('installation')) repo.faults.webhooks(delivery)
    }
    this.#watchMoments()
  }

  perform(step: BaseStep) {
    const { ambush, verb, pull: index, args } = step
    if (ambush) return this.#lieInWait(step, ambush)
    this.oracle.judgeBlame()
    if (!HARMLESS.includes(verb)) this.interruptions.push(this.clock.now())
    const { open } = this
    const own = this.pulls[index]
    // A step whose pull request has landed falls on another, which may be next in the batch.
    const pull = own && !own.merges[0] ? own : open[index % open.length]
    this.log('STEP', { verb, pull: verb in ON_BASE ? undefined : pull?.number, args })
    if (verb in ON_BASE) ON_BASE[verb](this, index, ...args)
    else if (pull?.state.state === 'open') ON_MEMBER[verb](pull, this, ...args)
  }

  #lieInWait(step: BaseStep, { moment, skip, stall, delay }: NonNullable<BaseStep['ambush']>) {
    const act = () => this.calm || this.perform({ ...step, ambush: undefined })
    const spring = () => {
      this.chaos.count(`race: ${moment}`)
      if (delay) this.clock.after(delay, act)
      else act()
      return stall
    }
    const objects = { await: step.pull + 1, 'base-await': BASE_OBJECT }
    const where = moment === 'base-await' ? 'await' : moment
    this.chaos.ambush({ moment: where, pull: objects[moment], skip, spring })
  }

  #watchMoments() {
    const { faults } = this.repo
    const always = { times: Infinity }
    const reach = async (moment: BaseMoment) => {
      const stall = this.chaos.reach(moment, undefined)
      if (stall) await this.clock.sleep(stall)
    }
    const publishes = ({ body }: Call) => String(body.ref).includes(TRAIN_PREFIX)
    faults.after(
      'POST /git/refs',
      (call) => reach(publishes(call) ? 'published' : 'building'),
      always,
    )
    faults.after('POST /merges', () => reach('building'), always)
  }
}
