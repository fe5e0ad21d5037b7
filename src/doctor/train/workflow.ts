/** Reads what starts a workflow of GitHub Actions, and which checks its jobs report. */
import { stringify } from 'yaml'
import { z } from 'zod'
import { TRAIN_BRANCHES } from '../../core/messages/gates/base.ts'
import { matchesName } from '../../policy/index.ts'
import { readYaml } from '../../policy/parsing/document.ts'

const text = z.union([z.string(), z.number(), z.boolean()]).transform(String)
const texts = z.union([text.transform((one) => [one]), z.array(text)])

const pushSchema = z
  .object({
    branches: texts,
    'branches-ignore': texts,
    tags: texts,
    'tags-ignore': texts,
    paths: texts,
    'paths-ignore': texts,
  })
  .partial()

const fileSchema = z.object({
  on: z.union([texts, z.looseObject({ push: pushSchema.nullish() })]),
  jobs: z.record(
    z.string(),
    z
      .object({ name: text, if: text, uses: text, strategy: z.unknown(), needs: z.unknown() })
      .partial(),
  ),
})

type Push = z.output<typeof pushSchema>

interface Job {
  id: string
  /** Patterns for the names of its checks. */
  names: string[]
  /** Its `if`, or empty. */
  condition: string
  /** It waits for another job, and is skipped with it. */
  needs: boolean
  /** The line of its `if`, where that lets it run only for a pull request. */
  pullsOnlyAt: number | null
}

export interface Workflow {
  path: string
  events: string[]
  /** `on` is one event or a list of them, which leaves no place for a filter. */
  shorthand: boolean
  /** Null if no push starts it. */
  push: Push | null
  /** The line of `on.push`, or else of `on`. */
  line: number
  jobs: Job[]
}

/** Null if the text is not a workflow that Clearhead can read. */
export function parseWorkflow(path: string, source: string): Workflow | null {
  const yaml = readYaml(source)
  const file = yaml.ok ? fileSchema.safeParse(yaml.value).data : undefined
  if (!yaml.ok || !file) return null
  const { on, jobs } = file
  const shorthand = Array.isArray(on)
  const events = shorthand ? on : Object.keys(on)
  return {
    path,
    events,
    shorthand,
    push: events.includes('push') ? (!shorthand && on.push) || {} : null,
    line: yaml.lineOf(shorthand ? ['on'] : ['on', 'push']),
    jobs: Object.entries(jobs).map(([id, job]) => ({
      id,
      names: checkNames(job.name ?? id, !!job.strategy, !!job.uses),
      condition: job.if ?? '',
      needs: !!job.needs,
      pullsOnlyAt: isPullsOnly(job.if ?? '') ? yaml.lineOf(['jobs', id, 'if']) : null,
    })),
  }
}

/** GitHub adds a matrix's values in brackets, and a called workflow's job after a slash. */
function checkNames(name: string, matrix: boolean, calls: boolean): string[] {
  const pattern = name.replace(/\$\{\{[^$]*?\}\}/g, '*')
  // A name that is all expressions would match every check.
  if (!/\w/.test(pattern)) return []
  const own = matrix ? [pattern, `${pattern} (*)`] : [pattern]
  return calls ? own.map((one) => `${one} / *`) : own
}

function isPullsOnly(condition: string): boolean {
  return /github\.event_name *== *'pull_request'/.test(condition) && !/\|\||!\s*\(/.test(condition)
}

/** `check` may be a pattern too. */
export function reports({ names }: Job, check: string): boolean {
  return names.some((name) => matchesName(name, check) || matchesName(check, name))
}

export function runsOnPush({ push }: Workflow, branch: string): boolean {
  if (!push) return false
  if (push.branches) return passesFilter(push.branches, branch)
  if (push['branches-ignore']) return !passesFilter(push['branches-ignore'], branch)
  // A filter on tags alone turns off every branch.
  return !push.tags && !push['tags-ignore']
}

/** The YAML that adds the train's branches to a workflow, and changes nothing for other pushes. */
export function linesForTrain({ events, shorthand, push }: Workflow): string[] {
  const { branches = [], 'branches-ignore': ignored, ...rest } = push ?? {}
  // GitHub does not allow both keys, so the ignored branches become exclusions.
  const before = ignored ? ['**', ...ignored.map((pattern) => `!${pattern}`)] : branches
  const others = Object.fromEntries(shorthand ? events.map((event) => [event, null]) : [])
  const on = { ...others, push: { branches: [...before, TRAIN_BRANCHES], ...rest } }
  return stringify({ on }, { nullStr: '', singleQuote: true }).trimEnd().split('\n')
}

// The branch filters of GitHub Actions. They are not globs: `?` and `+` repeat the character before.

const TOKEN = /\*\*\/?|\*|(\[[^\]]+\]|\\?.)([?+]?)/gs

/** The last pattern that matches decides, and one that begins with `!` excludes. */
export function passesFilter(patterns: string[], branch: string): boolean {
  const last = patterns.findLast((pattern) => matches(pattern.replace(/^!/, ''), branch))
  return last !== undefined && !last.startsWith('!')
}

/** Tracks every place in the name that the pattern can have reached, so it never backtracks. */
function matches(pattern: string, name: string): boolean {
  let reached = Array.from({ length: name.length + 1 }, (_, at) => at === 0)
  for (const [token, atom, repeat] of pattern.matchAll(TOKEN)) {
    const fits = (character: string): boolean =>
      atom ? isOneOf(atom, character) : token !== '*' || character !== '/'
    const [optional, repeats] = [!atom || repeat === '?', !atom || repeat === '+']
    let inside = false
    reached = reached.map((here, at, before) => {
      const character = name.charAt(at - 1)
      inside = at > 0 && (!!before[at - 1] || (repeats && inside)) && fits(character)
      return (optional && here) || (inside && (token !== '**/' || character === '/'))
    })
  }
  return !!reached.at(-1)
}

function isOneOf(atom: string, character: string): boolean {
  if (atom.length <= 2) return atom.at(-1) === character
  return [...atom.slice(1, -1).matchAll(/(.)(?:-(.))?/gs)].some(
    ([, from = '', to = from]) => from <= character && character <= to,
  )
}
