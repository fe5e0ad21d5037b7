/**
 * Limits the size and depth of a policy file. Anyone can propose one from a fork, so parsing it
 * must take a bounded amount of work.
 */
import { CST, Lexer, Parser } from 'yaml'

export const MAX_LINES = 10_000
export const MAX_ALIASES = 100
export const MAX_KEYS = 2000
export const MAX_TOKENS = 10_000
export const MAX_DEPTH = 20
export const MAX_VALUES = 5000
export const MAX_EXPANDED_KB = 256

const FREE = new Set(['space', 'newline', 'comment', 'scalar'])

export const grouped = (n: number): string => n.toLocaleString('en-US')

/** Says which limit the text exceeds, or gives null. It stops reading at the first one. */
export function sizeProblem(text: string): string | null {
  if (text.split('\n', MAX_LINES + 2).length > MAX_LINES + 1) {
    return `The file has more than ${grouped(MAX_LINES)} lines.`
  }
  const parser = new Parser()
  let [aliases, keys, tokens] = [0, 0, 0]
  for (const lexeme of new Lexer().lex(text)) {
    const type = CST.tokenType(lexeme) ?? 'text'
    if (type === 'alias' && ++aliases > MAX_ALIASES) {
      return `The file has more than ${MAX_ALIASES} aliases. Write the values out, and put quotes around a value that begins with *.`
    }
    if (type === 'map-value-ind' && ++keys > MAX_KEYS) {
      return `The file has more than ${grouped(MAX_KEYS)} keys.`
    }
    if (!FREE.has(type) && ++tokens > MAX_TOKENS) {
      return `The file has more than ${grouped(MAX_TOKENS)} keys, values and punctuation marks.`
    }
    Array.from(parser.next(lexeme))
    // The stack also holds the document and the value that is being read.
    if (parser.stack.length > MAX_DEPTH + 2) {
      return `The file is nested more than ${MAX_DEPTH} levels deep.`
    }
  }
  return null
}

/** An alias costs little to write, but its value is checked and stored each time that it is used. */
export function expansionProblem(root: unknown): string | null {
  const values = [root]
  let characters = 0
  for (const value of values) {
    if (typeof value === 'string') characters += value.length
    else if (typeof value === 'object' && value !== null) values.push(...Object.values(value))
    if (values.length > MAX_VALUES || characters > MAX_EXPANDED_KB * 1024) {
      return `The file is too large, or expands too many aliases. Written out, it may hold at most ${grouped(MAX_VALUES)} values and ${MAX_EXPANDED_KB} KB.`
    }
  }
  return null
}
