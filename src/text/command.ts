/**
 * Parses the `/clearhead` command in a comment. A command in a quote, a list or code is ignored.
 */
import { scan } from './markdown.ts'
import { excerpt } from './quote.ts'

export type Command =
  | { name: 'hold'; reason: string }
  | { name: 'release' }
  | { name: 'freeze'; reason: string }
  | { name: 'unfreeze' }
  | { name: 'retry' }
  | { name: 'help' }
  | { name: 'status' }
  | { name: 'approve'; sha: string }
  | { name: 'round'; reason: string }
  | { name: 'delegate'; login: string; rounds: number; hours: number }
  | { name: 'revoke'; login: string }
  | { name: 'override'; sha: string; reason: string }
  | { name: 'judge'; call: 'merge' | 'changes' | 'close' }
  | { name: 'revert'; reason: string }
  | { name: 'invalid'; usage: string }

const MAX_REASON = 500
const MAX_ROUNDS = 20
const MAX_HOURS = 720
const DELEGATE = 'delegate @login rounds=N hours=H'
const BAD_SHA = 'The commit must be 7 to 40 hex digits'
const OVERRIDE = 'override <sha> <reason>'

export function readCommand(body: string): Command | null {
  if (!/\/clearhead/i.test(body)) return null
  const line = scan(body).find(
    ({ kind, listed, text }) => kind === 'prose' && !listed && /^\/clearhead(?:\s|$)/i.test(text),
  )
  if (!line) return null
  const [, name = '', ...words] = excerpt(line.text, Number.POSITIVE_INFINITY).split(' ')
  return parse(name.toLowerCase(), words)
}

/** Only a hold works in a review or a thread, because a hold can never cause a merge. */
export function readReviewCommand(body: string): Command | null {
  const command = readCommand(body)
  if (!command || command.name === 'hold' || command.name === 'invalid') return command
  return {
    name: 'invalid',
    usage: `Only a hold works in a review. Post "${command.name}" as a comment of its own.`,
  }
}

function parse(name: string, words: string[]): Command {
  switch (name) {
    case 'hold':
    case 'freeze':
      return { name, reason: reasonOf(words) }
    case 'release':
    case 'unfreeze':
    case 'retry':
    case 'help':
    case 'status':
      return { name }
    case 'round':
    case 'revert': {
      const reason = reasonOf(words)
      return reason ? { name, reason } : invalid('The reason is missing', `${name} <reason>`)
    }
    case 'delegate':
      return delegate(words)
    case 'revoke': {
      const login = words.length === 1 && loginOf(words[0])
      return login ? { name, login } : invalid('Name one account', 'revoke @login')
    }
    case 'approve': {
      const sha = shaOf(words[0])
      return sha ? { name, sha } : invalid(BAD_SHA, 'approve <sha>')
    }
    case 'override':
      return override(words)
    case 'judge': {
      const call = words[0]?.toLowerCase()
      if (call === 'merge' || call === 'changes' || call === 'close') return { name, call }
      return invalid('The call must be merge, changes or close', 'judge <call>')
    }
    default:
      return invalid(
        'The command must be hold, release, approve, round, delegate, revoke, override, judge, revert, freeze, unfreeze, retry, status or help',
        '<command>',
      )
  }
}

function delegate([account, ...terms]: string[]): Command {
  const login = loginOf(account)
  if (!login) return invalid('The account is missing or malformed', DELEGATE)
  const rounds = termOf(terms, 'rounds', MAX_ROUNDS)
  if (!rounds) return invalid(`Rounds must be from 1 to ${MAX_ROUNDS}`, DELEGATE)
  const hours = termOf(terms, 'hours', MAX_HOURS)
  if (!hours) return invalid(`Hours must be from 1 to ${MAX_HOURS}`, DELEGATE)
  if (terms.length > 2) return invalid('A grant takes only its rounds and hours', DELEGATE)
  return { name: 'delegate', login, rounds, hours }
}

function shaOf(word = ''): string | undefined {
  return /^(`?)([0-9a-f]{7,40})\1$/i.exec(word)?.[2]?.toLowerCase()
}

function override([commit, ...words]: string[]): Command {
  const sha = shaOf(commit)
  if (!sha) return invalid(BAD_SHA, OVERRIDE)
  const reason = reasonOf(words)
  return reason ? { name: 'override', sha, reason } : invalid('The reason is missing', OVERRIDE)
}

function termOf(terms: string[], key: string, max: number): number | null {
  const term = terms.find((word) => word.toLowerCase().startsWith(`${key}=`))
  const digits = term?.slice(key.length + 1) ?? ''
  return /^\d+$/.test(digits) && Number(digits) <= max ? Number(digits) : null
}

// Managed enterprise accounts have an underscore in their logins.
function loginOf(word = ''): string | undefined {
  return /^@?([a-z\d][\w-]{0,38}(?:\[bot\])?)$/i.exec(word)?.[1]
}

function reasonOf(words: string[]): string {
  return excerpt(words.join(' '), MAX_REASON)
}

function invalid(problem: string, form: string): Command {
  return { name: 'invalid', usage: `${problem}: write \`/clearhead ${form}\`.` }
}
