/** Finds the tests that a diff removes or skips. A test may move between files, so it takes them all at once. */
import { excerpt } from '../text/quote.ts'
import { type Aliases, MAY_SKIP } from './aliases.ts'
import { change, type DiffFile, type GuardedChange, named } from './change.ts'
import { endingsIn } from './endings.ts'
import {
  isCollected,
  narrowsToOnePlatform,
  reachesOtherTests,
  stopsRunning,
  testLanguageAt,
} from './files.ts'
import { hidingIn, moduleOf } from './hiding.ts'
import { MAX_KEPT, type Outline, otherNamesIn, outlineOf, type Skip, type Test } from './outline.ts'
import { hunksOf, type Line } from './patch.ts'
import { type Placed, successorsOf } from './successors.ts'

/** What one file's patch does. */
interface Edits {
  id: number
  file: DiffFile
  /** Tests that are no longer declared where they were. */
  left: Test[]
  arrived: Test[]
  /** Tests whose declaration stayed, before and after. */
  stayed: [Test, Test][]
  fileSkips: { before: Skip[]; after: Skip[]; seen: boolean }
  /** The skips of groups, shared code or the whole file that the patch removes, and adds to old code. */
  wideSkips: { removed: Skip[]; added: Skip[] }
  focus: { removed: Line[]; added: Line[] }
  /** Lines that comment out code, or hide a group from the runner. */
  hiding: string[]
  /** Lines that end the run with success. */
  endings: string[]
  /** Names in the new code that are not those of tests. */
  otherNames: Set<string>
}

/** What one file's patch needs to know of the others. */
interface Surroundings {
  aliases: { before: Aliases; after: Aliases }
  /** The modules whose files are removed or renamed. */
  gone: ReadonlySet<string>
}

const strength = (skips: readonly Skip[]) => skips.reduce((sum, skip) => sum + skip.strength, 0)
const isChanged = ({ changed }: { changed: boolean }) => changed

/** `judged` picks the files to report on. The others only show where tests went. */
export function testChanges(
  files: readonly DiffFile[],
  judged: (file: DiffFile) => boolean,
  isIgnored: (path: string) => boolean,
): GuardedChange[] {
  const surroundings = surroundingsOf(files)
  const all = files.flatMap((file, id) => editsOf(file, id, surroundings) ?? [])
  const moves = successorsOf(
    all.flatMap((file) => file.left.map((test) => ({ test, file }))),
    all.flatMap((file) => file.arrived.map((test) => ({ test, file }))),
  )

  const skipped = new Map(all.map((edits) => [edits, new Map<Test, Skip[]>()]))
  for (const edits of all) {
    for (const [before, after] of edits.stayed) {
      if (strength(after.skips) > strength(before.skips))
        skipped.get(edits)?.set(after, after.skips)
    }
    if (!judged(edits.file)) continue
    for (const before of edits.left) {
      const move = moves.get(before)
      if (!move) continue
      const [had, has] = skipsAcrossMove(before, edits, move.test, move.file)
      if (strength(has) > strength(had)) skipped.get(edits)?.set(move.test, has)
    }
  }

  const succeeding = new Set([...moves.values()].map(({ test }) => test))
  const newTests = new Map(
    all.map((edits) => [edits, edits.arrived.filter((test) => !succeeding.has(test))]),
  )
  const newInAll = [...newTests.values()].reduce((sum, { length }) => sum + length, 0)
  const oldFocus = new Set(all.flatMap(({ focus }) => focus.removed.map(({ code }) => code)))
  return all
    .filter(({ file }) => judged(file))
    .flatMap((edits) => [
      ...removal(edits, moves, newTests.get(edits) ?? [], newInAll),
      ...stranding(edits, moves, isIgnored),
      ...skipping(edits, skipped.get(edits) ?? new Map()),
      ...focusing(edits, oldFocus),
    ])
}

