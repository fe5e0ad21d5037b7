// CI that really tests. The workflow has three jobs: `changes` is a path filter, `unit` needs it, and
// `ci` needs `unit`. An outside service may build each commit too.
import { createRun, suiteFor, updateRun } from '../../github/actions/checks.ts'
import type { Pull } from '../../github/index.ts'
import { webUrl } from '../../github/shapes/repos.ts'
import { baseTip, pullDiff } from '../../github/state/git.ts'
import { app } from '../../github/state/hub.ts'
import { mergedTree } from '../../github/state/merging.ts'
import type { CheckRun, Commit, Suite, Tree } from '../../github/state/types.ts'
import { type Defect, defectsIn } from './code.ts'
import { OUTSIDE_CI } from './history.ts'
import { testsRun } from './judge.ts'
import type { DefectsStage } from './stage.ts'

const JOBS = ['changes', 'unit', 'ci']
const FILTER_MS = 2500

export interface Run {
  suite: Suite
  pull?: Pull
  /** What it tests: for a pull request, the merge with the base of the moment. */
  base: string
  tree: Tree
  /** An edit started it. Only its job `title` runs. */
  forEdit?: boolean
  onlyDocs?: boolean
  running?: CheckRun
  queued?: boolean
  /** The jobs that have not started. */
  left: string[]
  passed?: boolean
  /** The job at which its latest attempt failed. */
  failedJob?: string
  /** Its jobs have run for long enough that GitHub's whole seconds must show it. */
  begun?: boolean
  cancelled?: boolean
  /** Clearhead's re-run of another run cancelled it. */
  cancelledByRerun?: boolean
}

export class Ci {
  readonly runs: Run[] = []
  /** The outside service's finished builds. */
  readonly builds: { pull?: Pull; sha: string; at: number; found: Defect[] }[] = []
  /** The team has stopped using the outside service. */
  outsideRemoved = false
  #stage: DefectsStage
  #count = 0

  constructor(stage: DefectsStage) {
    this.#stage = stage
  }

  onPull(pull: Pull, action: string) {
    const { repo, rules } = this.#stage
    const { state } = pull
    const forEdit = action === 'edited'
    if (state.state !== 'open' || (forEdit && !rules.editRuns)) return
    if (rules.concurrency) for (const run of this.runs) if (run.pull === pull) this.#cancel(run)
    const tree = mergedTree(repo.state, baseTip(state), state.head)
    // Actions tests the merge with the base, so a pull request that conflicts gets no run.
    if (!tree) return
    const onlyDocs = pullDiff(state).every(({ path }) => path.startsWith('docs/'))
    const suite = this.#suite(state.head, state.branch, 'pull_request')
    const outcome = this.#start({
      suite,
      pull,
      base: state.base,
      tree,
      forEdit,
      onlyDocs,
      left: [],
    })
    // Nothing can wait for a service that it has never heard of, so a first build is prompt.
    if (!forEdit) this.#build(state.head, action === 'opened' ? 0 : outcome.lateMs, pull)
  }

  onPush(branch: string, commit: Commit) {
    const suite = this.#suite(commit, branch, 'push')
    const { lateMs } = this.#start({ suite, base: 'main', tree: commit.tree, left: [] })
    this.#build(commit, lateMs)
  }

  /** Someone presses "Re-run all jobs" on the head's first or latest run. It tests the same tree. */
  rerun(pull: Pull, which: 'first' | 'latest') {
    const runs = this.runs.filter(({ suite }) => suite.sha === pull.sha)
    const run = runs.at(which === 'first' ? 0 : -1)
    if (run && !run.running && !run.queued) this.#start(run)
  }

  /** The API's "Re-run failed jobs", which also runs those that need them. */
  rerunFailed(suite: Suite) {
    const run = this.runs.find((one) => one.suite === suite)
    suite.stated = { status: 'queued', conclusion: null }
    run.queued = true
    this.#stage.clock.after(1500, () => {
      run.queued = false
      if (this.#stage.rules.concurrency)
        for (const other of this.runs.filter(({ pull, running }) => pull === run.pull && running)) {
          other.cancelledByRerun = true
          this.#cancel(other)
        }
      this.#start(run, run.failedJob)
    })
  }

  #suite({ sha }: Commit, branch: string, event: string) {
    const { hub, state } = this.#stage.repo
    const workflow = { id: 7, name: 'CI', event }
    return suiteFor(hub, state, { sha, app: app(hub, 'github-actions'), workflow, branch }, true)
  }

  #start(run: Run, from?: string) {
    const { clock, history } = this.#stage
    const outcome = history.setup.ci[this.#count++] ?? { ms: 4000, lateMs: 0 }
    if (!this.runs.includes(run)) this.runs.push(run)
    run.left = run.forEdit ? ['title', ...JOBS] : JOBS.slice(Math.max(0, JOBS.indexOf(from)))
    run.suite.stated = { status: 'in_progress', conclusion: null }
    const next = () => {
      const job = this.#job(run, run.left.shift())
      run.running = job
      clock.after(job.name === 'unit' ? outcome.ms : FILTER_MS, () => {
        if (run.running !== job) return
        const found = testsRun(run.tree) && defectsIn(run.tree, 'unit')[0]
        const filterFails = job.name === 'changes' && outcome.filterFails
        const fails = filterFails || (job.name === 'unit' && (outcome.flaky || found))
        if (fails) run.failedJob = job.name
        const goesOn = !fails && !run.forEdit && !run.onlyDocs && run.left[0]
        if (job.name === 'ci') run.passed = true
        if (goesOn) {
          this.#end(job, 'success')
          next()
        } else this.#finish(run, fails ? 'failure' : 'success', 'skipped')
      })
    }
    next()
    const first = run.running
    clock.after(1000, () => {
      run.begun ||= run.running === first
    })
    return outcome
  }

  #cancel(run: Run) {
    if (!run.running) return
    run.cancelled = true
    this.#finish(run, 'cancelled', 'cancelled')
  }

  #finish(run: Run, conclusion: string, others: string) {
    const { running, suite } = run
    const left = run.left.splice(0)
    const last = left.pop()
    run.running = undefined
    if (!last) suite.stated = undefined
    this.#end(running, conclusion)
    for (const name of left) this.#job(run, name, others)
    suite.stated = undefined
    if (last) this.#job(run, last, others)
  }

  #job({ suite }: Run, name: string, conclusion?: string) {
    const { repo } = this.#stage
    const detailsUrl = `${webUrl(repo.state)}/actions/runs/${suite.id}/job/1`
    const fields = { name, status: 'in_progress', conclusion, detailsUrl }
    let job: CheckRun
    repo.act(() => {
      job = createRun(repo.hub, repo.state, suite, fields)
    })
    return job
  }

  #end(job: CheckRun, conclusion: string) {
    const { repo } = this.#stage
    repo.act(() => updateRun(repo.hub, repo.state, job, { conclusion }))
  }

  #build({ sha, tree }: Commit, lateMs: number, pull?: Pull) {
    const { clock, repo, rules } = this.#stage
    if (!rules.outside || this.outsideRemoved) return
    clock.after(lateMs, () => repo.commitStatus(sha, OUTSIDE_CI, 'pending'))
    clock.after(lateMs + 6000, () => {
      const found = defectsIn(tree, 'outside')
      this.builds.push({ pull, sha, at: clock.now(), found })
      repo.commitStatus(sha, OUTSIDE_CI, found[0] ? 'red' : 'green')
    })
  }
}
