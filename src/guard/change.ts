/** What the guard is given, and what it answers. */
import { excerpt } from '../text/quote.ts'

export const GUARD_KINDS = [
  'instructions',
  'ci',
  'settings',
  'tests-removed',
  'tests-skipped',
  'paths',
] as const
export type GuardKind = (typeof GUARD_KINDS)[number]

/** A changed file, as GitHub's list gives it without its patch. */
export interface ListedFile {
  path: string
  previousPath?: string
  status: 'added' | 'removed' | 'modified' | 'renamed'
  deletions: number
}

export interface DiffFile extends ListedFile {
  additions: number
  /** The unified diff from its first `@@`. It is empty if the bytes are the same, and absent if GitHub withholds it. */
  patch?: string
  /** A manifest's whole text at the merge base. */
  before?: string
  /** A manifest's whole text at the head. */
  after?: string
}

export interface GuardedChange {
  kind: GuardKind
  path: string
  /** One plain sentence about the file. It can quote the author's words, such as a test's name. */
  text: string
  /** A few lines to show, each starting with `+` or `-`. */
  lines: string[]
}

const MAX_LINES = 8
const MAX_LINE_LENGTH = 160

export function change(
  kind: GuardKind,
  path: string,
  text: string,
  lines: readonly string[] = [],
): GuardedChange {
  const shown = lines
    .slice(0, MAX_LINES)
    .map((line) => `${line[0]} ${excerpt(line.slice(1), MAX_LINE_LENGTH)}`)
  return { kind, path, text, lines: shown }
}

/** Names the first three of a list, as in `"a", "b", "c" and 2 more`. */
export function named(names: readonly string[]): string {
  const shown = names.slice(0, 3).map((name) => `"${excerpt(name, 80)}"`)
  const last = names.length > 3 ? `${names.length - 3} more` : shown.pop()
  return shown.length > 0 ? `${shown.join(', ')} and ${last}` : `${last}`
}

export function unjudged(kind: GuardKind, path: string, reason: string): GuardedChange {
  return change(kind, path, `Could not be judged, because ${reason}.`)
}
