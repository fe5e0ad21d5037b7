// A review bot that posts as Codex does. It reviews each new head, and again when a comment asks it to.
import type { Pull } from '../github/index.ts'
import { pullDiff } from '../github/state/git.ts'
import { CODEX } from '../github/tester/codex.ts'
import type { Stage } from './night.ts'
import { FLAWS } from './tasks.ts'

const SECOND = 1000
const REVIEW_TAKES = 240 * SECOND

export class Reviewer {
  readonly #stage: Stage
  readonly #thumbs: boolean
  /** Whether it takes its 👍 back when a review begins, or only when it gives the next. */
  readonly #withdraws: boolean
  /** Bots answer differently about the same code. This one reports a P0 only once. */
  readonly #reported = new Set<Pull>()

  constructor(stage: Stage, thumbs: boolean) {
    this.#stage = stage
    this.#thumbs = thumbs
    this.#withdraws = stage.random.chance(0.5)
  }

  async review(pull: Pull) {
    const { wait, random } = this.#stage
    const [of, changes] = [pull.head, pullDiff(pull.state)]
    const isOver = () => pull.state.draft || pull.state.state !== 'open'
    const beginsIn = random.between(2, 20) * SECOND
    await wait(beginsIn)
    if (isOver()) return
    if (this.#withdraws) await pull.unreact(CODEX)
    await pull.codex.eyes()
    await wait(REVIEW_TAKES - beginsIn)
    if (isOver()) return

    const findings = (['P0', 'P1'] as const)
      .filter((level) => level === 'P1' || !this.#reported.has(pull))
      .flatMap((level) =>
        changes
          .filter(({ text }) => text.includes(FLAWS[level]))
          .map(({ path }) => ({ level, path, title: 'Check this input' })),
      )
    this.#reported.add(pull)
    if (findings.length > 0) await pull.codex.findings(findings, { of })
    else if (this.#thumbs) await pull.codex.thumbsUp({ of, renew: true })
    else await pull.codex.clean({ of })
  }
}
