/** A failed pass: the pull request waits, says why wherever it still can, and tries again. */

import { stalled, unread } from '../../core/status/status.ts'
import { GitHubError, Moved, OutOfRequests } from '../../github/client/errors.ts'
import { adviceFor, sayAdvice } from '../../github/setup/advice.ts'
import { messageOf } from '../../services/services.ts'
import { commit } from '../../store/db.ts'
import { savePull } from '../../store/pulls.ts'
import { addReceipt } from '../../store/receipts/write.ts'
import { updateInstallation } from '../../store/repos.ts'
import { turnColumns } from '../../store/turns.ts'
import { saveWaits } from '../../store/waits.ts'
import { excerpt } from '../../text/quote.ts'
import { sentence, when } from '../../text/words.ts'
import { faultCheck } from '../check-text.ts'
import { Paused } from '../memory.ts'
import { execute, type Writer } from '../writes/executor.ts'
import type { Pass, PassContext } from './pass.ts'
import { notifyOfFault } from './publish.ts'

export async function reportFault(
  context: PassContext,
  pass: Pass | undefined,
  error: unknown,
  problem: string,
): Promise<void> {
  const { services, memory } = context
  const now = services.now()
  const limitedUntil = error instanceof GitHubError ? error.retryAt : null
  const ids = { repo: memory.address.id, number: memory.number }
  services.log('pass-failed', { ...ids, problem, failures: memory.failures, next: memory.lookAt })

  const { row } = pass?.storedPull ?? {}
  const status = stalled(
    row?.status ?? unread(memory.number, row?.headSha ?? '', now),
    problem,
    now,
    !!context.pendingWake,
  )
  const changed = status.revision !== row?.status?.revision
  const revision = pass ? status.revision : `fault:${problem}`
  if (memory.revision !== revision) Object.assign(memory, { revision, changedAt: now })

  const store = async (): Promise<void> => {
    if (!pass) return
    const { db } = services
    const since = row?.state === status.state ? row.since : now
    const values = { headSha: status.head.sha, state: status.state, since, status, lookedAt: now }
    const turn = turnColumns(row, status, now)
    await commit(db, [
      ...(changed
        ? [
            savePull(db, pass.key, { ...values, ...turn }),
            ...saveWaits(db, pass.key, row?.waits, turn.waits, now),
            addReceipt(db, pass.key, now, { kind: 'fault', problem }),
          ]
        : []),
      ...(limitedUntil
        ? [
            updateInstallation(db, pass.storedPull.repo.installationId, {
              pausedUntil: limitedUntil,
            }),
          ]
        : []),
    ])
  }
  const over = status.state === 'merged' || status.state === 'closed'
  const paused = limitedUntil || error instanceof Paused
  // A green check is withdrawn, because it can no longer be confirmed. A red one stays.
  const show = async (): Promise<void> => {
    const run = memory.runs?.head
    if (!run || over || paused || !memory.seen) return
    if (run.conclusion && run.conclusion !== 'success') return
    const content = faultCheck(problem, memory)
    await execute(writerOutsidePass(context), memory.seen.mode, {
      kind: 'check',
      slot: 'head',
      sha: run.sha,
      content,
    })
  }
  await Promise.allSettled([store(), show()])
  if (!over && !paused) await notifyOfFault(context, problem, status)
}

/** The pass may have failed before it loaded the ledger, or after it used up its requests. */
function writerOutsidePass(context: PassContext): Writer {
  const { address, number } = context.memory
  const noLedger = (): never => {
    throw new Error('A write that needs a marker can be made only during a pass.')
  }
  return {
    context,
    github: context.services.app.asInstallation(address.installationId),
    name: { owner: address.owner, repo: address.name },
    key: { repoId: address.id, number },
    mergeUnsettled: true,
    facts: [],
    addFacts: noLedger,
    save: noLedger,
  }
}

export function problemOf(error: unknown): string {
  if (error instanceof Paused) return error.message
  if (error instanceof Moved) return 'The pull request keeps changing while Clearhead reads it.'
  if (error instanceof OutOfRequests)
    return 'This pull request needs more requests than Clearhead may make for one.'
  if (error instanceof GitHubError) {
    return error.retryAt
      ? `GitHub's rate limit has paused work until ${when(error.retryAt)}.`
      : sentence(error.message) + sayAdvice(adviceFor(error))
  }
  const message = excerpt(messageOf(error), 300)
  return sentence(
    /^D1|SQLITE/.test(message) ? `The database failed: ${message}` : `Clearhead failed: ${message}`,
  )
}
