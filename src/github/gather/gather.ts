/** Completes a live read into a snapshot, asking only for what the policy makes matter. */

import { requiresChecks } from '../../core/ci/wanted.ts'
import { needsCommits } from '../../core/dependabot.ts'
import { Heads } from '../../core/heads/heads.ts'
import { type Account, GHOST, isApp, isGhost } from '../../core/inputs/account.ts'
import { isOwnCheck } from '../../core/inputs/checks.ts'
import { type Fact, factsOf, policyOver } from '../../core/inputs/facts.ts'
import { type Access, type Reaction, type Snapshot, trunkOf } from '../../core/inputs/snapshot.ts'
import { admit } from '../../core/intake/admit.ts'
import { newFacts } from '../../core/intake/new-facts.ts'
import { mayChangePolicy } from '../../core/lane.ts'
import { teamsInPlay } from '../../core/scopes/conditions.ts'
import { accountsToCheck, teamsOf } from '../../core/trust/accounts.ts'
import { type KnownOutsiders, knownOutsidersOf } from '../../core/trust/outsiders.ts'
import { Trust } from '../../core/trust/trust.ts'
import { type Policy, parentOf, parsePolicy } from '../../policy/index.ts'
import { BOT_NAMES, REVIEWERS } from '../../reviewers/index.ts'
import { readDependsOn } from '../../text/dependencies.ts'
import { allFinished } from '../../util/lists.ts'
import { DAY } from '../../util/time.ts'
import { completeCi } from '../ci/checks.ts'
import { readEarlierChecks } from '../ci/earlier.ts'
import { readResults } from '../ci/hidden.ts'
import type { GitHub, RepoName } from '../client/client.ts'
import { GitHubError, isRefusal } from '../client/errors.ts'
import type { Lookups } from '../client/lookups.ts'
import { readFiles } from '../pull/changes.ts'
import { readGuarded } from '../pull/guarded.ts'
import { readCommits, readEdits, readPushes, readReactions } from '../pull/history.ts'
import type { OutsiderFilter } from '../pull/long-lists.ts'
import { readOriginals } from '../pull/originals.ts'
import { type BranchReader, mayFinish, readBelow, readBranch } from '../pull/parents.ts'
import { type LivePull, readPull, withPageSize } from '../pull/read.ts'
import { readDependencies } from '../pull/related.ts'
import {
  type PolicySource,
  type ResolvedPolicy,
  readActivePolicy,
  readPolicyFile,
  resolvePolicy,
} from '../repo/policy-file.ts'
import { type BranchRules, readBranchRules, readCollaborator, readTeam } from '../repo/rules.ts'
import { AccessReader } from './access.ts'
import { readCheckPosts } from './bot-posts.ts'

export interface Gathered {
  activePolicy: ResolvedPolicy
  snapshot: Snapshot
  /** What the ledger did not hold yet. */
  found: Fact[]
  /** The keys of stored facts that are past a limit. */
  dropped: string[]
  crowd: KnownOutsiders
}

export interface Known {
  app: Snapshot['app']
  facts: Fact[]
  lastValid: PolicySource | null
}

/** How long a push may take to show in the activity API. */
export const ACTIVITY_LAG = 120_000

const NO_STACKS = 'no-stacks'
/** How a host answers if its schema is older than native stacks. */
const LACKS_STACKS = /^Field 'stack(?:Entry)?' doesn't exist/

const MAX_REQUESTED_TEAMS = 5

/** Their members find the pull request in the inbox. */
function requestedTeams({ state, requested = [] }: Snapshot['pull']): string[] {
  const teams = state === 'open' ? requested.filter((entry) => entry.startsWith('@')) : []
  return teams.slice(0, MAX_REQUESTED_TEAMS)
}

export function usesReactions(policy: Policy): boolean {
  return BOT_NAMES.some((name) => policy.bots[name] && REVIEWERS[name].reacts)
}

export class Gatherer {
  readonly #github: GitHub
  readonly #lookups: Lookups
  readonly #name: RepoName
  readonly #number: number
  readonly #access: AccessReader

  constructor(github: GitHub, lookups: Lookups, { owner, repo }: RepoName, number: number) {
    this.#github = github
    this.#lookups = lookups
    this.#name = { owner, repo }
    this.#number = number
    this.#access = new AccessReader(github, lookups, this.#name, (login) => this.access(login))
  }

