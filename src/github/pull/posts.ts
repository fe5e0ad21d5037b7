/** Reads a text once, at the edge, so that neither snapshots nor the ledger carry whole bodies. */

import type { Post } from '../../core/inputs/snapshot.ts'
import {
  botNamed,
  REVIEWERS,
  readText,
  requestsIn,
  saysMore,
  triggersIn,
} from '../../reviewers/index.ts'
import { readCommand, readReviewCommand } from '../../text/command.ts'
import { callsIn, mentionsIn } from '../../text/mentions.ts'
import { excerpt } from '../../text/quote.ts'

type Unread = Omit<Post, 'reading' | 'kind'> & { kind: Exclude<Post['kind'], 'check'> }

const MARKER = /^<!-- clearhead:([0-9a-f]{16}) -->/

/** Opens each of our comments, so that one whose reply was lost is not posted again. */
export function noticeMarker(id: string): string {
  return `<!-- clearhead:${id} -->`
}

export function readPost(unread: Unread, body: string): Post {
  const { kind, author } = unread
  const post: Post = Object.assign({}, unread, { reading: readText(author.login, { kind, body }) })
  const starts = triggersIn(body)
  if (starts.length > 0) Object.assign(post, { starts, asks: requestsIn(body) })
  // A review bot signs its comments with its own name.
  const bot = botNamed((unread.edited?.by ?? author).login)
  const own = bot ? REVIEWERS[bot].handles : []
  const mentions = mentionsIn(body).filter((mention) => !own.includes(mention.slice(1)))
  if (mentions.length > 0) post.mentions = mentions
  const calls = mentions[0] && !bot ? callsIn(body) : []
  if (calls.length > 0) post.calls = calls
  if (!bot && (starts[0] || calls[0]) && saysMore(body)) post.saysMore = true
  const command = kind === 'comment' ? readCommand(body) : readReviewCommand(body)
  if (command) post.command = command
  if (kind === 'comment') {
    const notice = MARKER.exec(body)?.[1]
    if (notice) post.notice = notice
  } else if (kind === 'reply' || (kind === 'review' && unread.state !== 'commented')) {
    post.excerpt = excerpt(body.slice(0, 2000), 300)
  }
  return post
}
