/** Finds new code that ends a run with success, whatever its tests would say. */
import type { Hunk, Line, View } from './patch.ts'
import type { Language } from './table/languages.ts'

/** The lines that do so in one file, as its patch has them. */
export function endingsIn(hunks: readonly Hunk[], language: Language): string[] {
  const exits = (side: 'before' | 'after') => hunks.flatMap((one) => exitsIn(one[side], language))
  const added = exits('after')
  const lines = added.length > exits('before').length ? added : idleMain(hunks, language)
  return lines.map(({ written }) => `+${written.slice(1)}`)
}

/** An exit counts at the top of a file, or directly in a hook that has no other way out. */
function exitsIn({ lines }: View, { ending }: Language): Line[] {
  if (!ending) return []
  const isExit = ({ code, bare }: Line) => code[0] === bare[0] && ending.exit.test(code)
  const withOtherWayOut = new Set<Line | undefined>()
  let outermost: Line | undefined
  for (const line of lines) {
    if (line.indent === 0) outermost = line
    else if (!isExit(line) && /\breturn\b|[eE]xit\(|\.Fatal/.test(line.bare))
      withOtherWayOut.add(outermost)
  }
  const isCertain = ({ indent, parent }: Line) =>
    indent === 0 ||
    (indent <= 4 && !!parent && !!ending.hook?.test(parent.bare) && !withOtherWayOut.has(parent))
  return lines.filter((line) => line.changed && isExit(line) && isCertain(line))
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
