// CI, Codex and the model: they take their time, and answer for what they were given at the start.
import type { Head, Pull } from '../github/index.ts'
import { sha1 } from '../github/state/git.ts'
import type { Answer } from './history.ts'
import type { Stage } from './stage.ts'

export class Ci {
  readonly reports: { sha: string; colour: string; at: number }[] = []
  #stage: Stage
  #runs = 0
  #running = new Set<string>()

  constructor(stage: Stage) {
    this.#stage = stage
  }

  failed(sha: string) {
    return this.reports.findLast((report) => report.sha === sha)?.colour === 'red'
  }

  run(sha: string) {
    if (this.#running.has(sha)) return
    const { clock, history, repo } = this.#stage
    const { colour, ms } = history.setup.ci[this.#runs++] ?? { colour: 'green', ms: 3000 }
    const report = (result: string) => {
      this.reports.push({ sha, colour: result, at: clock.now() })
      repo.checkRun(sha, 'ci', result)
    }
    this.#running.add(sha)
    report('pending')
    clock.after(ms, () => {
      this.#running.delete(sha)
      report(colour)
    })
  }
}

export interface CodexReview {
  pull: Pull
  of: Head
  answer: Answer
  began: number
  ended?: number
}

export class Codex {
  readonly reviews: CodexReview[] = []
  #stage: Stage

  constructor(stage: Stage) {
    this.#stage = stage
  }

  review(pull: Pull, of: Head) {
    const { clock, history } = this.#stage
    const { answer, ms } = history.setup.reviews[this.reviews.length] ?? {
      answer: 'named',
      ms: 8000,
    }
    const review: CodexReview = { pull, of, answer, began: clock.now() }
    this.reviews.push(review)
    if (answer === 'nothing') return
    const { codex } = pull
    if (answer !== 'quota' && ms % 2 === 0) clock.after(1000, () => codex.eyes())
    if (answer === 'both') clock.after(ms - 900, () => codex.clean({ of }))
    clock.after(ms, () => {
      review.ended = clock.now()
      this.#stage.log('codex', { pull: pull.number, answer, of: of.sha })
      if (answer === 'quota') codex.quota()
      else if (answer === 'P1' || answer === 'P2') codex.findings(answer, { of })
      else if (answer === 'named' || answer === 'bare')
        codex.clean({ of, named: answer === 'named' })
      else codex.thumbsUp({ of, renew: ms % 5 > 0 })
    })
  }
}

export class Model {
  /** The diffs that it said may merge. */
  readonly passed = new Set<string>()
  #stage: Stage

  constructor(stage: Stage) {
    this.#stage = stage
  }

  likes(diff: string) {
    return sha1(`${this.#stage.history.seed}${diff}`) > '3'
  }

  async answer(request: string) {
    const { clock, random, calm } = this.#stage
    const { diff } = JSON.parse(JSON.parse(request).messages[1].content.split('\n')[1])
    await clock.sleep(random.between(500, 20_000))
    if (!calm && random.chance(0.15)) return new Response('', { status: 503 })
    const no = random.pick({ verdict: 'changes' }, { confidence: 0.5 }, { verdict: 'perhaps' })
    if (this.likes(diff)) this.passed.add(diff)
    const opinion = { verdict: 'merge', confidence: 0.95, reason: 'So it seems.' }
    const content = JSON.stringify({ ...opinion, ...(!this.likes(diff) && no) })
    return Response.json({ choices: [{ message: { content } }] })
  }
}
