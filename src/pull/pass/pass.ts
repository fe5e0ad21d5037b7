/** The state of one pass: what it has read, what it has decided, and what it has yet to store. */

import { decide } from '../../core/decide.ts'
import type { Decision } from '../../core/decision.ts'
import { GHOST, isApp } from '../../core/inputs/account.ts'
import { type BaseInputs, type BaseView, usesLine } from '../../core/inputs/base.ts'
import { type Earlier, type Fact, factsOf, type Ledger } from '../../core/inputs/facts.ts'
import { scopeLabelTest } from '../../core/inputs/labels.ts'
import { type Snapshot, trunkOf } from '../../core/inputs/snapshot.ts'
import { filesAreComplete, pathsOf } from '../../core/lane.ts'
import { onlyWaitsInLine } from '../../core/status/status.ts'
import { isKnownOutsider } from '../../core/trust/outsiders.ts'
import type { Budget, GitHub, RepoName } from '../../github/client/client.ts'
import { GitHubError } from '../../github/client/errors.ts'
import { Lookups } from '../../github/client/lookups.ts'
import type { Schema } from '../../github/client/schema.ts'
import { type Gathered, Gatherer, type Known } from '../../github/gather/gather.ts'
import type { LivePull } from '../../github/pull/read.ts'
import { modelVersionOf } from '../../model/settings.ts'
import type { Inputs } from '../../receipts/format.ts'
import type { Storage } from '../../services/host.ts'
import type { Services } from '../../services/services.ts'
import { commit, type PullKey, type Write } from '../../store/db.ts'
import { selectFreezes } from '../../store/freezes.ts'
import { type Neighbour, openWithHead } from '../../store/pulls.ts'
import { heldFrom, unclearedAmong } from '../../store/related.ts'
import type { Address } from '../../store/repos.ts'
import {
  addFacts,
  dropFacts,
  type StoredPull,
  saveLookups,
  selfKey,
} from '../../store/stored-pull.ts'
import { digest } from '../../util/digest.ts'
import { allFinished } from '../../util/lists.ts'
import { DAY } from '../../util/time.ts'
import type { Memory, PendingWake } from '../memory.ts'
import type { Outbox } from '../outbox.ts'
import { type RelatedPulls, readEarlier, readRelated } from './earlier.ts'
import { keepBehind } from './mergeability.ts'

/** What the object gives to a pass. */
export interface PassContext {
  services: Services
  storage: Storage
  /** The pass changes it, and the object stores it afterwards. */
  memory: Memory
  pendingWake: PendingWake | undefined
  pendingFacts: Map<string, Fact>
  outbox: Outbox
  /**
   * Whether an event that could change the decision has arrived since the pass began. Its wake starts
   * the next pass. Reading GitHub again is not enough, because the event may tell of
   * a deleted finding, a neighbour or a parent policy.
   */
  overtaken: () => boolean
  /** Stores at once that this base's object knows of the pull request. */
  joining: (base: string) => Promise<void>
  /** Lets slow work go on after the pass. Its facts come back in a wake. */
  later: (work: Promise<Fact[]>) => void
}

export interface PullRead extends Pick<Gathered, 'activePolicy' | 'snapshot'> {
  live: LivePull
  earlier: Earlier[]
}

export interface DecidedPull extends PullRead {
  inputs: Inputs
  decision: Decision
}

export class Pass {
  readonly context: PassContext
  readonly services: Services
  readonly memory: Memory
  readonly storedPull: StoredPull
  readonly key: PullKey
  readonly name: RepoName
  readonly github: GitHub
  readonly lookups: Lookups
  readonly gatherer: Gatherer
  /** The other open pull requests with this head. */
  sameHead: Neighbour[] = []
  related: RelatedPulls = { relatives: [], successors: [], writes: [] }
  grants: Ledger['grants']
  readonly began: number
  /** What the base's object last said, and the base's tip if the head is known to contain it. */
  baseView: BaseView | undefined
  containedTip: string | undefined
  #train: Ledger['settings']['train']
  #heldBelow: number[] = []
  #unclearedBelow: number[] = []
  /** The times at which some step wants another pass. */
  readonly nextPassTimes: number[] = []
  /** Some step found that GitHub's API had not caught up with a change. */
  lagging = false
  /** The last read before the merge differed from the first. */
  restarted = false
  /** An earlier merge call may still take effect. */
  mergeUnsettled = false
  #unsaved: Fact[] = []
  readonly #dropped: string[] = []

