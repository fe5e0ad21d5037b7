/** Completes a live read into a snapshot, asking only for what the policy makes matter. */
import { DEPENDABOT } from '../clearance/dependabot.ts'
import { type Fact, policyOver } from '../clearance/facts.ts'
import { Heads } from '../clearance/heads.ts'
import { newFacts } from '../clearance/intake.ts'
import { mayChangePolicy } from '../clearance/lane.ts'
import { accountsToCheck, teamsOf } from '../clearance/people.ts'
import type { Access, Post, Reaction, RequiredCheck, Snapshot } from '../clearance/snapshot.ts'
import { type Policy, parentOf, parsePolicy } from '../policy/index.ts'
import { BOT_NAMES, botNamed, botOfCheck, REVIEWERS, readText } from '../reviewers/index.ts'
import { readFiles } from './changes.ts'
import { completeCi } from './checks.ts'
import type { GitHub, RepoName } from './client.ts'
import { GitHubError, isRefusal } from './errors.ts'
import { readCommits, readEdits, readPushes, readReactions } from './history.ts'
import { allFinished, DAY, type Lookups } from './lookups.ts'
import {
  governingPolicy,
  type PolicySource,
  type Resolved,
  readPolicyFile,
  resolvePolicy,
} from './policy-file.ts'
import type { Live } from './read-pull.ts'
import { readCollaborator, readRequired, readTeam } from './rules.ts'

export interface Gathered {
  governing: Resolved
  snapshot: Snapshot
  /** What the ledger did not hold yet. */
  found: Fact[]
}

export interface Known {
  app: Snapshot['app']
  facts: Fact[]
  lastValid: PolicySource | null
}

/** How long a push may take to show in the activity API. */
const ACTIVITY_LAG = 120_000

export function usesReactions(policy: Policy): boolean {
  return BOT_NAMES.some((name) => policy.bots[name] && REVIEWERS[name].reacts)
}

export class Gatherer {
  readonly #github: GitHub
  readonly #lookups: Lookups
  readonly #name: RepoName
  readonly #number: number

  constructor(github: GitHub, lookups: Lookups, { owner, repo }: RepoName, number: number) {
    this.#github = github
    this.#lookups = lookups
    this.#name = { owner, repo }
    this.#number = number
  }

