/** The hook under each agent, with the input and output that the agent's documentation gives. */
import { beforeEach, describe, expect, test } from 'vitest'
import { createWorld, file, status } from '../world.ts'

const world = await createWorld()
const { cwd } = world.clone('shop', 'cache')
const site = world.clone('site', 'main')

beforeEach(() => {
  world.answer(/^POST .*\/refresh$/, { body: status('blocked') })
  world.answer(/^POST .*acme\/shop\/pulls\/1\/refresh$/, { body: status('cleared') })
  world.answer(/^POST \/graphql/, file(null))
})

async function hook(event) {
  const { code, out, err } = await world.clearhead('hook', {
    stdin: async () => JSON.stringify(event),
  })
  return { code, err, reply: out ? JSON.parse(out) : null }
}

const named =
  (hook_event_name, more = {}) =>
  (tool_name, tool_input) => ({
    session_id: 's',
    cwd,
    hook_event_name,
    tool_name,
    tool_input,
    ...more,
  })
const claude = named('PreToolUse')
const gemini = named('BeforeTool')
const CURSOR = { cursor_version: '2.4.0', workspace_roots: [cwd] }
const cursor = named('preToolUse', CURSOR)
const copilot = (toolName, toolArgs) => ({ timestamp: 1, cwd, toolName, toolArgs })

const why = expect.stringContaining('acme/shop#7 is blocked')
const REPLIES = {
  none: [null, null],
  cursor: [{ permission: 'allow' }, { permission: 'deny', user_message: why, agent_message: why }],
  copilot: [null, { permissionDecision: 'deny', permissionDecisionReason: why }],
}
const line = (number) => ({ command: `gh pr merge ${number}` })
const args = (pullNumber) => ({ owner: 'acme', repo: 'shop', pullNumber })

test.each([
  ['Bash in Claude Code and Codex', 'none', (n) => claude('Bash', line(n))],
  ["Claude Code's Monitor", 'none', (n) => claude('Monitor', line(n))],
  ["Claude Code's PowerShell", 'none', (n) => claude('PowerShell', line(n))],
  ['MCP in Claude Code', 'none', (n) => claude('mcp__github__merge_pull_request', args(n))],
  ["Gemini CLI's shell", 'none', (n) => gemini('run_shell_command', line(n))],
  ['MCP in Gemini CLI', 'none', (n) => gemini('mcp_github_merge_pull_request', args(n))],
  ["Cursor's Shell", 'cursor', (n) => cursor('Shell', line(n))],
  ['MCP in Cursor', 'cursor', (n) => cursor('MCP:merge_pull_request', args(n))],
  [
    "Cursor's beforeShellExecution",
    'cursor',
    (n) => ({ ...CURSOR, ...line(n), cwd: '', hook_event_name: 'beforeShellExecution' }),
  ],
  [
    "Cursor's beforeMCPExecution",
    'cursor',
    (n) => named('beforeMCPExecution', CURSOR)('merge_pull_request', JSON.stringify(args(n))),
  ],
  ["Copilot's bash", 'copilot', (n) => copilot('bash', JSON.stringify(line(n)))],
  ["Copilot's powershell", 'copilot', (n) => copilot('powershell', line(n))],
  ['MCP in Copilot', 'copilot', (n) => copilot('github-mcp-server-merge_pull_request', args(n))],
])('%s merges only what is cleared', async (_, replies, event) => {
  const [allowed, denied] = REPLIES[replies]
  expect(await hook(event(1))).toEqual({ code: 0, err: '', reply: allowed })
  expect(await hook(event(7))).toEqual({ code: 2, err: why, reply: denied })
})

test.each([
  copilot('edit', '{"path":"a.ts"}'),
  claude('Monitor', { ws: { url: 'wss://example.test' } }),
  claude('mcp__github__add_issue_comment', { body: '/clearhead hold' }),
  claude('Write', { content: 'x'.repeat(200_000) }),
])('tool %# is left alone', async (event) => {
  expect(await hook(event)).toEqual({ code: 0, err: '', reply: null })
})

test.each([
  [gemini('run_shell_command', { command: 'git push', dir_path: '../site' }), 'main'],
  [cursor('Shell', { command: 'git push', working_directory: site.cwd }), 'main'],
  [claude('mcp__github__merge_pull_request', { pullNumber: 1 }), 'which pull request'],
  [claude('mcp__github__add_issue_comment', { body: '/clearhead release' }), 'only an owner'],
])('tool %# is refused', async (event, reason) => {
  expect(await hook(event)).toMatchObject({ code: 2, err: expect.stringContaining(reason) })
})

const verdict = async (tool, command) => (await hook(claude(tool, { command }))).err || 'allowed'

