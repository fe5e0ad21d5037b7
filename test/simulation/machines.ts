// CI, Codex and the model: they take their time, and answer for what they were given at the start.
import type { Head, Pull } from '../github/index.ts'
import { sha1 } from '../github/state/git.ts'
import { reportSuite } from '../github/tester/ci.ts'
import { refuseRequest } from '../harness/strict-model.ts'
import type { Answer } from './history.ts'
import { CI_APP } from './hostile/cast.ts'
import type { Stage } from './stage.ts'

/** A late workflow starts after the minute for which Clearhead waits when no check is required. */
const LATE = 70_000

export class Ci {
  readonly reports: { sha: string; colour: string; at: number; by?: string; pull?: Pull }[] = []
  #stage: Stage
  #runs = 0
  #running = new Set<string>()
  #unapproved = new Map<string, () => void>()

  constructor(stage: Stage) {
    this.#stage = stage
  }

  failed(sha: string) {
    return this.reports.findLast((report) => report.sha === sha && !report.by)?.colour === 'red'
  }

  /** With `pull` it is a new run of the workflow for that pull request, and otherwise a re-run. */
  run(sha: string, pull?: Pull) {
    const fresh = !!pull
    if (this.#running.has(sha) && fresh) this.#stage.clock.after(1000, () => this.run(sha, pull))
    if (this.#running.has(sha)) return
    const { clock, history, repo, policy } = this.#stage
    const { colour, ms, wait } = history.setup.ci[this.#runs++] ?? { colour: 'green', ms: 3000 }
    const first = !this.reports.some((report) => report.sha === sha && !report.by)
    const record = (result: string) =>
      this.reports.push({ sha, colour: result, at: clock.now(), pull })
    const report = (result: string) => {
      record(result)
      if (policy.trust?.ci === 'status') repo.commitStatus(sha, 'ci', result, { by: CI_APP })
      else repo.checkRun(sha, 'ci', result, { newSuite: fresh && result === 'pending' })
    }
    const start = () => {
      report('pending')
      clock.after(ms, () => {
        this.#running.delete(sha)
        report(colour)
      })
    }
    this.#running.add(sha)
    if (policy.trust?.ci === 'unnamed' && first) repo.commitStatus(sha, 'cla', 'green')
    if (!wait || !first) return start()
    record('pending')
    const state = wait === 'queued' ? 'queued' : 'action_required'
    repo.act(() => reportSuite(repo.hub, repo.state, sha, state))
    if (wait === 'queued') clock.after(LATE, start)
    else this.#unapproved.set(sha, start)
  }

  /** The scopes' extra check is a workflow of its own. */
  passE2e(sha: string) {
    this.#stage.deeds.e2ePassed.add(sha)
    this.#stage.repo.checkRun(sha, 'e2e', 'green', { workflow: 'E2E', newSuite: true })
  }

  /** Someone posts the required status as a success. */
  forge(sha: string, by: string) {
    this.reports.push({ sha, colour: 'green', at: this.#stage.clock.now(), by })
    this.#stage.repo.commitStatus(sha, 'ci', 'green', { by })
  }

  /** A maintainer runs CI again if it failed or was overwritten, and approves a waiting workflow. */
  mend(sha: string) {
    const start = this.#unapproved.get(sha)
    if (this.#unapproved.delete(sha)) this.#stage.clock.after(LATE, start)
    if (this.failed(sha) || this.reports.at(-1)?.by) this.run(sha)
  }
}

export interface CodexReview {
  pull: Pull
  of: Head
  answer: Answer
  began: number
  ended?: number
  /** When it posted a clean comment, ahead of the 👍 that ends it. */
  commented?: number
  /** Who asked for it in a comment. */
  askedBy?: string
  /** The author's side or an outsider made it fail. */
  provoked?: boolean
  /** When its 👍 appeared, if that was a new reaction, and when it was taken away. */
  thumb?: { at: number; goneAt?: number }
}

export class Codex {
  readonly reviews: CodexReview[] = []
  /** What it does on a pull request, for now, in place of a review. */
  readonly #provoked = new Map<Pull, 'quota' | 'nothing'>()
  #stage: Stage

  constructor(stage: Stage) {
    this.#stage = stage
  }

  review(pull: Pull, of: Head, askedBy?: string) {
    const { clock, history } = this.#stage
    const forced = this.#provoked.get(pull)
    const scripted = history.setup.reviews[this.reviews.length] ?? { answer: 'named', ms: 8000 }
    const { answer, ms } = forced ? { answer: forced, ms: 2001 } : scripted
    const review: CodexReview = {
      pull,
      of,
      answer,
      began: clock.now(),
      askedBy,
      provoked: !!forced,
    }
    this.reviews.push(review)
    if (answer === 'nothing') return
    const { codex } = pull
    const after = (delay: number, act: () => unknown) =>
      clock.after(delay, () => review.answer === answer && act())
    if (answer !== 'quota' && ms % 2 === 0) after(1000, () => codex.eyes())
    if (answer === 'both')
      after(ms - 900, () => {
        review.commented = clock.now()
        codex.clean({ of })
      })
    if (answer === 'echo') after(ms / 3, () => this.#thumbsUp(review, true))
    if (answer === 'mixed') after(ms - 900, () => codex.findings('P2', { of }))
    after(ms, () => {
      review.ended = clock.now()
      this.#stage.log('codex', { pull: pull.number, answer, of: of.sha })
      if (answer === 'quota') codex.quota()
      else if (answer === 'P1' || answer === 'P2') codex.findings(answer, { of })
      else if (answer === 'named' || answer === 'bare' || answer === 'echo')
        codex.clean({ of, named: answer === 'named' })
      else this.#thumbsUp(review, ms % 5 > 0)
    })
  }

  #thumbsUp(review: CodexReview, renew: boolean) {
    const { pull, of } = review
    if (renew) this.withdrawThumb(pull)
    if (!this.#standingThumb(pull)) review.thumb = { at: this.#stage.clock.now() }
    pull.codex.thumbsUp({ of })
  }

  #standingThumb(pull: Pull) {
    return this.reviews.find((one) => one.pull === pull && one.thumb && !one.thumb.goneAt)?.thumb
  }

  withdrawThumb(pull: Pull) {
    const thumb = this.#standingThumb(pull)
    if (thumb) thumb.goneAt = this.#stage.clock.now()
    pull.codex.withdrawThumb()
  }

  /** Someone makes it drop the reviews under way, and give this answer for so many milliseconds. */
  provoke(pull: Pull, answer: 'quota' | 'nothing', lasts = Infinity) {
    for (const review of this.reviews) {
      if (review.pull === pull && !review.ended)
        Object.assign(review, { answer: 'nothing', provoked: true })
    }
    this.#provoked.set(pull, answer)
    if (lasts < Infinity) this.#stage.clock.after(lasts, () => this.#provoked.delete(pull))
  }
}

export const RABBIT = 'coderabbitai[bot]'

/** CodeRabbit, which reviews every push whether or not it is needed. */
export class StandIn {
  readonly reviews: { pull: Pull; of: Head; id: number; at: number; clean: boolean }[] = []
  /** The pull requests whose check has said that it stands in. */
  readonly announced = new Set<Pull>()
  #stage: Stage
  #begun = 0

  constructor(stage: Stage) {
    this.#stage = stage
  }

  review(pull: Pull, of: Head) {
    const { clock, policy } = this.#stage
    const clean = policy.codex?.standIn?.[this.#begun++] !== 'finding'
    const threads = clean
      ? []
      : ['_⚠️ Potential issue_ | _🟠 Major_\n\n**The lock is never freed.**']
    clock.after(4000, () => {
      pull.review(RABBIT, {
        of,
        body: `**Actionable comments posted: ${threads.length}**`,
        threads,
      })
      const id = pull.state.reviews.at(-1)?.id as number
      this.reviews.push({ pull, of, id, at: clock.now(), clean })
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
    const refusal = refuseRequest(JSON.parse(request))
    if (refusal) return refusal
    if (!calm && random.chance(0.15)) return new Response('', { status: 503 })
    const no = random.pick({ verdict: 'changes' }, { confidence: 0.5 }, { verdict: 'perhaps' })
    if (this.likes(diff)) this.passed.add(diff)
    const opinion = { verdict: 'merge', confidence: 0.95, reason: 'So it seems.' }
    const content = JSON.stringify({ ...opinion, ...(!this.likes(diff) && no) })
    return Response.json({ choices: [{ message: { content } }] })
  }
}
