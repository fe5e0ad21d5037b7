/** Stores a decision with its receipt, and wakes the pull requests that depend on it. */

import { RULES_VERSION } from '../../core/decide.ts'
import { type Status, verdictOf } from '../../core/decision.ts'
import { anyWaitsFor, waitsFor } from '../../core/gates/registry.ts'
import { statusOf } from '../../core/status/status.ts'
import { type Basis, digestsIn, pack, type Receipt } from '../../receipts/format.ts'
import { wakeDue } from '../../services/fan-out.ts'
import type { Write } from '../../store/db.ts'
import { FROZEN } from '../../store/freezes.ts'
import { markDue, type PullRow, savePull } from '../../store/pulls.ts'
import { addPackedReceipt } from '../../store/receipts/write.ts'
import { addDependencies } from '../../store/related.ts'
import { updateRepo } from '../../store/repos.ts'
import { dropLookups } from '../../store/stored-pull.ts'
import { turnColumns } from '../../store/turns.ts'
import { saveMembers, saveWaits } from '../../store/waits.ts'
import { watchedOf } from '../../store/watched.ts'
import type { DecidedPull, Pass } from './pass.ts'
import { wakeDependents, wakeNeighbours, wakeSuccessors } from './wake-others.ts'

/** The sweep wakes a pull request whose `lookedAt` is six hours old, so it is exact only after a change. */
const LOOKED_AT_PRECISION = 6 * 3_600_000

/** Writes only what changed. `also` goes into the same transaction. */
export async function saveDecision(
  pass: Pass,
  decided: DecidedPull,
  also: Write[] = [],
): Promise<void> {
  const { services, memory, storedPull, key } = pass
  const { db } = services
  const { decision, snapshot, activePolicy, live, inputs } = decided
  const { now } = inputs
  const { pull } = snapshot
  const old = storedPull.row
  const { passingSince } = decision.plan
  memory.passing = passingSince === null ? undefined : { sha: pull.head, since: passingSince }
  // What is known of a merged pull request goes on changing, but the decision was made.
  if (old?.state === 'merged') return pass.save(...also)

  const status = statusOf(decision, pull, activePolicy.policy, now)
  const changed = status.revision !== old?.status?.revision
  if (!changed && old?.status) status.decided_at = old.status.decided_at
  const frozen = anyWaitsFor(decision.gates, 'unfreeze')
  const line = pull.queue === 'entered' ? `queue:${pull.base}` : frozen ? FROZEN : null
  // Others take a closed pull request's record as final, and a webhook may have told of an erased finding.
  const outdated = pull.state === 'closed' && pass.context.overtaken()
  const row: PullRow = {
    ...key,
    headSha: pull.head,
    state: status.state,
    since: old?.state === status.state ? old.since : now,
    ...turnColumns(old, status, now),
    status,
    basis: null,
    pack: storedPull.pack?.id ?? null,
    updatedAt: live.updatedAt,
    watched: pull.state === 'open' ? watchedOf(live.fingerprint.digest, snapshot) : null,
    lookedAt:
      old?.updatedAt === live.updatedAt && now < old.lookedAt + LOOKED_AT_PRECISION
        ? old.lookedAt
        : now,
    due: old?.due ?? false,
    line,
    outsider: pass.byOutsider,
    leftBehind: outdated ? null : decision.plan.leftBehind,
  }

  const writes = [...also, ...pass.related.writes.splice(0)]
  const dependencies = changed ? (snapshot.dependencies ?? []) : []
  writes.push(
    ...addDependencies(
      db,
      key,
      dependencies.map(({ number }) => number),
    ),
  )
  if (changed && !onlyProgress(old?.status, status) && !isProvisional(old?.status, status)) {
    const { basis, inputs } = basisOf(decided)
    const rounds = decision.evidence.rounds.used
    writes.push(...addDecisionReceipt(pass, now, { kind: 'decision', ...basis, rounds }, inputs))
    row.pack = storedPull.pack?.id ?? null
    // After our own merge, the pass that judges it can still use them.
    if (live.pull.state !== 'open') writes.push(dropLookups(db, key))
  }
  const differs = (field: keyof PullRow): boolean =>
    JSON.stringify(row[field]) !== JSON.stringify(old?.[field])
  if (
    changed ||
    (
      [
        'status',
        'actor',
        'waits',
        'headSha',
        'updatedAt',
        'watched',
        'lookedAt',
        'line',
        'outsider',
        'leftBehind',
      ] as const
    ).some(differs)
  ) {
    const { repoId: _, number: __, due: ___, ...values } = row
    writes.push(savePull(db, key, values, old), ...saveWaits(db, key, old?.waits, row.waits, now))
  }
  writes.push(...saveMembers(db, storedPull.repo, activePolicy.policy, snapshot.teams))
  const policyChanged = trackPolicy(pass, decided, writes)
  await pass.save(...writes)

  storedPull.row = row
  if (memory.revision !== status.revision)
    Object.assign(memory, { revision: status.revision, changedAt: now, lags: 0 })
  if (changed)
    services.log('decision', {
      repo: key.repoId,
      number: key.number,
      head: pull.head,
      state: status.state,
      next: status.next,
    })
  // A check that finished before this head was indexed could not find us.
  if (old?.headSha !== pull.head && anyWaitsFor(decision.gates, 'checks')) {
    pass.lagging = true
  }
  if (policyChanged) await wakeDue(services, key.repoId)
  const moved =
    old?.state !== row.state || old.status?.head.sha !== row.headSha || old.line !== line
  if (moved || differs('outsider')) await wakeNeighbours(pass, old, row)
  await wakeDependents(pass, decided, old, row)
  await wakeSuccessors(pass, old, row)
}

