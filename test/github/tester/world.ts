import { moveBranch } from '../actions/branches.ts'
import { install } from '../actions/installations.ts'
import { transact } from '../actions/transact.ts'
import { appKey, WEBHOOK_SECRET } from '../credentials.ts'
import { serve } from '../server.ts'
import { APP_ID, account, addRepo, CLIENT_ID, createHub, nextId } from '../state/hub.ts'
import type { Host, Hub, MergeMethod, Quirks, Role } from '../state/types.ts'
import { CLIENT_SECRET } from '../web/oauth.ts'
import { post } from '../webhooks.ts'
import { commitFiles, type Files } from './commits.ts'
import { Pull } from './pull.ts'
import { POLICY_PATH, type PullFactory, policyText, Repo, type RuleOptions } from './repo.ts'

export interface RepoOptions extends Omit<RuleOptions, 'branch'> {
  owner?: string
  name?: string
  private?: boolean
  defaultBranch?: string
  /** YAML, or an object to write as YAML. Default: no file. */
  policy?: string | object
  files?: Exclude<Files, string[]>
  permissions?: Record<string, Role>
  teams?: Record<string, string[]>
  /** The repository's own setting, where `methods` is a rule of the branch. */
  allowedMethods?: MergeMethod[]
  quirks?: Partial<Quirks>
  installed?: boolean
}

export class World<P extends Pull = Pull> {
  readonly hub: Hub
  #createPull: PullFactory<P>

  constructor(host: Host, createPull: PullFactory<P>) {
    this.hub = createHub(host)
    this.#createPull = createPull
  }

  /** GitHub's API, under any host name. */
  readonly fetch = (input: Request | string | URL, init?: RequestInit) =>
    serve(this.hub, input instanceof Request && !init ? input : new Request(input, init))

  /** The Worker's settings for this App. */
  get settings() {
    return {
      GITHUB_APP_ID: String(APP_ID),
      GITHUB_PRIVATE_KEY: appKey().pem,
      GITHUB_WEBHOOK_SECRET: WEBHOOK_SECRET,
      GITHUB_CLIENT_ID: CLIENT_ID,
      GITHUB_CLIENT_SECRET: CLIENT_SECRET,
    }
  }
  /** These apply to every request, and to webhooks that belong to no installation. */
  get faults() {
    return this.hub.faults
  }
  get requests() {
    return this.hub.calls
  }
  get problems() {
    return this.hub.problems
  }

  /** Unless `owner` says otherwise, each repository gets an owner and an installation of its own. */
  async repo(options: RepoOptions = {}): Promise<Repo<P>> {
    const { hub } = this
    const suffix = hub.repos.length === 0 ? '' : `-${hub.repos.length + 1}`
    const {
      owner = `acme${suffix}`,
      name = `widgets${suffix}`,
      private: hidden = false,
      defaultBranch = 'main',
      policy,
      files,
      permissions = {},
      teams = {},
      allowedMethods,
      quirks,
      installed = true,
      ...rules
    } = options
    const state = addRepo(hub, account(hub, owner, 'Organization'), name)
    Object.assign(state, {
      private: hidden,
      defaultBranch,
      methods: allowedMethods ?? state.methods,
    })
    Object.assign(state.quirks, quirks)
    const repo = new Repo(hub, state, this.#createPull)
    repo.setRules({ required: ['ci'], ...rules })
    for (const [login, role] of Object.entries(permissions)) repo.setPermission(login, role)

    const tree = { 'README.md': '# Widgets\n', ...files }
    if (policy !== undefined) Object.assign(tree, { [POLICY_PATH]: policyText(policy) })
    await repo.act(() => {
      const owen = account(hub, 'owen')
      const first = commitFiles(hub, undefined, owen, { files: tree, message: 'Start' })
      moveBranch(hub, state, defaultBranch, first, owen)
      if (installed) install(hub, state)
      for (const [slug, members] of Object.entries(teams)) repo.setTeam(slug, members)
    })
    return repo
  }

  account(login: string) {
    return account(this.hub, login)
  }

  /** In every repository of this world, so use a login that no other test does. */
  deleteAccount(login: string) {
    this.account(login).deleted = true
  }

  userToken(login: string, token = `ghu_simulated${nextId(this.hub)}`) {
    this.hub.tokens.set(token, { account: this.account(login), expiresAt: Infinity })
    return token
  }

  fineGrainedToken(login: string) {
    const token = `github_pat_simulated${nextId(this.hub)}`
    const account = this.account(login)
    this.hub.tokens.set(token, { account, expiresAt: Infinity, fineGrained: true })
    return token
  }

  ping() {
    return transact(this.hub, () => post(this.hub, 'ping', { zen: 'Keep it simple.', hook_id: 1 }))
  }

  /** Waits for the next whole second, after which GitHub's clock can tell two events apart. */
  async tick() {
    const { host } = this.hub
    const next = (Math.floor(host.now() / 1000) + 1) * 1000
    while (host.now() < next) await host.sleep(next - host.now())
  }

  /** Waits for the webhooks of the App's own writes, and for whatever GitHub is still doing. */
  async drain() {
    while (this.hub.background.size > 0) await Promise.all(this.hub.background)
  }
}

export const createWorld = (host: Host) => new World(host, (repo, state) => new Pull(repo, state))
