/**
 * Defines the ledger, which is the list of facts that Clearhead stores for one pull request. A fact
 * records something that GitHub later forgets or rewrites, or something that Clearhead itself did.
 *
 * A fact is written once under its key and never changed, so duplicate and late webhooks do no
 * harm. The field names here are stored, and must not be renamed.
 */

import { SEVERITIES, type StatedFinding } from '../../reviewers/types.ts'
import type { Command } from '../../text/command.ts'
import { readDescription } from '../../text/description.ts'
import type { ModelFault } from '../messages/model-fixes.ts'
import type { Account } from './account.ts'
import type { BaseInputs } from './base.ts'
import { type Check, hasFailed, hasStarted } from './checks.ts'
import type { Leftover } from './obstacle.ts'
import { type ActivePolicy, type Post, type Pull, postKey, type State } from './snapshot.ts'

const MAX_AGENTS = 10

export type HeadSource = 'activity' | 'webhook' | 'first-sight'

export interface ModelOpinion {
  verdict: 'merge' | 'changes' | 'close' | 'defer'
  confidence: number
  reason: string
}

interface Kinds {
  head: {
    sha: string
    before: string | null
    source: HeadSource
    by: Account | null
    /** It was the head when the pull request opened. */
    opening?: true
    /** Orders activity entries within one second. */
    order?: number
  }
  base: { base: string; from?: string }
  /** Someone who pushed to the branch. */
  pusher: { by: Account }
  /** `prior` is the text before an edit, as the edit's webhook quotes it. */
  post: { via: 'webhook' | 'read' | 'prior'; post: Post }
  /** GitHub does not date a deletion: `at` is the post's last change, and `seenAt` the webhook's arrival. */
  deletion: { post: string; by: Account; seenAt?: number }
  /** `dated`: `at` is GitHub's own time for it, not when it was first seen. */
  resolution: { thread: number; by: Account | null; dated?: true }
  /** `sha` was the head at the time. Format 2 did not store it. */
  reopening: { thread: number; sha?: string }
  /** A label's name when it was applied or removed, which a later rename hides. */
  label: { id: string; change: 'applied' | 'removed'; label: string; by: Account }
  /**
   * Whether an account had the right to raise findings and request changes. It applies to
   * everything that the account wrote until `at`.
   */
  standing: { by: Account; findings: boolean; changes: boolean }
  /**
   * The account had no access. If it is deleted later, its posts are still treated as an
   * outsider's.
   */
  outsider: { by: Account }
  /** The pull request reached its limit of facts, and later ones were not stored. */
  full: { limit: number }
  description: { agents: string[]; admission: string | null; by: Account | null }
  /**
   * A check that failed, or that succeeded after it had failed. GitHub hides a result once a re-run
   * follows it. A commit status has no `suite`.
   */
  result: {
    sha: string
    id: number
    suite: number | null
    name: string
    conclusion: string
    login: string
  }
  /** A button pressed on a page, with the head and the marks that the page showed. */
  button: { by: Account; command: Command; sha: string; marks?: string[] }
  command: {
    by: Account
    via: 'comment' | 'page'
    command: Command
    accepted: boolean
    /** The head when it was given. */
    sha: string
    reply: string
    /** Whether the reply is to be posted. */
    spoken: boolean
    lifted?: string[]
    grantor?: string
  }
  /** A bot's 👍, which it may withdraw at the next push. */
  thumb: { bot: string }
  /** This bot stood in for another. Its findings count from then on, whatever its role. */
  'stand-in': { bot: string }
  /** Clearhead asked a bot to review this commit. */
  ask: { bot: string; sha: string }
  'ask-refusal': { bot: string; sha: string; message: string }
  /** Clearhead asked GitHub to run failed jobs again. `jobs` are the ids of their check runs. */
  rerun: { jobs: number[] }
  'rerun-refusal': { attempt: string; message: string }
  /** These checks are in the record of flakes for this commit. */
  flakes: { sha: string; names: string[] }
  /** Clearhead called the fixer for this commit. */
  'fixer-call': { sha: string; via: 'comment' | 'dispatch' }
  'fixer-refusal': { sha: string; message: string }
  /** `subject` names the head, base and description that the model was asked about. */
  question: { subject: string; modelVersion?: string }
  opinion: {
    subject: string
    opinion: ModelOpinion | null
    failure: string | null
    retry: boolean
    retryAt?: number
    fault?: ModelFault
  }
  /** Clearhead asked GitHub to update the branch while `from` was the head. */
  update: { from: string; early?: true; restack?: true }
  /** The result of that update. If the change is `identical`, reviews of `from` also cover `to`. */
  carry: { from: string; to: string; identical: boolean }
  /** Whether a push left every changed file as it was, both before and after the change. */
  'same-files': { from: string; to: string; base: string; same: boolean }
  /** The base changed at `at` because the stack moved, while `from` was the head. */
  restack: {
    from: string
    /** This pull request's own branch. */
    branch: string
    /** The pull requests below that had merged, the parent first. Empty if GitHub only rebased the base. */
    landed: number[]
    /** The last commit of `from` that belongs to those below. */
    fork: string
    /** They were squashed or rebased, so the new base lacks `fork`. */
    squashed: boolean
    /** Reviews from after `since`, up to `until`, may carry over. Null if none may. */
    reviews: { since: number; until: number } | null
  }
  /**
   * Whether the head `to` has, on the new base, the same files as that restack's head had on the old.
   * `own`: nobody but Clearhead or GitHub moved the head. `unmoved`: it only adds commits to the
   * squashed ones, and has none from the new base.
   */
  restacked: { movedAt: number; to: string; same: boolean; own: boolean; unmoved?: true }
  /** The base had taken up commits of the head `sha`, and its other commits may undo part of them. */
  undoing: { sha: string }
  /** GitHub refused a step that Clearhead takes for a stack. */
  'restack-refusal': { step: 'retarget' | 'update'; sha: string; base: string; message: string }
  /**
   * How the change at `to` differs from the change at `from`, apart from updates from the base.
   * `differs` is null if GitHub did not show enough to tell. `paths` are the files that are known to
   * differ, and `unsure` those that may. With `all`, any other file may.
   */
  comparison: {
    from: string
    to: string
    differs: boolean | null
    paths: string[]
    unsure: string[] | 'all'
  }
  /** Clearhead asked GitHub to resolve a bot's thread. */
  resolve: { thread: number }
  /** The request with the key `attempt` failed, and may be sent again until `retryUntil`. */
  'resolve-failure': { attempt: string; retryUntil: number }
  /** The commit that a merge queue built for this pull request. */
  group: { sha: string }
  /** The policy in force while it was open. Kept only if the pull request changes that file. */
  policy: ActivePolicy
  notice: { notice: string }
  /** After its merge on the train, the base had another tree than the one that was tested. */
  'other-tree': { batch: number; expected: string; found: string }
  /** Clearhead's own merge. */
  merge: { sha: string; base: string; commit: string | null }
}

