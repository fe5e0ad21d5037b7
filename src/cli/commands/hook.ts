import { isAbsolute } from 'node:path'
import { EXIT, messageOf } from '../terminal/exit.ts'
import type { Io } from '../terminal/io.ts'
import { safe } from '../terminal/render.ts'

// Claude Code runs the command if its hook times out, so we must give up first.
const DEADLINE_SECONDS = 40

/** Any failure here denies: Claude Code takes every other exit code as leave to go on. */
export async function run(io: Io) {
  let timer: ReturnType<typeof setTimeout> | undefined
  const deadline = new Promise<never>((_, reject) => {
    const late = new Error(`It could not be checked within ${DEADLINE_SECONDS} s. Try again.`)
    timer = setTimeout(() => reject(late), DEADLINE_SECONDS * 1000)
  })
  try {
    await Promise.race([check(io), deadline])
    return EXIT.ok
  } catch (error) {
    io.err(`Clearhead refused this command. ${safe(messageOf(error))}\n`)
    return EXIT.denied
  } finally {
    clearTimeout(timer)
  }
}

async function check(io: Io): Promise<void> {
  const event = parseEvent(await io.stdin())
  if (event.tool_name !== 'Bash') return
  const command = event.tool_input?.command
  if (typeof command !== 'string') throw new Error('The event has no tool_input.command.')
  const cwd = typeof event.cwd === 'string' && isAbsolute(event.cwd) ? event.cwd : io.cwd

  const { guard } = await import('../hook/guard.ts')
  await guard(command, { cwd, env: io.env })
}

interface ToolEvent {
  tool_name: unknown
  tool_input?: { command?: unknown } | null
  cwd?: unknown
}

function parseEvent(text: string): ToolEvent {
  try {
    const event: ToolEvent = JSON.parse(text)
    if (typeof event.tool_name === 'string') return event
  } catch {
    // Reported below, in words that say what was expected.
  }
  throw new Error('Standard input is not a PreToolUse event in JSON.')
}
