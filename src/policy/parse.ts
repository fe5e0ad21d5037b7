/** Turns the text of a policy file into a policy, or into a problem with a line number. */
import type { z } from 'zod'
import { BOT_NAMES, botNamed, isBuiltIn, readText } from '../reviewers/index.ts'
import { memoize } from '../util/memoize.ts'
import { standInOf } from './bots.ts'
import { type Failure, readYaml, type Yaml } from './parsing/document.ts'
import { isMap } from './parsing/fields.ts'
import { show, suggest } from './parsing/hints.ts'
import { type Policy, policySchema } from './schema.ts'

export type ParsedPolicy =
  | { ok: true; policy: Policy }
  /** `publicProblem` is set if `problem` may quote the parent, which can be private. */
  | (Failure & { publicProblem?: string })

const MAX_PROBLEMS = 3

const parseFile = memoize(16, (text): { ok: true; policy: Policy; yaml: Yaml } | Failure => {
  const yaml = readYaml(text)
  if (!yaml.ok) return yaml
  const result = policySchema.safeParse(yaml.value ?? {})
  if (result.success) return { ok: true, policy: result.data, yaml }
  return { ok: false, problem: describeIssues(result.error.issues, yaml) }
})

/** The `owner/repo` that this file extends. Null if there is none or the file is broken. */
export function parentOf(text: string): string | null {
  const file = parseFile(text)
  return file.ok ? file.policy.extends : null
}

export function lineOfExtends(text: string): number {
  const file = parseFile(text)
  return file.ok ? file.yaml.lineOf(['extends']) : 1
}

/** The policy may be shared with other callers: copy it before changing it. */
export function parsePolicy(text: string, parentText?: string): ParsedPolicy {
  const child = parseFile(text)
  if (!child.ok) return child
  const name = child.policy.extends
  if (name === null) return withSoundBots(child.policy, child.yaml)

  const about = `Line ${child.yaml.lineOf(['extends'])}: the parent policy in ${name}`
  const refuse = (problem: string, why = 'is broken'): ParsedPolicy => ({
    ok: false,
    problem,
    publicProblem: `${about} ${why}. "clearhead doctor" gives the cause to those who may read it.`,
  })
  if (parentText === undefined)
    return { ok: false, problem: `${about} is missing or cannot be read.` }
  const parent = parseFile(parentText)
  if (!parent.ok) return refuse(`${about} is broken. ${parent.problem}`)
  if (parent.policy.extends !== null) {
    return refuse(`${about} itself extends ${parent.policy.extends}. Only one level is allowed.`)
  }
  const alone = withSoundBots(parent.policy, parent.yaml)
  if (!alone.ok) return refuse(`${about} is broken. ${alone.problem}`)
  const both = withSoundBots(inherit(parent.policy, child.policy, child.yaml.value), child.yaml)
  if (both.ok) return both
  const own = withSoundBots(child.policy, child.yaml)
  return !own.ok && own.problem === both.problem
    ? both
    : refuse(both.problem, "does not fit this file's bots")
}

