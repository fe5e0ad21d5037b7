/** Checks the tools of GitHub's MCP server. Each agent puts its own prefix before a tool's name. */
import type { Place } from '../../terminal/io.ts'
import type { Fields } from '../event.ts'

const NAME = /^[\w.-]+$/

export async function checkMcpTool(hook: Place, tool: string, input: Fields): Promise<void> {
  if (/(^|[\W_])(add|update)_issue_comment$/.test(tool) && typeof input.body === 'string')
    return (await import('./comments.ts')).checkComment(input.body)
  if (!/(^|[\W_])merge_pull_request$/.test(tool)) return

  const { owner, repo } = input
  const number = Number(input.pullNumber ?? input.pull_number)
  const named = typeof owner === 'string' && typeof repo === 'string'
  if (!named || !NAME.test(owner) || !NAME.test(repo) || !Number.isInteger(number) || number < 1)
    throw new Error('It cannot be told which pull request this merges. Use "gh pr merge".')
  const earlier = { pushed: false, moves: [], gitWords: new Set<string>() }
  await (await import('./gh-merge.ts')).assertCleared(hook, { owner, repo, number }, earlier)
}
