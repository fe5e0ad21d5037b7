/** Finds the tests in one view of a hunk, and what skips or focuses them. */
import { type Aliases, aliasIn, helperIn, useIn } from './aliases.ts'
import type { Line, View } from './patch.ts'
import { ALWAYS, CONDITIONAL, DEAD_BLOCK, type Language, SHARED_BLOCK } from './table/languages.ts'

export interface Test {
  id: number
  /** Whether its declaration is a changed line. */
  changed: boolean
  /** Empty if it has none, or the hunk ends before it. */
  name: string
  /** Only an older runner would collect it. */
  unannotated: boolean
  /** It is in a class or a function, which another file may use. */
  shared: boolean
  /** The lines of its body that the hunk shows, without what a formatter changes. */
  body: string[]
  /** The id of the first line of its body that the patch leaves as it is. */
  anchor?: number
  /** Its body goes on, unchanged, past the end of the hunk. */
  goesOn?: boolean
  /** Its first lines, as the patch has them. */
  written: string[]
  /** Its own skips, and those of the groups that it is in. */
  skips: Skip[]
}

export interface Skip {
  written: string
  changed: boolean
  /** 2 if it always skips, and 1 if that depends on something. */
  strength: number
}

export interface Outline {
  tests: Test[]
  /** Skips of the whole file. */
  fileSkips: Skip[]
  /** Skips of a group or of shared code. They are `old` if that holds code which the patch leaves. */
  groupSkips: (Skip & { old: boolean })[]
  focus: Line[]
  /** The names that its changed lines give to a skip. */
  aliases: Map<string, number>
}

/** Bounds what is kept for one test. A test with more skips than this is skipped enough. */
export const MAX_KEPT = 8

export function outlineOf(
  { lines }: View,
  language: Language,
  aliases: Aliases = new Map(),
): Outline {
  const { subjects, testOf, tests } = findTests(lines, language)
  const outline: Outline = {
    tests: [...tests.values()],
    fileSkips: [],
    groupSkips: [],
    focus: [],
    aliases: new Map(),
  }
  const holdsOld = blocksWithUnchangedCode(lines)
  const scopes = new Map<Line | undefined, Line | undefined>()
  const skipsOf = new Map<Line | undefined, Skip[]>()

  for (const [index, line] of lines.entries()) {
    const scope = scopes.get(line.parent)
    scopes.set(line, opensScope(line, language) ? line : scope)
    const subject = subjects.get(line) ?? line
    const test = testOf.get(subject)
    const name = tests.get(line)?.name
    const { prefixes } = language
    if (language.focus?.test(line.bare) || (prefixes && name?.startsWith(prefixes.focus)))
      outline.focus.push(line)

    const alias = line.changed && aliasIn(line, language)
    if (alias) outline.aliases.set(alias, strengthOf(line, false))
    const use = useIn(line, language, aliases)

    const isDead = (!!test || !language.inline) && DEAD_BLOCK.test(line.bare)
    const skipsBlock = isDead || use?.annotates || language.skipsBlock.test(line.bare)
    const skipsTest =
      test &&
      ((tests.has(subject) && language.skipsTest?.test(line.bare)) ||
        (line.parent?.bare.endsWith('", {') &&
          tests.has(line.parent) &&
          language.skipOption?.test(line.bare)) ||
        (prefixes && name?.startsWith(prefixes.skip)) ||
        returnsEarly(lines, index, tests))
    const skipsAround = (use && !use.annotates) || language.skipsAround?.test(line.bare)
    if (!skipsBlock && !skipsTest && !skipsAround) continue

    const skip = {
      written: line.written,
      changed: line.changed,
      strength: Math.min(use?.strength ?? 2, strengthOf(line, isDead)),
    }
    const owner = skipsAround ? scope : subject
    if (test) {
      if (test.skips.length < MAX_KEPT) test.skips.push(skip)
    } else if (owner) {
      const helper = owner.changed && helperIn(owner, language)
      // A helper may return before a skip that is not its first statement.
      if (helper) outline.aliases.set(helper, line.id - owner.id <= 2 ? skip.strength : 1)
      const next = lines[index + 1]
      const wraps = isDead && next?.changed === false
      const cutOff = skipsBlock && owner === lines.at(-1) && !/[)};]$/.test(owner.bare)
      outline.groupSkips.push({ ...skip, old: holdsOld.has(owner) || wraps || cutOff })
      skipsOf.set(owner, [...(skipsOf.get(owner) ?? []), skip].slice(0, MAX_KEPT))
    } else {
      outline.fileSkips.push(skip)
    }
  }

  for (const line of lines) {
    const inherited = skipsOf.get(line.parent)
    if (!inherited) continue
    tests.get(line)?.skips.push(...inherited)
    skipsOf.set(line, [...inherited, ...(skipsOf.get(line) ?? [])].slice(0, MAX_KEPT))
  }
  return outline
}

