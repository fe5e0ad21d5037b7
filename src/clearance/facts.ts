/**
 * The ledger: what GitHub later forgets or rewrites, and what Clearhead itself did.
 * A fact is written once under its key and never changed, so duplicates and order do not matter.
 */
import { upgradePolicy } from '../policy/index.ts'
import type { BotName } from '../reviewers/index.ts'
import type { Command } from '../text/command.ts'
import { readDescription } from '../text/description.ts'
import type { Governing, State } from './decision.ts'
import { type Account, type Post, type Pull, postKey } from './snapshot.ts'

export type HeadSource = 'activity' | 'webhook' | 'first-sight'

export interface Opinion {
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
  pusher: { by: Account }
  /** `prior` is the text before an edit, as the edit's webhook quotes it. */
  post: { via: 'webhook' | 'read' | 'prior'; post: Post }
  deletion: { post: string; by: Account }
  resolution: { thread: number; by: Account | null }
  description: { agents: string[]; admission: string | null; by: Account | null }
  /** A button pressed on a page, for the head that the page showed. */
  button: { by: Account; command: Command; sha: string }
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
  ask: { bot: BotName; sha: string }
  'ask-refusal': { bot: BotName; sha: string; message: string }
  /** `subject` names the head, base and description that the model was asked about. */
  question: { subject: string }
  opinion: { subject: string; opinion: Opinion | null; failure: string | null; retry: boolean }
  update: { from: string }
  carry: { from: string; to: string; identical: boolean }
  /** The commit that a merge queue built for this pull request. */
  group: { sha: string }
  /** The policy in force while it was open. Kept only if the pull request changes that file. */
  policy: Governing
  notice: { notice: string }
  /** Clearhead's own merge. */
  merge: { sha: string; base: string; commit: string | null }
}

export type FactKind = keyof Kinds
export type FactOf<K extends FactKind> = { kind: K; key: string; at: number } & Kinds[K]
export type Fact = { [K in FactKind]: FactOf<K> }[FactKind]

export interface Ledger {
  facts: Fact[]
  /** Since when every gate but `settle` has passed on this head. */
  passingSince: number | null
  /** How many decisions the repository's owners have judged. */
  judged: number
  /** The other open pull requests with this head. */
  sharing: { number: number; state: State }[]
  /** Why GitHub last refused to merge or update this head. */
  refusal: string | null
  /** Which optional settings the deployment has. */
  settings: { reviewRequests: boolean; model: boolean }
}

export function factsOf<K extends FactKind>(facts: readonly Fact[], kind: K): FactOf<K>[] {
  return facts.filter((fact) => fact.kind === kind) as unknown as FactOf<K>[]
}

export function headFact(head: { at: number } & Kinds['head']): Fact {
  const key = `head:${head.source}:${head.at}:${head.before ?? ''}:${head.sha}`
  return { kind: 'head', key, ...head }
}

export function postFact(post: Post, via: Kinds['post']['via']): Fact {
  const at = post.edited?.at ?? post.at
  // One second can hold two versions of a text, so the key also says what this one reads as.
  const version = `${post.edited?.at ?? 0}:${post.edited?.by.id ?? 0}:${post.reading.type}`
  return { kind: 'post', key: `post:${postKey(post)}:${version}:${via}`, at, via, post }
}

export function descriptionFact(text: string, at: number, by: Account | null): Fact {
  const { agents, admission } = readDescription(text)
  const key = `description:${at}:${admission ? 'admits' : ''}:${agents.join()}`
  return { kind: 'description', key, at, agents, admission, by }
}

/** A merge is judged by the policy that it was made under, not by one that it brought in. */
export function policyOver(pull: Pull, facts: Fact[], current: Governing): Governing {
  const stored = pull.merged && factsOf(facts, 'policy').at(-1)
  return stored ? { policy: upgradePolicy(stored.policy), problem: stored.problem } : current
}

/** Whether forgetting this post could change a decision. */
export function worthKeeping(post: Post): boolean {
  if (post.kind === 'check') return post.reading.type === 'finding'
  if (post.kind === 'review' || post.kind === 'inline') return true
  return post.reading.type !== 'none' || !!post.starts || !!post.command
}