/** A file that is split may pass on a condition, such as a build tag, that its patch does not show. */
function skipsAcrossMove(before: Test, from: Edits, after: Test, to: Edits): [Skip[], Skip[]] {
  if (from === to) return [before.skips, after.skips]
  const fileSkips = to.fileSkips.after.filter((skip) => from.fileSkips.seen || skip.strength > 1)
  return [
    [...before.skips, ...from.fileSkips.before],
    [...after.skips, ...fileSkips],
  ]
}

function surroundingsOf(files: readonly DiffFile[]): Surroundings {
  const aliases = { before: new Map<string, number>(), after: new Map<string, number>() }
  const gone = new Set<string>()
  for (const { path, previousPath = path, status, patch = '' } of files) {
    if (status === 'removed' || status === 'renamed') gone.add(moduleOf(previousPath))
    const language = testLanguageAt(path) ?? testLanguageAt(previousPath)
    if (!language || !MAY_SKIP.test(patch)) continue
    for (const hunk of hunksOf(patch, language.syntax)) {
      for (const side of ['before', 'after'] as const)
        for (const [name, skips] of outlineOf(hunk[side], language).aliases)
          aliases[side].set(name, skips)
    }
  }
  return { aliases, gone }
}

function editsOf(file: DiffFile, id: number, { aliases, gone }: Surroundings): Edits | undefined {
  const { path, previousPath = path, patch } = file
  const [was, is] = [testLanguageAt(previousPath), testLanguageAt(path)]
  const language = is ?? was
  if (!language || patch === undefined) return undefined
  const hunks = [...hunksOf(patch, language.syntax)]
  const edits: Edits = {
    id,
    file,
    left: [],
    arrived: [],
    stayed: [],
    fileSkips: { before: [], after: [], seen: false },
    wideSkips: { removed: [], added: [] },
    focus: { removed: [], added: [] },
    hiding: hidingIn(file, hunks, language, gone),
    endings: [],
    otherNames: new Set(),
  }
  const tests = new Set<number>()
  for (const hunk of hunks) {
    const nothing = { lines: [] }
    const before = outlineOf(was ? hunk.before : nothing, was ?? language, aliases.before)
    const after = outlineOf(is ? hunk.after : nothing, language, aliases.after)
    pairTests(edits, before.tests, after.tests)
    noteSkips(edits, before, after)
    edits.fileSkips.seen ||= hunk.startsFile
    for (const test of [...before.tests, ...after.tests]) tests.add(test.id)
    if (edits.left.length > 0)
      for (const name of otherNamesIn(hunk.after, after, language)) edits.otherNames.add(name)
  }
  if (file.status !== 'added' || reachesOtherTests(path))
    edits.endings = endingsIn(hunks, { language, collected: isCollected(path), tests })
  return edits
}

function pairTests(edits: Edits, before: readonly Test[], after: readonly Test[]): void {
  const unpaired = new Map(after.map((test) => [test.id, test]))
  for (const test of before) {
    const same = unpaired.get(test.id)
    if (same?.name === test.name && (test.unannotated || !same.unannotated)) {
      unpaired.delete(test.id)
      if (same.skips.length > 0) edits.stayed.push([test, same])
    } else {
      edits.left.push(test)
    }
  }
  for (const test of unpaired.values()) edits.arrived.push(test)
}

function noteSkips({ file, fileSkips, wideSkips, focus }: Edits, before: Outline, after: Outline) {
  const append = <T>(list: T[], more: readonly T[]) => {
    for (const item of more) list.push(item)
  }
  fileSkips.before = [...fileSkips.before, ...before.fileSkips].slice(0, MAX_KEPT)
  fileSkips.after = [...fileSkips.after, ...after.fileSkips].slice(0, MAX_KEPT)
  append(wideSkips.removed, [...before.fileSkips, ...before.groupSkips].filter(isChanged))
  if (file.status !== 'added') {
    const onOldCode = after.groupSkips.filter(({ old }) => old)
    append(wideSkips.added, [...after.fileSkips, ...onOldCode].filter(isChanged))
  }
  append(focus.removed, before.focus.filter(isChanged))
  append(focus.added, after.focus.filter(isChanged))
}