  rules(base: string): Promise<BranchRules> {
    const read = (): Promise<BranchRules> => readBranchRules(this.#github, this.#name, base)
    return this.#lookups.get({ key: `rules:${base}`, shared: true }, read)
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

  read(known: Known, { checks = true } = {}): Promise<LivePull> {
    const [github, lookups] = [this.#github, this.#lookups]
    const filterFor = (first: LivePull): OutsiderFilter => ({
      github,
      lookups,
      outsidersAmong: (accounts) => this.#outsidersAmong(accounts, first, known),
    })
    const read = (stacks: boolean): Promise<LivePull> =>
      withPageSize(github, lookups, (size) =>
        readPull(github, this.#name, this.#number, filterFor, { size, checks, stacks }),
      )
    if (github.isServer || lookups.recall(NO_STACKS, DAY)) return read(false)
    return read(true).catch((error: unknown) => {
      if (!(error instanceof GitHubError && LACKS_STACKS.test(error.apiMessage))) throw error
      lookups.remember(NO_STACKS, true, true)
      return read(false)
    })
  }

  /** Reads the pull requests from the base, unless that is known to be long-lived. */
  baseBranch(live: LivePull, policy: Policy, { again = false } = {}): Promise<unknown> | false {
    const reader = this.#readerOf(live, policy)
    return mayFinish(live, policy) && readBranch(reader, live.pull.base, { again })
  }

  #readerOf(live: LivePull, policy: Policy): BranchReader {
    return { github: this.#github, lookups: this.#lookups, name: this.#name, live, policy }
  }

  async complete(live: LivePull, { app, facts, lastValid }: Known): Promise<Gathered> {
    const [github, lookups, name] = [this.#github, this.#lookups, this.#name]
    const { now } = github.connection
    const { pull, description, labels, events } = live
    const activePolicy = await readActivePolicy(github, lookups, name, live.policyFile, lastValid)
    const editsPolicy = !live.files || mayChangePolicy(pull, live.files)
    const { policy } = policyOver(pull, editsPolicy ? facts : [], activePolicy)
    const accessOf = (all: Fact[]): Promise<Record<string, Access>> =>
      this.#access.of(accountsToCheck(policy, live, all))

    const [history, rules, reactions, usualTeams, commits, checkPosts, dependencies] =
      await allFinished([
        this.#history(live, facts),
        // A base branch may be deleted once its pull request is over.
        this.rules(trunkOf(pull)).catch((error: unknown): BranchRules => {
          if (pull.state !== 'open' && isRefusal(error, 404)) return { required: [] }
          throw error
        }),
        usesReactions(policy) ? this.reactions() : null,
        this.#teams([...teamsOf(policy), ...teamsOf(activePolicy.policy)]),
        needsCommits(policy, pull)
          ? lookups.get({ key: `commits:${pull.head}:${pull.base}`, keep: 0 }, () =>
              readCommits(github, name, this.#number),
            )
          : null,
        readCheckPosts(github, lookups, live, policy),
        this.#dependencies(live, policy),
        this.baseBranch(live, policy),
        // The push times may show that the author can push, which saves asking.
        this.#access.of(accountsToCheck(policy, live, facts, { author: pull.fork })),
      ])

    const { required } = rules
    // Classic protection can restrict pushes only in an organization's repository.
    const restricted = rules.restricted === 'rule' || live.inOrganization ? rules.restricted : null
    const read = { ...live, posts: [...live.posts, ...checkPosts] }
    const known = new Set(facts.map((fact) => fact.key))
    const all = [...facts, ...history.filter((fact) => !known.has(fact.key) && known.add(fact.key))]
    all.push(...newFacts({ ...read, reactions }, all, now()))
    const heads = new Heads(live, all, now())
    const listed =
      live.files ?? (live.overflow ? [] : await readFiles(github, lookups, live, heads.all.length))
    const files = listed.map(({ path, from, lines }) => ({ path, from, lines }))
    const proposes = pull.state === 'open' && mayChangePolicy(pull, files)
    // Only the latest policy is kept, and only for as long as the pull request changes that file.
    const outdated = factsOf(facts, 'policy').filter(({ key }) =>
      proposes ? key !== `policy:${activePolicy.digest}` : !mayChangePolicy(pull, files),
    )
    if (proposes) {
      const { digest, problem } = activePolicy
      all.push({ kind: 'policy', key: `policy:${digest}`, at: now(), policy, problem })
    }
    const reader = { github, lookups, name }
    const checks = live.ci.checks?.filter((check) => !isOwnCheck(check, app)) ?? null
    const { results, unread } = await readResults(reader, { ...live.ci, checks }, pull.head, all)
    all.push(...results.filter((fact) => !known.has(fact.key)))
    const marked = live.ci.checks?.map((one) =>
      unread.includes(one) ? { ...one, replaced: null } : one,
    )
    const judgesAll = !requiresChecks(policy, required) && !!live.ci.checks
    const [access, ci, earlierChecks, proposalProblem, scopeTeams] = await allFinished([
      accessOf(all),
      completeCi(reader, { ...live.ci, checks: marked ?? null }, pull, required, all),
      judgesAll && pull.state !== 'closed' ? readEarlierChecks(reader, heads, pull.author) : [],
      proposes ? this.#proposalProblem(live, activePolicy) : null,
      this.#teams(
        [
          ...new Set([...teamsInPlay(policy.scopes, { pull, files }), ...requestedTeams(pull)]),
        ].filter((team) => !(team in usualTeams)),
      ),
    ])
    // This comes last, because it may need all the requests that are left.
    const guard = policy.guard.enabled
      ? await readGuarded(reader, live, listed, policy.guard, heads.all.length)
      : null
    const teams = { ...usualTeams, ...scopeTeams }

    const trust = new Trust(policy, { app, pull, description, access, teams }, all, heads)
    const below = await readBelow(this.#readerOf(live, policy), {
      accessOf: (login) => this.access(login),
      onAuthorsSide: (account) => !trust.authorIsOutsider && trust.onAuthorsSide(account),
    })
    const { found, dropped, ...kept } = admit(
      { ...read, ...ci, access },
      facts,
      all,
      { policy, trust },
      now(),
    )
    const seen = { app, pull, description, labels, events, ...kept, ...ci }
    const snapshot = {
      ...seen,
      files,
      guard,
      required,
      ...(restricted && { restricted }),
      teams,
      proposalProblem,
      reactions,
      commits,
      ...dependencies,
      ...below,
      ...(earlierChecks.length > 0 && { earlierChecks }),
    }
    const actors = [...accountsToCheck(policy, live, all).values()].map(({ account }) => account)
    const crowd = knownOutsidersOf(actors, this.#access.writers, { policy, trust, pull, teams })
    dropped.push(...outdated.map(({ key }) => key))
    return { activePolicy, snapshot, found, dropped, crowd }
  }

  async #dependencies(live: LivePull, policy: Policy): Promise<Pick<Snapshot, 'dependencies'>> {
    const { pull, description } = live
    const numbers = policy.merge.depends_on ? readDependsOn(description.text, pull.url).numbers : []
    if (numbers.length === 0) return {}
    const read = () => readDependencies(this.#github, this.#name, live, policy, numbers)
    return {
      dependencies: await this.#lookups.get({ key: `dependencies:${numbers}`, keep: 0 }, read),
    }
  }

  async #teams(names: string[]): Promise<Snapshot['teams']> {
    const members = names.map(async (team) => {
      const read = (): Promise<string[] | null> => readTeam(this.#github, team)
      return [team, await this.#lookups.get({ key: `team:${team}`, shared: true }, read)] as const
    })
    return Object.fromEntries(await allFinished(members))
  }

  async #outsidersAmong(accounts: Account[], first: LivePull, known: Known): Promise<Set<number>> {
    const [github, lookups] = [this.#github, this.#lookups]
    const { policy } = await readActivePolicy(
      github,
      lookups,
      this.#name,
      first.policyFile,
      known.lastValid,
    )
    const people = accounts.filter((account) => !isApp(account) && !isGhost(account))
    const [access, teams] = await allFinished([
      this.#access.of(new Map(people.map(({ login }) => [login.toLowerCase(), { at: Infinity }]))),
      this.#teams(teamsOf(policy)),
    ])
    const heads = new Heads(first, known.facts, github.connection.now())
    const trust = new Trust(policy, { ...first, app: known.app, access, teams }, known.facts, heads)
    const outsiders = people.flatMap((account) => (trust.isOutsider(account) ? account.id : []))
    // Where outsiders have posted, a deleted account's entries are taken for theirs.
    const deleted = known.facts.some(({ kind }) => kind === 'outsider') ? [GHOST.id] : []
    return new Set([...outsiders, ...deleted])
  }

  async #history(live: LivePull, facts: Fact[]): Promise<Fact[]> {
    const { edited } = live.description
    const [pushes, originals, edits] = await allFinished([
      this.#pushes(live, facts),
      readOriginals(this.#github, this.#lookups, live, facts),
      edited &&
        this.#lookups.get(
          { key: `edits:${edited.at}:${live.description.digest}`, keep: 7 * DAY },
          () => readEdits(this.#github, this.#name, this.#number),
        ),
    ])
    return [...pushes, ...originals, ...(edits ?? [])]
  }

  async #pushes(live: LivePull, facts: Fact[]): Promise<Fact[]> {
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

  async #proposalProblem(
    { pull, branch, repo }: LivePull,
    current: ResolvedPolicy,
  ): Promise<string | null> {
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