export type FactKind = keyof Kinds
export type FactOf<K extends FactKind> = { kind: K; key: string; at: number } & Kinds[K]
export type Fact = { [K in FactKind]: FactOf<K> }[FactKind]

/** What a pull request passes on to another with the same work. An open one passes only obstacles. */
export interface LeftBehind {
  /** It is 0 unless the pull request closed unmerged. */
  closedAt: number
  /** Its last head, the base that it had then, and when it was opened. */
  last?: { sha: string; base: string; openedAt: number }
  obstacles: Leftover[]
  /** Its heads, oldest first. Set if it has not closed unmerged, and passes on a finding. */
  heads?: string[]
  /** The keys of inherited obstacles that were lifted. */
  lifted: string[]
  /** The keys of the commands that added rounds. */
  addedRounds: string[]
  /** Everyone who pushed to it. They are on the author's side of the next one too. */
  pushers: Account[]
  /** The pull requests before it that were unread, so that what they left is not in `obstacles`. */
  unread?: number[]
}

/** A pull request with the same work that closed unmerged, or whose commits this one contains. */
export interface Earlier {
  number: number
  /** Null until Clearhead has read it since it last changed. */
  left: LeftBehind | null
  /** Set unless it closed unmerged: those of its heads that are among this pull request's commits. */
  shared?: string[]
}