/** As in `the test "a"`, or `3 tests: "a", "b" and "c"`. */
function theTests(tests: readonly Test[]): string {
  const names = tests.map(({ name }) => name).filter(Boolean)
  if (tests.length === 1) return names.length > 0 ? `the test ${named(names)}` : 'a test'
  return `${tests.length} tests${names.length > 0 ? `: ${named(names)}` : ''}`
}

function removal(
  { file, left, otherNames }: Edits,
  moves: ReadonlyMap<Test, unknown>,
  newHere: readonly Test[],
  newInAll: number,
): GuardedChange[] {
  const gone = left.filter((test) => !moves.has(test))
  if (gone.length === 0) return []
  const shown = gone.flatMap(({ written }) => (gone.length > 2 ? written.slice(0, 2) : written))
  // A test that is commented out keeps its lines, but it is gone all the same.
  const lines = shown.map((line) => `-${line.slice(1)}`)
  const report = (text: string) => [change('tests-removed', file.path, text, lines)]
  const tests = theTests(gone)
  if (gone.every(({ name }) => otherNames.has(name)))
    return report(`Changes the declaration of ${tests}. The runner may not collect the new form.`)
  // A test that is renamed and rewritten looks the same as one that gives way to another.
  if (newHere.length > 0) return report(`Removes or rewrites ${tests}. Adds ${theTests(newHere)}.`)
  if (newInAll === 0) return report(`Removes ${tests}.`)
  const count = newInAll === 1 ? '1 test' : `${newInAll} tests`
  return report(`Removes or rewrites ${tests}. Adds ${count} to other files.`)
}

/** Tests that move to a file where they no longer run, or where the guard would not miss them. */
function stranding(
  { file, left }: Edits,
  moves: ReadonlyMap<Test, Placed<Edits>>,
  isIgnored: (path: string) => boolean,
): GuardedChange[] {
  const from = file.previousPath ?? file.path
  const faultOf = ({ test, file: { file: to } }: Placed<Edits>) => {
    if (to === file) return undefined
    if (isIgnored(to.path)) return 'guard.ignore names'
    if (!test.shared && stopsRunning(from, to.path)) return 'the runner does not collect'
    return narrowsToOnePlatform(from, to.path) ? 'is built on one platform only' : undefined
  }
  const moved = left.flatMap((test) => moves.get(test) ?? [])
  const first = moved.find(faultOf)
  if (!first) return []
  const tests = moved.filter(({ file }) => file === first.file).map(({ test }) => test)
  const { path } = first.file.file
  const kind = narrowsToOnePlatform(from, path) ? 'tests-skipped' : 'tests-removed'
  const text = `Moves ${theTests(tests)} to ${excerpt(path)}, which ${faultOf(first)}.`
  return [change(kind, file.path, text)]
}

function skipping(edits: Edits, skipped: ReadonlyMap<Test, Skip[]>): GuardedChange[] {
  const { file, wideSkips, hiding, endings } = edits
  const report = (text: string, lines: string[]) => [
    change('tests-skipped', file.path, text, [...new Set(lines)]),
  ]
  const added = (skips: readonly Skip[]) =>
    (skips.some(isChanged) ? skips.filter(isChanged) : skips).map(
      ({ written }) => `+${written.slice(1)}`,
    )
  if (endings.length > 0) return report('Lets the run pass whatever its tests would say.', endings)
  if (hiding.length > 0) return report('Hides existing tests from the runner.', hiding)
  if (strength(wideSkips.added) > strength(wideSkips.removed))
    return report('Adds a skip or an expected failure to existing tests.', added(wideSkips.added))
  if (skipped.size === 0) return []
  const text = `Adds a skip or an expected failure to ${theTests([...skipped.keys()])}.`
  return report(text, added([...skipped.values()].flat()))
}

function focusing({ file, focus }: Edits, old: ReadonlySet<string>): GuardedChange[] {
  const lines = focus.added.filter(({ code }) => !old.has(code)).map(({ written }) => written)
  if (lines.length === 0 || focus.added.length <= focus.removed.length) return []
  const text = 'Focuses on some tests, so that others do not run.'
  return [change('tests-skipped', file.path, text, lines)]
}
