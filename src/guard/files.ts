/** Tells from a path what a file is to the guard. */
import { memoize } from '../util/memoize.ts'
import { LANGUAGES, type Language } from './table/languages.ts'
import {
  BESIDE_CI,
  CI,
  FIXTURE_FOLDERS,
  INSTRUCTIONS,
  OVERRIDES,
  SETTINGS,
  TEST_HELPERS,
  UNUSED_FOLDERS,
} from './table/paths.ts'
import { MANIFESTS, type Manifest, SCRIPTS, type Script } from './table/settings.ts'

const isData = (path: string) => UNUSED_FOLDERS.test(path) || FIXTURE_FOLDERS.test(path)

/** The kind of a file in which every change counts. */
export function wholeFileKind(path: string): 'instructions' | 'ci' | 'settings' | undefined {
  if (INSTRUCTIONS.test(path)) return 'instructions'
  if (CI.test(path) && !BESIDE_CI.test(path) && !UNUSED_FOLDERS.test(path)) return 'ci'
  // `vitest.config.test.ts` is a test.
  const isSettings =
    SETTINGS.test(path) && !isData(path) && collected(path) < COLLECTED.inAnotherCase
  return isSettings ? 'settings' : undefined
}

/** What a file is, if a tool would obey it in place of another. */
export function overrideAt(path: string, isNew: boolean): string | undefined {
  const override = OVERRIDES.find(({ files }) => files.test(path))
  return override?.onlyNew && (!isNew || isData(path)) ? undefined : override?.what
}

export function manifestAt(path: string): Manifest | undefined {
  return isData(path) ? undefined : MANIFESTS.find(({ files }) => files.test(path))
}

export function scriptAt(path: string): Script | undefined {
  return isData(path) ? undefined : SCRIPTS.find(({ files }) => files.test(path))
}

const anyCase = memoize(50, (source) => new RegExp(source, 'is'))
const languageOf = (path: string) =>
  LANGUAGES.get(path.slice(path.lastIndexOf('.') + 1).toLowerCase())

/** How surely a runner collects a file. */
const COLLECTED = { no: 0, perhaps: 1, inAnotherCase: 2, yes: 3 } as const

function collected(path: string): number {
  const language = languageOf(path)
  if (!language || UNUSED_FOLDERS.test(path) || language.passedOver?.test(path)) return COLLECTED.no
  const stem = path.slice(0, path.lastIndexOf('.'))
  if (language.testFiles.test(stem) && LANGUAGES.has(path.slice(stem.length + 1)))
    return COLLECTED.yes
  if (anyCase(language.testFiles.source).test(stem)) return COLLECTED.inAnotherCase
  const perhaps = anyCase(language.otherFiles.source).test(stem) && !FIXTURE_FOLDERS.test(path)
  return perhaps ? COLLECTED.perhaps : COLLECTED.no
}

/** The language of a file that may hold tests. */
export function testLanguageAt(path: string): Language | undefined {
  return collected(path) === COLLECTED.no ? undefined : languageOf(path)
}

export const isCollected = (path: string) => collected(path) > COLLECTED.perhaps

/** Whether a new file could stop the tests of other files, by a focus or an exit. */
export function reachesOtherTests(path: string): boolean {
  const { focusIsGlobal, ending, testAnnotation } = testLanguageAt(path) ?? {}
  if (focusIsGlobal) return true
  return !!ending && !ending.ownProgram?.test(path) && (isCollected(path) || !!testAnnotation)
}

/** Leaves out a source file, which may hold tests or not. */
export const isForTests = (path: string) =>
  languageOf(path)?.inline ? isCollected(path) : !!testLanguageAt(path)

/** Whether a runner that collected the file under its old name passes over the new one. */
export function stopsRunning(from: string, to: string): boolean {
  const language = languageOf(from)
  if (collected(from) <= collected(to)) return false
  if (collected(from) > COLLECTED.perhaps) return !(language?.inline && testLanguageAt(to))
  return !language?.inline && !(TEST_HELPERS.test(from) && languageOf(to))
}

export function narrowsToOnePlatform(from: string, to: string): boolean {
  const pattern = testLanguageAt(from)?.onePlatform
  return !!pattern && pattern.test(to) && !pattern.test(from)
}
