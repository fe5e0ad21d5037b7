/** Finds the pull requests that an event about a commit concerns. */
import { CHECK_NAME } from '../clearance/gates/ci.ts'
import type { CheckNews } from '../coordinator/check-news.ts'
import { openWithHead } from '../ledger/pulls.ts'
import type { Address } from '../ledger/repos.ts'
import type { Services } from '../services.ts'
import * as payloads from './payloads.ts'
import type { News } from './pull-events.ts'

export const COMMIT_EVENTS = ['check_run', 'status', 'merge_group']

export async function commitNews(
  services: Services,
  address: Address,
  event: string,
  action: string | undefined,
  payload: unknown,
): Promise<News[]> {
  const numbersOf = async (sha: string): Promise<number[]> =>
    (await openWithHead(services.db, address.id, sha)).map(({ number }) => number)
  const about = (numbers: number[], check: CheckNews): News[] =>
    numbers.map((number) => ({ number, check }))

  if (event === 'merge_group') {
    const { head_sha: sha, head_ref } = payloads.mergeGroup.parse(payload).merge_group
    const number = Number(/\/pr-(\d+)-[0-9a-f]+$/.exec(head_ref)?.[1])
    const fact = { kind: 'group', key: `group:${sha}`, at: services.now(), sha } as const
    return number ? [{ number, facts: action === 'checks_requested' ? [fact] : [] }] : []
  }
  if (event === 'status') {
    const { sha, context: name, state } = payloads.status.parse(payload)
    return about(await numbersOf(sha), {
      sha,
      name,
      conclusion: state === 'pending' ? null : state,
    })
  }
  if (event !== 'check_run') return []

  const {
    name,
    head_sha: sha,
    status,
    conclusion,
    app,
    pull_requests,
  } = payloads.checkRun.parse(payload).check_run
  if (name === CHECK_NAME && `${app?.id}` === `${services.settings.GITHUB_APP_ID}`.trim()) {
    // "Re-run" on our own check asks us to look again. Anything else about it is our own echo.
    return action === 'rerequested'
      ? (await numbersOf(sha)).map((number) => ({ number, fresh: true, retry: true }))
      : []
  }
  // A fork's pull request is never listed, and one into another repository may be.
  const listed = pull_requests.filter(
    ({ base, head }) => base.repo.id === address.id && head.sha === sha,
  )
  const numbers = listed[0] ? listed.map(({ number }) => number) : await numbersOf(sha)
  return about(numbers, {
    sha,
    name,
    conclusion: status === 'completed' ? (conclusion ?? null) : null,
  })
}
