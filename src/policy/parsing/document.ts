/** Parses a policy file's YAML, and remembers the line of each key for error messages. */
import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  LineCounter,
  type Node,
  parseDocument,
  visit,
  type YAMLError,
} from 'yaml'
import { show } from './hints.ts'
import { expansionProblem, sizeProblem } from './limits.ts'

export const MAX_BYTES = 64 * 1024

export type Failure = { ok: false; problem: string }

export interface Yaml {
  ok: true
  value: unknown
  /** The line of the deepest key or entry on this path. */
  lineOf(path: readonly PropertyKey[]): number
}

/** Reads one YAML document into plain data, or says what is wrong with it. */
export function readYaml(source: string, maxBytes = MAX_BYTES): Yaml | Failure {
  // The parser takes a lone CR for part of the line, so one comment would swallow the whole file.
  const text = source.replace(/\r\n?/g, '\n')
  if (new TextEncoder().encode(text).length > maxBytes) {
    return { ok: false, problem: `The file is larger than ${maxBytes / 1024} KB.` }
  }
  if (text.includes('\0')) return { ok: false, problem: 'The file is not UTF-8. Save it as UTF-8.' }
  const tooLarge = sizeProblem(text)
  if (tooLarge) return { ok: false, problem: tooLarge }

  const lineCounter = new LineCounter()
  const document = parseDocument(text, {
    lineCounter,
    prettyErrors: false,
    stringKeys: true,
    resolveKnownTags: false,
    // The parser's own check compares every key with every other. `findTrap` uses a set.
    uniqueKeys: false,
  })
  const lineAt = (offset: number) => lineCounter.linePos(offset).line
  const textAt = (offset: number) => text.split('\n')[lineAt(offset) - 1] ?? ''
  const errors = [...document.errors, ...document.warnings]
  const error = errors.find(({ code }) => code === 'TAB_AS_INDENT') ?? errors[0]
  const fault = error
    ? { at: error.pos[0], cause: explain(error, textAt(error.pos[0])) }
    : findTrap(document, textAt)
  if (fault) return { ok: false, problem: `Line ${lineAt(fault.at)}: ${fault.cause}` }

  // The parser's own count of aliases walks the whole document for each one.
  const value: unknown = document.toJS({ maxAliasCount: -1 })
  const problem = expansionProblem(value)
  if (problem) return { ok: false, problem }
  return { ok: true, value, lineOf: (path) => lineAt(offsetOf(document.contents, path)) }
}

function explain(error: YAMLError, line: string): string {
  if (error.code === 'TAB_AS_INDENT') return 'a tab is used to indent. YAML needs spaces.'
  if (line.startsWith('```')) return 'this is a Markdown fence. Keep only the YAML inside it.'
  if (/[^\S \t\ufeff]/.test(line)) return 'it has a no-break or other special space. Retype it.'
  if (error.code === 'MULTIPLE_DOCS') return 'a second YAML document starts here. Keep only one.'
  const needsQuotes = /[\s[,][@*!]|\w\[bot\]/.test(line)
  const hint = needsQuotes ? ' Put quotes around a value that has @, *, ! or [bot].' : ''
  if (!hint && /^\s*[\w-]+:[^\s/]/.test(line)) return 'a space is missing after the colon.'
  if (!hint && /^\s*[\w-]+(\s[^:]*)?$/.test(line))
    return 'a colon is missing. Write each setting as "key: value".'
  if (['BLOCK_AS_IMPLICIT_KEY', 'MULTILINE_IMPLICIT_KEY'].includes(error.code)) {
    return `this is not valid YAML. Check that this line and the next are indented correctly, and put quotes around a value that has a colon.${hint}`
  }
  return `this is not valid YAML (${error.message.slice(0, 120)}).${hint}`
}

/**
 * Finds mistakes that are lost when YAML becomes plain data, so that the schema could not see them.
 */
function findTrap(document: Document, textAt: (offset: number) => string) {
  const traps: { at: number; cause: string }[] = []
  const stop = (node: Node, cause: string) => {
    traps.push({ at: node.range?.[0] ?? 0, cause })
    return visit.BREAK
  }
  const anchors = new Set<string | undefined>()
  visit(document, (_, node) => {
    if (isAlias(node) && !anchors.has(node.source)) {
      return stop(node, `YAML reads ${show(`*${node.source}`)} as an alias. Put quotes around it.`)
    }
    if (isScalar(node) || isCollection(node)) anchors.add(node.anchor)
    if (!isMap(node)) return
    const keys = new Set<string>()
    for (const { key } of node.items) {
      if (!isScalar(key)) continue
      const name = String(key.value)
      if (name.toLowerCase() === '__proto__') return stop(key, '"__proto__" is an unknown key.')
      if (keys.has(name)) {
        return stop(key, `a key is set twice, at ${show(textAt(key.range?.[0] ?? 0).trim())}.`)
      }
      keys.add(name)
    }
  })
  return traps[0]
}

function offsetOf(root: unknown, path: readonly PropertyKey[]): number {
  let node = root
  let offset = isNode(root) ? (root.range?.[0] ?? 0) : 0
  for (const step of path) {
    // One value may stand for a list, and then the path has an index that the file lacks.
    if (!isCollection(node) || (isMap(node) && typeof step === 'number')) continue
    const key = isMap(node)
      ? node.items.find((pair) => isScalar(pair.key) && pair.key.value === step)?.key
      : node.get(step, true)
    if (isNode(key)) offset = key.range?.[0] ?? offset
    node = node.get(step, true)
  }
  return offset
}
