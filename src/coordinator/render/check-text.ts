/** Text for a check run. A gate's sentence can quote anyone, so nothing in it may become a link. */
import { REVIEWERS } from '../../reviewers/index.ts'
import { excerpt, unlinked } from '../../text/quote.ts'

/** GitHub allows 255 characters, and a pull request's number may go in front. */
const MAX_TITLE = 240

const literal = (text: string): string => text.replace(/[^\w\s@-]/g, '\\$&')

/** A check run triggers no bot, so here a trigger can stay fit for copying. */
const TRIGGERS = Object.values(REVIEWERS)
  .flatMap(({ request }) => ('comment' in request ? literal(request.comment) : []))
  // Most configured bots are asked in this form.
  .concat('@[\\w-]{1,39} review')
  .join('|')

/** Splits the text so that each odd part is a match of `kept`. */
function around(text: string, kept: string): string[] {
  return text.split(new RegExp(`(?<=^|[\\s("\`])(${kept})(?![\\w/#…-])`))
}

/** GitHub shows a title as plain text, but e-mail and chat clients link what they find in it. */
export function checkTitle(text: string): string {
  const parts = around(excerpt(text, MAX_TITLE), TRIGGERS)
  const line = parts.map((part, i) => (i % 2 ? part : unlinked(part))).join('')
  return line.length > MAX_TITLE ? `${line.slice(0, MAX_TITLE - 1).replace(/\p{Cs}$/u, '')}…` : line
}

/**
 * One line of Markdown that shows at most `max` characters of the text. The only links that stay
 * live go to pull requests of the same repository as `pullUrl`, and to comments on them.
 */
export function checkMarkdown(text: string, max: number, pullUrl = ''): string {
  const pulls = /^.+\/pull\//.exec(pullUrl)?.[0]
  const kept = pulls ? `${TRIGGERS}|${literal(pulls)}\\d+(?:/files)?(?:#[\\w-]+)?` : TRIGGERS
  return around(excerpt(text, max), kept)
    .map((part, i) => {
      if (i % 2 === 0) return unlinked(part).replace(/[\\`*_[\]<>|~&$]/g, '\\$&')
      return pulls && part.startsWith(pulls) ? `<${part}>` : `<code>${part}</code>`
    })
    .join('')
}

/** What follows a finding's title: its link, if that stays on the same GitHub as `pullUrl`. */
export function findingLink(url: string | null, pullUrl: string): string {
  const site = /^https?:\/\/[^/]+\//.exec(pullUrl)?.[0]
  return site && url?.startsWith(site) && /^[\w:/.#?=-]+$/.test(url) ? ` ([view](${url}))` : ''
}
