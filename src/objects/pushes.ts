/**
 * Looks into the pushes to one repository's default branch that Clearhead did not make. A webhook does
 * not say whether a push was a merge. GitHub's list of activity does, but may show the push late.
 */

import { sayPush } from '../digest/words.ts'
import { isRefusal } from '../github/client/errors.ts'
import { Lookups } from '../github/client/lookups.ts'
import { ACTIVITY_LAG } from '../github/gather/gather.ts'
import type { Activity } from '../github/pull/history.ts'
import { readActivePolicy, readPolicyFile } from '../github/repo/policy-file.ts'
import { webUrlOf } from '../github/setup/oauth.ts'
import { notificationOf } from '../notify/notification.ts'
import { Outbox } from '../pull/outbox.ts'
import { NO_PULL } from '../receipts/format.ts'
import { DIRECT_PUSHES, type DirectPush, directPushOf } from '../reports/audit.ts'
import { alarmTime, type Host, type Instance, ringBy } from '../services/host.ts'
import type { BranchPush, PushesHandle } from '../services/objects.ts'
import { messageOf } from '../services/services.ts'
import { commit } from '../store/db.ts'
import { addReceipt } from '../store/receipts/write.ts'
import { type Address, addRepoIfNew, readRepo } from '../store/repos.ts'
import { pauseAfter } from '../util/retry.ts'
import { DAY, earliest, SECOND } from '../util/time.ts'

interface Pending extends BranchPush {
  /** When the webhook came, and how often the list has been read since. */
  at: number
  tries: number
}

/** Pushes come in bursts, and one read covers them all. */
const COLLECTED_FOR = 2 * SECOND
/** With the policy's requests, this stays within an invocation's 50 queries. */
const MAX_PUSHES = 20

export class PushesInstance implements Instance, PushesHandle {
  readonly #host: Host
  readonly #outbox: Outbox

  constructor(host: Host) {
    this.#host = host
    this.#outbox = new Outbox(host.storage, host.services, host.background)
  }

  async pushed(push: BranchPush): Promise<void> {
    const at = this.#host.services.now()
    await this.#host.storage.put('pending', { ...push, at, tries: 0 } satisfies Pending)
    await ringBy(this.#host, at + COLLECTED_FOR)
  }

  async alarm(): Promise<void> {
    const { storage, services } = this.#host
    const pending = await storage.get<Pending>('pending')
    const done = !pending || (await this.#look(pending))
    const latest = await storage.get<Pending>('pending')
    let lookAt: number | null = null
    if (latest && (latest.sha !== pending?.sha || !done)) {
      await storage.put('pending', { ...latest, tries: ++latest.tries })
      lookAt = services.now() + pauseAfter('failure', latest.tries)
    } else if (latest) await storage.delete('pending')
    const next = earliest([lookAt, await this.#outbox.flush()])
    if (next !== null) await storage.setAlarm(alarmTime(next, services.now()))
  }

  /** Gives whether this push needs no further look. */
  async #look(pending: Pending): Promise<boolean> {
    const { log, now } = this.#host.services
    try {
      return (await this.#report(pending)) || now() > pending.at + ACTIVITY_LAG
    } catch (error) {
      log('job-failed', { job: 'pushes', repo: pending.address.id, problem: messageOf(error) })
      return isRefusal(error, 404) || now() > pending.at + DAY
    }
  }

  /** Also reports the last day's other pushes, whose webhooks may have been lost. Gives whether this one was listed. */
  async #report({ address, branch, sha }: Pending): Promise<boolean> {
    const { services, storage } = this.#host
    const { app, db, now } = services
    const repo = await readRepo(db, address.id)
    if (repo && !repo.active) return true
    const github = app.asInstallation(address.installationId)
    const name = { owner: address.owner, repo: address.name }
    const listed = await github.rest<Activity[]>('GET /repos/{owner}/{repo}/activity', {
      ...name,
      ref: `refs/heads/${branch}`,
      per_page: 100,
    })
    const since = Math.max(repo?.knownSince ?? now(), now() - DAY)
    const seen = (await storage.get<number[]>('seen')) ?? []
    const direct = listed.filter(({ activity_type }) => DIRECT_PUSHES.includes(activity_type))
    const fresh = direct.filter(
      ({ id, after, timestamp }) =>
        !seen.includes(id) && (after === sha || Date.parse(timestamp) > since),
    )
    if (fresh.length === 0) return listed.some(({ after }) => after === sha)

    const file = await readPolicyFile(github, name)
    const lastValid = repo?.lastValid ?? null
    const { policy } = await readActivePolicy(github, new Lookups(now), name, file, lastValid)
    const some = fresh.slice(-MAX_PUSHES).reverse()
    if (policy.mode !== 'observe') {
      await commit(db, [addRepoIfNew(db, address, now())])
      for (const entry of some) await this.#tell(address, entry.id, directPushOf(branch, entry))
    }
    const handled = [...seen, ...some.map(({ id }) => id)]
    await storage.put('seen', handled.slice(-listed.length))
    return fresh.length <= MAX_PUSHES && listed.some(({ after }) => after === sha)
  }

  /** Safe to repeat: the receipt and the notification each have a key. */
  async #tell(address: Address, id: number, { at: _, ...push }: DirectPush): Promise<void> {
    const { app, db, now } = this.#host.services
    const key = { repoId: address.id, number: NO_PULL }
    await addReceipt(db, key, now(), { kind: 'push', ...push }, `push:${id}`)
    const repo = `${address.owner}/${address.name}`
    await this.#outbox.add(
      notificationOf(`${address.id}:push:${id}`, {
        event: 'around',
        repo,
        number: null,
        title: push.branch,
        text: sayPush(push),
        url: `${webUrlOf(app.connection.apiUrl)}/${repo}/commit/${push.sha}`,
      }),
    )
  }
}
