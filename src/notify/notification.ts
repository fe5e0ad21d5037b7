/** What Clearhead tells the people who run it. */
import { excerpt } from '../text/quote.ts'
import { digest } from '../util/digest.ts'

/** Each event, with the words that follow the pull request's name in a heading. */
const EVENTS = {
  'needs-owner': 'needs an owner',
  stuck: 'is stuck',
  raced: 'merged while something began to block it',
  around: 'was changed around the gate',
  'late-finding': 'got a finding after it merged',
  'base-red': 'has a red base branch',
  'base-green': 'has a green base branch again',
  fault: 'cannot be decided',
  digest: 'has your daily digest',
  test: 'sent a test notification',
}
export type NotifyEvent = keyof typeof EVENTS

export interface Notification {
  /** The same in every attempt, so that a receiver can drop a repeat. */
  id: string
  event: NotifyEvent
  /** `owner/name`. Null in a digest, which covers every repository. */
  repo: string | null
  /** Null if it is about the whole repository. */
  number: number | null
  /** The pull request's title, which anyone may have written. */
  title: string
  text: string
  url: string | null
}

export const MAX_TEXT = 1500

/** Plain lines of at most `max` UTF-16 units in all. */
export function cutLines(text: string, max: number): string {
  let left = max
  const lines = text.split('\n').map((line) => {
    const cut = excerpt(line, left)
    left -= cut.length + 1
    return cut
  })
  return lines.filter(Boolean).join('\n')
}

/** `key` tells this occurrence from every other of the same event, in any repository. */
export function notificationOf(key: string, about: Omit<Notification, 'id'>): Notification {
  const { event, repo, number, title, text, url } = about
  const id = `msg_${digest(`${event}:${key}`).slice(0, 32)}`
  return {
    id,
    event,
    repo,
    number,
    title: excerpt(title, 256),
    text: cutLines(text, MAX_TEXT),
    url,
  }
}

export function headingOf({ repo, number, event }: Notification): string {
  return `${repo ?? 'Clearhead'}${number === null ? '' : `#${number}`} ${EVENTS[event]}`
}
