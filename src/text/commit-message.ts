/**
 * Fills in the templates of `merge.message`. A title or description can be edited after approval,
 * so inserted text must not be able to skip CI on the base branch, or to claim an approval.
 */
import { excerpt } from './quote.ts'

export const PLACEHOLDERS = [
  'title',
  'number',
  'body',
  'coauthors',
  'approvers',
  'details_url',
] as const
type Values = Record<(typeof PLACEHOLDERS)[number], string>

export const PLACEHOLDER = /\{([^{}]*)\}/g
/** What GitHub Actions, Azure Pipelines, Travis, Netlify and their like obey. */
const SKIP =
  /(\[ *(?:(?:skip|no)[ _-]+[\w -]{1,30}|[\w -]{1,30}[ _-]skip) *\]|\*{3}NO_CI\*{3}|\bskip-checks[ \t]*:)/gi
const APPROVAL =
  /^[ \t]*((?:approved|reviewed|acked|tested|accepted|signed[ _-]off)[ _-]by)[ \t]*:/gim
const HIDDEN = /(?![\n\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Cs}]/gu

export function fillMessage(template: string, values: Values): string {
  const insert = (_: string, name: keyof Values): string =>
    values[name].replace(HIDDEN, '').replace(APPROVAL, '> $1')
  // The template's own directives stay. Any other is disarmed, even if two placeholders form it.
  const parts = template.split(SKIP).map((part, index) => {
    return index % 2 ? part : disarm(part.replace(PLACEHOLDER, insert))
  })
  return parts
    .join('')
    .replace(/\n{3,}/g, '\n\n')
    .trim()
}

export function skipDirectiveIn(text: string): string | undefined {
  return text.match(SKIP)?.[0]
}

/** "[skip ci]" becomes "(skip ci)". */
function disarm(text: string): string {
  return text.replace(SKIP, (directive) => `(${directive.replace(/[[\]*:]/g, '').trim()})`)
}

/** The description as `{body}` inserts it: without HTML comments, and only its marked part if it has one. */
export function bodyOf(description: string, marker?: string): string {
  const text = description.replace(/\r\n?/g, '\n')
  const marked = marker ? text.split(marker) : []
  return withoutComments(marked.length > 2 ? (marked[1] ?? '') : text).trim()
}

function withoutComments(text: string): string {
  let [kept, at] = ['', 0]
  for (let open = text.indexOf('<!--'); open >= 0; open = text.indexOf('<!--', at)) {
    const close = text.indexOf('-->', open + 2)
    if (close < 0) break
    kept += text.slice(at, open)
    at = close + 3
  }
  // A comment that opens a line and is never closed hides the rest of the text.
  return kept + (text.slice(at).split(/^ {0,3}<!--/m)[0] ?? '')
}

interface Authored {
  name: string
  email: string
  message: string
  /** GitHub links the commit to the pull request's author. */
  byAuthor: boolean
}

const MAX_COAUTHORS = 50
const COAUTHOR = /^co-authored-by:([^<>\n]{1,200})<([^<>\n]{1,200})>/gim

/** One trailer for everyone else who wrote a commit, or whom a commit names as a co-author. */
export function coauthorsOf(commits: Authored[]): string {
  const seen = new Set(commits.flatMap((one) => (one.byAuthor ? one.email.toLowerCase() : [])))
  const plain = (text = ''): string => excerpt(text.replace(/[<>]/g, ''), 100)
  return commits
    .flatMap(({ name, email, message }) => [
      [name, email],
      ...[...message.matchAll(COAUTHOR)].map((match) => match.slice(1)),
    ])
    .map((person) => person.map((part) => plain(part)))
    .filter(([name, email = '']) => {
      const key = email.toLowerCase()
      return name && /^\S+@\S+$/.test(key) && !seen.has(key) && seen.add(key)
    })
    .slice(0, MAX_COAUTHORS)
    .map(([name, email]) => `Co-authored-by: ${name} <${email}>`)
    .join('\n')
}
