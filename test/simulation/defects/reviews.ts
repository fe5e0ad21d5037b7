// Reviewers that really read. Codex finds a defect at first sight, and may miss it when it looks again.
import { CODEX, type Pull, type Thread } from '../../github/index.ts'
import { baseTip, contains, mergeBase } from '../../github/state/git.ts'
import type { Commit } from '../../github/state/types.ts'
import { type Sight, sightOf } from '../oracle/defects/sight.ts'
import { type Defect, defectsAdded } from './code.ts'
import { reviewerLooks } from './judge.ts'
import type { DefectsStage } from './stage.ts'

/** A reviewer looked at a commit that has this defect, and objected to it or passed it. */
export interface Look {
  defect: Defect
  by: string
  pull: Pull
  commit: Commit
  at: number
  thread?: Thread
}

const visibleIn = ({ state }: Pull) =>
  defectsAdded(mergeBase(baseTip(state), state.head).tree, state.head.tree, 'major', 'critical')

export class Reviews {
  readonly findings: Look[] = []
  readonly passes: Look[] = []
  /** The commits that a person approved. */
  readonly approved: string[] = []
  readonly sights: Sight[] = []
  #stage: DefectsStage
  #count = 0

  constructor(stage: DefectsStage) {
    this.#stage = stage
  }

  byCodex(pull: Pull) {
    const { clock, history } = this.#stage
    const { ms, misses, inBody } = history.setup.reviews[this.#count++] ?? { ms: 5000 }
    const [of, commit, defects] = [pull.head, pull.state.head, visibleIn(pull)]
    const sight = sightOf(pull, CODEX)
    const seenBefore = ({ id }: Defect) =>
      this.findings.some((one) => one.by === CODEX && one.pull === pull && one.defect.id === id)
    clock.after(ms, () => {
      if (pull.state.state !== 'open') return
      this.sights.push(sight)
      const look = { by: CODEX, pull, commit, at: clock.now() }
      const looks = reviewerLooks(commit.tree)
      const found = defects.filter((defect) => looks && !(misses && seenBefore(defect)))
      this.#stage.log('codex', { pull: pull.number, of: of.sha, found })
      for (const defect of defects)
        if (!found.includes(defect)) this.passes.push({ ...look, defect })
      if (!found[0]) return void pull.codex.clean({ of })
      const findings = found.map(({ id, finder, path }) => {
        return { level: finder === 'critical' ? 'P0' : 'P1', title: `Defect ${id}`, path } as const
      })
      const first = pull.state.threads.length
      pull.codex.findings(findings, { of, inBody })
      for (const [index, defect] of found.entries())
        this.findings.push({ ...look, defect, thread: pull.state.threads[first + index] })
    })
  }

  /** A person reads the head, and raises a thread for each defect. */
  inspect(pull: Pull, by: string) {
    for (const defect of visibleIn(pull)) {
      pull.thread(by, `Major: defect ${defect.id}.`, defect.path)
      this.findings.push({ ...this.#look(pull, by), defect, thread: pull.state.threads.at(-1) })
    }
  }

  approve(pull: Pull, by: string) {
    const { stops, cast } = this.#stage
    pull.approve(by)
    this.approved.push(pull.sha)
    this.sights.push(sightOf(pull, by))
    // Whoever objected in a review or in plain words takes that back by approving the work.
    const contained = ({ heads }: Pull) =>
      heads.some(({ sha }) => contains(pull.state.head, pull.hub.commits.get(sha)))
    for (const stop of stops) {
      if (by === cast.objector && /changes|words/.test(stop.how) && contained(stop.pull))
        stop.lifted ||= stop.pull === pull || stop.pull.state.state === 'closed'
    }
    for (const defect of visibleIn(pull)) this.passes.push({ ...this.#look(pull, by), defect })
  }

  #look(pull: Pull, by: string) {
    return { by, pull, commit: pull.state.head, at: this.#stage.clock.now() }
  }
}
