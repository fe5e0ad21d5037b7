// Ways in which GitHub lags or contradicts itself. Each can be switched on for one repository.
import type { Change, RepoState } from './types.ts'
import { type Answers, answering } from './unknowns.ts'

export interface Quirks extends Answers {
  /** From this many reviews, comments and threads on, `slowSnapshots` applies. */
  largePull: number
  /** Mergeability is unknown for this many reads, and this long, after a push or a base move. */
  unknownReads: number
  unknownMs: number
  /** After a merge into the base, the other pull requests' mergeability is unknown for at least this many reads. */
  unknownAfterMerge: number
  activityLagMs: number
  /** How long a branch that the API has just created answers as if it did not exist. */
  newBranchLagMs: number
  /** How long the API keeps showing a finished check run as in progress. */
  checkLagMs: number
  /** How long after its review a thread is listed. */
  threadLagMs: number
  /** How long a pull request keeps reading open after its merge is on the base. */
  mergeLagMs: number
  /** A merge call is answered with a 502, and takes effect this much later. */
  slowMergeMs: number
  /** Meanwhile another call gets "Merge already in progress". Otherwise that call merges. */
  mergeInProgress: boolean
  /** What `POST /merges` answers when a rule of the branch refuses the commit. */
  ruleRefusalStatus: 409 | 422
  /** The merge commit of a pull request that arrived inside another: its own head, or the commit that brought it. */
  indirectMergeCommit: 'head' | 'carrier'
  /** The App hears of other Apps' suites only if its installation's `events` have `check_suite`. */
  suitesNeedSubscription: boolean
  /** A review's inline comments are delivered before the review. */
  commentsBeforeReview: boolean
  /** A query times out if it asks for over 5 commits of a base, or for over 25 open pull requests. */
  slowLists: boolean
  /** How long after its 202 a branch update or an asynchronous merge happens. */
  asyncMs: number
  /** How long after a member of a stack has merged GitHub rebases the rest. */
  restackMs: number
  /** The repository deletes a branch when its pull request merges, which retargets those based on it. */
  deleteMergedBranches: boolean
  /** The merge queue turns down a stack that an App adds, after the call has been accepted. */
  queueRefusesApps: boolean
  forkActivity: boolean
  rebindApprovals: boolean
  freePlan: boolean
  /** The slugs of Apps that GraphQL and `GET /apps/SLUG` refuse to describe. */
  privateApps: string[]
  /** The schema has no fields for stacks, as on a host that is behind github.com. */
  noStackFields: boolean
  /** GraphQL cannot compare a branch with `refs/pull/N/head`. */
  noPullRefComparison: boolean
  /** GraphQL refuses to list a commit's check suites. */
  hiddenSuites: boolean
  /** The count of changed files reads 0, although the files are listed. */
  zeroChangedFiles: boolean
  /** These paths were replaced by symbolic links, so each is listed twice and counted once. */
  symlinked: string[]
  /** The diffs of these paths are too large, so they are listed without a patch. */
  withheldPatches: string[]
  /** Members keep their membership private, so their posts have the association `NONE`. */
  privateMembers: boolean
  /** Merges go line by line, and can conflict. Otherwise the text that is merged in wins. */
  conflicts: boolean
  /** A squash or rebase of these pull requests adds a file that a merge commit would not. */
  skewedLandings: number[]
}

export const DEFAULT_QUIRKS: Quirks = {
  ...answering(() => false),
  largePull: 100,
  unknownReads: 0,
  unknownMs: 0,
  unknownAfterMerge: 1,
  activityLagMs: 0,
  newBranchLagMs: 0,
  checkLagMs: 0,
  threadLagMs: 0,
  mergeLagMs: 0,
  slowMergeMs: 0,
  mergeInProgress: true,
  ruleRefusalStatus: 409,
  indirectMergeCommit: 'head',
  suitesNeedSubscription: true,
  commentsBeforeReview: false,
  slowLists: false,
  asyncMs: 200,
  restackMs: 3000,
  deleteMergedBranches: false,
  queueRefusesApps: false,
  forkActivity: true,
  rebindApprovals: true,
  freePlan: false,
  privateApps: [],
  noStackFields: false,
  noPullRefComparison: false,
  hiddenSuites: false,
  zeroChangedFiles: false,
  symlinked: [],
  withheldPatches: [],
  privateMembers: true,
  conflicts: false,
  skewedLandings: [],
}

export const countChanges = (repo: RepoState, changes: Change[]) =>
  repo.quirks.zeroChangedFiles ? 0 : changes.length

/** GitHub lists at most 3,000 files, and a change of type as a removal and an addition. */
export function listChanges(repo: RepoState, changes: Change[]) {
  const entries = (change: Change): Change[] =>
    repo.quirks.symlinked.includes(change.path)
      ? [
          { ...change, status: 'removed', additions: 0 },
          { ...change, status: 'added', deletions: 0 },
        ]
      : [change]
  return changes.flatMap(entries).slice(0, 3000)
}
