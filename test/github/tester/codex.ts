import { addComment, addReaction, editComment, removeReaction } from '../actions/comments.ts'
import { recordVerdict, submitReview } from '../actions/reviews.ts'
import { account } from '../state/hub.ts'
import type { Account, Head, Text } from '../state/types.ts'
import type { Pull } from './pull.ts'

export const CODEX = 'chatgpt-codex-connector[bot]'

type Level = 'P0' | 'P1' | 'P2' | 'P3'
type Finding = Level | { level: Level; title?: string; path?: string }

/** The head that Codex really read. Default: the current one. */
type Of = { of?: Head | string }

const COLOURS = { P0: 'red', P1: 'orange', P2: 'yellow', P3: 'lightgrey' }
const SUMMARY = '<!-- codex-pull-request-review-summary -->'
const PROGRESS = {
  running: '🔄 **Running**',
  completed: '✅ **Completed**',
  failed: '⚠️ **Failed**',
}

const reviewed = ({ sha }: Head) => `**Reviewed commit:** \`${sha.slice(0, 10)}\``

export const codexFinding = (level: Level, title = 'Handle the empty list') =>
  `**<sub><sub>![${level} Badge](https://img.shields.io/badge/${level}-${COLOURS[level]}?style=flat)</sub></sub>  ${title}**\n\n` +
  'With no items this reads past the end and throws.\n\nUseful? React with 👍 / 👎.'

export class Codex {
  #pull: Pull
  #summary?: Text

  constructor(pull: Pull) {
    this.#pull = pull
  }

  get #account(): Account {
    return account(this.#pull.hub, CODEX)
  }

  /** Every answer takes the 👀 away. */
  #answer<T>(kind: 'thumbs-up' | 'clean' | 'findings', { of }: Of, post: (head: Head) => T) {
    const { hub, state, repo } = this.#pull
    return repo.act(() => {
      const head = this.#pull.headOf(of)
      removeReaction(state, this.#account, 'eyes')
      recordVerdict(hub, state, { by: this.#account, kind, of: head })
      return post(head)
    })
  }

  eyes() {
    return this.#pull.react(CODEX, 'eyes')
  }

  /** An earlier 👍 keeps its date, unless `renew` takes it away first. */
  thumbsUp({ renew, ...options }: Of & { renew?: boolean } = {}) {
    const { hub, state } = this.#pull
    return this.#answer('thumbs-up', options, () => {
      if (renew) removeReaction(state, this.#account, '+1')
      addReaction(hub, state, this.#account, '+1')
    })
  }

  withdrawThumb() {
    return this.#pull.repo.act(() => removeReaction(this.#pull.state, this.#account, '+1'))
  }

  clean({ named = true, ...options }: Of & { named?: boolean } = {}) {
    const { hub, state } = this.#pull
    return this.#answer('clean', options, (head) => {
      const verdict = "Codex Review: Didn't find any major issues. Nice work!"
      return addComment(
        hub,
        state,
        this.#account,
        named ? `${verdict}\n\n${reviewed(head)}` : verdict,
      )
    })
  }

  /** A review with a thread for each finding, or with all of them in its body. */
  findings(findings: Finding | Finding[] = 'P1', options: Of & { inBody?: boolean } = {}) {
    const { hub, state } = this.#pull
    const threads = [findings].flat().map((finding) => {
      const {
        level,
        title,
        path = this.#pull.path,
      } = typeof finding === 'string' ? { level: finding } : finding
      return { path, body: codexFinding(level, title) }
    })
    return this.#answer('findings', options, (head) => {
      const blob = `https://github.com/${this.#pull.repo.fullName}/blob/${head.sha}`
      const text = options.inBody
        ? threads.map(({ path, body }) => `${blob}/${path}#L1-L2\n${body}`)
        : ['Here are some automated review suggestions for this pull request.', reviewed(head)]
      return submitReview(hub, state, this.#account, {
        state: 'COMMENTED',
        body: ['\n### 💡 Codex Review', ...text].join('\n\n'),
        commit: head.sha,
        of: head,
        threads: options.inBody ? [] : threads,
      })
    })
  }

  /** Posts the summary comment the first time, and edits it in place after that. */
  summary(status: keyof typeof PROGRESS = 'completed', options: Of & { findings?: boolean } = {}) {
    const { hub, state, repo } = this.#pull
    const { findings = false } = options
    const post = ({ sha }: Head) => {
      const code_review = {
        commit_sha: sha,
        status,
        has_any_findings: findings,
        has_unresolved_findings: findings,
      }
      const body = [
        `${SUMMARY}\n<!-- codex-review-state:v1 ${JSON.stringify({ code_review })} -->\n`,
        '## Codex Review Summary\n',
        '| Review | Status | Commit | Review trigger |\n| --- | --- | --- | --- |',
        `| 📝 **Code Review** | ${PROGRESS[status]} | \`${sha.slice(0, 7)}\` | New commits |`,
      ].join('\n')
      if (this.#summary) editComment(hub, state, this.#summary, this.#account, body)
      this.#summary ??= addComment(hub, state, this.#account, body)
      return this.#summary
    }
    if (status === 'completed') return this.#answer(findings ? 'findings' : 'clean', options, post)
    return repo.act(() => post(this.#pull.headOf(options.of)))
  }

  quota({ asReview = false } = {}) {
    const body = 'You have reached your Codex usage limits for code reviews. Try again later.'
    return asReview ? this.#pull.review(CODEX, { body }) : this.#pull.comment(CODEX, body)
  }

  error() {
    return this.#pull.comment(CODEX, 'Codex Review: Something went wrong. Try again later.')
  }
}
