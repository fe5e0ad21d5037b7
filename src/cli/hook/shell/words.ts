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
  if (!word.parts || word.text.startsWith('~')) {
    const text = expand(word, expander)
    const splits = word.parts?.some((part) => !isKnown(expandPart(part, expander)))
    return (splits ?? !isKnown(text)) ? [text, MORE] : [text]
  }

  const ifs = expander.variable('IFS')
  const separators = isKnown(ifs) ? ifs : ' \t\n'
  const fields: string[] = []
  let field: string | undefined
  let open = false
  const add = (text: string, maySplit: boolean) => {
    field = (field ?? '') + text
    open ||= maySplit
  }
  const end = () => {
    // An open field that is known holds a glob, which may become anything.
    if (field !== undefined)
      fields.push(...(open ? [isKnown(field) ? UNKNOWN : field, MORE] : [field]))
    field = undefined
    open = false
  }

  for (const part of word.parts) {
    const text = expandPart(part, expander)
    if (part.type === 'DoubleQuoted') add(text, /\$@|\$\{@|\[@\]/.test(part.text) && !isKnown(text))
    else if (part.type === 'Literal') add(text, !isKnown(text))
    else if (part.type === 'SingleQuoted' || part.type === 'AnsiCQuoted') add(text, false)
    else {
      for (const character of text) {
        if (separators.includes(character)) end()
        else add(character, `*?[${UNKNOWN}`.includes(character))
      }
    }
  }
  end()
  return fields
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