  constructor(context: PassContext, storedPull: StoredPull, address: Address, budget: Budget) {
    const { services, memory } = context
    this.context = context
    this.began = services.now()
    this.services = services
    this.memory = memory
    this.storedPull = storedPull
    this.key = { repoId: address.id, number: memory.number }
    this.name = { owner: address.owner, repo: address.name }
    this.github = services.app.asInstallation(address.installationId, budget)
    this.lookups = new Lookups(services.now, storedPull.lookups, memory.resumedFrom)
    this.gatherer = new Gatherer(this.github, this.lookups, this.name, memory.number)
  }

  get facts(): Fact[] {
    return this.storedPull.facts
  }

  get byOutsider(): boolean {
    return !!this.memory.crowd?.author
  }

  /** Those with the same head that hold this pull request back. An outsider's never holds a maintainer's. */
  get sharing(): Neighbour[] {
    return this.sameHead.filter(({ outsider }) => this.byOutsider || !outsider)
  }

  /** The facts count from now on, and are stored with the next `save`. */
  addFacts(...facts: Fact[]): void {
    this.facts.push(...facts)
    this.#unsaved.push(...facts)
  }

  dropFacts(keys: string[]): void {
    const gone = new Set(keys)
    this.storedPull.facts = this.facts.filter(({ key }) => !gone.has(key))
    this.#unsaved = this.#unsaved.filter(({ key }) => !gone.has(key))
    this.#dropped.push(...keys)
  }

