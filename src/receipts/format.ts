/** The format of receipts. Pure, so that the command line can verify and replay an export. */

import type { MergeJudgement, Remarks } from '../core/after-merge.ts'
import type { Verdict } from '../core/decision.ts'
import type { Fact, Ledger } from '../core/inputs/facts.ts'
import type { ActivePolicy, Snapshot } from '../core/inputs/snapshot.ts'
import type { Policy } from '../policy/index.ts'
import type { Severity } from '../reviewers/types.ts'
import type { Command } from '../text/command.ts'
import { digest } from '../util/digest.ts'
import { decodeFact, decodePolicy } from './decode.ts'

export const FORMAT = 1
/** The `number` of a receipt that is about no pull request. */
export const NO_PULL = 0

/** Everything that `decide` takes. */
export interface Inputs {
  policy: ActivePolicy
  snapshot: Snapshot
  ledger: Ledger
  now: number
}

/** `Inputs` with each bulky part replaced by the digests of its JSON. Lists are split in runs. */
export interface InputRefs {
  now: number
  ledger: Omit<Ledger, 'facts'>
  policy: string
  snapshot: string
  description: string
  files: string[]
  posts: string[]
  facts: string[]
}

/** A decision, and what it was made from. */
export interface Basis {
  /** The version of the rules that decided. The first release, version 1, left it out. */
  rules?: number
  decision: Verdict
  inputs: InputRefs
}

interface Bodies {
  decision: Basis & { rounds: number }
  /** Clearhead's own merge, with the decision of its last read. */
  merge: Partial<Basis> & { sha: string; commit: string | null; method: string }
  /** Any merge, judged once GitHub shows it. */
  outcome: MergeJudgement & {
    sha: string
    merged_by: string
    merged_at: string
    admin: boolean
    title: string
    /** The first release did not store these. `commit` is the one that the merge made. */
    mode?: Policy['mode']
    commit?: string | null
    opened_at?: string
    /** Absent if there is nothing to remark. */
    remarks?: Remarks
  }
  command: {
    by: string
    via: 'comment' | 'page'
    command: Command
    accepted: boolean
    sha: string
    reply: string
    /** Of a round added under a grant. */
    grantor?: string
    delegate?: string
  }
  /** Clearhead updated the branch, changed the base, queued it or took it out, or GitHub refused a merge. */
  action: {
    action: 'update-branch' | 'retarget' | 'enqueue' | 'dequeue' | 'refused'
    sha: string
    reason?: string
  }
  /** A member of the train landed. `expected` is the tree that the train had built at that point. */
  landing: { batch: number; sha: string; commit: string; expected: string; found: string }
  /**
   * A freeze was made or lifted by the API or on a base's page, and `by` is who did that. On a pull
   * request, the same is a `command`.
   */
  freeze: {
    key: string
    base: string
    via: 'api' | 'page'
    by: string
    frozen: boolean
    reason: string
    expires_at: string | null
  }
  /** A push reached the default branch with no pull request. */
  push: { branch: string; sha: string; before: string; by: string; forced: boolean }
  'late-finding': { by: string; severity: Severity; title: string; url: string | null }
  /** Clearhead could not decide. */
  fault: { problem: string }
}

export type ReceiptKind = keyof Bodies
export type Receipt = { [K in ReceiptKind]: { kind: K } & Bodies[K] }[ReceiptKind]
/** As stored and digested. */
export type ReceiptBody = { format: number; number: number; at: string } & Receipt

const RUN = 100

/** Splits inputs into references and the JSON texts that they name. */
export function pack({ policy, snapshot, ledger, now }: Inputs): {
  refs: InputRefs
  blobs: Map<string, string>
} {
  const blobs = new Map<string, string>()
  const put = (value: unknown): string => {
    const json = JSON.stringify(value)
    const name = digest(json)
    blobs.set(name, json)
    return name
  }
  const runs = (items: unknown[]): string[] =>
    Array.from({ length: Math.ceil(items.length / RUN) }, (_, i) =>
      put(items.slice(i * RUN, (i + 1) * RUN)),
    )
  const { description, files, posts, ...rest } = snapshot
  const { facts, ...context } = ledger
  const refs = {
    now,
    ledger: context,
    policy: put({ policy: policy.policy, problem: policy.problem, brokenFile: policy.brokenFile }),
    snapshot: put(rest),
    description: put(description),
    files: runs(files),
    posts: runs(posts),
    facts: runs(facts),
  }
  return { refs, blobs }
}

export function digestsIn({
  policy,
  snapshot,
  description,
  files,
  posts,
  facts,
}: InputRefs): string[] {
  return [policy, snapshot, description, ...files, ...posts, ...facts]
}

/** Null when a part has expired, or is not what its digest says. */
export function unpack(refs: InputRefs, blobs: ReadonlyMap<string, string>): Inputs | null {
  if (digestsIn(refs).some((name) => digest(blobs.get(name) ?? '') !== name)) return null
  const get = <T>(name: string): T => JSON.parse(blobs.get(name) as string) as T
  const joined = <T>(names: string[]): T[] => names.flatMap((name) => get<T[]>(name))
  const { policy, ...broken } = get<ActivePolicy>(refs.policy)
  return {
    policy: { policy: decodePolicy(policy), ...broken },
    snapshot: {
      ...get<Snapshot>(refs.snapshot),
      description: get(refs.description),
      files: joined(refs.files),
      posts: joined(refs.posts),
    },
    ledger: { ...refs.ledger, facts: joined<Fact>(refs.facts).map(decodeFact) },
    now: refs.now,
  }
}
