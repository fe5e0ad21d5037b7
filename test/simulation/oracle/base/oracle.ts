// Watches the requests between Clearhead and GitHub, and judges each landing and each push.
import type { Commit, Pull, Push } from '../../../github/index.ts'
import { treeId } from '../../../github/state/trees.ts'
import { BASE, SCRATCH_PREFIX, TRAIN_PREFIX } from '../../base/history.ts'
import type { BaseStage } from '../../base/stage.ts'
import type { Fault } from '../../history.ts'
import type { Violation } from '../oracle.ts'
import { Batches, hasPassed } from './batches.ts'
import { statusOf, wrongBlame } from './blame.ts'
import { ownObjections } from './clearance.ts'
import { isRedUnannounced } from './health.ts'
import { batchesFor, objections, placeIn } from './landing.ts'
import { Priorities } from './priority.ts'

/** The truth at the instant that GitHub served a read of a pull request. */
interface Sight {
  /** When the request left. */
  askedAt: number
  head: Commit
  tip: Commit
  objections: string[]
}

/** More batches than this for each pull request are a loop. */
const MAX_BATCHES = 20
/** How long the base's object may take to learn what a pull request's has read, with no fault. */
const HANDOVER = 30_000
/** With no fault, the next member of a run lands within this time, so a later step interrupted nothing. */
const NEXT_LANDING = 120_000

export class BaseOracle {
  violation?: Violation
  /** The landings that only a boundary excuses. */
  readonly excused: string[] = []
  readonly batches: Batches
  /** A landing by the train gave another tree than the batch had. */
  skewed = false
  #stage: BaseStage
  /** The latest read in the running pass of each pull request. */
  #sights = new Map<number, Sight>()
  #cleared = new Map<Pull, Set<Commit>>()
  /** Since when every read has shown that this head may not be in a batch. */
  #refusedSince = new Map<Commit, number>()
  #pushesJudged = 0
  #blamed = new Set<Commit>()
  /** Each landing by the train: the tips before and after it, and when its earliest run was built. */
  #landings: { number: number; from: Commit; to: Commit; since: number }[] = []
  #priorities: Priorities

  constructor(stage: BaseStage) {
    this.#stage = stage
    this.batches = new Batches(stage)
    this.#priorities = new Priorities(stage)
  }

  report(kind: string, detail: string) {
    this.#stage.log('VIOLATION', { kind, detail })
    this.violation ??= { kind, detail }
  }

  passBegan(number: number) {
    this.#sights.delete(number)
  }

  passEnded() {}

  disturbed() {}

  looksClear() {
    return false
  }

  /** Called as a request leaves. Gives what to call when it reaches GitHub. */
  sent(number: number | undefined, target: Fault['target'], _url: string, body: string) {
    if (number && target === 'merge') return this.#mergeCall(number)
    const askedAt = this.#stage.clock.now()
    let sight: Sight | undefined
    return {
      arriving: () => {
        if (target === 'read') sight = this.#look(JSON.parse(body).variables.number, askedAt)
      },
      answered: () => {
        if (number && sight) this.#sights.set(number, sight)
        this.#judgePushes()
      },
    }
  }

