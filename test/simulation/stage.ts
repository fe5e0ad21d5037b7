// Everything that one history runs on.

import type { Delivery, Pull, Repo, Thread } from '../github/index.ts'
import type { History, Policy, Step } from './history.ts'
import { Bots } from './hostile/bots.ts'
import { SHARED, TEAM, TRIAGER } from './hostile/cast.ts'
import { type Deed, Deeds } from './hostile/deeds.ts'
import { BASE_FILES, openScoped } from './hostile/scopes.ts'
import { open, performHostile } from './hostile/verbs.ts'
import { Receiver } from './loop.ts'
import { Ci, Codex, Model, StandIn } from './machines.ts'
import { RELAY, wasAskedNeedlessly } from './oracle/bots.ts'
import { Oracle } from './oracle/oracle.ts'
import { Platform } from './platform/platform.ts'
import { policyFiles } from './policy.ts'
import { GENERAL, ON_PULL, WHILE_CLOSED } from './verbs.ts'

export class Stage extends Platform<History> {
  readonly ci = new Ci(this)
  readonly codex = new Codex(this)
  readonly standIn = new StandIn(this)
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
  repo!: Repo
  parent?: Repo
  policy: Policy

  constructor(history: History, trace?: string[]) {
    super(history, trace, !!history.setup.policy.loop)
    this.policy = history.setup.policy
  }

  get hostile() {
    return !!this.policy.trust
  }

  /** No webhook was lost or late, no request failed, and nothing restarted. */
  get undisturbed() {
    const { restart, 'object overloaded': overloaded } = this.chaos.struck
    return !this.webhooks.disturbed && !this.oracle.metFault && !restart && !overloaded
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

  #test(pull: Pull, sha: string) {
    const tested = this.ci.reports.some((report) => report.sha === sha)
    const twoBases = (one: Pull) =>
      one.state.base !== pull.state.base || one.heads.some(({ cause }) => cause === 'retarget')
    if (!tested) this.ci.run(sha)
    if (!this.repo.pulls.some(twoBases)) return
    this.clock.after(1500, () => {
      this.ci.run(sha, pull)
      if (this.deeds.e2ePassed.has(sha)) this.ci.passE2e(sha)
    })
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
    // A commit that was tested against another base needs a new run. This workflow starts one.
    const retargeted = action === 'edited' && !!payload.changes?.base
    if (pushed || retargeted || action === 'opened') soon(() => this.#test(pull, head.sha))
    if (pushed || action === 'opened') {
      for (const bot of this.bots.names) this.bots.review(bot, pull)
    }
    const { codex } = this.policy
    const starts =
      event === 'issue_comment'
        ? action === 'created' && payload.comment.body === '@codex review'
        : !pull.state.draft &&
          (['opened', 'reopened', 'ready_for_review'].includes(`${action}`) ||
            (pushed && codex?.onPush && !codex.deaf))
    const comment = event === 'issue_comment' && action === 'created' ? payload.comment : undefined
    if (pushed && codex?.withdraws) soon(() => this.codex.withdrawThumb(pull))
    if (codex && starts) this.codex.review(pull, head, comment?.user.login)
    if (
      codex?.standIn &&
      (pushed || action === 'opened' || comment?.body === '@coderabbitai review')
    )
      this.standIn.review(pull, head)
    if (comment?.user.login !== RELAY) return
    this.bots.hear(pull, comment.body)
    if (wasAskedNeedlessly(this, pull)) this.oracle.report('needless request', `#${pull.number}`)
  }
}
