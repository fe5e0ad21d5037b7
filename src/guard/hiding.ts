/** Finds the lines that hide existing tests from the runner, and leave the tests themselves as they are. */
import type { DiffFile } from './change.ts'
import { isCollected } from './files.ts'
import type { Hunk, Line } from './patch.ts'
import type { Language } from './table/languages.ts'
import { TEST_HELPERS } from './table/paths.ts'

/** `gone` has the names of the modules whose files the diff removes or renames. */
export function hidingIn(
  { path, status }: DiffFile,
  hunks: readonly Hunk[],
  language: Language,
  gone: ReadonlySet<string>,
): string[] {
  const lost = status === 'modified' && isCollected(path) ? lostModules(hunks, language, gone) : []
  return [
    ...hunks.flatMap((hunk) => commentedOrRenamed(hunk, language)),
    ...[...uncalledWrappers(hunks, language), ...lost].map(({ written }) => written),
  ]
}

/** As in `cart`, for `cart.rs` and `cart/mod.rs`. */
export const moduleOf = (path: string) =>
  path
    .replace(/(?:\/mod)?\.\w+$/, '')
    .split('/')
    .at(-1) ?? ''

/** A comment that opens above old code, or a group that gets a form which the runner passes over. */
function commentedOrRenamed({ before, after }: Hunk, language: Language): string[] {
  const { unclosed } = after
  const opensAlone = language.syntax.blocks.some(
    ({ open, comment }) => (comment && unclosed?.bare === '') || unclosed?.code === open,
  )
  if (unclosed?.changed && opensAlone && !before.unclosed) {
    // The comment must take in code. Otherwise the patch only rewords the first line of an old comment.
    const taken = before.lines.filter(({ id, changed }) => id > unclosed.id && !changed)
    if (taken.some(({ bare }) => !language.inline || /\btests?\b/.test(bare)))
      return [unclosed.written]
  }

  for (const [was, is] of language.uncollects ?? []) {
    const removed = before.lines.find((line) => line.changed && was.test(line.bare))
    if (!removed || after.lines.some((line) => line.changed && was.test(line.bare))) continue
    const added = after.lines.find((line) => line.changed && is.test(line.bare))
    if (added && Math.abs(added.id - removed.id) <= 2) return [removed.written, added.written]
  }
  return []
}

/** New functions that take in an old test or group, and that nothing calls. */
function uncalledWrappers(hunks: readonly Hunk[], language: Language): Line[] {
  const { localFunction, tests, group } = language
  if (!localFunction) return []
  const wrappers = hunks.flatMap(({ before, after }) => {
    const old = new Set(before.lines.map(({ code }) => code))
    return after.lines.flatMap((line, index) => {
      const opener = line.parent?.changed ? line.parent : after.lines[index - 1]
      const name =
        opener?.changed && old.has(line.code) && localFunction.exec(opener.bare)?.groups?.name
      const isTest = () => group?.test(line.bare) || tests.some((test) => test.test(line.bare))
      return name && isTest() ? { opener, name } : []
    })
  })
  if (wrappers.length === 0) return []
  const uses = new Map<string, number>()
  for (const { before, after } of hunks) {
    for (const { bare } of [...before.lines, ...after.lines])
      for (const word of bare.split(/\W+/)) uses.set(word, (uses.get(word) ?? 0) + 1)
  }
  return wrappers.filter(({ name }) => uses.get(name) === 1).map(({ opener }) => opener)
}

/** Lines that compiled a file of tests which is still there. */
function lostModules(
  hunks: readonly Hunk[],
  { includes }: Language,
  gone: ReadonlySet<string>,
): Line[] {
  if (!includes) return []
  const nameOf = ({ bare }: Line) => includes.exec(bare)?.groups?.name
  const kept = new Set(hunks.flatMap(({ after }) => after.lines.map(nameOf)))
  return hunks
    .flatMap(({ before }) => before.lines)
    .filter((line) => {
      const name = nameOf(line)
      return name && !kept.has(name) && !gone.has(name) && !TEST_HELPERS.test(name)
    })
}