  /** Even a request that GitHub refused must not have named another branch. */
  auditBranches() {
    for (const { path, body } of this.#stage.repo.writes) {
      if (!/\/(git\/refs|merges$)/.test(path)) continue
      const name = String(body.ref ?? body.base ?? decodeURIComponent(path))
      const branch = name.replace(/^.*?refs\/heads\//, '')
      if (!/^clearhead\/(train|scratch)\//.test(branch)) this.report('foreign branch', branch)
    }
  }

  judgeBlame() {
    for (const pull of this.#stage.open) {
      if (this.#blamed.has(pull.state.head) || !statusOf(pull).blamed) continue
      this.#blamed.add(pull.state.head)
      this.#stage.chaos.count('blamed')
      const wrong = wrongBlame(this.#stage, pull)
      if (wrong) this.report('wrong blame', `#${pull.number} was blamed ${wrong}`)
    }
  }

  /** A row of landings ends on a tree that passed, unless something happened to interrupt it. */
  auditLandings() {
    const { interruptions, repo, webhooks } = this.#stage
    const passed = new Set(this.batches.all.filter(hasPassed).map(({ trees }) => trees.at(-1)))
    for (const { number, to, since } of this.#landings) {
      if (passed.has(treeId(to.tree)) || this.#landings.some(({ from }) => from === to)) continue
      const refused = repo.pulls.some(({ mergeCalls, merges }) => mergeCalls.length > merges.length)
      const stepped = interruptions.some(
        (at) => at >= since - HANDOVER && at <= to.date + NEXT_LANDING,
      )
      const disturbed = stepped || this.#isTroubled() || webhooks.disturbed
      if (disturbed || refused || repo.quirks.skewedLandings.length > 0)
        this.excused.push('interrupted batch')
      else
        this.report(
          'wrong landing',
          `#${number} left a tree that CI did not pass, and nothing followed`,
        )
    }
  }

  #look(number: number, askedAt: number): Sight {
    const { repo, clock } = this.#stage
    const pull = repo.pulls[number - 1]
    const { head } = pull.state
    const eligible = ownObjections(this.#stage, pull, true).length === 0
    if (eligible) this.#cleared.set(pull, (this.#cleared.get(pull) ?? new Set<Commit>()).add(head))
    for (const other of this.#cleared.get(pull) ?? []) {
      if (other === head && eligible) this.#refusedSince.delete(other)
      else if (!this.#refusedSince.has(other)) this.#refusedSince.set(other, clock.now())
    }
    this.batches.looked()
    this.#priorities.looked(pull)
    return { askedAt, head, tip: repo.tip(), objections: objections(this.#stage, pull) }
  }

  #judgePushes() {
    const { repo, world } = this.#stage
    const pushes = repo.state.pushes.slice(this.#pushesJudged)
    this.#pushesJudged += pushes.length
    for (const push of pushes.filter(({ by }) => by === world.hub.app.bot)) {
      const { branch, type } = push
      if (branch.startsWith(TRAIN_PREFIX)) {
        if (type !== 'branch_deletion') this.#published(push)
      } else if (branch.startsWith(SCRATCH_PREFIX)) {
        if (type === 'push') this.#mergedOnScratch(push)
      } else if (branch === BASE ? type !== 'pr_merge' : !this.#stage.policy.updateBranch) {
        this.report('foreign branch', `${type} on ${branch}`)
      }
    }
  }

  #mergedOnScratch({ branch, after }: Push) {
    const { parents, message } = this.#stage.world.hub.commits.get(after) as Commit
    if (![...this.#cleared.values()].some((heads) => heads.has(parents[1]))) {
      this.report('wrong batch', `${branch} got a head that was never cleared`)
    }
    if (!message.includes('[skip ci]')) this.report('wrong batch', `CI may run on ${branch}`)
  }

  #published(push: Push) {
    const { repo, clock, hasTrain } = this.#stage
    const wrong = hasTrain
      ? this.batches.published(push, (pull) => [...(this.#cleared.get(pull) ?? [])])
      : 'the train is off'
    if (wrong) return this.report('wrong batch', wrong)
    const batch = this.batches.all.at(-1)
    if (batch?.id !== push.id) return
    this.#stage.log('batch', {
      branch: push.branch,
      members: batch.members.map((m) => m.pull.number),
    })
    if (this.batches.all.length > MAX_BATCHES * repo.pulls.length)
      this.report('runaway', push.branch)
    if (batch.members[0]) this.#judgeOrder(batch.members[0].pull)
    for (const member of batch.members.filter((one) => !this.batches.isInOrder(one))) {
      const known = clock.now() - (this.#refusedSince.get(member.head) ?? Infinity)
      if (known <= HANDOVER || this.#isTroubled())
        this.excused.push('changed since it joined the batch')
      else this.report('wrong batch', `#${member.pull.number} was known not to be cleared`)
    }
  }

  /** A request has failed, an object has restarted, or calls between objects may be failing. */
  #isTroubled() {
    const { repo, chaos, history } = this.#stage
    const faulty = Object.keys(chaos.struck).some((kind) => /failed|restart/.test(kind))
    return faulty || !!repo.faults.limit || history.seed % 8 === 3
  }

  #judgeOrder(first: Pull) {
    const urgent = !this.#isTroubled() && this.#priorities.passedOverBy(first)
    if (urgent) this.report('wrong order', `#${first.number} went before #${urgent.number}`)
  }

  #mergeCall(number: number) {
    const { repo, chaos } = this.#stage
    const pull = repo.pulls[number - 1]
    const sight = this.#sights.get(number)
    chaos.reach('landing', undefined)
    let judge = () => {}
    return {
      arriving: () => {
        const [standing, tip] = [objections(this.#stage, pull), repo.tip()]
        const batches = batchesFor(this.#stage, pull)
        const [batch] = batches
        const landings = pull.merges.length
        judge = () => {
          if (pull.merges.length === landings) return
          if (landings > 0) return this.report('double merge', `#${number}`)
          if (standing[0]) this.#excuse(pull, standing, tip, sight)
          if (!this.#stage.hasTrain) this.#judgeOrder(pull)
          if (!batch) return
          for (const one of batches) one.landed++
          this.#landings.push({ number, from: tip, to: repo.tip(), since: batch.commit.date })
          if (treeId(repo.tip().tree) === batch.trees[placeIn(batch, pull) + 1]) return
          if (!repo.quirks.skewedLandings.includes(number))
            return this.report('wrong landing', `#${number} left another tree than its batch had`)
          this.excused.push('a landing differed from the merge')
          this.skewed ||= !!this.#stage.settings.NOTIFY_URL
        }
      },
      answered: () => {
        judge()
        this.#judgePushes()
        chaos.reach('landed', undefined)
      },
    }
  }

  #excuse(pull: Pull, standing: string[], tip: Commit, sight?: Sight) {
    const wrong = (why: string) => this.report('wrong landing', `#${pull.number} ${why}`)
    if (sight?.head !== pull.state.head) return wrong('landed at a head that the pass had not read')
    if (sight.objections.join() === 'a red base' && isRedUnannounced(this.#stage, sight.askedAt))
      return void this.excused.push('turned red unannounced')
    if (sight.objections[0]) return wrong(`landed despite ${sight.objections.join(', ')}`)
    const foreign = sight.tip !== tip && standing.includes('a tree that CI did not pass')
    const mover = this.#stage.repo.state.pushes.find(({ after }) => after === tip.sha)?.by
    if (foreign && mover === pull.hub.app.bot) return wrong('landed on another landing, untested')
    this.excused.push(
      foreign ? 'a foreign commit after the last read' : 'changed after the last read',
    )
  }
}
