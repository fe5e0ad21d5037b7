/**
 * Tests a scope's `when` or `unless` against a change. The answer can be in doubt, for example when
 * the file list is incomplete. The caller then takes whichever reading asks more of the pull request.
 */
import {
  type Conditions,
  matchesBranch,
  matchesLabel,
  matchesName,
  type Scope,
  teamsOfScopes,
} from '../../policy/index.ts'
import type { Snapshot } from '../inputs/snapshot.ts'
import type { ScopeDoubt, ScopeMatch } from '../messages/scopes.ts'
import { type Change, type Diff, diffOf } from './change.ts'

/** One condition that holds, or that may hold if it has a `doubt`. */
export interface Held {
  match: ScopeMatch
  doubt?: ScopeDoubt | null
}

const INCOMPLETE = { code: 'files-incomplete' } as const
const UNLISTED: Held = { match: INCOMPLETE, doubt: INCOMPLETE }

/** Null if any condition is known not to hold. */
export function test(conditions: Conditions, change: Change): Held[] | null {
  const { authors, labels } = conditions
  const people = [authors && testAuthors(authors, change), labels && testLabels(labels, change)]
  const diff = people.includes(null) ? null : testDiff(conditions, change)
  return diff && [...diff, ...people.filter((held) => !!held)]
}

/** The teams that must be read to decide this pull request. A scope that cannot match needs none. */
export function teamsInPlay(scopes: Scope[], seen: Pick<Snapshot, 'pull' | 'files'>): string[] {
  const naming = scopes.filter((scope) => teamsOfScopes([scope]).length > 0)
  if (naming.length === 0) return []
  const diff = diffOf(seen)
  return teamsOfScopes(naming.filter(({ when = {} }) => testDiff(when, diff)))
}

function testDiff(conditions: Conditions, diff: Diff): Held[] | null {
  const { bases, titles, paths, only_paths, min_lines, max_lines } = conditions
  const held: Held[] = []
  if (bases) {
    if (!matchesBranch(bases, diff.base)) return null
    held.push({ match: { code: 'base', base: diff.base } })
  }
  if (titles) {
    if (!titles.some((pattern) => matchesName(pattern, diff.title))) return null
    held.push({ match: { code: 'title' } })
  }
  if (min_lines !== undefined || max_lines !== undefined) {
    const { lines, complete } = diff
    const tooFew = lines < (min_lines ?? 0)
    // GitHub may count too few lines when it cannot list every file.
    if (lines > (max_lines ?? Infinity) || (tooFew && complete)) return null
    const sure = complete || (!tooFew && max_lines === undefined)
    held.push(sure ? { match: { code: 'lines', lines } } : UNLISTED)
  }
  if (paths) {
    const path = diff.paths.find(paths)
    if (path === undefined && diff.complete) return null
    held.push(path === undefined ? UNLISTED : { match: { code: 'path', path } })
  }
  if (only_paths) {
    const [first] = diff.files
    if (diff.paths.findOutside(only_paths) !== undefined || (!first && diff.complete)) return null
    const others = diff.files.length - 1
    held.push(
      first && diff.complete
        ? { match: { code: 'only-paths', path: first.path, others } }
        : UNLISTED,
    )
  }
  return held
}

function testAuthors(authors: string[], change: Change): Held | null {
  const listed = change.authorIn(authors)
  if (listed === null)
    return { match: { code: 'author-unknown' }, doubt: { code: 'author-unknown' } }
  return listed
    ? { match: { code: 'author', author: change.author }, doubt: change.foreignWork }
    : null
}

function testLabels(patterns: string[], { labels, keptLabels }: Change): Held | null {
  const label = labels.find((name) => matchesLabel(patterns, name))
  if (label) return { match: { code: 'label', label } }
  const kept = keptLabels.find((one) => matchesLabel(patterns, one.label))
  return kept ? { match: kept.match, doubt: { code: 'label-absent', label: kept.label } } : null
}
