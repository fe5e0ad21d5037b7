// Builds what GitHub would list for a change. Git itself writes the patches.
import { spawnSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { type DiffFile, guardedChanges, needs } from '../../src/guard/index.ts'

/** A null text is a file that does not exist. */
export function edit(
  path: string,
  before: string | null,
  after: string | null,
  previousPath?: string,
): DiffFile {
  if (before === after && !previousPath) throw new Error(`The case does not change ${path}.`)
  const cwd = mkdtempSync(join(tmpdir(), 'clearhead-diffs-'))
  writeFileSync(join(cwd, 'a'), before ?? '')
  writeFileSync(join(cwd, 'b'), after ?? '')
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' }
  const { stdout } = spawnSync('git', ['diff', '--no-index', 'a', 'b'], {
    cwd,
    env,
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  })
  rmSync(cwd, { recursive: true })
  const none = before === after ? '' : undefined
  const patch = stdout.includes('\n@@') ? stdout.slice(stdout.indexOf('\n@@') + 1) : none
  const count = (sign: RegExp) => patch?.match(sign)?.length ?? 0
  const kept = previousPath ? 'renamed' : 'modified'
  const status = before === null ? 'added' : after === null ? 'removed' : kept
  const file: DiffFile = {
    path,
    previousPath,
    status,
    additions: count(/^\+/gm),
    deletions: count(/^-/gm),
    patch,
  }
  return needs(file) === 'texts'
    ? { ...file, before: before ?? undefined, after: after ?? undefined }
    : file
}

export const judge = (...files: DiffFile[]) => guardedChanges(files, { paths: [], ignore: [] })
export const kinds = (...files: DiffFile[]) => judge(...files).map(({ kind }) => kind)
