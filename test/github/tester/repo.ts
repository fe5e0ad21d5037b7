import { stringify } from 'yaml'
import { moveBranch } from '../actions/branches.ts'
import * as installations from '../actions/installations.ts'
import { type DeletedHistory, deleteLabel, renameLabel } from '../actions/labels.ts'
import { addLabel, openPull } from '../actions/pulls.ts'
import { deleteBranch } from '../actions/refs.ts'
import { transact } from '../actions/transact.ts'
import {
  APP_SLUG,
  account,
  addRepo,
  app,
  findRepo,
  found,
  fullName,
  nextNumber,
  smallId,
} from '../state/hub.ts'
import type { Account, Delivery, Hub, PullState, RepoState, Role, Rules } from '../state/types.ts'
import { attempt } from '../webhooks.ts'
import {
  type CheckOptions,
  reportAll,
  reportCheck,
  reportStatus,
  type StatusOptions,
} from './ci.ts'
import { type CommitOptions, commitFiles } from './commits.ts'
import type { Pull, PushOptions } from './pull.ts'
import { type CiOptions, type CiRun, runCi } from './runner.ts'

export const POLICY_PATH = '.github/clearhead.yml'

export type PullFactory<P> = (repo: Repo, state: PullState) => P

export interface RuleOptions extends Partial<Omit<Rules, 'id' | 'required' | 'queue'>> {
  /** A name, or a name pinned to an App's slug. */
  required?: (string | { name: string; app: string })[]
  queue?: boolean | Rules['queue']
}

export interface OpenOptions extends Omit<PushOptions, 'by'> {
  author?: string
  title?: string
  body?: string
  draft?: boolean
  fork?: boolean
  base?: string
  branch?: string
  /** An existing commit, for a head that two pull requests share. */
  head?: string
  label?: string | string[]
  labelBy?: string
}

export const policyText = (policy: string | object) =>
  typeof policy === 'string' ? policy : stringify(policy)

export class Repo<P extends Pull = Pull> {
  readonly hub: Hub
  readonly state: RepoState
  readonly ciRuns: CiRun[] = []
  #createPull: PullFactory<P>
  #pulls = new Map<PullState, P>()
  #quiet = 0

  constructor(hub: Hub, state: RepoState, createPull: PullFactory<P>) {
    this.hub = hub
    this.state = state
    this.#createPull = createPull
  }

