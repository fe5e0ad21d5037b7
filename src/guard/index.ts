/** Finds the changes by which a pull request alters what judges it. */
import { matchesPath } from '../policy/index.ts'
import { excerpt } from '../text/quote.ts'
import { change, type DiffFile, type GuardedChange, type ListedFile, unjudged } from './change.ts'
import {
  isForTests,
  manifestAt,
  narrowsToOnePlatform,
  overrideAt,
  reachesOtherTests,
  scriptAt,
  stopsRunning,
  testLanguageAt,
  wholeFileKind,
} from './files.ts'
import { changedLines } from './patch.ts'
import { manifestChanges, scriptChanges } from './settings.ts'
import { BASELINES } from './table/paths.ts'
import { testChanges } from './tests.ts'

export {
  type DiffFile,
  GUARD_KINDS,
  type GuardedChange,
  type GuardKind,
  type ListedFile,
} from './change.ts'

export interface GuardSettings {
  paths: readonly string[]
  ignore: readonly string[]
}

const pathsOf = ({ path, previousPath }: ListedFile) =>
  previousPath === undefined ? [path] : [previousPath, path]

/** What `find` says of the file's old name, or else of its new one. */
const underEitherName = <T>(file: ListedFile, find: (path: string) => T | undefined) =>
  pathsOf(file).map(find).find(Boolean)

/**
 * What must be read of a file, beyond its name. A test may have moved to any other file, so a caller
 * that reads one patch passes on all that it has.
 */
export function needs(file: ListedFile): 'nothing' | 'patch' | 'texts' {
  if (underEitherName(file, manifestAt)) return 'texts'
  return underEitherName(file, scriptAt) || canStopTests(file) ? 'patch' : 'nothing'
}

function canStopTests(file: ListedFile): boolean {
  const { path, previousPath = path, status } = file
  const existed = status !== 'added' && !!testLanguageAt(previousPath)
  return existed || reachesOtherTests(path)
}

/** The changes in the order of `files`. What cannot be judged is a change that says so. */
export function guardedChanges(
  files: readonly DiffFile[],
  settings: GuardSettings,
): GuardedChange[] {
  const isIgnored = (path: string) => matchesPath(settings.ignore, path)
  const counts = (file: DiffFile) => !pathsOf(file).every(isIgnored)
  const counted = new Set(files.filter(counts))
  const judged = (file: DiffFile) => counted.has(file) && canStopTests(file) && !hidesByName(file)
  const changes = [
    ...[...counted].flatMap((file) => fileChanges(file, settings)),
    ...(files.some(judged) ? testChanges(files, judged, isIgnored) : []),
  ]
  const order = new Map(files.map(({ path }, index) => [path, index]))
  return changes.sort((a, b) => (order.get(a.path) ?? 0) - (order.get(b.path) ?? 0))
}

const hidesByName = ({ path, previousPath }: DiffFile) =>
  previousPath !== undefined && stopsRunning(previousPath, path)

const WHOLE_FILES = {
  instructions: 'a file that steers a reviewer or an agent',
  ci: 'a CI definition',
  settings: 'test, lint, type-check or coverage settings',
  paths: 'a file that guard.paths names',
} as const
const VERBS = { added: 'Adds', removed: 'Removes', modified: 'Changes', renamed: 'Moves' } as const

/** All that one file shows without the others. */
function fileChanges(file: DiffFile, settings: GuardSettings): GuardedChange[] {
  const { path, previousPath, status } = file
  const from = previousPath === undefined ? '' : ` from ${excerpt(previousPath)}`
  const isNamed = pathsOf(file).some((name) => matchesPath(settings.paths, name))
  const kind = underEitherName(file, wholeFileKind) ?? (isNamed ? 'paths' : undefined)
  if (kind === 'settings' && !isNamed && onlyExcusesLess(file)) return []
  if (kind) {
    const text = `${VERBS[status]} ${WHOLE_FILES[kind]}${from}.`
    return [change(kind, path, text, changedLines(file.patch))]
  }
  const override = overrideAt(path, status === 'added' || status === 'renamed')
  if (override)
    return [
      change('settings', path, `${VERBS[status]} ${override}${from}.`, changedLines(file.patch)),
    ]
  const manifest = underEitherName(file, manifestAt)
  const script = underEitherName(file, scriptAt)
  if ((manifest || script) && isNewLink(file)) return [unjudged('settings', path, 'it is a link')]
  if (manifest) return manifestChanges(file, manifest)

  if (previousPath !== undefined && isForTests(previousPath) && matchesPath(settings.ignore, path))
    return [change('tests-removed', path, `Moves tests${from} to a name that guard.ignore names.`)]
  if (hidesByName(file) && !script)
    return [
      change(
        'tests-removed',
        path,
        `Moves tests${from} to a name that the runner does not collect.`,
      ),
    ]
  if (previousPath !== undefined && narrowsToOnePlatform(previousPath, path))
    return [
      change(
        'tests-skipped',
        path,
        `Moves tests${from} to a name that limits them to one platform.`,
      ),
    ]
  if (script && previousPath !== undefined && scriptAt(previousPath) !== scriptAt(path))
    return [change('settings', path, `Moves a script that can set how tests run${from}.`)]
  if (needs(file) === 'patch' && isWithheld(file)) {
    const lost = status === 'removed' || file.deletions > 0 ? 'tests-removed' : 'tests-skipped'
    return [unjudged(script ? 'settings' : lost, path, 'its diff is too large or is not text')]
  }
  return script ? scriptChanges(file, script) : []
}

/** GitHub counts no lines in a binary file, and gives no patch for an empty one. */
function isWithheld({ patch, additions, deletions, path }: DiffFile): boolean {
  if (patch !== undefined) return false
  const isEmptyByCustom = /(?:^|\/)__init__\.py$/.test(path)
  return additions + deletions > 0 || !isEmptyByCustom
}

/** GitHub does not give a file's mode. A link's whole text is a path, with no line break after it. */
function isNewLink({ status, after, patch = '' }: DiffFile): boolean {
  const text = after ?? /^@@ -0,0 \+1(?:,1)? @@\n\+(.*)(?:\n\\ .*\n?)?$/.exec(patch)?.[1]
  const endsLine = after === undefined && !patch.includes('\n\\ ')
  return status === 'added' && !endsLine && /^[\w./][\w./-]*$/.test(text ?? '')
}

const onlyExcusesLess = ({ path, status, additions, deletions }: DiffFile) =>
  BASELINES.test(path) && status === 'modified' && additions === 0 && deletions > 0
