/** Finds whom a comment addresses, so that a bot's action can be traced to whoever asked for it. */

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