/** One more check has finished and `ci` still waits. That is shown, but is not worth a receipt. */
function onlyProgress(old: Status | null | undefined, status: Status): boolean {
  const comparable = (one: Status): string => {
    const gates = one.gates.filter((gate) => !waitsFor(gate, 'checks'))
    return JSON.stringify([{ ...verdictOf(one), gates }, one.problem])
  }
  return !!old && comparable(old) === comparable(status)
}

/**
 * After each merge into the base, GitHub needs a moment to say whether a pull request can merge. The
 * decision that follows its answer gets the receipt, unless the state or the head has changed.
 */
function isProvisional(old: Status | null | undefined, status: Status): boolean {
  const awaitsGitHub = ({ gates }: Status): boolean => anyWaitsFor(gates, 'mergeability')
  const comparable = ({ state, head, problem }: Status): string =>
    JSON.stringify([state, head, problem])
  return (
    !!old && awaitsGitHub(status) && !awaitsGitHub(old) && comparable(old) === comparable(status)
  )
}

/** Stores the active policy's digest, and says whether the repository's policy has changed. */
function trackPolicy(pass: Pass, { activePolicy }: DecidedPull, writes: Write[]): boolean {
  const { repo } = pass.storedPull
  const { db } = pass.services
  const { digest, parent, source } = activePolicy
  const known = repo.policyDigest
  if (digest === known && (!source || JSON.stringify(source) === JSON.stringify(repo.lastValid)))
    return false
  const values = { policyDigest: digest, policyParent: parent, lastValid: source ?? repo.lastValid }
  writes.push(updateRepo(db, repo.id, values))
  Object.assign(repo, values)
  if (known === null || known === digest) return false
  writes.push(markDue(db, [repo.id]))
  return true
}

// Turns a decision into a receipt that can be replayed.

/** `inputs` holds the JSON texts that the basis names, in the order of `digestsIn`. */
export function basisOf({ decision, inputs }: DecidedPull): { basis: Basis; inputs: string[] } {
  const { refs, blobs } = pack(inputs)
  return {
    basis: { rules: RULES_VERSION, decision: verdictOf(decision), inputs: refs },
    inputs: digestsIn(refs).map((name) => blobs.get(name) as string),
  }
}

/** A receipt with a `key` is written once, and kept for good. */
export function addDecisionReceipt(
  pass: Pass,
  at: number,
  receipt: Receipt,
  inputs: string[],
  key?: string,
): Write[] {
  const { services, storedPull } = pass
  const added = addPackedReceipt(
    services.db,
    pass.key,
    at,
    { receipt, inputs, key },
    storedPull.pack,
  )
  storedPull.pack = added.newest
  return added.writes
}