function findTests(lines: readonly Line[], language: Language) {
  /** The declaration that each annotation describes. */
  const subjects = new Map<Line, Line>()
  /** By the line that declares each. */
  const tests = new Map<Line, Test>()
  /** The innermost test that each line is part of. */
  const testOf = new Map<Line | undefined, Test>()
  const shared = new Set<Line | undefined>()
  let annotations: Line[] = []

  const declare = (line: Line, name: string, annotated: boolean, rest = '') => {
    const test: Test = {
      id: line.id,
      changed: line.changed,
      name: unquoted(name),
      unannotated: !annotated && !!language.annotationNeeded,
      shared: shared.has(line.parent),
      body: /(?:[{:(,]|\bdo)$/.test(rest) ? [] : [essence(rest)].filter(Boolean),
      written: [...annotations.slice(0, 2), line].map(({ written }) => written),
      skips: [],
    }
    tests.set(line, test)
    testOf.set(line, test)
  }
  const annotatedAs = (pattern: RegExp | undefined, ...more: Line[]) =>
    [...annotations, ...more].some(({ bare }) => pattern?.test(bare))

  for (const [index, line] of lines.entries()) {
    if (shared.has(line.parent) || SHARED_BLOCK.test(line.bare)) shared.add(line)
    const [first] = annotations
    const continues = first && (line.indent > first.indent || /^[)\]}]/.test(line.bare))
    const annotates = language.annotation?.test(line.bare)
    const declares = language.function.test(line.bare) || language.group?.test(line.bare)
    if ((continues || annotates) && !declares) {
      // A parameter's annotation is inside a test, which goes on after it.
      const around = testOf.get(line.parent)
      if (around) testOf.set(line, around)
      annotations.push(line)
      continue
    }
    const outer = testOf.get(line.parent)
    if (outer) {
      testOf.set(line, outer)
      const words = language.docstrings && /^["·]+$/.test(line.bare) ? '' : essence(line.code)
      if (words) outer.body.push(words)
      if (words && !line.changed) outer.anchor ??= line.id
      outer.goesOn = index === lines.length - 1 && !line.changed && words !== ''
      if (outer.written.length < MAX_KEPT) outer.written.push(line.written)
    }
    if (annotatedAs(language.testAnnotation, ...(annotates ? [line] : []))) {
      const found = nameIn(line, [language.function])
      if (!language.group?.test(line.bare)) declare(line, found?.name ?? '', true, found?.rest)
    } else if ((!outer || language.subtests) && !annotatedAs(language.otherAnnotation)) {
      const found = nameIn(withName(line, lines[index + 1]), language.tests)
      const isNested = language.ignoresNested && language.function.test(line.parent?.bare ?? '')
      if (found && !isNested) declare(line, found.name, false, found.rest)
    }
    for (const annotation of annotations) subjects.set(annotation, line)
    annotations = []
  }
  // The hunk ends between a test's annotation and its name.
  const last = annotations.at(-1)
  if (last && annotatedAs(language.testAnnotation)) declare(last, '', true)
  for (const annotation of annotations) subjects.set(annotation, last ?? annotation)
  return { subjects, testOf, tests }
}

/** The names of the functions that a view declares, and the first string of each changed line, leaving out its tests. */
export function otherNamesIn({ lines }: View, { tests }: Outline, language: Language): string[] {
  const declared = new Set(tests.map(({ id }) => id))
  return lines.flatMap((line) => {
    if (declared.has(line.id)) return []
    const patterns = [language.function, ...(line.changed ? [/(?<name>"·+")/d] : [])]
    return unquoted(nameIn(line, patterns)?.name ?? '') || []
  })
}

const unquoted = (name: string) => name.replace(/^["'`]|["'`]$/g, '')

/** A formatter may move a long name to the line after `test(`. */
function withName(line: Line, next: Line | undefined): Pick<Line, 'code' | 'bare'> {
  if (!next || !line.bare.endsWith('(')) return line
  return { code: line.code + next.code, bare: line.bare + next.bare }
}

function nameIn({ code, bare }: Pick<Line, 'code' | 'bare'>, patterns: readonly RegExp[]) {
  for (const pattern of patterns) {
    const [start, end] = pattern.exec(bare)?.indices?.groups?.name ?? []
    if (start !== undefined) return { name: code.slice(start, end), rest: code.slice(end) }
  }
  return undefined
}

/** A line without spaces, quotes, brackets and separators. It is empty if the line only ends a block. */
function essence(code: string): string {
  return code === 'end' ? '' : code.replace(/[ "'`,;(){}[\]]/g, '')
}

function blocksWithUnchangedCode(lines: readonly Line[]): Set<Line> {
  const blocks = new Set<Line>()
  for (const line of lines) {
    if (line.changed || essence(line.code) === '') continue
    for (let at: Line | undefined = line; at && !blocks.has(at); at = at.parent) blocks.add(at)
  }
  return blocks
}

/** A skip in a group or a function reaches no further. One in a hook reaches all that the hook serves. */
function opensScope({ bare }: Line, language: Language): boolean {
  if (language.group?.test(bare)) return true
  return language.function.test(bare) && !language.hook?.test(bare)
}

/** Whether the line is a `return` that leaves the rest of its test unreached, or is all that its first `if` does. */
function returnsEarly(lines: readonly Line[], index: number, tests: Map<Line, Test>): boolean {
  const [line, next] = [lines[index] as Line, lines[index + 1]]
  const isFirst = (at: number) => {
    const above = lines[at - 1]?.bare === '{' ? lines[at - 2] : lines[at - 1]
    return !!above && tests.has(above) && (lines[at] as Line).indent > above.indent
  }
  if (/^return(?: Ok\(\(\)\))?;?$/.test(line.bare)) {
    const opener = lines[index - 1]
    if (opener && opener === line.parent && /^if\b/.test(opener.bare)) return isFirst(index - 1)
    return next?.indent === line.indent && !/^(?:case|default)\b/.test(next.bare)
  }
  return (
    /^if\b.*[ :]return;?(?: \})?$|^(?:return|next) (?:if|unless) /.test(line.bare) && isFirst(index)
  )
}

function strengthOf({ bare, parent }: Line, isDead: boolean): number {
  if (isDead || ALWAYS.test(bare)) return 2
  return CONDITIONAL.test(bare) || /^(?:if|unless|except)\b/.test(parent?.bare ?? '') ? 1 : 2
}
