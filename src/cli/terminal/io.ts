import { readFile } from 'node:fs/promises'
import { resolve } from 'node:path'

/** Where a command runs. */
export interface Place {
  cwd: string
  env: Readonly<Record<string, string | undefined>>
}

/** All that a command knows of its process. */
export interface Io extends Place {
  /** Whether standard output is a terminal. */
  terminal: boolean
  /** The terminal's width. Without one, no line is wrapped. */
  columns?: number
  stdin(): Promise<string>
  out(text: string): void
  err(text: string): void
  /** Lets a command handle the first Ctrl-C itself. The process ends when the command returns. */
  onInterrupt?(handler: () => void): void
}

/** Reads a file that the user named. `-` is standard input. */
export async function readInput(io: Io, file: string): Promise<string> {
  if (file === '-') return io.stdin()
  return readFile(resolve(io.cwd, file), 'utf8').catch((error: Error) => {
    throw new Error(`Cannot read ${file}: ${error.message}`)
  })
}
