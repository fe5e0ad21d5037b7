/** Routes a verified delivery. When this returns, whatever the delivery calls for is durable. */

import { eq, or } from 'drizzle-orm'
import { type Account, isApp } from '../core/inputs/account.ts'
import { slim } from '../github/pull/history.ts'
import { WEBHOOK_EVENTS } from '../github/setup/manifest.ts'
import { isPolicyPath } from '../policy/index.ts'
import { wakeDue } from '../services/fan-out.ts'
import type { Services } from '../services/services.ts'
import { commit } from '../store/db.ts'
import { markDue } from '../store/pulls.ts'
import { addUnread } from '../store/related.ts'
import { type Address, addRepoIfNew, saveRepos, updateRepo } from '../store/repos.ts'
import { repos } from '../store/schema.ts'
import { readOwnLogin } from '../store/stored-pull.ts'
import { nudgeBases } from './base-events.ts'
import { commitEvents } from './commit-events.ts'
import { installationChanged } from './installation.ts'
import type { Received } from './payloads.ts'
import * as payloads from './payloads.ts'
import { PULL_EVENTS } from './pull-events.ts'

/** A push's payload lists no more commits than this. */
const MAX_COMMITS = 2048

/** Throws a `ZodError` if the payload lacks what its event should carry. */
export async function receive(
  services: Services,
  event: string,
  payload: unknown,
  origin?: string,
): Promise<Received> {
  const installs = event === 'installation' || event === 'installation_repositories'
  if (!installs && !WEBHOOK_EVENTS.includes(event)) return { stored: false }
  const { action, installation, repository, sender } = payloads.envelope.parse(payload)
  if (installation && installs)
    return installationChanged(
      services,
      installation.id,
      action,
      payloads.installation.parse(payload),
    )

  const pullEvent = PULL_EVENTS[event]?.({
    action,
    sender: slim(sender),
    payload,
    now: services.now(),
  })
  if (!installation || !repository) return { stored: false }
  const address = {
    id: repository.id,
    installationId: installation.id,
    owner: repository.owner.login,
    name: repository.name,
  }
  if (event === 'push') {
    const push = payloads.push.parse(payload)
    const received = await pushed(services, address, push)
    const watched = await watchPush(services, address, push, slim(sender))
    const nudged = await nudgeBases(services, address.id, event, payload)
    return { ...received, stored: received.stored || nudged || watched }
  }
  if (event === 'repository') return repositoryChanged(services, address, action)

  const all = pullEvent
    ? [pullEvent]
    : await commitEvents(services, address, event, action, payload)
  await Promise.all(
    all.map((one) =>
      services.pull({ repoId: address.id, number: one.number }).wake({ address, origin, ...one }),
    ),
  )
  if (event === 'pull_request' && action === 'closed')
    await indexClosed(services, address, payloads.pullRequest.parse(payload).pull_request)
  const nudged = await nudgeBases(services, address.id, event, payload, all[0]?.check?.sha)
  return { stored: all.length > 0 || nudged }
}

/** The same work may be opened again, and decided, before the closed pull request's next pass. */
async function indexClosed(
  { db, now }: Services,
  address: Address,
  { number, head, merged }: ReturnType<typeof payloads.pullRequest.parse>['pull_request'],
): Promise<void> {
  if (merged) return
  const key = { repoId: address.id, number }
  await commit(db, [addRepoIfNew(db, address, now()), ...addUnread(db, key, head.sha, now())])
}

/** Any push to the default branch but Clearhead's own may have gone around the gate. */
async function watchPush(
  services: Services,
  address: Address,
  { ref, after: sha, repository }: ReturnType<typeof payloads.push.parse>,
  sender: Account,
): Promise<boolean> {
  const branch = repository.default_branch
  if (!branch || !sha || ref !== `refs/heads/${branch}`) return false
  const { db, settings } = services
  const own = isApp(sender) && (await readOwnLogin(db, address.id, settings.GITHUB_APP_ID))
  if (own === sender.login) return false
  await services.pushes(address.id).pushed({ address, branch, sha })
  return true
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
    !(touches || forced || commits.length >= MAX_COMMITS)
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
