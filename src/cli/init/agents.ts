/** How each coding agent is told to run the hook. `clearhead init` writes these. */

/** Roughly what the hook guards, for a machine on which it is not installed. */
const GUARDED = [
  'git[^a-z](.* )?push',
  'gh[^a-z](.* )?(api |(pr|issue|stack|label) (.* )?(merge|create|new|comment|close|reopen|edit|delete))',
  'merge_pull_request|issue_comment|issue_write|update_issue',
].join('|')

/**
 * One line for sh and PowerShell, since most agents have one setting for both. Git runs an alias in
 * sh on every system, and sets GIT_DIR for it in a linked worktree. PowerShell would turn the exit
 * code 2 into 1, which lets the command run. To sh, `exit $LASTEXITCODE` is a bare `exit`.
 * The script can hold no `"`, `$` or backtick, which the two shells read differently.
 */
function hookLine(whenUnguarded = ''): string {
  const script = [
    'unset GIT_DIR',
    'if command -v clearhead >/dev/null; then clearhead hook || exit 2',
    `elif grep -Eiq '${GUARDED}'; then echo 'Refused: install the clearhead command, which checks this.' >&2; exit 2`,
    `${whenUnguarded}fi`,
  ].join('; ')
  return `git -c "alias.clearhead-hook=!${script}" clearhead-hook; exit $LASTEXITCODE`
}

export const HOOK_LINE = hookLine()
/** With `failClosed`, Cursor takes a hook that prints nothing to have failed. `\42` is a double quote. */
const CURSOR_LINE = hookLine(String.raw`else printf '{\42permission\42:\42allow\42}'; `)

export interface AgentSettings {
  title: string
  /** Files and folders that show that a repository uses it. */
  signs: string[]
  /** The file that it reads, if that is not AGENTS.md. */
  instructions?: string
  file: string
  /** What the file holds besides `hooks`. */
  header?: { version: number }
  /** The list in `hooks` that gets the entry. */
  event: string
  line: string
  entry: object
}

const running = (more = {}) => [{ type: 'command', command: HOOK_LINE, ...more }]

export const AGENTS = {
  claude: {
    title: 'Claude Code',
    signs: ['.claude', 'CLAUDE.md'],
    instructions: 'CLAUDE.md',
    file: '.claude/settings.json',
    event: 'PreToolUse',
    line: HOOK_LINE,
    entry: { matcher: 'Bash|PowerShell|Monitor|mcp__.*', hooks: running({ timeout: 120 }) },
  },
  codex: {
    title: 'Codex',
    signs: ['.codex'],
    file: '.codex/hooks.json',
    event: 'PreToolUse',
    line: HOOK_LINE,
    entry: { matcher: 'Bash|mcp__.*', hooks: running({ timeout: 120 }) },
  },
  copilot: {
    title: 'GitHub Copilot',
    signs: ['.github/copilot-instructions.md', '.github/instructions', '.github/hooks'],
    file: '.github/hooks/clearhead.json',
    header: { version: 1 },
    event: 'preToolUse',
    line: HOOK_LINE,
    entry: {
      type: 'command',
      matcher: 'bash|powershell|.*(pull_request|issue).*',
      bash: HOOK_LINE,
      powershell: HOOK_LINE,
      timeoutSec: 120,
    },
  },
  cursor: {
    title: 'Cursor',
    signs: ['.cursor', '.cursorrules'],
    file: '.cursor/hooks.json',
    header: { version: 1 },
    event: 'preToolUse',
    line: CURSOR_LINE,
    entry: { command: CURSOR_LINE, matcher: 'Shell|MCP:.*', timeout: 120, failClosed: true },
  },
  gemini: {
    title: 'Gemini CLI',
    signs: ['.gemini/settings.json', 'GEMINI.md'],
    instructions: 'GEMINI.md',
    file: '.gemini/settings.json',
    event: 'BeforeTool',
    line: HOOK_LINE,
    entry: { matcher: 'run_shell_command|mcp_.*', hooks: running() },
  },
} satisfies Record<string, AgentSettings>

export type AgentName = keyof typeof AGENTS
export const AGENT_NAMES = Object.keys(AGENTS) as AgentName[]