  get id() {
    return this.state.id
  }
  get owner() {
    return this.state.owner.login
  }
  get name() {
    return this.state.name
  }
  get fullName() {
    return fullName(this.state)
  }
  get installation() {
    return found(this.state.installation)
  }
  get faults() {
    return this.installation.faults
  }
  get quirks() {
    return this.state.quirks
  }
  get pulls() {
    return this.state.pulls.map((state) => this.#wrap(state))
  }
  /** Requests about this repository, and those of its installation that name none. */
  get requests() {
    const installation = this.state.installation?.id ?? -1
    return this.hub.calls.filter((call) =>
      call.repo ? call.repo === this.id : call.installation === installation,
    )
  }
  get writes() {
    return this.requests.filter((call) => call.write)
  }
  get deliveries() {
    return this.hub.deliveries.filter(({ repo }) => repo === this.state)
  }

  ownCheck(sha: string | undefined) {
    return this.state.checkRuns.findLast(
      ({ suite, name }) => suite.sha === sha && suite.app === this.hub.app && name === APP_SLUG,
    )
  }

  /** Makes any change of state a verb. */
  act<T>(change: () => T) {
    return transact(this.hub, change, this.#quiet > 0)
  }

  /** Until `verbs` is done, this repository's verbs send no webhook and leave no failed delivery. */
  quietly<T>(verbs: () => T): Promise<Awaited<T>> {
    this.#quiet++
    const run = async (): Promise<Awaited<T>> => await verbs()
    return run().finally(() => this.#quiet--)
  }

  /** Sends the held webhooks, in the order that `arrange` gives, and stops holding. */
  async release(arrange = (held: Delivery[]) => held) {
    if (this.faults.webhooks === 'hold') this.faults.webhooks = 'deliver'
    for (const delivery of arrange(this.faults.held.splice(0))) await attempt(this.hub, delivery)
  }

  #wrap(state: PullState) {
    const pull = this.#pulls.get(state) ?? this.#createPull(this, state)
    this.#pulls.set(state, pull)
    return pull
  }

  #forkOf(owner: Account) {
    const fork = findRepo(this.hub, owner.login, this.name) ?? addRepo(this.hub, owner, this.name)
    return Object.assign(fork, { parent: this.state, quirks: this.quirks })
  }

  ensureBranch(name: string) {
    const { branches, defaultBranch } = this.state
    if (!branches.has(name)) {
      moveBranch(
        this.hub,
        this.state,
        name,
        found(branches.get(defaultBranch)),
        account(this.hub, 'owen'),
      )
    }
    return found(branches.get(name))
  }

  open(options: OpenOptions = {}): Promise<P> {
    const { hub, state } = this
    const {
      branch = `change-${nextNumber(state)}`,
      base = state.defaultBranch,
      title = 'Make a change',
      body = 'A small change.',
      draft = false,
      label = [],
      labelBy = 'owen',
    } = options
    const author = account(hub, options.author ?? 'alice')
    return this.act(() => {
      const headRepo = options.fork ? this.#forkOf(author) : state
      const parent = this.ensureBranch(base)
      const commit = options.head
        ? found(hub.commits.get(options.head))
        : commitFiles(hub, parent, author, { files: { [`src/${branch}.ts`]: 10 }, ...options })
      moveBranch(hub, headRepo, branch, commit, author)
      const pull = openPull(hub, state, { headRepo, branch, base, title, body, draft, author })
      for (const name of [label].flat()) addLabel(hub, pull, name, account(hub, labelBy))
      if (options.ci) reportAll(hub, state, commit.sha, options.ci)
      return this.#wrap(pull)
    })
  }

  /** Opens a native stack, bottom first. */
  async stack(...layers: OpenOptions[]) {
    const pulls: P[] = []
    const stack: PullState[] = []
    for (const layer of layers) {
      const opening = this.open({ ...layer, base: pulls.at(-1)?.branch ?? layer.base })
      stack.push(Object.assign(found(this.state.pulls.at(-1)), { stack }))
      pulls.push(await opening)
    }
    return pulls
  }

  /** Straight to a branch, past every rule. */
  push({
    by = 'owen',
    branch = this.state.defaultBranch,
    ...options
  }: CommitOptions & { by?: string; branch?: string } = {}) {
    return this.act(() => {
      const pusher = account(this.hub, by)
      const parent = this.ensureBranch(branch)
      const commit = commitFiles(this.hub, parent, pusher, { files: ['CHANGELOG.md'], ...options })
      moveBranch(this.hub, this.state, branch, commit, pusher)
      return commit.sha
    })
  }

  /** Creates the branch or forces it to that commit, past every rule. */
  moveBranch(branch: string, sha: string, by = 'owen') {
    const { hub, state } = this
    return this.act(() =>
      moveBranch(hub, state, branch, found(hub.commits.get(sha)), account(hub, by)),
    )
  }

  deleteBranch(branch: string, by = 'owen') {
    return this.act(() => deleteBranch(this.hub, this.state, branch, account(this.hub, by)))
  }

  tip(branch = this.state.defaultBranch) {
    return found(this.state.branches.get(branch))
  }

  runCi(options: CiOptions = {}) {
    runCi(this.hub, this.state, this.ciRuns, options)
  }

  setPolicy(policy: string | object | null, by = 'owen') {
    const files = { [POLICY_PATH]: policy === null ? null : policyText(policy) }
    return this.push({ files, by, message: 'Change the policy' })
  }

  /** Replaces the rules of that kind for that branch. Like the next two, it sends no webhook. */
  setRules({
    required = [],
    queue,
    kind = 'ruleset',
    branch = this.state.defaultBranch,
    ...rest
  }: RuleOptions) {
    const rules: Rules = {
      ...rest,
      id: smallId(this.hub),
      kind,
      branch,
      queue: queue === true ? 'ALLGREEN' : queue || undefined,
      required: required.map((check) =>
        typeof check === 'string'
          ? { name: check }
          : { name: check.name, appId: app(this.hub, check.app).id },
      ),
    }
    const others = this.state.rules.filter((r) => r.kind !== kind || r.branch !== branch)
    this.state.rules = [...others, rules]
  }

  setPermission(login: string, role: Role) {
    this.state.roles.set(login, role)
  }

  setTeam(slug: string, members: string[]) {
    this.installation.teams.set(slug, members)
  }

  renameLabel(from: string, to: string, by = 'owen') {
    return this.act(() => renameLabel(this.state, from, to, account(this.hub, by)))
  }

  deleteLabel(
    name: string,
    by = 'owen',
    history: DeletedHistory = this.quirks.nullDeletedLabels ? 'null' : 'dropped',
  ) {
    return this.act(() => deleteLabel(this.state, name, account(this.hub, by), history))
  }

  checkRun(sha: string, name: string, result: string, options?: CheckOptions) {
    return this.act(() => reportCheck(this.hub, this.state, sha, name, result, options))
  }

  commitStatus(sha: string, context: string, result: string, options?: StatusOptions) {
    return this.act(() => reportStatus(this.hub, this.state, sha, context, result, options))
  }

  rename(name: string) {
    return this.act(() =>
      installations.rename(this.hub, this.state, name, account(this.hub, 'owen')),
    )
  }

  transfer(owner = `${this.owner}-new`) {
    const to = account(this.hub, owner, 'Organization')
    return this.act(() =>
      installations.transfer(this.hub, this.state, to, account(this.hub, 'owen')),
    )
  }

  install() {
    return this.act(() => installations.install(this.hub, this.state))
  }

  /** Takes this repository out of the installation. */
  deselect() {
    return this.act(() => installations.deselect(this.hub, this.installation, this.state))
  }

  uninstall() {
    return this.act(() => installations.uninstall(this.hub, this.installation))
  }

  suspend() {
    return this.act(() => installations.setSuspended(this.hub, this.installation, true))
  }

  unsuspend() {
    return this.act(() => installations.setSuspended(this.hub, this.installation, false))
  }

  /** The installation's tokens stop working before their stated time. */
  revokeTokens() {
    for (const token of this.hub.tokens.values()) {
      if (token.installation === this.installation) token.expiresAt = 0
    }
  }
}
