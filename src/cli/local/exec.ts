import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import type { Place } from '../terminal/io.ts'

/** A program's trimmed output, or null if it is missing or fails. */
export function output({ cwd, env }: Place, program: string, args: string[]) {
  return promisify(execFile)(program, args, { cwd, env, timeout: 10_000 }).then(
    ({ stdout }) => stdout.trim(),
    () => null,
  )
}
