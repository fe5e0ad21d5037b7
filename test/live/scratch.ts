// The repository that the live suite writes to. Each probe works on branches of its own, and never
// on the default branch.
import type { GitHubApp } from '../../src/github/client/app.ts'
import type { GitHub, RepoName } from '../../src/github/client/client.ts'
import { onRefusal } from '../../src/github/client/errors.ts'
import { Actions } from '../../src/github/write/actions.ts'

export const SCRATCH_TOPIC = 'clearhead-scratch'
export const R = '/repos/{owner}/{repo}'

export interface Options {
  name: RepoName
  app: GitHubApp
  /** An administrator of the repository. */
  user: GitHub
  sleep: (ms: number) => Promise<unknown>
  /** Pull requests that the suite cannot make by itself. It only reads them. */
  forkPull?: number
  largePull?: number
}

export interface Probed {
  number: number
  base: string
  branch: string
  sha: string
  /** Clearhead's own writes. */
  actions: Actions
}

/** A probe cannot answer with what it was given. The message says what it needs. */
export class Undetermined extends Error {}

export class Scratch {
  readonly options: Options
  readonly name: RepoName
  readonly user: GitHub
  readonly permissions: Record<string, string>
  readonly #installationId: number
  readonly #start: string
  readonly #prefix: string
  #names = 0
  #undo: [route: string, params: object][] = []

  /** Makes only reads, and refuses a repository that is not marked. */
  static async open(options: Options) {
    const { name, user, app } = options
    const { topics = [], default_branch: branch } = await user.rest(`GET ${R}`, { ...name })
    if (!topics.includes(SCRATCH_TOPIC)) {
      throw new Error(
        `${name.owner}/${name.repo} is not marked as scratch, so nothing was written. ` +
          `If nothing in it matters, give it the topic "${SCRATCH_TOPIC}".`,
      )
    }
    const installation = await app.asApp().rest(`GET ${R}/installation`, { ...name })
    const { commit } = await user.rest(`GET ${R}/branches/{branch}`, { ...name, branch })
    return new Scratch(options, installation, commit.sha)
  }

  private constructor(options: Options, { id, permissions }, start: string) {
    this.options = options
    this.name = options.name
    this.user = options.user
    this.permissions = permissions
    this.#installationId = id
    this.#start = start
    this.#prefix = `clearhead-live-${options.app.connection.now().toString(36)}`
  }

  /** The App's installation. */
  get app() {
    return this.options.app.asInstallation(this.#installationId)
  }

  uniqueName() {
    return `${this.#prefix}-${++this.#names}`
  }

  rest(who: GitHub, route: string, params: object = {}) {
    return who.rest(route, { ...this.name, ...params })
  }

  async branch(sha = this.#start) {
    const branch = this.uniqueName()
    await this.rest(this.user, `POST ${R}/git/refs`, { ref: `refs/heads/${branch}`, sha })
    this.#undo.push([`DELETE ${R}/git/refs/heads/{branch}`, { branch }])
    return branch
  }

  async commit(branch: string, path = `${this.uniqueName()}.txt`, text = 'A line.\n') {
    const file = { branch, message: `Add ${path}`, content: btoa(text) }
    return (await this.rest(this.user, `PUT ${R}/contents/${path}`, file)).commit.sha as string
  }

  /** The App opens it, so that the person can review it. It adds `probe.txt`. */
  async pull(): Promise<Probed> {
    const [base, branch] = [await this.branch(), await this.branch()]
    const sha = await this.commit(branch, 'probe.txt', `${branch}\n`)
    const fields = { base, head: branch, title: "A probe of Clearhead's live suite" }
    const { number } = await this.rest(this.app, `POST ${R}/pulls`, fields)
    this.#undo.push([`PATCH ${R}/pulls/{number}`, { number, state: 'closed' }])
    return { number, base, branch, sha, actions: new Actions(this.app, this.name, number) }
  }

  async protect(base: string, rule: object) {
    const { id } = await this.rest(this.user, `POST ${R}/rulesets`, {
      name: this.uniqueName(),
      target: 'branch',
      enforcement: 'active',
      conditions: { ref_name: { include: [`refs/heads/${base}`], exclude: [] } },
      rules: [rule],
    })
    this.#undo.push([`DELETE ${R}/rulesets/{id}`, { id }])
  }

  requireCheck(base: string, context: string, strict = false) {
    const parameters = {
      strict_required_status_checks_policy: strict,
      required_status_checks: [{ context }],
    }
    return this.protect(base, { type: 'required_status_checks', parameters })
  }

  check(
    { actions, sha }: Probed,
    conclusion: 'success' | 'failure' | null,
    id: number | null = null,
  ) {
    return actions.writeCheck(sha, id, { conclusion, title: 'A probe', summary: '', url: null })
  }

  /** Without `event`, the review stays pending. */
  review({ number }: Probed, event?: 'COMMENT') {
    const comments = [{ path: 'probe.txt', line: 1, body: 'A probe.' }]
    const review = { number, event, body: 'A probe.', comments }
    return this.rest(this.user, `POST ${R}/pulls/{number}/reviews`, review)
  }

  async read(
    { number }: { number: number },
    fields: string,
    { who = this.app, optional = [] as string[] } = {},
  ) {
    const query = `query Probe($owner: String!, $repo: String!, $number: Int!) {
      repository(owner: $owner, name: $repo) { pullRequest(number: $number) { ${fields} } }
    }`
    return (await who.graphql(query, { ...this.name, number }, optional)).repository.pullRequest
  }

  /** Gives the first truthy value within a minute, or else undefined. */
  async poll<T>(probe: () => Promise<T>) {
    for (let tries = 0; tries < 20; tries++) {
      const value = await probe()
      if (value) return value
      await this.options.sleep(3000)
    }
  }

  /** GitHub's API lags behind its writes, so an absence means something only after a while. */
  pause() {
    return this.options.sleep(10_000)
  }

  async mergeState(pull: Probed): Promise<string> {
    await this.pause()
    const state = await this.poll(async () => {
      await this.rest(this.app, `GET ${R}/pulls/{number}`, { number: pull.number })
      const { mergeStateStatus } = await this.read(pull, 'mergeStateStatus')
      return mergeStateStatus !== 'UNKNOWN' && mergeStateStatus
    })
    if (!state) throw new Undetermined('Mergeability stayed unknown for a minute.')
    return state
  }

  /** Undoes what was made since the last call, newest first. Gives what it could not undo. */
  async tidy() {
    const left: string[] = []
    for (const [route, params] of this.#undo.splice(0).reverse()) {
      await this.user
        .text(route, { ...this.name, ...params })
        .catch(onRefusal(null, 404, 422))
        .catch((error) => left.push(`${JSON.stringify(params)}: ${error.message}`))
    }
    return left
  }
}
