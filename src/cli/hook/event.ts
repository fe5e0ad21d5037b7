/** Reads the event that a coding agent sends to its hook. Each agent has its own format. */
import { isAbsolute, resolve } from 'node:path'

/** Claude Code, Codex and Gemini CLI need only the exit code. The other two also read JSON. */
export type Dialect = 'exit-code' | 'cursor' | 'copilot'

export type Fields = Record<string, unknown>

export interface ToolEvent {
  dialect: Dialect
  tool: string
  input: Fields
  cwd: string
}

const SHELL_TOOLS = /^(bash|shell|powershell|monitor|run_shell_command|run_in_terminal)$/i

/** Some agents send a tool's arguments as JSON inside a string. */
function fieldsOf(value: unknown): Fields {
  try {
    const parsed = typeof value === 'string' ? JSON.parse(value) : value
    return typeof parsed === 'object' && parsed ? parsed : {}
  } catch {
    return {}
  }
}

export function readEvent(text: string, ownCwd: string): ToolEvent {
  // On Windows, Cursor's input starts with a byte order mark.
  const event = fieldsOf(text.trim())
  const name = String(event.hook_event_name)
  const bareShell = name === 'beforeShellExecution'
  const tool = bareShell ? 'Shell' : (event.tool_name ?? event.toolName)
  if (typeof tool !== 'string') throw new Error('Standard input is not a PreToolUse event in JSON.')
  const input = bareShell ? event : fieldsOf(event.tool_input ?? event.toolArgs)

  const fromCursor =
    'cursor_version' in event || /^before\w+Execution$/.test(name) || tool === 'Shell'
  const dialect = 'toolName' in event ? 'copilot' : fromCursor ? 'cursor' : 'exit-code'
  const roots = Array.isArray(event.workspace_roots) ? event.workspace_roots : []
  const base = [event.cwd, ...roots].find((path) => typeof path === 'string' && isAbsolute(path))
  const own = input.working_directory ?? input.dir_path ?? input.workdir
  return { dialect, tool, input, cwd: resolve(base ?? ownCwd, typeof own === 'string' ? own : '') }
}

/** The command line that the tool will run, or null if it runs none. */
export function commandOf({ tool, input }: ToolEvent): string | null {
  if (!SHELL_TOOLS.test(tool)) return null
  if (typeof input.command === 'string') return input.command
  // Claude Code's Monitor can watch a WebSocket in place of a command.
  if (tool === 'Monitor' && input.command === undefined) return null
  throw new Error('The event has no tool_input.command.')
}

/** What the agent expects on standard output. `refusal` is null if the tool may run. */
export function replyTo(dialect: Dialect, refusal: string | null): object | null {
  if (dialect === 'cursor') {
    return refusal
      ? { permission: 'deny', user_message: refusal, agent_message: refusal }
      : { permission: 'allow' }
  }
  // To Copilot, "allow" would also skip the user's own approval.
  if (dialect === 'copilot' && refusal)
    return { permissionDecision: 'deny', permissionDecisionReason: refusal }
  return null
}
