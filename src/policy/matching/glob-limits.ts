/** Refuses the globs whose regular expression could take too long to compile or to match. */

/** A glob becomes a regular expression. These limits refuse the shapes that make one explode. */
export const MAX_GLOB_LENGTH = 500
const MAX_NESTING = 3
const MAX_GROUPS = 8
const MAX_STARS_IN_NAME = 5
const MAX_GLOBSTARS = 6

/** `+(…)` or `*(…)` around a wildcard or another group, and a `+` after any group. */
const RISKY_REPEAT = /[+*]\([^)]*[*+?({]|[)}]\+(?!\()/

/** Says which limit the glob exceeds, or gives null if it is within them all. */
export function globSizeProblem(glob: string): string | null {
  if (glob.length > MAX_GLOB_LENGTH) return `it has more than ${MAX_GLOB_LENGTH} characters`
  const syntax = glob.replace(/\\./gs, 'x')
  let [depth, groups] = [0, 0]
  for (const character of syntax) {
    if (')}'.includes(character)) depth = Math.max(0, depth - 1)
    if (!'({'.includes(character)) continue
    groups++
    if (++depth > MAX_NESTING) return `its braces or brackets nest more than ${MAX_NESTING} deep`
  }
  if (groups > MAX_GROUPS) return `it has more than ${MAX_GROUPS} groups in braces or brackets`
  if (occurrences(syntax, /\*{2,}/g) > MAX_GLOBSTARS)
    return `it has more than ${MAX_GLOBSTARS} "**"`
  // Of the alternatives in `{*.a,*.b}` only one applies at a time, so each is counted alone.
  if (syntax.split(/[/,|]/).some((name) => occurrences(name, /\*+/g) > MAX_STARS_IN_NAME)) {
    return `it has more than ${MAX_STARS_IN_NAME} "*" in one name`
  }
  if (RISKY_REPEAT.test(syntax))
    return 'it repeats a group, which only +(a|b) and *(a|b) with no wildcard inside may do'
  return null
}

const occurrences = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0