/** The stored facts, together with the other stored state that a decision needs. */
export interface Ledger {
  facts: Fact[]
  /** Since when every gate but `settle` has passed on this head. */
  passingSince: number | null
  /** How many decisions the repository's owners have judged. */
  judged: number
  /** The other open pull requests with this head. */
  sharing: { number: number; state: State; base?: string; outsider?: boolean }[]
  earlier?: Earlier[]
  base?: BaseInputs
  /** The grants with rounds left. They are read only once this pull request's rounds are used up. */
  grants?: { delegate: Account; grantor: string; left: number; expiresAt: number }[]
  /** Why GitHub last refused to merge or update this head. */
  refusal: string | null
  /** Which optional settings the deployment has. */
  settings: {
    reviewRequests: boolean
    model: boolean
    modelVersion?: string
    /** With the train on: whether the App may build this change, and whether the pages have buttons. */
    train?: { mayBuild: boolean; buttons: boolean }
  }
}

export function factsOf<K extends FactKind>(facts: readonly Fact[], kind: K): FactOf<K>[] {
  return facts.filter((fact) => fact.kind === kind) as unknown as FactOf<K>[]
}

export function headFact(head: { at: number } & Kinds['head']): Fact {
  const key = `head:${head.source}:${head.at}:${head.before ?? ''}:${head.sha}`
  return { kind: 'head', key, ...head }
}

type Ended = Pick<
  Check,
  'id' | 'suite' | 'name' | 'conclusion' | 'startedAt' | 'completedAt' | 'by'
>

/** The facts for those of a commit's results that a later one must not hide. */
export function resultFacts(sha: string, results: Ended[], known: Fact[]): Fact[] {
  const failures = results.filter((result) => hasFailed(result) && hasStarted(result))
  const failed = [...failures, ...factsOf(known, 'result').filter((fact) => fact.sha === sha)]
  const recoveries = results.filter(
    ({ conclusion, suite, name }) =>
      conclusion === 'success' &&
      suite !== null &&
      failed.some((other) => other.suite === suite && other.name === name),
  )
  return [...failures, ...recoveries].map(({ id, suite, name, conclusion, completedAt, by }) => ({
    kind: 'result',
    key: `result:${sha}:${suite === null ? `${by.login}:${name}` : id}:${conclusion}`,
    at: completedAt ?? 0,
    sha,
    id,
    suite,
    name,
    conclusion: conclusion ?? '',
    login: by.login,
  }))
}

export function postFact(post: Post, via: Kinds['post']['via']): Fact {
  const at = post.edited?.at ?? post.at
  // One second can hold two versions of a text, so the key also says what this one reads as.
  const version = `${post.edited?.at ?? 0}:${post.edited?.by.id ?? 0}:${post.reading.type}`
  // Every earlier text that an edit quotes is undated, so there the severity tells them apart.
  const grade = via === 'prior' && post.reading.type === 'finding' ? `:${worstOf(post)}` : ''
  return { kind: 'post', key: `post:${postKey(post)}:${version}${grade}:${via}`, at, via, post }
}

export function descriptionFact(text: string, at: number, by: Account | null): Fact {
  const { admission, ...read } = readDescription(text)
  const agents = read.agents.slice(0, MAX_AGENTS)
  const key = `description:${at}:${admission ? 'admits' : ''}:${agents.join()}`
  return { kind: 'description', key, at, agents, admission, by }
}

/** A merge is judged by the policy that it was made under, not by one that it brought in. */
export function policyOver(pull: Pull, facts: Fact[], current: ActivePolicy): ActivePolicy {
  const stored = pull.merged && factsOf(facts, 'policy').at(-1)
  return stored ? { policy: stored.policy, problem: stored.problem } : current
}

/** Whether forgetting this post could change a decision. */
export function worthKeeping(post: Post): boolean {
  if (post.kind === 'check') return post.reading.type === 'finding'
  // Even a reply with no finding is kept, because a bot may act on it.
  if (post.kind !== 'comment') return true
  const { reading, starts, mentions, command } = post
  if (reading.type !== 'none' || reading.wrapper || reading.declined) return true
  return !!(starts || command || mentions)
}

/** The rank of a post's most severe finding: 0 for critical, and higher for milder ones. */
export function worstOf({ reading }: Post): number {
  return reading.type === 'finding' ? Math.min(...reading.findings.map(rankOf)) : SEVERITIES.length
}

/** A finding with no stated severity may be serious, so it ranks just below critical. */
export function rankOf({ severity }: StatedFinding): number {
  return severity ? SEVERITIES.indexOf(severity) : 0.5
}