  /** Stores the writes, with the facts and lookups so far, in one transaction. */
  async save(...writes: Write[]): Promise<void> {
    const { db } = this.services
    const [facts, learned] = [this.#unsaved.splice(0), this.lookups.learned.splice(0)]
    await commit(db, [
      ...dropFacts(db, this.key, this.#dropped.splice(0)),
      ...addFacts(db, this.key, facts),
      ...saveLookups(db, this.key, learned),
      ...writes,
    ])
  }

  /** The first read. What the last pass needed is fetched beside it, which saves a round trip. */
  async read(fresh: boolean): Promise<PullRead> {
    const { gatherer, memory } = this
    if (fresh) this.lookups.distrust()
    const approvers = factsOf(this.facts, 'post')
      .filter(
        ({ post }) =>
          post.state === 'approved' && !isApp(post.author) && post.author.id !== GHOST.id,
      )
      .map(({ post }) => post.author.login.toLowerCase())
    const logins = [...new Set(approvers)]
      .filter((login) => !memory.crowd || !isKnownOutsider(memory.crowd, login))
      .slice(-5)
    const early = Promise.allSettled([
      this.#app(),
      memory.seen?.reactions && gatherer.reactions(),
      fresh && memory.seen && gatherer.rules(memory.seen.base),
      ...(fresh ? logins.map((login) => gatherer.access(login)) : []),
    ])
    const [live] = await allFinished([this.readLive(), early])
    const gathered = await this.#gather(live)
    const [sameHead, related] = await Promise.all([
      openWithHead(this.services.db, this.key.repoId, live.pull.head),
      readRelated(this, live),
      this.#readBelow({ ...gathered, live }),
    ])
    this.sameHead = sameHead.filter(({ number }) => number !== this.key.number)
    this.related = related
    return { ...gathered, live, earlier: await readEarlier(this, live, related.relatives) }
  }

  async readLive(): Promise<LivePull> {
    const live = await this.gatherer.read(this.#known(this.memory.app ?? null))
    if (live.repo.id === this.key.repoId) return keepBehind(this, live)
    throw new GitHubError(
      'GraphQL',
      404,
      `${this.name.owner}/${this.name.repo} is now another repository`,
    )
  }

  async complete(live: LivePull): Promise<PullRead> {
    const [gathered, earlier] = await allFinished([
      this.#gather(live),
      readEarlier(this, live, this.related.relatives),
    ])
    return { ...gathered, live, earlier }
  }

  /** Reads again what the open pull requests whose commits this one contains pass on. */
  async rereadContained(live: LivePull): Promise<void> {
    if (this.related.relatives.some(({ shared }) => shared.length > 0))
      this.related.relatives = (await readRelated(this, live)).relatives
  }

  /** Reads the freezes and the pull requests below again, and gives whether they have changed. */
  async rereadBase(read: Omit<PullRead, 'earlier'>): Promise<boolean> {
    const { db, now } = this.services
    const before = JSON.stringify(this.#baseInputs(read))
    const [freezes] = await Promise.all([
      selectFreezes(db, this.key.repoId, now()),
      this.#readBelow(read),
    ])
    this.storedPull.freezes = freezes
    return JSON.stringify(this.#baseInputs(read)) !== before
  }

  async #readBelow({
    live: { repo, pull, stack },
    activePolicy,
  }: Omit<PullRead, 'earlier'>): Promise<void> {
    const branch = `${repo.owner}/${repo.repo}:${pull.base}`
    const asks = activePolicy.policy.merge.depends_on && pull.state === 'open'
    const below = stack.filter(
      ({ number }) => Array.isArray(pull.below) && pull.below.includes(number),
    )
    ;[this.#heldBelow, this.#unclearedBelow] = await Promise.all([
      asks ? heldFrom(this.services.db, repo.id, branch) : [],
      unclearedAmong(this.services.db, repo.id, pull.state === 'open' ? below : []),
    ])
  }

  /** Where the base's object has not answered, the view says so, and nothing lands. */
  #baseInputs({ live, activePolicy }: Omit<PullRead, 'earlier'>): BaseInputs | undefined {
    const freezes = this.storedPull.freezes
      .filter(({ base }) => base === trunkOf(live.pull))
      // The fields have one order, because `rereadBase` compares these as text.
      .map(({ key, via, by, byId, reason, at, expiresAt }) => {
        return { key, via, by, byId, reason, at, expiresAt }
      })
    const view = this.baseView ?? (usesLine(activePolicy.policy) ? { train: null } : undefined)
    const inputs: BaseInputs = {
      ...(freezes.length > 0 && { freezes }),
      ...(this.#heldBelow[0] && { heldBelow: this.#heldBelow }),
      ...(this.#unclearedBelow.length > 0 && { unclearedBelow: this.#unclearedBelow }),
      ...(view && live.pull.state === 'open' && { view, tip: live.baseTip }),
      ...(this.containedTip === live.baseTip && { containsTip: true }),
    }
    return Object.keys(inputs).length > 0 ? inputs : undefined
  }

  async #gather(live: LivePull): Promise<Pick<Gathered, 'activePolicy' | 'snapshot'>> {
    const known = this.#known(await this.#app())
    const { found, dropped, crowd, ...gathered } = await this.gatherer.complete(live, known)
    this.dropFacts(dropped)
    this.addFacts(...found)
    this.memory.crowd = crowd
    this.memory.full = this.facts.some(({ kind }) => kind === 'full') || undefined
    this.#train = await this.#trainSettings(gathered)
    return gathered
  }

  /** Costs a request only for a change that may touch a workflow. */
  async #trainSettings({
    activePolicy: { policy },
    snapshot: { pull, files },
  }: Pick<Gathered, 'activePolicy' | 'snapshot'>): Promise<Ledger['settings']['train']> {
    if (!policy.merge.train.enabled || policy.mode !== 'merge' || pull.state !== 'open')
      return undefined
    const { app, settings } = this.services
    const buttons = !!(settings.GITHUB_CLIENT_ID && settings.GITHUB_CLIENT_SECRET)
    const isWorkflow = (path: string): boolean => path.startsWith('.github/workflows/')
    if (filesAreComplete(pull, files) && !files.flatMap(pathsOf).some(isWorkflow))
      return { mayBuild: true, buttons }
    const mayBuild = await this.lookups.get({ key: 'writes-workflows', shared: true }, async () => {
      const { permissions } = await app
        .asApp(this.github.budget)
        .rest<Schema<'installation'>>('GET /repos/{owner}/{repo}/installation', { ...this.name })
      return permissions.workflows === 'write'
    })
    return { mayBuild, buttons }
  }

