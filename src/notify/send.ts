/** Sends one notification to `NOTIFY_URL`. That address is often a secret, so no problem names it. */

import { Webhook } from 'standardwebhooks'
import type { Fetch } from '../github/client/client.ts'
import { excerpt, unlinked } from '../text/quote.ts'
import { list } from '../text/words.ts'
import { cutLines, headingOf, type Notification } from './notification.ts'

export const NOTIFY_TIMEOUT = 10_000

/** Discord may block a request unless its `User-Agent` starts with "DiscordBot (URL, VERSION)". */
const DISCORD_AGENT = 'DiscordBot (https://workers.dev, 1) clearhead'

interface NotifySettings {
  NOTIFY_URL?: string
  NOTIFY_FORMAT?: string
  NOTIFY_SECRET?: string
}

interface Receiver {
  url: URL
  format: Format
  signer: Webhook | null
}

export function hasReceiver({ NOTIFY_URL }: NotifySettings): boolean {
  return !!NOTIFY_URL?.trim()
}

/** The receiver that the settings describe, or what is wrong with them. */
export function receiverOf(settings: NotifySettings): Receiver | { problem: string } {
  const address = settings.NOTIFY_URL?.trim()
  if (!address) return { problem: 'NOTIFY_URL is not set.' }
  const url = webAddress(address)
  if (!url) return { problem: 'NOTIFY_URL is not an address that starts with https:// or http://.' }
  const format = settings.NOTIFY_FORMAT?.trim().toLowerCase() || 'json'
  if (!Object.hasOwn(FORMATS, format)) {
    const known = list(Object.keys(FORMATS), 'or')
    return { problem: `NOTIFY_FORMAT is "${excerpt(format, 20)}", and must be ${known}.` }
  }
  const secret = format === 'json' && settings.NOTIFY_SECRET?.trim()
  try {
    const signer = secret ? new Webhook(secret) : null
    return { url, format: format as Format, signer }
  } catch {
    return { problem: 'NOTIFY_SECRET must be "whsec_" followed by a key in base64.' }
  }
}

function webAddress(text: string): URL | null {
  try {
    return /^https?:\/\//i.test(text) ? new URL(text) : null
  } catch {
    return null
  }
}

/** Gives null once the receiver has accepted it, and otherwise the reason. It never throws. */
export async function send(
  { settings, notifyFetch, now }: { settings: NotifySettings; notifyFetch: Fetch; now(): number },
  notification: Notification,
): Promise<string | null> {
  const receiver = receiverOf(settings)
  if ('problem' in receiver) return receiver.problem
  const { url, format, signer } = receiver
  const { body, headers, query = {} }: Message = FORMATS[format](notification)
  const discord = format === 'discord' || /(?:^|\.)discord(?:app)?\.com$/.test(url.hostname)
  headers['user-agent'] = discord ? DISCORD_AGENT : 'clearhead'
  if (format === 'json') {
    headers['webhook-id'] = notification.id
    headers['webhook-timestamp'] = String(Math.floor(now() / 1000))
  }
  if (signer) {
    const at = new Date(Number(headers['webhook-timestamp']) * 1000)
    headers['webhook-signature'] = signer.sign(notification.id, at, body)
  }
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value)
  try {
    // `fetch` refuses an address that holds a password.
    if (url.username || url.password) {
      headers.authorization = `Basic ${btoa(decodeURIComponent(`${url.username}:${url.password}`))}`
      Object.assign(url, { username: '', password: '' })
    }
    // Following a redirect would turn the POST into a GET, which then looks like a success.
    const init = { method: 'POST', headers, body, redirect: 'manual' } as const
    const response = await notifyFetch(url.href, init)
    if (response.ok) return null
    return `The receiver answered with status ${response.status}.${await causeOf(url, response)}`
  } catch {
    return `The receiver could not be reached, or did not answer within ${NOTIFY_TIMEOUT / 1000} seconds.`
  }
}

/** Explains the refusals that only a Worker gets. The receiver's own words could hold its address. */
async function causeOf({ hostname }: URL, response: Response): Promise<string> {
  if (hostname === 'ntfy.sh' && response.status === 429)
    return " ntfy.sh limits free use by IP address, which all Workers share. Use a paid plan's token, or your own ntfy server."
  if (response.status === 404 && (await response.text()).includes('error code: 1042'))
    return ' Cloudflare lets a Worker call another on its zone only with "global_fetch_strictly_public" among the compatibility_flags in wrangler.toml.'
  return ''
}

// A notification as each kind of receiver wants it. Titles and findings stay text, and ping nobody.

interface Message {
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

const FORMATS = {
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

type Format = keyof typeof FORMATS

/** The heading, title, text and link on a line each. The title and text are cut until it fits. */
function fitted(
  notification: Notification,
  quote: (text: string) => string,
  fits: (message: string) => boolean,
): string {
  const { title, text, url } = notification
  for (let max = Math.max(text.length, title.length); ; max = Math.floor(max * 0.8)) {
    const quoted = title && `"${quote(excerpt(title, max))}"`
    const lines = [headingOf(notification), quoted, quote(cutLines(text, max)), url]
    const message = lines.filter(Boolean).join('\n')
    if (fits(message) || max === 0) return message
  }
}
