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

/** The nearest valid name, or all of them when none is near. */
export function suggest(written: string, names: readonly string[]): string {
  const word = written.toLowerCase().slice(0, 60)
  const nearest = closest(word, names)
  const near = distance(word, nearest) <= Math.max(2, nearest.length / 2.5)
  return near ? `Did you mean "${nearest}"?` : `Valid here: ${names.join(', ')}.`
}