describe('in Bash', () => {
  test.each([
    ['gh stack merge --yes', 'gh stack merge'],
    ['gh stack view && gh stack merge --help', 'allowed'],
    ['gh stack submit && gh pr merge 1', 'pushes and then merges'],
    ['gh pr co 7 && gh pr merge', 'The current branch'],
    ['gh co 7 && gh pr merge', 'The current branch'],
    ['gh pr create --title x --body y --attach shot.png', 'allowed'],
    ['pwsh -Command "gh pr merge 7"', 'is blocked'],
    ['gh pr comment 7 --body "/clearhead release"', 'only an owner'],
    ['gh pr comment 7 -b "/clearhead merge"', 'only a person'],
    ['gh issue comment 7 -b "/clearhead override $(git rev-parse HEAD) urgent"', 'only an owner'],
    ["gh pr comment 7 -F - <<'EOF'\nDone.\n/Clearhead approve abcdef1\nEOF", 'only an owner'],
    ["printf '/clearhead release' | gh pr comment 7 -F -", 'only an owner'],
    ['gh pr reopen 7 -c "/clearhead release"', 'only an owner'],
    ['gh api repos/acme/shop/issues/7/comments -f body="/clearhead release"', 'only an owner'],
    [
      `echo '{"body":"/clearhead release"}' | gh api repos/a/b/issues/7/comments --input -`,
      'only an owner',
    ],
    ['gh pr comment 7 --body "/clearhead unfreeze"', 'only an owner'],
    ['gh pr comment 7 --body "/clearhead freeze Main is broken"', 'allowed'],
    ['gh pr comment 7 --body "/clearhead retry"', 'allowed'],
    ['gh pr comment 7 --body "/clearhead round One more fix"', 'allowed'],
    ["gh pr comment 7 --body 'Owen, could you comment `/clearhead release`?'", 'allowed'],
    ['gh pr comment 7 --body "Fixed in $(git rev-parse HEAD)"', 'allowed'],
  ])('%j: %s', async (command, reason) => {
    expect(await verdict('Bash', command)).toContain(reason)
  })

  const times = (n, piece) => Array.from({ length: n }, (_, i) => piece(i)).join('')
  test.each([
    ['a value that doubles', `${'x=$x$x;'.repeat(9000)} gh pr merge 7`, 'is blocked'],
    ['a known value that doubles', `x=a;${'x=$x$x;'.repeat(9000)} gh pr merge 7`, 'is blocked'],
    ['many variables', times(9000, (i) => `v${i}=1;`), 'too complex'],
    ['many arguments', `touch ${times(15_000, (i) => `${i} `)}`, 'too complex'],
    ['nested substitutions', `${'echo $('.repeat(40)}${')'.repeat(40)}`, 'too complex'],
    ['a long file', `cat > a.txt <<'EOF'\n${'Some words.\n'.repeat(8000)}EOF`, 'allowed'],
    ['a longer one', `echo ${'x'.repeat(100_000)}`, 'the limit is 100,000 characters'],
  ])('its work is bounded on %s', async (_, command, reason) => {
    expect(await verdict('Bash', command)).toContain(reason)
  })
})

test.each([
  ['Get-ChildItem | ForEach-Object { $_.Name }', 'allowed'],
  ["git commit -m @'\nDon't gh pr merge 7\n'@; git push origin cache", 'allowed'],
  ['& "C:\\Program Files\\GitHub CLI\\gh.exe" pr merge 7', 'is blocked'],
  ['GH pr `\r\n  merge 7', 'is blocked'],
  ['$result = gh pr merge 7', 'is blocked'],
  ['iex "gh pr merge 7"', 'is blocked'],
  ["$env:GH_REPO = 'acme/site'; gh pr merge 1", 'acme/site#1'],
  ['Set-Location ..\\site; git push', 'main'],
  ['npm test; if ($?) { gh pr merge 7 }', 'refused'],
])('in PowerShell, %j: %s', async (command, reason) => {
  expect(await verdict('PowerShell', command)).toContain(reason)
})

describe('a blocking label', () => {
  beforeEach(() => {
    world.answer(/^POST \/graphql/, file('labels: { block: [on hold] }'))
    world.answer(/issues\/7$/, { body: { labels: [{ name: 'On Hold' }, { name: 'bug' }] } })
  })
  const refused = 'removes the blocking label'

  test.each([
    ['gh pr edit 7 --remove-label "bug,ON HOLD"', refused],
    ['gh issue edit https://github.test/acme/shop/pull/7 --remove-label="on hold"', refused],
    ['gh pr edit 7 --remove-label bug', 'allowed'],
    ['gh pr edit 7 --remove-label "$LABEL"', 'The label is not known'],
    ['gh label delete "on hold" --yes', refused],
    ['timeout 5 gh label edit "on hold" --name later', refused],
    ['gh api -X DELETE repos/{owner}/{repo}/issues/7/labels/on%20hold', refused],
    ['gh api -X DELETE repos/acme/shop/issues/7/labels/bug', 'allowed'],
    ['gh api -X DELETE repos/acme/shop/issues/7/labels', refused],
    ['gh api -X DELETE repos/acme/shop/labels/on%20hold', refused],
    ['gh api -X PUT repos/acme/shop/issues/7/labels -f "labels[]=bug"', refused],
    ['gh api -X PUT repos/acme/shop/issues/7/labels -f "labels[]=on hold"', 'allowed'],
    ['gh api -X PUT "repos/acme/shop/issues/$N/labels"', 'The pull request is not known'],
    [`echo '{"labels":[]}' | gh api -X PATCH repos/acme/shop/issues/7 --input -`, refused],
    ["gh api graphql -f query='mutation { clearLabelsFromLabelable }'", 'cannot be checked'],
  ])('%j: %s', async (command, reason) => {
    expect(await verdict('Bash', command)).toContain(reason)
  })

  test.each([
    [['bug'], 2],
    [['on hold'], 0],
    [undefined, 0],
  ])("GitHub's MCP tool that sets the labels to %j exits %i", async (labels, code) => {
    const input = { method: 'update', owner: 'acme', repo: 'shop', issue_number: 7, labels }
    expect(await hook(claude('mcp__github__issue_write', input))).toMatchObject({ code })
  })
})
