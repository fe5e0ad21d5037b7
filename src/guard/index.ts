/** Finds the changes by which a pull request alters what judges it. */
import { matchesPath } from '../policy/index.ts'
import { change, type DiffFile, type GuardedChange, type ListedFile, named } from './change.ts'

export {
  type DiffFile,
  GUARD_KINDS,
  type GuardedChange,
  type GuardKind,
  type ListedFile,
} from './change.ts'

const FILES = [
  ['instructions', ['**/{AGENTS.md,CLAUDE.md,CODEOWNERS,.coderabbit.yaml}', '**/.claude/**']],
  ['ci', ['.github/{workflows,actions}/**']],
  ['settings', ['**/{jest,vitest}.config.*', '**/{pytest.ini,.coveragerc,codecov.yml}']],
] as const
const isTest = (path: string) => /\.(?:test|spec)\.[cm]?[jt]sx?$/i.test(path)
const isManifest = (path: string) => /(?:^|\/)package\.json$/i.test(path)

/** What must be read of a file, beyond its name. */
export function needs(file: ListedFile): 'nothing' | 'patch' | 'texts' {
  if (isManifest(file.path)) return 'texts'
  return file.status !== 'added' && isTest(file.previousPath ?? file.path) ? 'patch' : 'nothing'
}

export function guardedChanges(
  files: readonly DiffFile[],
  settings: { paths: readonly string[]; ignore: readonly string[] },
): GuardedChange[] {
  const linesOf = (file: DiffFile, sign: RegExp) =>
    (file.patch ?? '').split('\n').filter((line) => sign.test(line))
  const names = (lines: string[]) =>
    lines.flatMap((line) => /\b(?:it|test)(?:\.\w+)?\(['"](.*?)['"]/.exec(line)?.[1] ?? [])
  const added = new Set(files.flatMap((file) => names(linesOf(file, /^\+/))))
  return files.flatMap((file) => {
    const { path } = file
    if (matchesPath(settings.ignore, path)) return []
    const lines = linesOf(file, /^[+-]/)
    for (const [kind, globs] of [...FILES, ['paths', settings.paths] as const]) {
      if (matchesPath(globs, path)) return [change(kind, path, 'Changes this file.', lines)]
    }
    if (needs(file) === 'texts') {
      try {
        const scripts = (text?: string) => JSON.stringify(JSON.parse(text ?? '').scripts)
        if (scripts(file.before) === scripts(file.after)) return []
        return [change('settings', path, 'Changes "scripts".', lines)]
      } catch {
        return [change('settings', path, 'Could not be judged, because it does not parse.')]
      }
    }
    if (needs(file) === 'nothing') return []
    if (file.patch === undefined)
      return [change('tests-removed', path, 'Could not be judged, because its diff is withheld.')]
    const gone = names(linesOf(file, /^-/)).filter((name) => !added.has(name))
    if (gone.length > 0) return [change('tests-removed', path, `Removes ${named(gone)}.`, lines)]
    const skips = linesOf(file, /^\+.*\.(?:skip|only)\(/)
    return skips.length > 0 ? [change('tests-skipped', path, 'Skips tests.', skips)] : []
  })
}
