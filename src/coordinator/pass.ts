/** The state of one pass: what it has read, what it has decided, and what it has yet to store. */
import { decide } from '../clearance/decide.ts'
import type { Decision } from '../clearance/decision.ts'
import { type Fact, factsOf } from '../clearance/facts.ts'
import { isApp } from '../clearance/people.ts'
import { GHOST, type Snapshot } from '../clearance/snapshot.ts'
import { Actions } from '../github/actions.ts'
import type { Budget, GitHub, RepoName } from '../github/client.ts'
import { GitHubError } from '../github/errors.ts'
import { type Gathered, Gatherer } from '../github/gather.ts'
import { allFinished, DAY, Lookups } from '../github/lookups.ts'
import { type Live, readPull } from '../github/read-pull.ts'
import { commit, type PullKey, type Write } from '../ledger/db.ts'
import { addFacts, type Dossier, saveLookups } from '../ledger/dossier.ts'
import { type Neighbour, openWithHead } from '../ledger/pulls.ts'
import type { Inputs } from '../ledger/receipt.ts'
import type { Address } from '../ledger/repos.ts'
import type { Services } from '../services.ts'
import type { Mail, Memory, Storage } from './memory.ts'

/** What the coordinator lends a pass. */
export interface Desk {
  services: Services
  storage: Storage
  /** The pass changes it, and the coordinator stores it afterwards. */
  memory: Memory
  mail: Mail | undefined
  inbox: Map<string, Fact>
  /**
   * Whether news that could change the decision has come since the pass began. Its mail brings the next
   * pass. No read of GitHub makes up for it: it may tell of a deleted finding, a neighbour or a parent policy.
   */
  outdated: () => boolean
  /** Lets slow work go on after the pass. Its facts come back as mail. */
  later: (work: Promise<Fact[]>) => void
}

export interface Reading extends Omit<Gathered, 'found'> {
  live: Live
}

export interface Judged extends Reading {
  inputs: Inputs
  decision: Decision
}

export class Pass {
  readonly desk: Desk
  readonly services: Services
  readonly memory: Memory
  readonly dossier: Dossier
  readonly key: PullKey
  readonly name: RepoName
  readonly github: GitHub
  readonly actions: Actions
  readonly lookups: Lookups
  readonly gatherer: Gatherer
  /** The other open pull requests with this head. */
  sharing: Neighbour[] = []
  /** The times at which some step wants another pass. */
  readonly again: number[] = []
  /** Some step found GitHub behind itself. */
  lagging = false
  readonly #unsaved: Fact[] = []

  constructor(desk: Desk, dossier: Dossier, address: Address, budget: Budget) {
    const { services, memory } = desk
    this.desk = desk
    this.services = services
    this.memory = memory
    this.dossier = dossier
    this.key = { repoId: address.id, number: memory.number }
    this.name = { owner: address.owner, repo: address.name }
    this.github = services.app.asInstallation(address.installationId, budget)
    this.actions = new Actions(this.github, this.name, memory.number)
    this.lookups = new Lookups(services.now, dossier.lookups, memory.resumedFrom)
    this.gatherer = new Gatherer(this.github, this.lookups, this.name, memory.number)
  }

  get facts(): Fact[] {
    return this.dossier.facts
  }

  /** The facts count from now on, and are stored with the next `save`. */
  note(...facts: Fact[]): void {
    this.facts.push(...facts)
    this.#unsaved.push(...facts)
  }

  /** Stores the writes, with the facts and lookups so far, in one transaction. */
  async save(...writes: Write[]): Promise<void> {
    const { db } = this.services
    const [facts, learned] = [this.#unsaved.splice(0), this.lookups.learned.splice(0)]
    await commit(db, [
      ...addFacts(db, this.key, facts),
      ...saveLookups(db, this.key, learned),
      ...writes,
    ])
  }

  /** The first read. What the last pass needed is fetched beside it, which saves a round trip. */
  async read(fresh: boolean): Promise<Reading> {
    const { gatherer, memory } = this
    if (fresh) this.lookups.distrust()
    const approvers = factsOf(this.facts, 'post')
      .filter(
        ({ post }) =>
          post.state === 'approved' && !isApp(post.author) && post.author.id !== GHOST.id,
      )
      .map(({ post }) => post.author.login.toLowerCase())
    const logins = [...new Set(approvers)].slice(-5)
    const early = Promise.allSettled([
      this.#app(),
      memory.seen?.reactions && gatherer.reactions(),
      fresh && memory.seen && gatherer.required(memory.seen.base),
      ...(fresh ? logins.map((login) => gatherer.access(login)) : []),
    ])
    const [live] = await allFinished([this.readLive(), early])
    const reading = await this.complete(live)
    const sharing = await openWithHead(this.services.db, this.key.repoId, live.pull.head)
    this.sharing = sharing.filter(({ number }) => number !== this.key.number)
    return reading
  }

  async readLive(): Promise<Live> {
    const live = await readPull(this.github, this.name, this.key.number)
    if (live.repo.id === this.key.repoId) return live
    throw new GitHubError(
      'GraphQL',
      404,
      `${this.name.owner}/${this.name.repo} is now another repository`,
    )
  }

  async complete(live: Live): Promise<Reading> {
    const known = {
      app: await this.#app(),
      facts: this.facts,
      lastValid: this.dossier.repo.lastValid,
    }
    const { found, ...gathered } = await this.gatherer.complete(live, known)
    this.note(...found)
    return { ...gathered, live }
  }

  judge({ live, governing, snapshot }: Reading): Judged {
    const { settings, now } = this.services
    const { passing, refusal } = this.memory
    const { pull } = snapshot
    // GitHub may go on showing a pull request as open after we merged it.
    const [ours] = factsOf(this.facts, 'merge')
    const merged = ours &&
      !pull.merged && { at: ours.at, by: snapshot.app ?? GHOST, sha: ours.commit }
    const inputs: Inputs = {
      policy: governing,
      snapshot: merged ? { ...snapshot, pull: { ...pull, state: 'merged', merged } } : snapshot,
      ledger: {
        facts: [...this.facts],
        passingSince: passing?.sha === pull.head ? passing.since : null,
        judged: this.dossier.judged,
        sharing: this.sharing.map(({ number, state }) => ({ number, state })),
        refusal: refusal?.subject === subjectOfMerge({ live, governing }) ? refusal.message : null,
        settings: {
          reviewRequests: !!settings.REVIEW_REQUEST_TOKEN,
          model: !!(settings.MODEL_URL && settings.MODEL_NAME),
        },
      },
      now: now(),
    }
    const decision = decide(inputs.policy, inputs.snapshot, inputs.ledger, inputs.now)
    return { live, governing, snapshot: inputs.snapshot, inputs, decision }
  }

  async #app(): Promise<Snapshot['app']> {
    const key = `self:${this.services.settings.GITHUB_APP_ID}`
    this.memory.app = await this.lookups.get({ key, shared: true, keep: DAY }, async () => {
      const asApp = this.services.app.asApp(this.github.budget)
      const { id, slug } = await asApp.rest<{ id: number; slug: string }>('GET /app')
      return { id, login: `${slug}[bot]` }
    })
    return this.memory.app
  }
}

/** A refusal holds only for the head, base and method that met it. */
export function subjectOfMerge({ live, governing }: Pick<Reading, 'live' | 'governing'>): string {
  return `${live.pull.head}:${live.pull.base}:${governing.policy.merge.method}`
}