/** Parses texts that a pass found valid. Up to version 0.1.0, `'@rita'` was the login `rita`. */
export function parseStoredPolicy({
  text,
  parentText,
}: {
  text: string
  parentText?: string
}): ParsedPolicy {
  const asLogins = (file: string): string =>
    parseFile(file).ok ? file : file.replace(/(?<!(?:comment|ask): )(['"])@([\w-]+)\1/g, '$1$2$1')
  return parsePolicy(asLogins(text), parentText && asLogins(parentText))
}

function withSoundBots(policy: Policy, yaml: Yaml): ParsedPolicy {
  const issues = botIssues(policy.bots).slice(0, MAX_PROBLEMS)
  const problem = issues.map(({ path, text }) => `Line ${yaml.lineOf(path)}: ${text}`).join(' ')
  return problem ? { ok: false, problem } : { ok: true, policy }
}

export function describeIssues(issues: readonly z.core.$ZodIssue[], yaml: Yaml): string {
  const located = issues.map((issue) => {
    const unknownKey = issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : []
    const key = issue.path.filter((step) => typeof step === 'string').join('.')
    const line = yaml.lineOf([...issue.path, ...unknownKey])
    return { line, text: `Line ${line}: ${key.slice(0, 80) || 'the file'} ${issue.message}` }
  })
  const sentences = [...new Set(located.sort((a, b) => a.line - b.line).map(({ text }) => text))]
  const more = sentences.length - MAX_PROBLEMS
  return [...sentences.slice(0, MAX_PROBLEMS), ...(more > 0 ? [`And ${more} more.`] : [])].join(' ')
}

// Combines a policy with the parent that it `extends`. A value that the child sets replaces the
// parent's, except that agents, blocking labels, protected paths and scopes are added to the parent's.

/** The keys for which `inherit` does more than let the child's value win, in the words of the reference. */
export const INHERITANCE: Record<string, string> = {
  agents: "The child's agents are added to the parent's.",
  'labels.block': "The lists add up, the parent's defaults included.",
  'external_review.paths': "The lists add up, the parent's defaults included.",
  'guard.enabled': "A child cannot turn off the parent's guard.",
  'guard.paths': 'The lists add up.',
  'guard.ignore': "While the parent's guard is on, a child can drop entries but add none.",
  scopes:
    "The lists add up, the parent's first. A child's scope waives nothing for a pull request that changes a path in the parent's external_review.paths, and cannot waive the parent's guard.",
}

/**
 * `written` is the child's raw YAML. It shows which values the child set and which are defaults.
 */
function inherit(parent: Policy, child: Policy, written: unknown): Policy {
  const merged = overlay(parent, child, written) as Policy
  return {
    ...merged,
    agents: { ...parent.agents, ...child.agents },
    labels: { block: union(parent.labels.block, merged.labels.block) },
    external_review: {
      ...merged.external_review,
      paths: union(parent.external_review.paths, merged.external_review.paths),
    },
    ...underGuardOf(parent, merged.guard, child.scopes),
    ...(child.scopes.some(({ waive }) => waive) && {
      parent: { scopes: parent.scopes.length, protected_paths: parent.external_review.paths },
    }),
  }
}

/** While the parent's guard is on, the child can only make it stricter. */
function underGuardOf(
  parent: Policy,
  wanted: Policy['guard'],
  scopes: Policy['scopes'],
): Pick<Policy, 'guard' | 'scopes' | 'overruled'> {
  const paths = union(parent.guard.paths, wanted.paths)
  if (!parent.guard.enabled)
    return { guard: { ...wanted, paths }, scopes: [...parent.scopes, ...scopes] }

  const ignore = wanted.ignore.filter((glob) => parent.guard.ignore.includes(glob))
  const unwaived = scopes.map(({ waive, ...scope }) => {
    const others = waive?.filter((gate) => gate !== 'guard')
    return others?.length ? { ...scope, waive: others } : scope
  })
  const overruled = [
    ...(wanted.enabled ? [] : ['guard.enabled']),
    ...(ignore.length < wanted.ignore.length ? ['guard.ignore'] : []),
    ...(scopes.some(({ waive }) => waive?.includes('guard')) ? ['waive: [guard]'] : []),
  ]
  return {
    guard: { enabled: true, paths, ignore },
    scopes: [...parent.scopes, ...unwaived],
    ...(overruled.length > 0 && { overruled }),
  }
}

function overlay(parent: unknown, child: unknown, written: unknown): unknown {
  if (parent === undefined) return child
  if (written === undefined || written === null) return parent
  if (!isMap(parent) || !isMap(child) || !isMap(written)) return child
  const own = Object.keys(child).map((key) => [key, overlay(parent[key], child[key], written[key])])
  return { ...parent, ...Object.fromEntries(own) }
}

const union = (first: string[], second: string[]) => [...new Set([...first, ...second])]

// Checks the entries under `bots` once a policy has been combined with its parent, because a child
// may change the role of a bot whose login only the parent gives.

interface Entry {
  on_unavailable: string
  login?: string
  ask?: string
  check?: string
  request: boolean
}

interface BotIssue {
  path: string[]
  /** A sentence that starts with the key. */
  text: string
}

const MAX_BOTS = 20
const MAX_ASK = 200
const NAME = /^[a-z][\w-]{0,38}$/i

function botIssues(bots: Record<string, Entry | undefined>): BotIssue[] {
  const entries = Object.entries(bots).flatMap(([name, bot]) => (bot ? { name, ...bot } : []))
  if (entries.length > MAX_BOTS)
    return [{ path: ['bots'], text: `bots has more than ${MAX_BOTS} entries.` }]
  return entries.flatMap((bot) => {
    const twin = entries.find(({ login }) => login === bot.login)?.name
    return issueOf(bot, twin === bot.name ? undefined : twin) ?? standInIssue(bot, entries) ?? []
  })
}

function standInIssue(bot: Entry & { name: string }, all: (typeof bot)[]): BotIssue | null {
  const name = standInOf(bot)
  if (name === null) return null
  const others = all.filter((other) => other !== bot)
  const standIn = others.find((other) => other.name === name)
  if (standIn && standInOf(standIn) === null) return null
  const problem = standIn
    ? `names ${name}, which has a stand-in of its own. Stand-ins form no chains, so remove one.`
    : `must be escalate, proceed or another bot of this policy, but is ${show(name)}. ${suggest(name, ['escalate', 'proceed', ...others.map((other) => other.name)])}`
  return {
    path: ['bots', bot.name, 'on_unavailable'],
    text: `bots.${bot.name}.on_unavailable ${problem}`,
  }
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
