import type { Document, YAMLError } from 'yaml'
import { isCollection, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from 'yaml'
import { show } from './words.ts'

const MAX_BYTES = 64 * 1024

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

  const lineCounter = new LineCounter()
  const document = parseDocument(text, {
    lineCounter,
    prettyErrors: false,
    stringKeys: true,
    resolveKnownTags: false,
  })
  const lineAt = (offset: number) => lineCounter.linePos(offset).line
  const errors = [...document.errors, ...document.warnings]
  const error = errors.find(({ code }) => code === 'TAB_AS_INDENT') ?? errors[0]
  const fault = error
    ? { at: error.pos[0], cause: explain(error, text.split('\n')[lineAt(error.pos[0]) - 1] ?? '') }
    : findTrap(document)
  if (fault) return { ok: false, problem: `Line ${lineAt(fault.at)}: ${fault.cause}` }

  try {
    const value: unknown = document.toJS({ maxAliasCount: 100 })
    return { ok: true, value, lineOf: (path) => lineAt(offsetOf(document.contents, path)) }
  } catch {
    return { ok: false, problem: 'The file expands too many aliases. Write the values out.' }
  }
}

function explain(error: YAMLError, line: string): string {
  if (error.code === 'TAB_AS_INDENT') return 'a tab is used to indent. YAML needs spaces.'
  if (line.startsWith('```')) return 'this is a Markdown fence. Keep only the YAML inside it.'
  if (/[^\S \t\ufeff]/.test(line)) return 'it has a no-break or other special space. Retype it.'
  if (error.code === 'MULTIPLE_DOCS') return 'a second YAML document starts here. Keep only one.'
  if (error.code === 'DUPLICATE_KEY') return `a key is set twice, at ${show(line.trim())}.`
  const needsQuotes = /[\s[,][@*!]|\w\[bot\]/.test(line)
  const hint = needsQuotes ? ' Put quotes around a value that has @, *, ! or [bot].' : ''
  return `this is not valid YAML (${error.message.slice(0, 120)}).${hint}`
}

/** Valid syntax that the schema would never get to see. */
function findTrap(document: Document) {
  const traps: { at: number; cause: string }[] = []
  visit(document, {
    Pair(_, { key }) {
      if (!isScalar(key) || String(key.value).toLowerCase() !== '__proto__') return
      traps.push({ at: key.range?.[0] ?? 0, cause: '"__proto__" is an unknown key.' })
    },
    Alias(_, alias) {
      if (alias.resolve(document)) return
      const cause = `YAML reads ${show(`*${alias.source}`)} as an alias. Put quotes around it.`
      traps.push({ at: alias.range?.[0] ?? 0, cause })
      return visit.BREAK
    },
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
