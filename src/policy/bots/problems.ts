/**
 * Checks the entries under `bots` once a policy has been combined with its parent, because a child
 * may change the role of a bot whose login only the parent gives.
 */
import { BOT_NAMES, botNamed, isBuiltIn, readText } from '../../reviewers/index.ts'
import { show, suggest } from '../parsing/hints.ts'

interface Entry {
  login?: string
  ask?: string
  check?: string
  request: boolean
}

export interface BotIssue {
  path: string[]
  /** A sentence that starts with the key. */
  text: string
}

const MAX_BOTS = 20
const MAX_ASK = 200
const NAME = /^[a-z][\w-]{0,38}$/i

export function botIssues(bots: Record<string, Entry | undefined>): BotIssue[] {
  const entries = Object.entries(bots).flatMap(([name, bot]) => (bot ? { name, ...bot } : []))
  if (entries.length > MAX_BOTS)
    return [{ path: ['bots'], text: `bots has more than ${MAX_BOTS} entries.` }]
  return entries.flatMap((bot) => {
    const twin = entries.find(({ login }) => login === bot.login)?.name
    return issueOf(bot, twin === bot.name ? undefined : twin) ?? []
  })
}

function issueOf(bot: Entry & { name: string }, twin?: string): BotIssue | null {
  const { name, login, ask, request } = bot
  const about = (key: string, text: string): BotIssue => ({
    path: ['bots', name, key],
    text: `bots.${name}.${key} ${text}`,
  })
  const unknown = (advice: string): BotIssue => ({
    path: ['bots', name],
    text: `bots has the unknown key ${show(name)}. ${advice}`,
  })
  if (isBuiltIn(name)) {
    const key = (['login', 'ask', 'check'] as const).find((one) => bot[one] !== undefined)
    return key ? about(key, `cannot be set, because ${name} is built in. Remove it.`) : null
  }
  if (!login || isBuiltIn(name.toLowerCase()))
    return unknown(`${suggest(name, BOT_NAMES)} Any other bot needs a login, as 'name[bot]'.`)
  if (!NAME.test(name))
    return unknown('A name starts with a letter, and has up to 39 letters, digits, - and _.')
  const builtIn = botNamed(login)
  if (builtIn) return about('login', `belongs to a built-in bot. List it as "${builtIn}" instead.`)
  if (twin) return about('login', `is also the login of ${twin}. List each bot once.`)
  if (request && !ask)
    return about('request', `needs "ask", the comment that starts one of its reviews.`)
  const problem = ask && askProblem(ask)
  return problem ? about('ask', problem) : null
}

/** The text is posted under a person's token, so Clearhead reads it back as that person's words. */
function askProblem(ask: string): string | null {
  if (ask.length > MAX_ASK || /[\p{C}\p{Zl}\p{Zp}]|<!--/u.test(ask))
    return `must be one plain line of at most ${MAX_ASK} characters.`
  const why = "because it is posted under a person's token."
  if (/\/clearhead/i.test(ask)) return `cannot hold a Clearhead command, ${why}`
  const { type } = readText('person', { kind: 'comment', body: ask })
  return type === 'none' ? null : `cannot state a finding, ${why}`
}
