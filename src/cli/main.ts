#!/usr/bin/env node
import { text } from 'node:stream/consumers'
import { run } from './program.ts'

// `clearhead … | head` closes the pipe early, which is no error.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error
})

/** Ctrl-C and Ctrl-D give an empty answer. */
async function ask(question: string): Promise<string> {
  const { createInterface } = await import('node:readline')
  const reader = createInterface({ input: process.stdin, output: process.stderr })
  return new Promise<string>((resolve) => {
    reader.once('close', () => resolve('')).question(question, resolve)
  }).finally(() => reader.close())
}

let interrupted = false

process.exitCode = await run(process.argv.slice(2), {
  cwd: process.cwd(),
  env: process.env,
  terminal: process.stdout.isTTY === true,
  columns: process.stdout.columns,
  stdin: () => text(process.stdin),
  ask: process.stdin.isTTY ? ask : undefined,
  out: (output) => process.stdout.write(output),
  err: (output) => process.stderr.write(output),
  onInterrupt: (handler) =>
    process.once('SIGINT', () => {
      interrupted = true
      handler()
    }),
})

// Requests that are still under way would keep the process alive.
if (interrupted) process.stdout.write('', () => process.exit())
