/** Defines `scopes`, the rules that apply only to some pull requests. */
import type { z } from 'zod'
import { account, choice, count, flag, glob, list, strict, text } from './parsing/fields.ts'
import { show } from './parsing/hints.ts'
import { grouped } from './parsing/limits.ts'

const MAX_SCOPES = 200
const MAX_SCOPE_PATTERNS = 1000
const MAX_NAME = 60

export const MERGE_METHODS = ['squash', 'merge', 'rebase'] as const
const WAIVABLE = ['body', 'approval', 'external-review', 'guard'] as const
export type Waivable = (typeof WAIVABLE)[number]

const optional = <T extends z.ZodType>(type: T, description: string) =>
  type.optional().describe(description)

// No map here is a `section`, because a key left blank must not widen a waiver or drop a requirement.
const DROP_IT = 'Add an entry, or leave the key out.'

const conditions = strict({
  paths: optional(
    list(glob, DROP_IT),
    'Any changed file matches one of these globs, under its old or new name.',
  ),
  only_paths: optional(
    list(glob, DROP_IT),
    'At least one file is changed, and every changed file matches one of these globs, under both its old and new name.',
  ),
  bases: optional(
    list(glob, DROP_IT),
    "The base branch matches one of these globs, in the same letter case. For a member of one of GitHub's stacks, that is the trunk.",
  ),
  authors: optional(list(account, DROP_IT), 'The author is one of these accounts or teams.'),
  labels: optional(list(text, DROP_IT), 'A label matches one of these. * matches any text.'),
  titles: optional(
    list(text, DROP_IT),
    'The title matches one of these, in the same letter case. * matches any text. The author can edit a title, so when.titles cannot go with require.',
  ),
  min_lines: optional(count(0), 'At least this many lines are changed, lockfiles included.'),
  max_lines: optional(count(0), 'At most this many lines are changed, lockfiles included.'),
})

const requirements = strict({
  approvals: optional(
    count(0),
    'At least this many reviewers must approve the head. The highest number among the policy and the matching scopes counts.',
  ),
  from: optional(
    list(account, DROP_IT),
    "One of these accounts or teams must approve the head. Each matching scope's from must be met, though one person can meet several.",
  ),
  from_count: optional(count(1), 'How many of the accounts in "from" must approve. Default: 1.'),
  checks: optional(
    list(text, DROP_IT),
    'These checks must pass too. * matches any text. If no other check is required, every reported check must still pass.',
  ),
  person: optional(flag, 'A person must approve the head, whatever bots and agents say.'),
  manual_merge: optional(flag, 'Clearhead can clear the pull request, but does not merge it.'),
})

const fields = strict({
  name: optional(
    text.max(MAX_NAME, `has more than ${MAX_NAME} characters. Shorten it.`),
    'How messages name the scope. Default: "scope N".',
  ),
  when: optional(conditions, 'The scope applies if all of these hold. Default: always.'),
  unless: optional(
    conditions,
    'The scope does not apply if all of these hold. It takes the keys of when. With require, it must have authors, only_paths, bases or labels.',
  ),
  require: optional(requirements, 'What the scope adds to the rest of the policy.'),
  waive: optional(
    list(choice(WAIVABLE), DROP_IT),
    'What the pull request does not need. "when" must have authors, or only_paths for all but guard.',
  ),
  method: optional(
    choice(MERGE_METHODS),
    "How Clearhead merges, in place of merge.method. The first match wins. GitHub's merge queue uses its own method.",
  ),
})

export type Conditions = z.output<typeof conditions>
export type Requirements = z.output<typeof requirements>
type Written = z.output<typeof fields>
export type Scope = Written & { name: string }

/** Each problem is the key that it is about, and the rest of a sentence that starts with that key. */
function* problemsOf(scope: Written): Generator<[string[], string]> {
  const { when = {}, unless, require, waive, method } = scope
  if (!require && !waive && !method) {
    yield [[], 'has a scope that does nothing. Give it "require", "waive" or "method".']
  }
  for (const key of ['when', 'unless', 'require'] as const) {
    if (scope[key] && Object.keys(scope[key]).length === 0) yield [[key], `is empty. ${DROP_IT}`]
  }
  if (waive?.includes('guard') && !when.authors) {
    yield [
      ['waive'],
      'is unsafe with guard, because any author could then weaken what judges them. Add "authors" to "when", or list the files in guard.ignore.',
    ]
  } else if (waive && !when.authors && !when.only_paths) {
    yield [
      ['waive'],
      'is unsafe, because any author could meet this scope\'s conditions with any change. Add "authors" or "only_paths" to "when".',
    ]
  }
  if (require?.from_count && !require.from) {
    yield [['require', 'from_count'], 'needs "from". Add it, or use "approvals".']
  }
  if (require && when.titles) {
    yield [
      ['when', 'titles'],
      'is unsafe with "require", because the author can edit the title. Use "paths" or "labels".',
    ]
  }
  const { authors, only_paths, bases, labels } = unless ?? {}
  if (require && unless && !(authors || only_paths || bases || labels)) {
    yield [
      ['unless'],
      'is unsafe with "require", because any author could meet it. Add "authors", "only_paths", "bases" or "labels" to it.',
    ]
  }
}

function patternsIn({ when, unless, require }: Written): number {
  const lists = [when, unless, require].flatMap((map) => Object.values(map ?? {}))
  return lists.filter(Array.isArray).flat().length
}

export const scopes = list(fields).transform((all, context): Scope[] => {
  const refuse = (path: (string | number)[], message: string): void =>
    context.addIssue({ code: 'custom', path, message })
  if (all.length > MAX_SCOPES) {
    refuse([MAX_SCOPES], `has more than ${MAX_SCOPES} scopes. Join those that ask for the same.`)
  }
  if (all.reduce((sum, scope) => sum + patternsIn(scope), 0) > MAX_SCOPE_PATTERNS) {
    refuse([], `has more than ${grouped(MAX_SCOPE_PATTERNS)} patterns and names. Use wider ones.`)
  }
  const named = all.map((scope, index) => ({ ...scope, name: scope.name ?? `scope ${index + 1}` }))
  named.forEach((scope, index) => {
    for (const [path, message] of problemsOf(scope)) refuse([index, ...path], message)
    if (named.findIndex(({ name }) => name === scope.name) < index) {
      refuse([index, 'name'], `${show(scope.name)} is used twice. Give each scope its own name.`)
    }
  })
  return named
})

/** The label patterns that any scope's conditions hold. */
export function labelsOfScopes(all: readonly Scope[]): string[] {
  return all.flatMap(({ when, unless }) => [...(when?.labels ?? []), ...(unless?.labels ?? [])])
}

export function teamsOfScopes(all: readonly Scope[]): string[] {
  const entries = all.flatMap(({ when, unless, require }) => [
    ...(when?.authors ?? []),
    ...(unless?.authors ?? []),
    ...(require?.from ?? []),
  ])
  return [...new Set(entries.filter((entry) => entry.startsWith('@')))]
}
