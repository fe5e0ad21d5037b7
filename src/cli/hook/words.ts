/**
 * Expands shell words without running anything. What only the shell could know is marked with a
 * character that no real argument can hold, so the rest of the word stays readable.
 */
import type { ParsedScript, Word, WordPart } from 'unbash'

export const UNKNOWN = '\0'
/** Follows a word that may split: it stands for any number of further arguments. */
export const MORE = '\0\0\0more'

export const isKnown = (word: string) => !word.includes(UNKNOWN)

export interface Expander {
  variable(name: string): string
  /** What a command substitution prints. */
  capture(script: ParsedScript): string
}

/** The word as one string, as in an assignment. */
export function expand(word: Word, expander: Expander): string {
  const text = word.parts ? expandParts(word.parts, expander) : word.value
  if (!word.text.startsWith('~')) return text
  return /^~(\/|$)/.test(word.text) ? expander.variable('HOME') + text.slice(1) : UNKNOWN
}

/** The arguments that the word becomes. */
export function expandArgument(word: Word, expander: Expander): string[] {
  const text = expand(word, expander)
  const splits = word.parts?.some((part) => {
    if (part.type === 'DoubleQuoted') return /\$@|\$\{@|\[@\]/.test(part.text) && !isKnown(text)
    if (part.type === 'Literal') return !isKnown(part.value)
    if (part.type === 'SingleQuoted' || part.type === 'AnsiCQuoted') return false
    const value = expandParts([part], expander)
    return value === '' || !isKnown(value) || /[\s*?[]/.test(value)
  })
  if (!(splits ?? !isKnown(text))) return [text]
  return [isKnown(text) ? UNKNOWN : text, MORE]
}

export function expandParts(parts: readonly WordPart[], expander: Expander): string {
  return parts.map((part) => expandPart(part, expander)).join('')
}

function expandPart(part: WordPart, expander: Expander): string {
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return part.value
    case 'DoubleQuoted':
    case 'LocaleString':
      return expandParts(part.parts, expander)
    case 'SimpleExpansion':
      return expander.variable(part.text.slice(1))
    case 'ParameterExpansion':
      return part.prefix || part.index || part.operation
        ? UNKNOWN
        : expander.variable(part.parameter)
    case 'CommandExpansion':
      return part.script ? expander.capture(part.script).replace(/\n+$/, '') : UNKNOWN
    default:
      return UNKNOWN
  }
}
