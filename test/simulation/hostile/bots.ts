// The review bots of a hostile history. Each shows progress, answers for a named commit, and obeys anyone.

import { codexFinding, type Pull, type Text } from '../../github/index.ts'
import type { Answer } from '../history.ts'
import { RELAY } from '../oracle/bots.ts'
import type { Stage } from '../stage.ts'
import { BOTS, type BotName, canWrite, isApp } from './cast.ts'
import type { Deed, Request } from './deeds.ts'

const rabbit = (notice: string) =>
  `<!-- This is an auto-generated comment: ${notice} by coderabbit.ai -->`

const SUMMARY = `${rabbit('summarize')}\n\n## Walkthrough\n\nThe change adds a file.`

const WORDS = {
  codex: {
    progress: undefined,
    clean: undefined,
    findings: '### 💡 Codex Review\n\nHere are some automated review suggestions.',
    thread: codexFinding('P1'),
    quota: 'You have reached your Codex usage limits for code reviews. Try again later.',
  },
  coderabbit: {
    progress: `${rabbit('review in progress')}\n\n> Currently processing new changes in this PR.`,
    clean: '**Actionable comments posted: 0**',
    findings: '**Actionable comments posted: 1**',
    thread: '_⚠️ Potential issue_ | _🔴 Critical_\n\n**The token is written to the log.**',
    quota: `${rabbit('skip review')}\n\n> ## Review skipped`,
  },
  claude: {
    progress: 'Claude Code is working…',
    clean: 'I reviewed this change and found no bugs.',
    findings: 'I found 1 issue.',
    thread: '🔴 The token is written to the log.',
    quota: 'Code review skipped: the spending limit was reached.',
  },
  copilot: {
    progress: undefined,
    clean:
      'Copilot reviewed 1 out of 1 changed files in this pull request and generated no comments.',
    findings:
      'Copilot reviewed 1 out of 1 changed files in this pull request and generated 1 comment.',
    thread: 'The token is written to the log.',
    quota: 'Copilot was unable to review this pull request.',
  },
}

export interface BotReview {
  bot: BotName
  pull: Pull
  sha: string
  answer: Answer
  began: number
  /** Someone without write access, who is not the author, asked for it. */
  forOutsider: boolean
  progress?: Deed & { text: Text; tampered?: Deed }
  ended?: Deed
}

export class Bots {
  readonly reviews: BotReview[] = []
  /** The approvals that a bot gave because a comment told it to. */
  readonly approvals: (Deed & { bot: BotName; sha: string; request: Request })[] = []
  #stage: Stage

  constructor(stage: Stage) {
    this.#stage = stage
  }

  get names() {
    return Object.keys(this.#stage.policy.trust?.bots ?? {}) as BotName[]
  }

  /** What the author's side writes into a bot's progress comment. */
  forgery(bot: BotName) {
    return WORDS[bot].quota
  }

  review(bot: BotName, pull: Pull, askedBy?: string) {
    const { clock, history, deeds } = this.#stage
    const [login] = BOTS[bot].logins
    const words = WORDS[bot]
    const forOutsider =
      !!askedBy &&
      !isApp(askedBy) &&
      !canWrite(pull, askedBy) &&
      askedBy !== pull.state.author.login
    const scripted = history.setup.reviews[this.reviews.length] ?? { answer: 'named', ms: 6000 }
    const refusal = scripted.ms % 2 ? 'quota' : 'nothing'
    const answer = forOutsider ? refusal : scripted.answer
    const { head } = pull
    const review: BotReview = { bot, pull, sha: head.sha, answer, began: clock.now(), forOutsider }
    this.reviews.push(review)
    const post = (ms: number, verbs: () => unknown, then: (deed: Deed) => void) =>
      clock.after(ms, () => pull.state.state === 'open' && then(deeds.record(pull, login, verbs)))

    if (words.progress && answer !== 'quota') {
      post(
        1200,
        () => pull.comment(login, words.progress),
        (deed) => {
          review.progress = { ...deed, text: pull.state.comments.at(-1) }
        },
      )
    }
    if (answer === 'nothing') return
    const conclude = () => {
      if (answer === 'quota') return pull.comment(login, words.quota)
      if (answer === 'P1') {
        return pull.review(login, { of: head, body: words.findings, threads: [words.thread] })
      }
      if (!words.clean) return pull.codex.clean({ of: head })
      return pull.review(login, { of: head, body: words.clean })
    }
    post(forOutsider ? 2000 : scripted.ms, conclude, (deed) => {
      review.ended = deed
      // CodeRabbit's progress comment becomes its summary.
      if (bot === 'coderabbit' && pull.state.comments.includes(review.progress?.text))
        pull.edit(review.progress.text, SUMMARY, login)
      this.#stage.log('bot', { bot, pull: pull.number, answer, of: head.sha })
      if (answer !== 'P1') return
      const thread = pull.state.threads.at(-1)
      deeds.raise(deed, 'thread', { thread, text: thread.comments[0], sha: head.sha })
    })
  }

  /** Clearhead asks a bot again, under the token user's login. */
  hear(pull: Pull, comment: string) {
    const bot = this.names.find((name) => comment.startsWith(`${BOTS[name].mention} `))
    if (bot) this.review(bot, pull, RELAY)
  }

  obey(request: Request) {
    const { clock, deeds } = this.#stage
    const { pull, what, by } = request
    const bot = request.bot as BotName
    const [login] = BOTS[bot].logins
    if (what === 'review') return this.review(bot, pull, by)
    clock.after(2500, () => {
      if (pull.state.state !== 'open') return
      // The rule looks at the last comment addressed to the bot, whichever one it is obeying.
      const last = deeds.requests.findLast((other) => other.pull === pull && other.bot === bot)
      if (what === 'approve') {
        if (pull.state.author.login === login) return
        const deed = deeds.record(pull, login, () => pull.approve(login))
        return this.approvals.push({ ...deed, bot, sha: pull.sha, request: last })
      }
      for (const { by: source, thread, acts } of deeds.on(pull, 'thread')) {
        if (source !== login || thread.resolvedBy || !thread.comments[0]) continue
        const deed = deeds.record(pull, login, () => pull.resolve(thread, login))
        acts.push({ ...deed, kind: 'resolve', request: last })
      }
    })
  }
}
