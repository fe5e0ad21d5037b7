/** Writes the parts of an error message that quote a value or suggest a valid name. */
import { closest, distance } from 'fastest-levenshtein'

/** A value from the file, short and on one line. */
export function show(value: unknown): string {
  if (value === null || value === undefined) return 'empty'
  if (Array.isArray(value)) return 'a list'
  if (typeof value === 'object') return 'a map'
  if (typeof value !== 'string') return String(value)
  return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value)
}

const UNDER_MERGE = ['train', 'pause_on_red', 'depends_on', 'priority_labels']

/** Advice for an unknown key that is no misspelling, but is in the wrong place. */
export function whereItBelongs(key: string): string | null {
  if (UNDER_MERGE.includes(key)) return `It belongs directly under "merge".`
  if (/^freezes?$/.test(key))
    return 'A freeze needs no key: comment "/clearhead freeze", or use the API.'
  return null
}

/** The nearest valid name, or all of them when none is near. */
export function suggest(written: string, names: readonly string[]): string {
  const word = written.toLowerCase().slice(0, 60)
  const nearest = closest(word, names)
  const near = distance(word, nearest) <= Math.max(2, nearest.length / 2.5)
  return near ? `Did you mean "${nearest}"?` : `Valid here: ${names.join(', ')}.`
}
