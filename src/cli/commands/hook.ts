import { commandOf, type Dialect, readEvent, replyTo, type ToolEvent } from '../hook/event.ts'
import { EXIT, type Io, messageOf } from '../terminal/io.ts'
import { printJson, safe } from '../terminal/render.ts'

// An agent runs the command if its hook times out, which Copilot's does after 30 s by default.
const DEADLINE_SECONDS = 25
const MAX_COMMAND = 100_000

/** Any failure here denies: most agents take every exit code but 2 as leave to go on. */
export async function run(io: Io) {
  let timer: ReturnType<typeof setTimeout> | undefined
  const deadline = new Promise<never>((_, reject) => {
    const late = new Error(`It could not be checked within ${DEADLINE_SECONDS} s. Try again.`)
    timer = setTimeout(() => reject(late), DEADLINE_SECONDS * 1000)
  })
  let dialect: Dialect = 'exit-code'
  let refusal: string | null = null
  try {
    const event = readEvent(await Promise.race([io.stdin(), deadline]), io.cwd)
    dialect = event.dialect
    await Promise.race([check(event, io), deadline])
  } catch (error) {
    refusal = `Clearhead refused this command. ${safe(messageOf(error))}`
    io.err(`${refusal}\n`)
  } finally {
    clearTimeout(timer)
  }
  const reply = replyTo(dialect, refusal)
  if (reply) printJson(io, reply, 0)
  return refusal ? EXIT.denied : EXIT.ok
}

async function check(event: ToolEvent, { env }: Io): Promise<void> {
  const place = { cwd: event.cwd, env }
  const command = commandOf(event)
  if (command === null)
    return (await import('../hook/checks/mcp.ts')).checkMcpTool(place, event.tool, event.input)
  if (command.length > MAX_COMMAND) {
    throw new Error(
      `It is too long to check: the limit is ${MAX_COMMAND.toLocaleString('en-US')} characters. Put long text in a file.`,
    )
  }
  const { guard } = await import('../hook/guard.ts')
  const { asBash } = await import('../hook/shell/powershell.ts')
  await guard(/^powershell$/i.test(event.tool) ? asBash(command) : command, place)
}
