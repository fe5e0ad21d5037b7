/** Finds whom a comment addresses, so that a bot's action can be traced to whoever asked for it. */
import { prose, withoutCode } from './markdown.ts'

const MENTION = /@[a-z\d][\w-]{0,38}|^[ \t>]{0,8}\/[a-z][\w-]{0,38}(?![\w/-])/gim
const MAX_MENTIONS = 10

/**
 * Each `@name`, and each `/command` that opens a line. Bots read raw text, so quotes and code count.
 * Past the limit the answer is `*`, so that a crowd of names cannot hide one.
 */
export function mentionsIn(body: string): string[] {
  const found = new Set<string>()
  for (const [match] of body.matchAll(MENTION)) {
    found.add(match.replace(/^[ \t>]+/, '').toLowerCase())
    if (found.size > MAX_MENTIONS) return ['*']
  }
  found.delete('/clearhead')
  return [...found]
}

const CALL = /(?:(?<![\w/])@[a-z\d]|^\/[a-z])[\w/-]{0,38}(?:\[bot\])?[,:]?(?: +[\w-]{1,20}){0,3}/gi

/**
 * Each `@name` and `/command` outside quotes and code, with up to three words that follow it, such
 * as "@cubic review". A text is read without the policy, so these are kept to be compared later
 * with the `ask` of each configured bot.
 */
export function callsIn(body: string): string[] {
  const calls = prose(body).flatMap((line) => withoutCode(line).match(CALL) ?? [])
  const plain = calls.map((call) =>
    call
      .toLowerCase()
      .replace(/[,: ]+/g, ' ')
      .trim(),
  )
  return [...new Set(plain)].slice(0, MAX_MENTIONS)
}

export function withoutFirstCall(body: string): string {
  return body.replace(body.match(CALL)?.[0] ?? '', '')
}
