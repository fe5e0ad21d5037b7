/**
 * Finds the comments that addressed a bot. Bots do what anyone tells them, so an action by a bot
 * may really be the action of whoever wrote to it last.
 */

import { listedBot, type Policy } from '../../policy/index.ts'
import { botNamed, isBuiltIn, REVIEWERS, saysMore } from '../../reviewers/index.ts'
import { callsIn, mentionsIn } from '../../text/mentions.ts'
import { memoize } from '../../util/memoize.ts'
import type { Account } from '../inputs/account.ts'
import { type PostRecord, writtenAt } from '../inputs/records.ts'
import type { Post } from '../inputs/snapshot.ts'

export interface Request {
  by: Account
  at: number
  /** It plainly asks this bot for a review. */
  forReview: boolean
  /** It asks for a review, and has no further words. */
  plain: boolean
  /** Its `@name` calls with their first words, such as "@coderabbitai pause". */
  calls: string
}

export type Addressing = Pick<Post, 'starts' | 'mentions'>

export class Requests {
  readonly #mentions: Post[] = []
  readonly #replies = new Map<number, Post[]>()
  readonly #reviews: Post[] = []

  readonly #policy: Policy

  constructor(policy: Policy, records: Iterable<PostRecord>) {
    this.#policy = policy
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
    const bot = botNamed(app.login) ?? listedBot(this.#policy, app.login)
    const addressed = this.#mentions.filter((post) => addresses(this.#policy, post, app))
    return [...addressed, ...(this.#replies.get(thread ?? 0) ?? [])]
      .sort((a, b) => writtenAt(a) - writtenAt(b) || a.id - b.id)
      .map((post) => {
        const forReview = !!bot && asksForReview(this.#policy, post, bot)
        const calls = post.calls ?? []
        const ask = this.#policy.bots[bot ?? '']?.ask
        const isBare = (call: string): boolean =>
          call.endsWith(' review') || (!!ask && readAsk(ask).calls.includes(call))
        const [by, at] = [post.edited?.by ?? post.author, writtenAt(post)]
        return {
          by,
          at,
          forReview,
          plain: forReview && calls.every(isBare) && (!post.saysMore || (!!ask && saysMore(ask))),
          calls: calls.join('\n'),
        }
      })
  }

  /** When the App last approved or requested changes before `at`, or 0. */
  lastVerdict(app: Account, at: number): number {
    const earlier = this.#reviews.filter((post) => post.author.id === app.id && post.at < at)
    return Math.max(0, ...earlier.map((post) => post.at))
  }
}

const readAsk = memoize(32, (ask) => ({ calls: callsIn(ask), mentions: mentionsIn(ask) }))

/** A configured bot with no `ask` is taken to follow the custom, which is "@its-name review". */
function askOf({ bots }: Policy, name: string): ReturnType<typeof readAsk> {
  return readAsk(bots[name]?.ask ?? `@${bots[name]?.login?.replace('[bot]', '')} review`)
}

/** Whether the post plainly asks the bot with this name for a review. */
export function asksForReview(policy: Policy, { asks, calls }: Post, name: string): boolean {
  if (isBuiltIn(name)) return !!asks?.includes(name)
  const [ask] = askOf(policy, name).calls
  return !!ask && !!calls?.some((call) => `${call} `.startsWith(`${ask} `))
}

/** Whether the post may start one of that bot's reviews. Bots read raw text, so a quote counts. */
export function mayStartReview(
  policy: Policy,
  { starts, mentions }: Addressing,
  name: string,
): boolean {
  if (isBuiltIn(name)) return !!starts?.includes(name)
  return askOf(policy, name).mentions.some((mention) => mentions?.includes(mention))
}

export function addresses(policy: Policy, post: Addressing, app: Account): boolean {
  const { mentions = [], starts } = post
  if (mentions.includes('*')) return true
  const bot = botNamed(app.login)
  if (bot) {
    const named = mentions.some((mention) => REVIEWERS[bot].handles.includes(mention.slice(1)))
    return named || !!starts?.includes(bot)
  }
  const configured = listedBot(policy, app.login)
  if (configured && mayStartReview(policy, post, configured)) return true
  // An unknown App may obey any slash command, and answer to a longer or shorter form of its name.
  const slug = `@${app.login.toLowerCase().replace('[bot]', '')}`
  return mentions.some(
    (mention) => mention[0] === '/' || mention.startsWith(slug) || slug.startsWith(`${mention}-`),
  )
}
