import { connectGitHub } from '../local/github.ts'
import { EXIT, type Io, messageOf } from '../terminal/io.ts'
import { printJson, safe } from '../terminal/render.ts'

const RESOLVE = `mutation ResolveThread($input: ResolveReviewThreadInput!) {
  resolveReviewThread(input: $input) { thread { isResolved } }
}`

type Answer = { resolveReviewThread: { thread: { isResolved: boolean } | null } | null }

/** It uses the caller's own GitHub token, so that the rules judge the resolution as theirs. */
export async function run(io: Io, options: { json?: boolean }, ...operands: unknown[]) {
  const ids = operands.flat().map(String)
  const odd = ids.find((id) => !/^(?!\d+$)[\w=+/-]{4,200}$/.test(id))
  if (odd !== undefined) {
    throw new Error(
      `"${odd}" is not a thread's id. "clearhead brief" shows them, as in PRRT_kwDO….`,
    )
  }
  const github = await connectGitHub(io)
  for (const threadId of ids) {
    const answer = await github.graphql<Answer>(RESOLVE, { input: { threadId } }).catch((error) => {
      throw new Error(`Cannot resolve ${threadId}: ${messageOf(error)}`)
    })
    if (!answer.resolveReviewThread?.thread?.isResolved)
      throw new Error(`GitHub did not resolve ${threadId}.`)
    if (options.json) printJson(io, { thread_id: threadId, resolved: true }, 0)
    else io.out(`Resolved ${safe(threadId)}.\n`)
  }
  return EXIT.ok
}
