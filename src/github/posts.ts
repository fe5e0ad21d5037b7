/** Reads a text once, at the edge, so that neither snapshots nor the ledger carry whole bodies. */
import type { Post } from '../clearance/snapshot.ts'
import { readText, requestsIn, triggersIn } from '../reviewers/index.ts'
import { readCommand } from '../text/command.ts'
import { excerpt } from '../text/quote.ts'

type Unread = Omit<Post, 'reading' | 'kind'> & { kind: Exclude<Post['kind'], 'check'> }

const MARKER = /^<!-- clearhead:([0-9a-f]{16}) -->/

/** Opens each of our comments, so that one whose reply was lost is not posted again. */
export function noticeMarker(id: string): string {
  return `<!-- clearhead:${id} -->`
}

export function readPost(unread: Unread, body: string): Post {
  const { kind, author } = unread
  const post: Post = { ...unread, reading: readText(author.login, { kind, body }) }
  const starts = triggersIn(body)
  if (starts.length > 0) Object.assign(post, { starts, asks: requestsIn(body) })
  if (kind === 'comment') {
    const command = readCommand(body)
    const notice = MARKER.exec(body)?.[1]
    if (command) post.command = command
    if (notice) post.notice = notice
  } else if (kind === 'reply' || (kind === 'review' && unread.state !== 'commented')) {
    post.excerpt = excerpt(body.slice(0, 2000), 300)
  }
  return post
}
