/**
 * A snapshot is what GitHub showed of a pull request in one read. It is plain JSON, and receipts
 * store it, so its fields must not be renamed. Times are milliseconds since the epoch.
 */

import type { GuardedChange } from '../../guard/change.ts'
import type { Policy } from '../../policy/index.ts'
import type { BotName } from '../../reviewers/index.ts'
import type { Reading } from '../../reviewers/types.ts'
import type { Command } from '../../text/command.ts'
import type { Account } from './account.ts'
import type { Dependency, Stack } from './base.ts'
import type { CiEvidence, RequiredCheck } from './checks.ts'

export type Access = 'admin' | 'write' | 'read' | 'none'
export type ReviewState = 'approved' | 'changes_requested' | 'commented' | 'dismissed'

/** A review, a comment or a review bot's check, with its text already read. */
export interface Post {
  kind: 'review' | 'comment' | 'inline' | 'reply' | 'check'
  id: number
  author: Account
  at: number
  edited?: { at: number; by: Account }
  reading: Reading
  excerpt?: string
  url?: string
  /** The commit that GitHub attaches to it. */
  commit?: string
  /** Of a review: its state, and how many inline comments it holds. */
  state?: ReviewState
  comments?: number
  /** Of an inline comment or reply: its review, its thread's first comment, and its file. */
  review?: number
  thread?: number
  path?: string
  /**
   * `starts` lists the bots that the text may have triggered, even from inside a quote. `asks`
   * lists those that it clearly asks for a review.
   */
  starts?: BotName[]
  asks?: BotName[]
  /** Each `@name` in it and each `/command` that opens a line, in lower case. `*` stands for too many. */
  mentions?: string[]
  /** Those mentions with the words that follow them, which may be a configured bot's `ask`. */
  calls?: string[]
  /** Beside a trigger or a call it has other words, which a bot may take for instructions. */
  saysMore?: true
  command?: Command
  /** Of one of our own comments: the key of the notice that it carries. */
  notice?: string
}

export interface Thread {
  /** The id of its first comment. */
  id: number
  resolved: boolean
  resolvedBy: Account | null
  /** It may hold replies that matter and were not read. */
  truncated: boolean
}

export type TimelineEvent = { at: number; by: Account } & (
  | { kind: 'labeled' | 'unlabeled'; label: string; labelId?: string }
  | { kind: 'ready' | 'drafted' | 'reopened' | 'dequeued' | 'merged' }
  | { kind: 'base-rewritten'; before?: string }
  /** `automatic`: GitHub did it, because the old base's own pull request had merged. */
  | { kind: 'retargeted'; from: string; to: string; automatic?: true }
  | { kind: 'force-pushed'; before: string | null; after: string | null }
  | { kind: 'dismissed'; review: number; was: ReviewState }
)

export interface ChangedFile {
  path: string
  /** The old path of a renamed file. */
  from?: string
  lines: number
}

/** What a pull request changes of the things that judge it. `changes` are the first of `total`. */
export interface Guarded {
  changes: GuardedChange[]
  total: number
}

export interface Reaction {
  content: '+1' | 'eyes'
  by: Account
  at: number
}

export interface CommitSummary {
  sha: string
  /** Dependabot wrote it and GitHub signed it. */
  dependabot: boolean
  /** One entry per dependency; null where the message states no update type. */
  updates: (string | null)[]
}

export interface Pull {
  number: number
  title: string
  url: string
  state: 'open' | 'closed' | 'merged'
  draft: boolean
  author: Account
  createdAt: number
  /** Of one that closed unmerged. */
  closedAt?: number
  /** Its branch is in another repository. */
  fork?: boolean
  head: string
  base: string
  lines: number
  changedFiles: number
  mergeable: 'yes' | 'conflict' | 'behind' | 'unknown'
  /** What GitHub's own review rules say. */
  reviewRules: 'met' | 'unmet' | 'changes_requested'
  /** The logins and `@org/team`s whose review is requested, by a person or by CODEOWNERS. No gate depends on it. */
  requested?: string[]
  /**
   * The author and committer that the head commit names. Anyone can forge these, so they can only
   * take rights away.
   */
  committers: Account[]
  queue: 'none' | 'required' | 'entered'
  /** Null outside a native stack. Else the open pull requests below, or 'unknown'. */
  below: number[] | 'unknown' | null
  /** In a native stack: the branch on which the stack lands. */
  trunk?: string
  merged: { at: number; by: Account; sha: string | null } | null
}

interface Description {
  text: string
  digest: string
  edited?: { at: number; by: Account }
}

export interface Snapshot extends CiEvidence {
  /** Clearhead's own App. Absent where no deployment is involved. */
  app: { id: number; login: string } | null
  pull: Pull
  description: Description
  /** Set when a list is longer than Clearhead reads, so that the lists here are partial. */
  overflow: string | null
  labels: string[]
  events: TimelineEvent[]
  posts: Post[]
  threads: Thread[]
  /** Incomplete when its length is not `pull.changedFiles`. */
  files: ChangedFile[]
  /** Null if the policy has turned the guard off. A snapshot from before the guard lacks it. */
  guard?: Guarded | null
  required: RequiredCheck[]
  /** A ruleset restricts who may push to the base, or classic protection may: that hides it from the App. */
  restricted?: 'rule' | 'hidden'
  /** By lower-case login. */
  access: Record<string, Access>
  /** Members by `@org/team`; null for a team that cannot be read. */
  teams: Record<string, string[] | null>
  /** What is wrong with the policy file that this pull request proposes, if anything. */
  proposalProblem: string | null
  /** These two are null when the policy gave no reason to read them. */
  reactions: Reaction[] | null
  commits: CommitSummary[] | null
  /** Present only with `merge.depends_on`, and a description that names some. */
  dependencies?: Dependency[]
  /** Set if the base's own pull request merged into `into`, and nothing has happened to the base since. */
  finished?: { number: number; into: string; at: number }
  /** Set in an ordinary stack. GitHub's own stacks have `pull.below` instead. */
  stack?: Stack
}

/** The branch whose scopes and rules judge the pull request. */
export function trunkOf({ trunk, base }: Pick<Pull, 'trunk' | 'base'>): string {
  return trunk ?? base
}

export function postKey(post: Pick<Post, 'kind' | 'id'>): string {
  return `${post.kind === 'reply' ? 'inline' : post.kind}:${post.id}`
}

/** The key of the fact that records the answer to a post's command. */
export function commandKey(post: Pick<Post, 'kind' | 'id'>): string {
  return `command:${post.kind === 'comment' ? post.id : postKey(post)}`
}

// The states that a pull request can be in.

export const STATES = ['escalated', 'blocked', 'waiting', 'cleared', 'merged', 'closed'] as const
export type State = (typeof STATES)[number]

// The active policy is the one that a pull request is judged by.

/** While the policy file is broken, `problem` says why and `policy` is the last valid version. */
export interface ActivePolicy {
  policy: Policy
  problem: string | null
  /** The file to repair, if that is not the repository's own `.github/clearhead.yml`. */
  brokenFile?: string
}
