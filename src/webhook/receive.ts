/** Routes a verified delivery. When this returns, whatever the delivery calls for is durable. */
import { eq, or } from 'drizzle-orm'
import { CHECK_NAME } from '../clearance/gates/ci.ts'
import { wakeDue } from '../coordinator/fan-out.ts'
import type { CheckNews } from '../coordinator/wake.ts'
import { slim } from '../github/history.ts'
import { commit } from '../ledger/db.ts'
import { markDue, openWithHead } from '../ledger/pulls.ts'
import { type Address, saveRepos, updateRepo } from '../ledger/repos.ts'
import { repos } from '../ledger/schema.ts'
import { isPolicyPath } from '../policy/index.ts'
import type { Services } from '../services.ts'
import { installationChanged } from './installation.ts'
import * as payloads from './payloads.ts'
import { type News, PULL_EVENTS } from './pull-events.ts'

/** The events that the App subscribes to. The two about installations arrive unasked. */
export const EVENTS = [
  ...Object.keys(PULL_EVENTS),
  'check_run',
  'status',
  'push',
  'merge_group',
  'repository',
]

/** A push's payload lists no more commits than this. */
const MOST_COMMITS = 2048

export interface Received {
  stored: boolean
  /** Work that may go on after the answer, since the sweep would also do it. */
  afterwards?: () => Promise<void>
}

/** Throws a `ZodError` if the payload lacks what its event should carry. */
export async function receive(
  services: Services,
  event: string,
  payload: unknown,
  origin?: string,
): Promise<Received> {
  const installs = event === 'installation' || event === 'installation_repositories'
  if (!installs && !EVENTS.includes(event)) return { stored: false }
  const { action, installation, repository, sender } = payloads.envelope.parse(payload)
  if (installation && installs)
    return installationChanged(
      services,
      installation.id,
      action,
      payloads.installation.parse(payload),
    )

  const news = PULL_EVENTS[event]?.({ action, sender: slim(sender), payload, now: services.now() })
  if (!installation || !repository) return { stored: false }
  const address = {
    id: repository.id,
    installationId: installation.id,
    owner: repository.owner.login,
    name: repository.name,
  }
  if (event === 'push') return pushed(services, address, payloads.push.parse(payload))
  if (event === 'repository') return repositoryChanged(services, address, action)

  const all = news ? [news] : await commitNews(services, address, event, action, payload)
  await Promise.all(
    all.map((one) =>
      services.pull({ repoId: address.id, number: one.number }).wake({ address, origin, ...one }),
    ),
  )
  return { stored: all.length > 0 }
}

/** For the events that are about a commit. */
async function commitNews(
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

/** A change of policy wakes every open pull request, here and wherever it is extended. */
async function pushed(
  services: Services,
  address: Address,
  push: ReturnType<typeof payloads.push.parse>,
): Promise<Received> {
  const { ref, forced, commits, repository } = push
  const touches = commits.some(({ added, modified, removed }) =>
    [...added, ...modified, ...removed].some(isPolicyPath),
  )
  if (
    ref !== `refs/heads/${repository.default_branch}` ||
    !(touches || forced || commits.length >= MOST_COMMITS)
  ) {
    return { stored: false }
  }
  const { db } = services
  const slug = `${address.owner}/${address.name}`.toLowerCase()
  await markDue(
    db,
    db
      .select({ id: repos.id })
      .from(repos)
      .where(or(eq(repos.id, address.id), eq(repos.policyParent, slug))),
  )
  return { stored: true, afterwards: () => wakeDue(services) }
}

async function repositoryChanged(
  services: Services,
  address: Address,
  action: string | undefined,
): Promise<Received> {
  const { db, now, app } = services
  app.forget(address.installationId)
  const change =
    action === 'deleted'
      ? [updateRepo(db, address.id, { active: false })]
      : saveRepos(db, [address], now())
  await commit(db, [...change, markDue(db, [address.id])])
  return { stored: true, afterwards: () => wakeDue(services, address.id) }
}
