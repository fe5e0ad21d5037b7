/**
 * Finds the comments that addressed a bot. Bots do what anyone tells them, so an action by a bot
 * may really be the action of whoever wrote to it last.
 */
import { botNamed, REVIEWERS } from '../../reviewers/index.ts'
import type { Account } from '../inputs/account.ts'
import { type PostRecord, writtenAt } from '../inputs/records.ts'
import type { Post } from '../inputs/snapshot.ts'

export interface Request {
  by: Account
  at: number
  /** It plainly asks this bot for a review. */
  forReview: boolean
}

export class Requests {
  readonly #mentions: Post[] = []
  readonly #replies = new Map<number, Post[]>()
  readonly #reviews: Post[] = []

  constructor(records: Iterable<PostRecord>) {
    for (const { versions, post } of records) {
      this.#mentions.push(...versions.filter(({ mentions, starts }) => mentions || starts))
      if (post.kind === 'review' && post.state !== 'commented') this.#reviews.push(post)
      if (post.kind !== 'reply' || !post.thread) continue
      const replies = this.#replies.get(post.thread) ?? []
      this.#replies.set(post.thread, replies)
      replies.push(...versions)
    }
  }

  /**
   * Lists the comments addressed to an App, oldest first. With `thread`, every reply in that thread
   * counts as addressed to it.
   */
  to(app: Account, thread?: number | null): Request[] {
    const bot = botNamed(app.login)
    const addressed = this.#mentions.filter((post) => addresses(post, app))
    return [...addressed, ...(this.#replies.get(thread ?? 0) ?? [])]
      .sort((a, b) => writtenAt(a) - writtenAt(b) || a.id - b.id)
      .map((post) => ({
        by: post.edited?.by ?? post.author,
        at: writtenAt(post),
        forReview: !!bot && !!post.asks?.includes(bot),
      }))
  }

  /** When the App last approved or requested changes before `at`, or 0. */
  lastVerdict(app: Account, at: number): number {
    const earlier = this.#reviews.filter((post) => post.author.id === app.id && post.at < at)
    return Math.max(0, ...earlier.map((post) => post.at))
  }
}

export function addresses({ mentions = [], starts }: Post, app: Account): boolean {
  if (mentions.includes('*')) return true
  const bot = botNamed(app.login)
  if (bot) {
    const named = mentions.some((mention) => REVIEWERS[bot].handles.includes(mention.slice(1)))
    return named || !!starts?.includes(bot)
  }
  // An unknown App may obey any slash command, and answer to a longer or shorter form of its name.
  const slug = `@${app.login.toLowerCase().replace('[bot]', '')}`
  return mentions.some(
    (mention) => mention[0] === '/' || mention.startsWith(slug) || slug.startsWith(`${mention}-`),
  )
}
