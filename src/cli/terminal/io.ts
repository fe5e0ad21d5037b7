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
  /** Asks the person at the keyboard. Absent where standard input is not a terminal. */
  ask?(question: string): Promise<string>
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

export const EXIT = {
  ok: 0,
  error: 1,
  usage: 2,
  /** The one code that makes Claude Code refuse a tool call. */
  denied: 2,
  blocked: 3,
  escalated: 4,
  waiting: 5,
  closed: 6,
} as const

export const STATE_EXIT = {
  cleared: EXIT.ok,
  merged: EXIT.ok,
  blocked: EXIT.blocked,
  escalated: EXIT.escalated,
  waiting: EXIT.waiting,
  closed: EXIT.closed,
} as const

export const messageOf = (error: unknown) =>
  error instanceof Error ? error.message : String(error)
