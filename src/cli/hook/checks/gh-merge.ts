/** Refuses `gh pr merge` unless the pull request is cleared. */
import { eachPage, type Page } from '../../../github/client/graphql.ts'
import { type Pull, resolvePull } from '../../local/target.ts'
import { connect } from '../../server/api.ts'
import type { Place } from '../../terminal/io.ts'
import { holdingGates } from '../../terminal/render.ts'
import { parseFlags, unknowable } from '../flags.ts'
import { clonePlace, type Earlier, namedRepo } from '../place.ts'
import type { Call } from '../shell/calls.ts'

const FLAGS = `admin author-email/A= auto body/b= body-file/F= delete-branch/d disable-auto help/h
  match-head-commit= merge/m rebase/r repo/R= squash/s subject/t=`

export async function checkMerge(hook: Place, call: Call, earlier: Earlier): Promise<void> {
  const flags = parseFlags('gh pr merge', call.words, FLAGS)
  flags.assertUnderstood()
  if (flags.on('help') || flags.on('disable-auto')) return

  const [selector] = flags.operands
  const isUrl = selector?.includes('://')
  const repo = isUrl ? undefined : namedRepo(hook, call.scope, flags.value('repo'))
  if (earlier.moves.length > 0 && !selector) throw unknowable('The current branch')
  const place = isUrl || (repo && selector) ? hook : clonePlace(hook, call.scope)
  const pull = await resolvePull(place, selector, repo)

  await assertCleared(hook, pull, earlier)
  if (flags.values('admin').length > 0 && (await hasOpenThread(hook, pull))) {
    throw new Error(`--admin is refused while #${pull.number} has an unresolved review thread.`)
  }
}

export async function assertCleared(hook: Place, pull: Pull, earlier: Earlier): Promise<void> {
  const name = `${pull.owner}/${pull.repo}#${pull.number}`
  if (earlier.pushed) {
    throw new Error(`It pushes and then merges ${name}. Push, run "clearhead wait", then merge.`)
  }
  const status = await (await connect(hook)).refresh(pull)
  if (status.state === 'merged') throw new Error(`${name} is merged already.`)
  if (status.problem) throw new Error(`${name} cannot be checked: ${status.problem}`)
  if (status.state === 'cleared') return

  const reasons = holdingGates(status).map((gate) => `${gate.id}: ${gate.reason}`)
  const next = status.next ? [`Next: ${status.next}`] : []
  throw new Error([`${name} is ${status.state}, not cleared.`, ...next, ...reasons].join(' '))
}

const THREADS = `query ($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        nodes { isResolved }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`

type Threads = { repository: { pullRequest: { reviewThreads: Page<{ isResolved: boolean }> } } }

async function hasOpenThread(hook: Place, pull: Pull): Promise<boolean> {
  const github = await (await import('../../local/github.ts')).connectGitHub(hook)
  const read = async (after: string | null) =>
    (await github.graphql<Threads>(THREADS, { ...pull, after })).repository.pullRequest
      .reviewThreads
  for await (const { nodes } of eachPage(read)) {
    if (nodes.some((thread) => !thread.isResolved)) return true
  }
  return false
}
