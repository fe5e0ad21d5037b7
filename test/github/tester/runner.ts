// CI that starts by itself, and whose result is a function of the tree.
import { later, transact } from '../actions/transact.ts'
import { baseTip } from '../state/git.ts'
import { nextId } from '../state/hub.ts'
import { mergedTree } from '../state/merging.ts'
import { matchesBranch } from '../state/rules.ts'
import { treeId } from '../state/trees.ts'
import type { Commit, Hub, PullState, RepoState, Tree } from '../state/types.ts'
import { reportCheck, reportStatus, requiredChecks } from './ci.ts'

/** Whether a check passes, or a colour, or GitHub's own word for its conclusion. */
type Result = boolean | string

export interface CiOptions {
  /** Asked for each check, when the run finishes. Default: everything passes. */
  passes?: (tree: Tree, run: CiRun, check: string) => Result
  /** The branches whose pushes start a run, as a workflow's filter has them. Default: all. */
  branches?: string[] | ((branch: string) => boolean)
  /** Whether the head of a pull request starts a run. Default: true. */
  pulls?: boolean
  /** Default: 0. With `Infinity`, a run lasts until its `finish` is called. */
  takesMs?: number | ((run: CiRun) => number)
  /** Default: the required ones. */
  checks?: string[]
  /** Report commit statuses as this account, instead of check runs. */
  statusesBy?: string
}

export interface CiRun {
  id: number
  branch: string
  sha: string
  /** The id of the tree that was tested. For a pull request, that of its merge with the base. */
  tree: string
  event: 'push' | 'pull_request'
  startedAt: number
  /** `success`, or the first conclusion that was neither that nor `skipped`. Unset while it runs. */
  result?: string
  results: Record<string, string>
  finished?: { id: number; at: number }
  /** Ends the run now, with this result for every check, or else with what `passes` says. */
  finish(result?: Result): Promise<void>
  /** Someone presses "Re-run all jobs". */
  rerun(): Promise<CiRun>
}

const SKIP = /\[(skip ci|ci skip|no ci|skip actions|actions skip)\]/i
const WORDS: Record<string, string> = {
  true: 'success',
  green: 'success',
  false: 'failure',
  red: 'failure',
}

type Trigger = Pick<CiRun, 'branch' | 'sha' | 'event'> & { files: Tree; fork?: RepoState }

/** Replaces the repository's CI, and adds each run to `runs`. */
export function runCi(hub: Hub, repo: RepoState, runs: CiRun[], options: CiOptions) {
  const { passes = () => true, branches = ['**'], pulls = true, takesMs = 0, statusesBy } = options

  const triggers: Trigger[] = []

  function start(trigger: Trigger, again = false): CiRun {
    const { branch, sha, event, files, fork } = trigger
    const checks =
      options.checks?.map((name) => ({ name, app: undefined })) ?? requiredChecks(hub, repo)
    const report = ({ name, app }: (typeof checks)[number], result: string, newSuite = false) =>
      statusesBy
        ? reportStatus(hub, repo, sha, name, result, { by: statusesBy })
        : reportCheck(hub, repo, sha, name, result, { app, event, branch, fork, newSuite })

    function finish(given?: Result) {
      if (run.finished) return
      for (const check of checks) {
        const result = String(given ?? passes(files, run, check.name))
        run.results[check.name] = WORDS[result] ?? result
        report(check, WORDS[result] ?? result)
      }
      const bad = Object.values(run.results).find((word) => !['success', 'skipped'].includes(word))
      run.result = bad ?? 'success'
      run.finished = { id: nextId(hub), at: hub.host.now() }
    }

    const run: CiRun = {
      id: nextId(hub),
      branch,
      sha,
      tree: treeId(files),
      event,
      startedAt: hub.host.now(),
      results: {},
      finish: (result) => transact(hub, () => finish(result)),
      rerun: () => transact(hub, () => start(trigger, true)),
    }
    runs.push(run)
    triggers.push(trigger)
    for (const [index, check] of checks.entries()) {
      report(check, 'pending', index === 0 && !again && !check.app)
    }
    const ms = typeof takesMs === 'function' ? takesMs(run) : takesMs
    if (Number.isFinite(ms)) later(hub, ms, finish)
    return run
  }

  repo.ci = {
    onRerun({ sha, workflow }) {
      const trigger = triggers.findLast((one) => one.sha === sha && one.event === workflow?.event)
      if (trigger) start(trigger, true)
    },
    onPush(branch: string, { sha, tree, message }: Commit) {
      const wanted = Array.isArray(branches)
        ? branches.some((pattern) => matchesBranch(pattern, branch))
        : branches(branch)
      if (wanted && !SKIP.test(message)) start({ branch, sha, event: 'push', files: tree })
    },
    // Actions tests the merge with the base, so a pull request that conflicts gets no run.
    onHead(pull: PullState) {
      const { branch, head, headRepo } = pull
      const files = pulls && !SKIP.test(head.message) && mergedTree(repo, baseTip(pull), head)
      const fork = headRepo === repo ? undefined : headRepo
      if (files) start({ branch, sha: head.sha, event: 'pull_request', files, fork })
    },
  }
}