  #known(app: Snapshot['app']): Known {
    return { app, facts: this.facts, lastValid: this.storedPull.repo.lastValid }
  }

  decide({ live, activePolicy, snapshot, earlier }: PullRead): DecidedPull {
    const { settings, now } = this.services
    const { passing, refusal } = this.memory
    const { pull } = snapshot
    // GitHub may go on showing a pull request as open after we merged it.
    const [ours] = factsOf(this.facts, 'merge')
    const merged = ours &&
      !pull.merged && { at: ours.at, by: snapshot.app ?? GHOST, sha: ours.commit }
    // One outsider's pull request with this head is enough to put a review bot's check in doubt.
    const ignored = this.sameHead.filter(({ outsider }) => outsider && !this.byOutsider)
    const modelVersion = modelVersionOf(settings)
    const inputs: Inputs = {
      policy: activePolicy,
      snapshot: merged ? { ...snapshot, pull: { ...pull, state: 'merged', merged } } : snapshot,
      ledger: {
        facts: [...this.facts],
        passingSince: passing?.sha === pull.head ? passing.since : null,
        judged: this.storedPull.judged,
        sharing: [...this.sharing, ...ignored.slice(0, 1)].map(
          ({ number, state, status, outsider }) => ({
            number,
            // Two that share a head would otherwise wait in line for each other.
            state: onlyWaitsInLine(status) ? 'cleared' : state,
            base: status?.base,
            outsider: outsider || undefined,
          }),
        ),
        earlier: earlier[0] && earlier,
        base: this.#baseInputs({ live, activePolicy, snapshot }),
        grants: this.grants,
        refusal:
          refusal?.subject === subjectOfMerge({ live, activePolicy }) ? refusal.message : null,
        settings: {
          reviewRequests: !!settings.REVIEW_REQUEST_TOKEN,
          model: !!modelVersion,
          ...(modelVersion && { modelVersion }),
          ...(this.#train && { train: this.#train }),
        },
      },
      now: now(),
    }
    const decision = decide(inputs.policy, inputs.snapshot, inputs.ledger, inputs.now)
    this.addFacts(...(decision.plan.standIns ?? []).filter((fact) => !this.facts.includes(fact)))
    return { live, activePolicy, snapshot: inputs.snapshot, earlier, inputs, decision }
  }

  async #app(): Promise<Snapshot['app']> {
    const key = selfKey(this.services.settings.GITHUB_APP_ID)
    this.memory.app = await this.lookups.get({ key, shared: true, keep: DAY }, async () => {
      const asApp = this.services.app.asApp(this.github.budget)
      const { id, slug } = await asApp.rest<{ id: number; slug: string }>('GET /app')
      return { id, login: `${slug}[bot]` }
    })
    return this.memory.app
  }
}

/** A refusal holds only for the head, base and method that met it. */
export function subjectOfMerge({
  live,
  activePolicy,
}: Pick<PullRead, 'live' | 'activePolicy'>): string {
  const { merge, scopes } = activePolicy.policy
  const subject = `${live.pull.head}:${live.pull.base}:${merge.method}`
  // A scope can choose the method by label or title, and either can change on one head.
  const choosing = scopes.filter(({ method }) => method)
  if (choosing.length === 0) return subject
  const labels = live.labels.filter(scopeLabelTest(activePolicy.policy))
  return `${subject}:${digest(JSON.stringify([choosing, labels, live.pull.title])).slice(0, 8)}`
}
