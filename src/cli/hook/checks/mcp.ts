/** Checks the tools of GitHub's MCP server. Each agent puts its own prefix before a tool's name. */
import type { Pull } from '../../local/target.ts'
import type { Place } from '../../terminal/io.ts'
import type { Fields } from '../event.ts'

const NAME = /^[\w.-]+$/

export async function checkMcpTool(hook: Place, tool: string, input: Fields): Promise<void> {
  if (/(^|[\W_])(add|update)_issue_comment$/.test(tool) && typeof input.body === 'string')
    return (await import('./comments.ts')).checkComment(input.body)
  if (/(^|[\W_])(issue_write|update_issue)$/.test(tool) && input.method !== 'create') {
    if (!Array.isArray(input.labels)) return
    const pull = pullIn(input, input.issue_number)
    if (!pull) throw new Error('It cannot be told whose labels this replaces. Use "gh pr edit".')
    return (await import('./labels.ts')).checkReplacement(hook, pull, input.labels.map(String))
  }
  if (!/(^|[\W_])merge_pull_request$/.test(tool)) return

  const pull = pullIn(input, input.pullNumber ?? input.pull_number)
  if (!pull) throw new Error('It cannot be told which pull request this merges. Use "gh pr merge".')
  const earlier = { pushed: false, moves: [], gitWords: new Set<string>() }
  await (await import('./gh-merge.ts')).assertCleared(hook, pull, earlier)
}

function pullIn({ owner, repo }: Fields, written: unknown): Pull | null {
  const number = Number(written)
  if (typeof owner !== 'string' || typeof repo !== 'string') return null
  const valid = NAME.test(owner) && NAME.test(repo) && Number.isInteger(number) && number > 0
  return valid ? { owner, repo, number } : null
}