  required(base: string): Promise<RequiredCheck[]> {
    const read = (): Promise<RequiredCheck[]> => readRequired(this.#github, this.#name, base)
    return this.#lookups.get({ key: `required:${base}`, shared: true }, read)
  }

  access(login: string): Promise<Access> {
    return this.#lookups.get({ key: `access:${login}` }, async () => {
      return (await readCollaborator(this.#github, this.#name, login))?.permission ?? 'none'
    })
  }

  reactions({ again = false } = {}): Promise<Reaction[]> {
    if (again) this.#lookups.forget('reactions')
    const read = (): Promise<Reaction[]> => readReactions(this.#github, this.#name, this.#number)
    return this.#lookups.get({ key: 'reactions', keep: 0 }, read)
  }

  async complete(live: Live, { app, facts, lastValid }: Known): Promise<Gathered> {
    const [github, lookups] = [this.#github, this.#lookups]
    const { pull, description, overflow, labels, events, threads } = live
    const governing = await governingPolicy(github, lookups, this.#name, live.policyFile, lastValid)
    const { policy } = policyOver(pull, facts, governing)
    const byKey = async <T>(
      keys: string[],
      read: (key: string) => Promise<T>,
    ): Promise<Record<string, T>> =>
      Object.fromEntries(
        await allFinished(keys.map(async (key) => [key, await read(key)] as const)),
      )

    const accounts = (all: Fact[]): Promise<Record<string, Access>> =>
      byKey(overflow ? [] : accountsToCheck(policy, live, all), (login) => this.access(login))
    const [history, required, reactions, teams, commits, checkPosts] = await allFinished([
      this.#history(live, facts),
      // A base branch may be deleted once its pull request is over.
      this.required(pull.base).catch((error: unknown) => {
        if (pull.state !== 'open' && isRefusal(error, 404)) return []
        throw error
      }),
      usesReactions(policy) ? this.reactions() : null,
      byKey([...teamsOf(policy), ...teamsOf(governing.policy)], (team) =>
        lookups.get({ key: `team:${team}`, shared: true }, () => readTeam(github, team)),
      ),
      policy.dependabot.auto.length > 0 && pull.author.login === DEPENDABOT
        ? lookups.get({ key: `commits:${pull.head}:${pull.base}`, keep: 0 }, () =>
            readCommits(github, this.#name, this.#number),
          )
        : null,
      this.#checkPosts(live, policy),
      accounts(facts),
    ])

    const posts = [...live.posts, ...checkPosts]
    const known = new Set(facts.map((fact) => fact.key))
    const found = history.filter((fact) => !known.has(fact.key) && known.add(fact.key))
    found.push(...newFacts({ ...live, posts }, [...facts, ...found], github.connection.now()))
    const all = [...facts, ...found]

    const generation = (): number => new Heads(live, all, github.connection.now()).all.length
    const files =
      live.files ?? (overflow ? [] : await readFiles(github, lookups, live, generation()))
    const proposes = pull.state === 'open' && mayChangePolicy(pull, files)
    const key = `policy:${governing.digest}`
    if (proposes && !known.has(key)) {
      const { problem } = governing
      found.push({ kind: 'policy', key, at: github.connection.now(), policy, problem })
    }
    const [access, ci, proposalProblem] = await allFinished([
      accounts(all),
      completeCi({ github, lookups, name: this.#name }, live.ci, pull, required),
      proposes ? this.#proposalProblem(live, governing) : null,
    ])
    const seen = { app, pull, description, overflow, labels, events, posts, threads, ...ci }
    const snapshot = {
      ...seen,
      files,
      required,
      access,
      teams,
      proposalProblem,
      reactions,
      commits,
    }
    return { governing, snapshot, found }
  }

  async #history(live: Live, facts: Fact[]): Promise<Fact[]> {
    const { edited } = live.description
    const [pushes, edits] = await allFinished([
      this.#pushes(live, facts),
      edited &&
        this.#lookups.get(
          { key: `edits:${edited.at}:${live.description.digest}`, keep: 7 * DAY },
          () => readEdits(this.#github, this.#name, this.#number),
        ),
    ])
    return [...pushes, ...(edits ?? [])]
  }

  async #pushes(live: Live, facts: Fact[]): Promise<Fact[]> {
    const now = this.#github.connection.now()
    const { pushSource, current } = new Heads(live, facts, now)
    if (pushSource === 'activity' || live.pull.state === 'closed') return []
    const keep = now < current.at + ACTIVITY_LAG ? 0 : DAY
    return this.#lookups.get({ key: `pushes:${current.sha}`, keep }, async () => {
      try {
        return await readPushes(this.#github, live)
      } catch (error) {
        // A fork's activity may be closed to us. An outage is borne only if a webhook dated the push.
        const outage = error instanceof GitHubError && !error.retryAt && pushSource === 'webhook'
        if (isRefusal(error, 403, 404) || (outage && keep === 0)) return []
        throw error
      }
    })
  }

  /** A review bot's own check, read as one more thing that it said. */
  #checkPosts({ ci: { checks }, pull }: Live, policy: Policy): Promise<Post[]> {
    const own = (checks ?? []).filter((check) => {
      const bot = botOfCheck(check.name)
      // Checks belong to commits, so one that began earlier reviewed another pull request.
      const ours = (check.startedAt ?? Infinity) >= pull.createdAt
      return bot && policy.bots[bot] && botNamed(check.by.login) === bot && ours
    })
    return allFinished(
      own.map(
        async ({
          kind,
          id,
          name,
          by,
          title,
          conclusion,
          startedAt,
          completedAt,
        }): Promise<Post> => {
          const read = (body: string): Post['reading'] =>
            readText(by.login, { kind: 'check', body, name, conclusion })
          const reading =
            kind === 'status' || !conclusion
              ? read(title)
              : await this.#lookups.get(
                  { key: `check:${id}:${completedAt}`, keep: 7 * DAY },
                  async () => {
                    const { output } = await this.#github.rest<{ output: Record<string, unknown> }>(
                      'GET /repos/{owner}/{repo}/check-runs/{id}',
                      { ...this.#name, id },
                    )
                    return read(
                      [output.title, output.summary, output.text].filter(Boolean).join('\n\n'),
                    )
                  },
                )
          const at = completedAt ?? startedAt ?? pull.createdAt
          return { kind: 'check', id, author: by, at, commit: pull.head, reading }
        },
      ),
    )
  }

  async #proposalProblem({ pull, branch, repo }: Live, current: Resolved): Promise<string | null> {
    const file = await this.#lookups.get({ key: `proposal:${pull.head}`, keep: 7 * DAY }, () =>
      readPolicyFile(this.#github, this.#name, pull.head),
    )
    // Anyone can open a fork's pull request, and must not get the App to look into another repository.
    const forked = branch?.owner !== repo.owner || branch.repo !== repo.repo
    if (forked && file && 'text' in file && parentOf(file.text)?.toLowerCase() !== current.parent) {
      const parsed = parsePolicy(file.text, '')
      return parsed.ok ? null : parsed.problem
    }
    return (await resolvePolicy(this.#github, this.#lookups, file, null)).problem
  }
}
