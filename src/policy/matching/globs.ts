/** Matches file paths and branch names against the globs in a policy. */
import picomatch from 'picomatch'
import { memoize } from '../../util/memoize.ts'
import { Automaton, type Flags, UnsupportedSyntax } from './automaton.ts'

export const MAX_GLOB_LENGTH = 500

// Without `debug`, picomatch turns a bad glob into one that matches nothing. Without the last
// option, it takes a repetition that could backtrack, such as `+(a|aa)`, for literal text.
const OPTIONS = {
  dot: true,
  windows: false,
  strictBrackets: true,
  debug: true,
  maxExtglobRecursion: false,
} as const

/** picomatch's guards against the names `.` and `..`, which Git does not allow. They double the work. */
const NOT_DOTS = String.raw`(?!(?:^|\/)\.{1,2}(?:\/|$))`
const NOT_DOTS_HERE = String.raw`(?!\.{1,2}(?:\/|$))`

/** picomatch only translates the glob. JavaScript's own engine could take years to run the result. */
function compile(glob: string, flags: Flags): (name: string) => boolean {
  const source = picomatch
    .makeRe(glob, OPTIONS)
    .source.replaceAll(NOT_DOTS, '')
    .replaceAll(NOT_DOTS_HERE, '')
  const automaton = new Automaton(source, flags)
  return (name) => name === glob || automaton.matches(name)
}

// There is room for the longest lists that a policy and its parent may have together.
// The `s` flag matters: Git allows a line break in a name, and `**` would otherwise stop at it.
const pathMatcher = memoize(4500, (glob) => compile(glob, 'is'))
const branchMatcher = memoize(2500, (glob) => compile(glob, 's'))

/** Matches the whole path from the repository's root, dotfiles included, in any letter case. */
export function matchesPath(globs: readonly string[], path: string): boolean {
  return globs.some((glob) => pathMatcher(glob)(path))
}

export function matchesBranch(globs: readonly string[], name: string): boolean {
  return globs.some((glob) => branchMatcher(glob)(name))
}

/** Why a glob would not do what its author meant, or null. */
export function globProblem(glob: string): string | null {
  if (glob.length > MAX_GLOB_LENGTH) return `it has more than ${MAX_GLOB_LENGTH} characters`
  if (glob.startsWith('!')) return 'a list cannot exclude with "!"'
  if (glob.startsWith('/')) return 'patterns start at the root already, so drop the leading "/"'
  if (glob.endsWith('/')) return 'it names only a folder, so end it with "/**"'
  if (/\\(\w|\*\*|$)/.test(glob)) return 'folders are separated by "/", not by a backslash'
  if (glob.includes('//') || glob.split('/').includes('..')) return 'no path has "//" or ".."'
  const unpaired = 'its brackets do not pair up around a valid range'
  // picomatch never returns from a glob that ends inside a named class, such as `[][:alpha:`.
  if (/\[:\w+:$/.test(glob)) return unpaired
  try {
    compile(glob, 'is')
    return null
  } catch (error) {
    return error instanceof UnsupportedSyntax ? 'it is a regular expression, not a glob' : unpaired
  }
}

// Matches names, such as labels, against patterns. In a pattern, `*` matches any text and every
// other character is literal.

export function isPattern(name: string): boolean {
  return name.includes('*')
}

export function matchesName(pattern: string, name: string): boolean {
  const [first = '', ...rest] = pattern.split('*')
  const last = rest.pop()
  if (last === undefined) return name === first
  if (!name.startsWith(first)) return false
  let at = first.length
  for (const part of rest) {
    const found = name.indexOf(part, at)
    if (found < 0) return false
    at = found + part.length
  }
  return name.slice(at).endsWith(last)
}

/** Labels ignore letter case, and treat space, `-` and `_` alike. */
export function labelKey(label: string): string {
  return label.toLowerCase().replace(/[ _]/g, '-')
}

export function matchesLabel(patterns: readonly string[], label: string): boolean {
  return patterns.some((pattern) => matchesName(labelKey(pattern), labelKey(label)))
}
