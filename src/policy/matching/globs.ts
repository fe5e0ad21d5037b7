/** Matches file paths and branch names against the globs in a policy. */
import picomatch from 'picomatch'
import { memoize } from '../../util/memoize.ts'
import { globSizeProblem } from './glob-limits.ts'

// The `s` flag matters: Git allows a line break in a name, and `**` would otherwise stop at it.
const PATH = { dot: true, windows: false, flags: 'is' }
const BRANCH = { dot: true, windows: false }

// There is room for the longest lists that a policy and its parent may have together.
const pathMatcher = memoize(4500, (glob: string) => picomatch(glob, PATH))
const branchMatcher = memoize(2500, (glob: string) => picomatch(glob, BRANCH))

/** Matches the whole path from the repository's root, dotfiles included, in any letter case. */
export function matchesPath(globs: readonly string[], path: string): boolean {
  return globs.some((glob) => pathMatcher(glob)(path))
}

export function matchesBranch(globs: readonly string[], name: string): boolean {
  return globs.some((glob) => branchMatcher(glob)(name))
}

/** Why a glob would not do what its author meant, or null. */
export function globProblem(glob: string): string | null {
  const tooLarge = globSizeProblem(glob)
  if (tooLarge) return tooLarge
  if (glob.startsWith('!')) return 'a list cannot exclude with "!"'
  if (glob.startsWith('/')) return 'patterns start at the root already, so drop the leading "/"'
  if (glob.endsWith('/')) return 'it names only a folder, so end it with "/**"'
  if (/\\(\w|\*\*|$)/.test(glob)) return 'folders are separated by "/", not by a backslash'
  if (glob.includes('//') || glob.split('/').includes('..')) return 'no path has "//" or ".."'
  try {
    // Without `debug`, picomatch turns a bad pattern into one that matches nothing.
    picomatch.makeRe(glob, { ...PATH, strictBrackets: true, debug: true })
    return null
  } catch {
    return 'its brackets do not pair up around a valid range'
  }
}
