/** Asks the model about one pull request after another, and stops asking a model that is down. */
import { Places } from '../../github/client/budget.ts'
import type { GitHub } from '../../github/client/client.ts'
import type { Answer, Model } from '../../model/ask.ts'
import type { PullRead } from '../explain/reader.ts'
import { modelProblem, secondRead } from '../explain/second-read.ts'

/** A local model answers one question at a time, and the others' time limits would run meanwhile. */
const AT_ONCE = 2
const FAILURES_IN_A_ROW = 3

export class ModelQueue {
  /** Why the model was given up on. */
  problem: string | null = null
  readonly #github: GitHub
  readonly #model: Model
  readonly #places = new Places(AT_ONCE)
  #failures = 0

  constructor(github: GitHub, model: Model) {
    this.#github = github
    this.#model = model
  }

  /** Gives nothing once the model is given up on. */
  async ask(read: PullRead): Promise<Answer | undefined> {
    await this.#places.take()
    try {
      if (this.problem) return undefined
      const answer = await secondRead(this.#github, this.#model, read)
      this.#failures = answer.retry || answer.fault ? this.#failures + 1 : 0
      if (this.#failures >= FAILURES_IN_A_ROW) this.problem ??= modelProblem(answer)
      return answer
    } finally {
      this.#places.giveBack()
    }
  }
}
