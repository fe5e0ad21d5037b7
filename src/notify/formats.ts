/** A notification as each kind of receiver wants it. Titles and findings stay text, and ping nobody. */
import { excerpt, unlinked } from '../text/quote.ts'
import { headingOf, type Notification } from './notification.ts'

export interface Message {
  body: string
  headers: Record<string, string>
  query?: Record<string, string>
}

/** Slack splits a longer text into several messages. */
const SLACK_LIMIT = 4000
const DISCORD_LIMIT = 2000
/** ntfy turns a message of more bytes into an attachment. */
const NTFY_LIMIT = 4096
const DISCORD_SUPPRESS_EMBEDS = 4

const json = (value: object): Message => ({
  body: JSON.stringify(value),
  headers: { 'content-type': 'application/json' },
})

export const FORMATS = {
  json: (notification) => json({ ...notification, text: unlinked(notification.text) }),

  slack: (notification) => {
    // Every mention in Slack, such as <!channel>, needs an angle bracket.
    const quote = (text: string): string =>
      unlinked(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
    const text = fitted(notification, quote, ({ length }) => length <= SLACK_LIMIT)
    return json({ text, mrkdwn: false, unfurl_links: false, unfurl_media: false })
  },

  discord: (notification) => {
    const quote = (text: string): string => unlinked(text).replace(/[\\`*_~|<>[\]#-]/g, '\\$&')
    const content = fitted(notification, quote, ({ length }) => length <= DISCORD_LIMIT)
    return {
      ...json({ content, allowed_mentions: { parse: [] }, flags: DISCORD_SUPPRESS_EMBEDS }),
      // Without this, Discord reports success even for a message that it did not save.
      query: { wait: 'true' },
    }
  },

  ntfy: (notification) => ({
    body: fitted(
      notification,
      unlinked,
      (text) => new TextEncoder().encode(text).length < NTFY_LIMIT,
    ),
    // The heading is ASCII and holds nobody's words, so it is safe in a header.
    headers: {
      'content-type': 'text/plain; charset=utf-8',
      title: headingOf(notification),
      ...(notification.url && { click: notification.url }),
    },
  }),
} satisfies Record<string, (notification: Notification) => Message>

export type Format = keyof typeof FORMATS

/** The heading, title, text and link on a line each. The title and text are cut until it fits. */
function fitted(
  notification: Notification,
  quote: (text: string) => string,
  fits: (message: string) => boolean,
): string {
  const { title, text, url } = notification
  for (let max = Math.max(text.length, title.length); ; max = Math.floor(max * 0.8)) {
    const quoted = title && `"${quote(excerpt(title, max))}"`
    const lines = [headingOf(notification), quoted, quote(excerpt(text, max)), url]
    const message = lines.filter(Boolean).join('\n')
    if (fits(message) || max === 0) return message
  }
}
