/**
 * Tracks the files that a command line writes, so that a later call's `--body-file` can be read.
 */
import { readFileSync, statSync } from 'node:fs'
import { pathIn, type Scope } from './scope.ts'
import { isKnown, UNKNOWN } from './words.ts'

const MAX_BYTES = 1024 * 1024

/** Files as they will be partway through a command line: absolute path to text. */
export type Written = ReadonlyMap<string, string>

export function readFile(written: Written, scope: Scope, name: string): string {
  const path = pathIn(scope, name)
  if (!isKnown(path)) return UNKNOWN
  const pending = written.get(path)
  if (pending !== undefined) return pending
  try {
    const stats = statSync(path)
    return stats.isFile() && stats.size <= MAX_BYTES ? readFileSync(path, 'utf8') : UNKNOWN
  } catch {
    return UNKNOWN
  }
}

/** What `cat` and `echo` print, which is how descriptions and scripts get passed along. */
export function printedBy(words: string[], stdin: string, read: (name: string) => string): string {
  const [name, ...args] = words
  if (args.some((arg) => /^-\S/.test(arg))) return UNKNOWN
  if (name === 'echo') return `${args.join(' ')}\n`
  if (name !== 'cat') return UNKNOWN
  return (args.length > 0 ? args : ['-']).map((arg) => (arg === '-' ? stdin : read(arg))).join('')
}
