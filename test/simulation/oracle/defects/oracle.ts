// Watches Clearhead's requests, and asks of each merge whether anyone would regret it.
import type { Pull } from '../../../github/index.ts'
import type { DefectsStage } from '../../defects/stage.ts'
import type { Fault } from '../../history.ts'
import type { Violation } from '../oracle.ts'
import { type Regret, regretsOf } from './regrets.ts'
import { regretOfRerun } from './reruns.ts'

/** When a pass began, and when GitHub served its latest read of the pull request. */
interface Pass {
  began: number
  readAt?: number
  disturbed?: boolean
}

/** How old Clearhead's knowledge of another pull request may be when a pass begins. */
const OTHERS_AGE = 6000
/** Before a re-run, the answer about the head must travel back, and the attempt must be stored. */
const HEAD_AGE = 700

export class DefectsOracle {
  violation?: Violation
  #stage: DefectsStage
  #passes = new Map<number | undefined, Pass>()
  /** When a pass that met no fault had first read each pull request. */
  #knownSince = new Map<number, number>()
  #metFault = false

  constructor(stage: DefectsStage) {
    this.#stage = stage
  }

  report(kind: string, detail: string) {
    this.#stage.log('VIOLATION', { kind, detail })
    this.violation ??= { kind, detail }
  }

  passBegan(number: number) {
    this.#passes.set(number, { began: this.#stage.clock.now() })
  }

  passEnded(number: number) {
    const { readAt, disturbed } = this.#passes.get(number)
    if (readAt && !disturbed && !this.#knownSince.has(number))
      this.#knownSince.set(number, this.#stage.clock.now())
  }

  disturbed(number: number | undefined) {
    this.#metFault = true
    Object.assign(this.#passes.get(number) ?? {}, { disturbed: true })
  }

  /** Whether a merge may be near, so that a step should lie in wait at this read. */
  looksClear(number: number) {
    const { repo, ci } = this.#stage
    const pull = repo.pulls[number - 1]
    return ci.runs.some(({ suite, passed }) => passed && suite.sha === pull?.sha)
  }

  /** Called as a request leaves. Gives what to call when it reaches GitHub. */
  sent(number: number | undefined, target: Fault['target'], url: string) {
    const { clock, repo } = this.#stage
    const [pass, pull] = [this.#passes.get(number), repo.pulls[number - 1]]
    const [sentAt, seen] = [clock.now(), { ...pass }]
    let merges = 0
    return {
      arriving: () => {
        merges = pull?.merges.length
        if (pass && target === 'read') pass.readAt = clock.now()
      },
      answered: ({ status, body }: Response) => {
        if (status === 403 || String(body).includes('RATE_LIMITED')) this.disturbed(number)
        if (status === 201 && url.endsWith('/rerun-failed-jobs')) this.#judgeRerun(url, sentAt)
        if (target !== 'merge') return
        const judge = () => pull.merges.length > merges && this.#judge(pull, seen, sentAt)
        // GitHub merges a member of one of its stacks after it has answered.
        if (pull.state.stack) clock.after(repo.quirks.asyncMs + 1, judge)
        else judge()
      },
    }
  }

  #judgeRerun(url: string, sentAt: number) {
    const run = this.#stage.ci.runs.find(({ suite }) => url.includes(`/runs/${suite.id}/`))
    const why = regretOfRerun(this.#stage, run, sentAt - HEAD_AGE)
    this.#stage.chaos.count('re-runs')
    if (why) this.report('wrong re-run', `Run ${run.suite.id} was repeated although ${why}`)
  }

  #judge(pull: Pull, pass: Pass, sentAt: number) {
    for (const regret of regretsOf(this.#stage, pull)) {
      const excuse = regret.excuse ?? this.#tooLate(regret, pull, pass, sentAt)
      if (excuse) this.#stage.chaos.count(`excused: ${excuse}`)
      else this.report(regret.kind, `#${pull.number} merged although ${regret.why}`)
    }
  }

  #tooLate({ at, takenAt, on }: Regret, pull: Pull, pass: Pass, sentAt: number) {
    const { webhooks, chaos } = this.#stage
    if (!on || on === pull) {
      const inTime = takenAt ? takenAt < sentAt : at < pass.readAt
      return inTime ? undefined : 'changed after the last read'
    }
    if ((takenAt ?? at) > pass.began - OTHERS_AGE) return 'changed after the last read'
    const troubled = this.#metFault || webhooks.disturbed || chaos.struck.restart
    const known = (this.#knownSince.get(on.number) ?? Infinity) < pass.began
    return troubled && !known ? 'other pull request never read' : undefined
  }
}
