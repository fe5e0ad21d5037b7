/** The schema's building blocks. Each message completes a sentence that starts with the key. */
import { z } from 'zod'
import { PLACEHOLDER, PLACEHOLDERS } from '../../text/commit-message.ts'
import { globProblem } from '../matching/globs.ts'
import { show, suggest, whereItBelongs } from './hints.ts'
import { grouped } from './limits.ts'

const must = (what: string) => ({
  error: (issue: { input?: unknown }) => `must be ${what}, but is ${show(issue.input)}.`,
})

export const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

const bare = (what: string) => ({
  error: ({ input }: { input?: unknown }) =>
    must(what).error({ input }) +
    (typeof input === 'string' && /^([\d.]+|true|false)$/.test(input) ? ' Drop the quotes.' : ''),
})

export const flag = z.boolean(bare('true or false'))

export function count(min: number) {
  const error = bare(`a whole number, ${min} or more`)
  return z.int(error).min(min, error)
}

const FRACTION = bare('a number from 0 to 1')
export const fraction = z.number(FRACTION).min(0, FRACTION).max(1, FRACTION)

export const text = z.string(must('text (in quotes, if need be)')).trim().min(1, 'is empty.')

export const glob = text
  .superRefine((value, context) => {
    const problem = value && globProblem(value)
    if (problem) context.addIssue(`has the unusable pattern ${show(value)}: ${problem}.`)
  })
  .meta({ title: 'glob' })

export const repository = text
  .regex(/^[\w-]+\/(?!\.\.?$)[\w.-]+$/, must('owner/repo'))
  .meta({ title: 'owner/repo' })

const LOGIN = /^@?\w[\w-]*(\[[Bb][Oo][Tt]\])?$/
const APP = /^@?\w[\w-]*\[[Bb][Oo][Tt]\]$/
const LOGIN_OR_TEAM = /^@?\w[\w-]*(\[[Bb][Oo][Tt]\]|\/[\w.-]+)?$/

function canonicalAccount(written: string): string {
  const name = written.toLowerCase().replace(/^@/, '')
  return name.includes('/') ? `@${name}` : name
}

/** On GitHub `@acme` can be an organization, and as a login it would silently match nobody. */
const noMention = (advice: (name: string) => string) =>
  text.refine((value) => !/^@[\w-]+$/.test(value), {
    error: ({ input }) =>
      `has ${show(input)}, which could be an organization. ${advice(String(input).slice(1, 40))}`,
  })

export const login = noMention((name) => `Write '${name}' if it is a login.`)
  .regex(LOGIN, must('one login'))
  .overwrite(canonicalAccount)
  .meta({ title: 'login' })
export const app = text
  .regex(APP, must("an App's login, such as 'renovate[bot]'"))
  .overwrite(canonicalAccount)
  .meta({ title: 'App' })
export const account = noMention(
  (name) => `Write '@${name}/TEAM' for a team, or '${name}' for a login.`,
)
  .regex(LOGIN_OR_TEAM, must('a login, name[bot] or @org/team'))
  .overwrite(canonicalAccount)
  .meta({ title: 'account' })

/** One of `names`, in any letter case. */
export function choice<const T extends readonly string[]>(
  names: T,
  aliases: ReadonlyMap<string, T[number]> = new Map(),
) {
  return z.preprocess(
    (value) => {
      if (typeof value !== 'string') return value
      const word = value.trim().toLowerCase()
      return aliases.get(word) ?? word
    },
    z.enum(names, {
      error: ({ input }) => `cannot be ${show(input)}. ${suggest(String(input), names)}`,
    }),
  )
}

/** `a, b` and `-a -b` are one value to YAML. Commas inside `test (a, b)` and `{a,b}` are meant. */
const looksLikeSeveral = (value: string) =>
  /^-|[,;\n]/.test(value.trim().replace(/\([^()]*\)|\{[^{}]*\}/g, ''))

export const MAX_ENTRIES = 1000

/** A list, or one value in place of it. `ifEmpty` says why an empty list is refused. */
export function list<T extends z.ZodType>(item: T, ifEmpty?: string) {
  const items = z.array(item)
  return z.preprocess(
    (value, context) => {
      if (typeof value === 'string' && looksLikeSeveral(value)) {
        context.addIssue(`is the single value ${show(value)}. Write a list as [a, b].`)
      }
      if (Array.isArray(value) && value.length > MAX_ENTRIES) {
        context.addIssue(`has more than ${grouped(MAX_ENTRIES)} entries.`)
      }
      return Array.isArray(value) ? value : [value]
    },
    ifEmpty ? items.min(1, `is an empty list. ${ifEmpty}`) : items,
  )
}

/** A map with these keys only. */
export function strict<T extends z.ZodRawShape>(shape: T) {
  return z.strictObject(shape, {
    error: (issue) => {
      if (issue.code !== 'unrecognized_keys') return must('a map of keys').error(issue)
      const key = issue.keys[0] ?? ''
      return `has the unknown key ${show(key)}. ${whereItBelongs(key) ?? suggest(key, Object.keys(shape))}`
    },
  })
}

/** Like `strict`, but a key with nothing after it reads as `blank`: by default, as left out. */
export function section<T extends z.ZodRawShape>(shape: T, blank?: object) {
  return z.preprocess(
    (value) =>
      isMap(value)
        ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, item ?? blank]))
        : value,
    strict(shape),
  )
}

/** A map whose keys the user chooses, in any letter case. */
export function names<T extends z.ZodType>(item: T) {
  return z.preprocess(
    (value, context) => {
      if (!isMap(value)) return value
      const entries = Object.entries(value).map(([key, each]) => [key.toLowerCase(), each] as const)
      if (new Map(entries).size < entries.length) context.addIssue('has the same name twice.')
      return Object.fromEntries(entries)
    },
    z.record(z.string(), item, must('a map of name: login')),
  )
}

// The keys of `merge.message`, and the errors for a template that cannot be filled in.

const MAX_TEMPLATE = 2000
const NAMES: readonly string[] = PLACEHOLDERS

function template(inTitle: boolean) {
  return z
    .string({ error: "must be text in quotes, such as '{title} (#{number})'." })
    .max(MAX_TEMPLATE, `is longer than ${MAX_TEMPLATE} characters.`)
    .superRefine((value, context) => {
      const problem = problemOf(value, inTitle)
      if (problem) context.addIssue(problem)
    })
}

function problemOf(value: string, inTitle: boolean): string | null {
  const used = [...value.matchAll(PLACEHOLDER)].map(([, name = '']) => name)
  const unknown = used.find((name) => !NAMES.includes(name))
  if (unknown !== undefined)
    return `has the unknown placeholder ${show(`{${unknown}}`)}. ${suggest(unknown.trim(), NAMES)}`
  if (/[{}]/.test(value.replace(PLACEHOLDER, '')))
    return 'has a brace that belongs to no placeholder. Write each one as {title}.'
  if (!inTitle) return null
  if (!value.trim()) return "is empty. Leave it out to use GitHub's own title."
  const lines = /[\r\n]/.test(value.trim()) || used.includes('body') || used.includes('coauthors')
  return lines ? 'must be one line. Put further lines, {body} and {coauthors} in "body".' : null
}

const ALL = PLACEHOLDERS.map((name) => `{${name}}`).join(', ')

export const message = section({
  title: template(true)
    .optional()
    .describe("The commit's first line, such as '{title} (#{number})'."),
  body: template(false).optional().describe(`The rest of the message. Placeholders: ${ALL}.`),
  body_marker: text
    .optional()
    .describe('If the description holds this text twice, {body} is only what lies between.'),
})
