/**
 * Reads a patch as two views of the code, before and after. A patch shows only parts of a file, which no
 * parser accepts. So this tells code from comments and strings, and takes the nesting from the indentation.
 */
import type { Block, Syntax } from './table/languages.ts'

export interface Line {
  /** Its place in the patch. An unchanged line has the same one in both views. */
  id: number
  changed: boolean
  /** As the patch has it, with its sign. */
  written: string
  indent: number
  /** Without indentation, comments and runs of spaces. */
  code: string
  /** As long as `code`, with each string blanked, as in `"···"`. */
  bare: string
  /** The line that opens the block that this one is in. */
  parent?: Line
}

export interface View {
  /** The lines that hold code. */
  lines: Line[]
  /** The line that opens a comment or string that is still open where the hunk ends. */
  unclosed?: Line
}

export interface Hunk {
  before: View
  after: View
  startsFile: boolean
}

type Row = Pick<Line, 'id' | 'changed' | 'written'>

const HEADER = /^@@ -(\d+)[^@]*@@ ?(.*)/s

export function changedLines(patch = ''): string[] {
  return patch.match(/^[+-].*/gm) ?? []
}

export function* hunksOf(patch: string, syntax: Syntax): Generator<Hunk> {
  let id = 0
  for (const text of patch.split(/\n(?=@@ -)/)) {
    const written = text.split('\n')
    const [, start = '1', heading = ''] = HEADER.exec(written[0] ?? '') ?? []
    const startsFile = Number(start) <= 1
    // Git ends the header with the last unindented line above the hunk, which often opens its block.
    const above = { id: id++, changed: false, written: ` ${heading}` }
    const rows = written
      .filter((line) => /^[ +-]/.test(line))
      .flatMap(splitAtOtherBreaks)
      .map((line) => ({ id: id++, changed: line[0] !== ' ', written: line }))
    const old = rows.filter((row) => row.written[0] !== '+')
    const open = startsFile ? undefined : blockAtStart(old, syntax)
    const current = rows.filter((row) => row.written[0] !== '-')
    yield {
      before: viewOf(above, old, syntax, open),
      after: viewOf(above, current, syntax, open),
      startsFile,
    }
  }
}

/** Git ends a line only at LF, but compilers end a comment at these too. */
function splitAtOtherBreaks(line: string): string[] {
  return line
    .slice(1)
    .split(/[\r\u2028\u2029]/)
    .filter((part) => part !== '')
    .map((part) => line[0] + part)
}

const squeezed = (row: Row) => row.written.slice(1).replace(/\s+/g, ' ').trim()

/** Guesses whether a hunk starts inside a comment or string, from the first delimiter in the old code. */
function blockAtStart(rows: readonly Row[], syntax: Syntax): Block | undefined {
  let previous = ''
  for (const text of rows.map(squeezed)) {
    for (const block of syntax.blocks) {
      const [opens, closes] = [text.indexOf(block.open), text.indexOf(block.close)]
      if (opens < 0 && closes < 0) continue
      if (block.open !== block.close) {
        const ends = text.endsWith(block.close) || text.startsWith(block.close)
        return opens < 0 && ends ? block : undefined
      }
      if (text.lastIndexOf(block.open) > opens) return undefined
      const lead = (text.slice(0, opens) || previous).slice(-20)
      const looksOpening =
        /[=(,:[+] ?\w{0,10}$|\breturn $/.test(lead) &&
        !/^[),;]/.test(text.slice(opens + block.close.length))
      const looksClosing = /^ ?(?:$|[),;.}\]+])/.test(text.slice(opens + block.close.length))
      return looksClosing && !looksOpening ? block : undefined
    }
    previous = text || previous
  }
  return undefined
}

function viewOf(above: Row, rows: readonly Row[], syntax: Syntax, start?: Block): View {
  const lines: Line[] = []
  const stack: Line[] = []
  const add = (line: Line) => {
    if (line.bare === '') return
    // A bracket that closes or continues a block is at that block's own indentation.
    const continues = /^[)\]{}]/.test(line.bare)
    const ends = ({ indent }: Line) =>
      indent > line.indent || (indent === line.indent && !continues)
    while (stack.length > 0 && ends(stack.at(-1) as Line)) stack.pop()
    line.parent = stack.at(-1)
    stack.push(line)
    lines.push(line)
  }
  const heading = scan(squeezed(above), syntax, undefined)
  add({ ...above, indent: 0, code: heading.code, bare: heading.bare })

  let open = start
  let unclosed: Line | undefined
  for (const row of rows) {
    const text = squeezed(row)
    const scanned = scan(text, syntax, open)
    const directive = syntax.directive?.exec(text)?.[1]
    const inString = open && !open.comment
    const line: Line = {
      id: row.id,
      changed: row.changed,
      written: row.written,
      indent: inString ? Number.POSITIVE_INFINITY : indentOf(row.written),
      code: directive ?? scanned.code,
      bare: directive ?? scanned.bare,
    }
    if (scanned.open !== open) unclosed = scanned.open && line
    open = scanned.open
    add(line)
  }
  return { lines, unclosed }
}

function indentOf(written: string): number {
  const space = /^.\ufeff?([ \t]*)/.exec(written)?.[1] ?? ''
  return space.replaceAll('\t', '    ').length
}

const tokenPatterns = new Map<Syntax, RegExp>()

/** Finds the next comment (group 1), start of a block (group 2) or string. */
function tokensOf(syntax: Syntax): RegExp {
  const known = tokenPatterns.get(syntax)
  if (known) return known
  const opens = syntax.blocks.map(({ open }) => open.replaceAll('*', '\\*')).join('|') || '(?!)'
  const pattern = new RegExp(`(${syntax.comment.source})|(${opens})|${syntax.string.source}`, 'g')
  tokenPatterns.set(syntax, pattern)
  return pattern
}

const blank = (length: number) => '·'.repeat(length)

/** Reads one line, which starts inside `open` if that is given. */
function scan(text: string, syntax: Syntax, start: Block | undefined) {
  const tokens = tokensOf(syntax)
  let [code, bare, at, open] = ['', '', 0, start]
  while (at < text.length) {
    if (open) {
      const closes = closingAt(text, open, at)
      const end = closes < 0 ? text.length : closes + open.close.length
      if (!open.comment) {
        code += text.slice(at, end)
        bare += closes < 0 ? blank(end - at) : `${blank(end - at - 1)}"`
      }
      if (closes >= 0) open = undefined
      at = end
      continue
    }
    tokens.lastIndex = at
    const token = tokens.exec(text)
    const plain = text.slice(at, token?.index)
    code += plain
    bare += plain
    if (!token || token[1]) break
    const [found] = token
    at = token.index + found.length
    open = syntax.blocks.find((block) => block.open === token[2])
    if (open?.comment) continue
    code += found
    bare +=
      open || found.length < 2 ? `"${blank(found.length - 1)}` : `"${blank(found.length - 2)}"`
  }
  // Only a removed comment leaves spaces to drop, so both lose the same ones.
  const lead = bare.length - bare.trimStart().length
  const tidy = (line: string) => line.slice(lead, bare.trimEnd().length).replace(/ {2,}/g, ' ')
  return { code: tidy(code), bare: tidy(bare), open }
}

function closingAt(text: string, block: Block, from: number): number {
  let at = text.indexOf(block.close, from)
  const escaped = () => !block.comment && text[at - 1] === '\\' && text[at - 2] !== '\\'
  while (at > 0 && escaped()) at = text.indexOf(block.close, at + 1)
  return at
}
