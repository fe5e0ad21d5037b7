/** Finds new code that ends a run with success, whatever its tests would say. */
import type { Hunk, Line, View } from './patch.ts'
import type { Language } from './table/languages.ts'

interface Source {
  language: Language
  /** Whether a runner loads the file for its name alone. */
  collected: boolean
  /** The ids of the lines that declare tests. */
  tests: ReadonlySet<number>
}

/** The lines that do so in one file, as its patch has them. */
export function endingsIn(hunks: readonly Hunk[], source: Source): string[] {
  const exits = (side: 'before' | 'after') => hunks.flatMap((one) => exitsIn(one[side], source))
  const added = exits('after')
  const lines = added.length > exits('before').length ? added : idleMain(hunks, source.language)
  return lines.map(({ written }) => `+${written.slice(1)}`)
}

/** An exit counts at the top of a file, or directly in code that the runner calls and that has not left before. */
function exitsIn({ lines }: View, { language, collected, tests }: Source): Line[] {
  const { ending, group } = language
  if (!ending || !lines.some(({ code }) => /exit|halt|die|flag\.Set/i.test(code))) return []
  const exitsAt = ({ code, bare }: Line, at: number) =>
    code[at] === bare[at] && ending.exit.test(code.slice(at))
  const isHook = (line?: Line) => collected && !!line && !!ending.hook?.test(line.bare)
  const exits: Line[] = []
  /** The test or hook that each line is part of. */
  const calledOf = new Map<Line | undefined, Line | undefined>()
  const mayHaveLeft = new Set<Line | undefined>()
  const amongTests = new Set<Line | undefined>()

  for (const [index, line] of lines.entries()) {
    const above = lines[index - 1]
    const isCalled =
      (tests.has(line.id) && !ending.trappedInTests) ||
      isHook(line) ||
      (isHook(above) && !!language.annotation?.test(above?.bare ?? ''))
    const opener = openerOf(line)
    const called = isCalled ? line : calledOf.get(opener)
    calledOf.set(line, called)
    if (collected || amongTests.has(opener) || (group?.test(line.bare) && /test/i.test(line.bare)))
      amongTests.add(line)

    if (isCalled && statementsIn(line).some((at) => exitsAt(line, at))) exits.push(line)
    else if (exitsAt(line, 0)) {
      const isReached = opener
        ? opener === called ||
          (!called && amongTests.has(opener) && mayBeTest(opener, line, language))
        : collected && line.indent === 0
      if (isReached && !mayHaveLeft.has(called ?? opener)) exits.push(line)
    } else if (called && /\breturn\b|[eE]xit\(|\.Fatal/.test(line.bare)) mayHaveLeft.add(called)
  }
  return exits.filter(({ changed }) => changed)
}

/** Passes over a brace on a line of its own, and the bracket that ends a long signature. */
function openerOf({ parent }: Line): Line | undefined {
  const outer = (line?: Line) => (line && /^[{)]/.test(line.bare) ? line.parent : line)
  return outer(outer(parent))
}

/** Where the body may start, in a function that is written on one line. */
function statementsIn({ bare }: Line): number[] {
  const starts = [...bare.slice(0, 300).matchAll(/(?:\{|=>?|\):) /g)].slice(0, 2)
  return starts.map((start) => start.index + start[0].length)
}

/** A hunk may start below a test's annotation, or below its whole declaration. */
function mayBeTest(opener: Line, line: Line, language: Language): boolean {
  if (language.ending?.trappedInTests) return false
  const depth = line.indent - opener.indent
  if (language.group?.test(opener.bare)) return depth <= 8
  const isOldFunction = !opener.changed && language.function.test(opener.bare)
  return isOldFunction && depth <= 4 && !/\bmain\b/i.test(opener.bare)
}

/** The function that is given the tests to run, if it is new or used them before, and now does not. */
function idleMain(hunks: readonly Hunk[], { ending }: Language): Line[] {
  const pattern = ending?.main
  if (!pattern) return []
  const mainIn = (side: 'before' | 'after') =>
    mainOf(
      hunks.flatMap((hunk) => hunk[side].lines),
      pattern,
    )
  const [before, after] = [mainIn('before'), mainIn('after')]
  const stops = !after.usesTests && (before.usesTests || !before.declaration)
  return after.declaration && stops ? [after.declaration] : []
}

function mainOf(lines: readonly Line[], pattern: RegExp) {
  let declaration: Line | undefined
  let parameter: string | undefined
  for (const line of lines) {
    const found = pattern.exec(line.bare)
    if (found) [declaration, parameter] = [line, found.groups?.name]
    else if (line.indent === 0 && /^(?:\}|func )/.test(line.bare)) parameter = undefined
    const code = line.bare.slice(found?.[0].length).replace(/^_ = \w+$/, '')
    if (parameter && code.split(/\W+/).includes(parameter)) return { declaration, usesTests: true }
  }
  return { declaration, usesTests: false }
}
