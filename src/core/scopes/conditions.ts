/**
 * Tests a scope's `when` or `unless` against a change. The answer can be in doubt, for example when
 * the file list is incomplete. The caller then takes whichever reading asks more of the pull request.
 */

import {
  type Conditions,
  labelKey,
  matchesBranch,
  matchesLabel,
  matchesName,
  PathIndex,
  type Scope,
  teamsOfScopes,
} from '../../policy/index.ts'
import type { Basics } from '../basics.ts'
import { type Inheritance, inheritedObstacle } from '../inheritance.ts'
import { type Account, isGhost } from '../inputs/account.ts'
import { factsOf } from '../inputs/facts.ts'
import { scopeLabelTest } from '../inputs/labels.ts'
import type { Obstacle } from '../inputs/obstacle.ts'
import { type Snapshot, trunkOf } from '../inputs/snapshot.ts'
import { filesAreComplete, pathsOf } from '../lane.ts'
import type { ScopeDoubt, ScopeMatch } from '../messages/scopes.ts'
import { pushersOf } from '../trust/accounts.ts'
import { labelsStanding } from '../trust/labels.ts'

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

// Works out, once for each decision, what the conditions of scopes ask about a pull request.

export interface ChangeInputs extends Basics {
  inherited: Inheritance
}

/** The part of a change that is known before any account or team has been looked up. */
interface Diff {
  base: string
  title: string
  lines: number
  files: Snapshot['files']
  paths: PathIndex
  /** Whether `files` is the whole list. */
  complete: boolean
}

/** A label that GitHub no longer shows here, but that nobody with the right has removed. */
interface KeptLabel {
  label: string
  source: Account
  at: number
  match: ScopeMatch
  obstacle: Obstacle
}

export interface Change extends Diff {
  author: string
  /** Null when the answer depends on a team that cannot be read, or on a deleted account. */
  authorIn(entries: string[]): boolean | null
  /** Why the change may hold work that is not its author's. Null if it is all the author's. */
  foreignWork: ScopeDoubt | null
  labels: string[]
  keptLabels: KeptLabel[]
  /** Whether someone who may lift obstacles applied this label to the present head. */
  isVouchedFor(label: string): boolean
}

function diffOf({ pull, files }: Pick<Snapshot, 'pull' | 'files'>): Diff {
  const listed = files.reduce((sum, file) => sum + file.lines, 0)
  return {
    base: trunkOf(pull),
    title: pull.title.trim(),
    lines: Math.max(pull.lines, listed),
    files,
    paths: new PathIndex(files.flatMap(pathsOf)),
    complete: filesAreComplete(pull, files),
  }
}

export function changeOf(inputs: ChangeInputs): Change {
  const { snapshot, trust } = inputs
  const { author } = snapshot.pull
  return {
    ...diffOf(snapshot),
    author: author.login,
    authorIn(entries) {
      if (isGhost(author)) return null
      if (trust.listed(entries, author)) return true
      return entries.some((entry) => entry.startsWith('@') && !snapshot.teams[entry]) ? null : false
    },
    foreignWork: foreignWork(inputs),
    labels: snapshot.labels,
    keptLabels: keptLabels(inputs),
    isVouchedFor: (label) => isVouchedFor(label, inputs),
  }
}

/** A commit can name any author, so only the accounts that pushed are evidence. */
function foreignWork({ snapshot, ledger, heads, trust }: ChangeInputs): ScopeDoubt | null {
  const updates = new Set(factsOf(ledger.facts, 'carry').flatMap((c) => (c.identical ? c.to : [])))
  for (const { same, own, to } of factsOf(ledger.facts, 'restacked'))
    if (same && own) updates.add(to)
  const pushers = [
    ...heads.all.flatMap(({ by, sha }) => (!by || (trust.isUs(by) && updates.has(sha)) ? [] : by)),
    ...pushersOf(ledger.facts, 'pusher'),
    ...(ledger.earlier ?? []).flatMap(({ left }) => left?.pushers ?? []),
  ]
  const other = pushers.find((by) => !trust.isAuthor(by))
  if (other) return { code: 'foreign-push', by: other.login }
  // A new base brings the old base's commits into the change, and the author pushed none of them.
  const retargets = snapshot.events.filter(({ kind }) => kind === 'retargeted')
  const explained = (retargets.at(-1)?.at ?? 0) >= heads.retargetedAt
  const foreign = retargets.some(
    ({ by, at }) => !trust.isAuthor(by) && !heads.crossed.some(({ movedAt }) => movedAt === at),
  )
  if (!explained || foreign) return { code: 'retargeted' }
  return heads.all.some(({ by, afterGap }) => !by || afterGap) ? { code: 'pusher-unknown' } : null
}

function keptLabels(inputs: ChangeInputs): KeptLabel[] {
  const own = labelsStanding(scopeLabelTest(inputs.policy), inputs).flatMap(
    ({ applied: { label, by: source, at }, obstacle }): KeptLabel[] =>
      obstacle ? [{ label, source, at, obstacle, match: { code: 'label-kept', label } }] : [],
  )
  const inherited = inputs.inherited.scopeLabels.map((leftover): KeptLabel => {
    const { label = '', source, at, from: number } = leftover
    const obstacle = inheritedObstacle(leftover)
    return { label, source, at, obstacle, match: { code: 'label-inherited', label, number } }
  })
  return [...own, ...inherited]
}

function isVouchedFor(label: string, { snapshot, ledger, heads, trust }: ChangeInputs): boolean {
  const last = snapshot.events.findLast(
    (event) => 'label' in event && labelKey(event.label) === labelKey(label),
  )
  if (last?.kind !== 'labeled' || last.at <= heads.oldestCovered.at) return false
  if (!heads.showedThisChange(last.at)) return false
  // GitHub shows a renamed label's new name in old events, so "bug" could be made to read "skip-e2e".
  const renamed = factsOf(ledger.facts, 'label').some(
    (fact) => fact.id === last.labelId && !matchesLabel([label], fact.label),
  )
  return !renamed && trust.lifts(last)
}
