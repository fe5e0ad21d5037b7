/** Reads from a clone the changed files that GitHub would list for a pull request. */
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { type DiffFile, needs } from '../../guard/index.ts'
import { messageOf, type Place } from '../terminal/io.ts'

const MAX_MB = 256
const STATUS: Record<string, DiffFile['status']> = { A: 'added', D: 'removed', R: 'renamed' }

/** Git's output as it is. A partial clone must not fetch what it lacks. */
async function read({ cwd, env }: Place, ...args: string[]): Promise<string> {
  const options = { cwd, env: { ...env, GIT_NO_LAZY_FETCH: '1' }, maxBuffer: MAX_MB * 2 ** 20 }
  try {
    return (await promisify(execFile)('git', args, options)).stdout
  } catch (error) {
    if (error instanceof RangeError) throw new Error(`The diff is larger than ${MAX_MB} MB.`)
    throw new Error(`Git could not read the diff. ${messageOf(error)}`)
  }
}

export const fileAt = (place: Place, commit: string, path: string) =>
  read(place, 'cat-file', 'blob', `${commit}:${path}`)

/** `from` and `to` are commit ids. `diff-tree` ignores the user's settings for `git diff`. */
export async function readDiff(place: Place, from: string, to: string): Promise<DiffFile[]> {
  const output = await read(place, 'diff-tree', '-r', '-M', '-l3000', '-z', '--raw', '-p', from, to)
  const split = output.indexOf('\0\0')
  if (split < 0) return []
  const fields = output.slice(0, split).split('\0').reverse()
  const sections = output
    .slice(split + 2)
    .split(/\n(?=diff --git )/)
    .reverse()

  const files: DiffFile[] = []
  while (fields.length > 0) {
    const letter = fields.pop()?.split(' ')[4]?.[0] ?? ''
    const previousPath = letter === 'R' ? fields.pop() : undefined
    const path = fields.pop() ?? ''
    // A file that becomes a link has two sections: its removal, and its addition.
    const own = letter === 'T' ? [sections.pop(), sections.pop()] : [sections.pop()]
    const patches = own.map((section = '') => patchIn(section))
    const patch = patches.includes(undefined) ? undefined : patches.join('\n')
    const count = (sign: string) => `\n${patch ?? ''}`.split(`\n${sign}`).length - 1
    const status = STATUS[letter] ?? 'modified'
    const file: DiffFile = {
      path,
      previousPath,
      status,
      additions: count('+'),
      deletions: count('-'),
      patch,
    }
    if (needs(file) === 'texts') {
      if (status !== 'added') file.before = await fileAt(place, from, previousPath ?? path)
      if (status !== 'removed') file.after = await fileAt(place, to, path)
    }
    files.push(file)
  }
  return files
}

/** GitHub has no patch for a binary file either. */
function patchIn(section: string): string | undefined {
  const start = section.indexOf('\n@@ ')
  if (start >= 0) return section.slice(start + 1)
  return section.includes('\nBinary files ') ? undefined : ''
}
