/** Puts decisions on the record, and tells the pull requests that depend on them. */
import { judgeMerge, lateFindings } from '../../clearance/after-merge.ts'
import { contextOf } from '../../clearance/context.ts'
import { RULES_VERSION } from '../../clearance/decide.ts'
import { type Status, verdictOf } from '../../clearance/decision.ts'
import { factsOf } from '../../clearance/inputs/facts.ts'
import { leftBehind } from '../../clearance/obstacles/left-behind.ts'
import { statusOf } from '../../clearance/status/status.ts'
import type { Write } from '../../db/db.ts'
import {
  markDue,
  type Neighbour,
  openInLine,
  openWithHead,
  type PullRow,
  savePull,
} from '../../db/pulls.ts'
import { addBlobs, addReceipt } from '../../db/receipt-writes.ts'
import { updateRepo } from '../../db/repos.ts'
import { dropLookups } from '../../db/stored-pull.ts'
import { type Basis, pack } from '../../receipts/format.ts'
import { wakeDue, wakeNumbers } from '../../services/fan-out.ts'
import { iso } from '../../text/words.ts'
import type { DecidedPull, Pass } from '../pass/pass.ts'
import { postNotices } from './publish.ts'

/** The sweep wakes a pull request whose `lookedAt` is a day old, so it need not be exact. */
const LOOKED_AT_PRECISION = 6 * 3_600_000

export function basisOf(
  pass: Pass,
  { decision, inputs }: DecidedPull,
): { basis: Basis; writes: Write[] } {
  const { refs, blobs } = pack(inputs)
  const writes = addBlobs(pass.services.db, pass.key.repoId, blobs, inputs.now)
  return { basis: { rules: RULES_VERSION, decision: verdictOf(decision), inputs: refs }, writes }
}

/** Writes only what changed. `also` goes into the same transaction. */
export async function record(pass: Pass, decided: DecidedPull, also: Write[] = []): Promise<void> {
  const { services, memory, storedPull, key } = pass
  const { db } = services
  const { decision, snapshot, activePolicy, live, inputs } = decided
  const { now } = inputs
  const { pull } = snapshot
  const old = storedPull.row
  const { passingSince, updateBranch } = decision.plan
  memory.passing = passingSince === null ? undefined : { sha: pull.head, since: passingSince }
  // What is known of a merged pull request goes on changing, but the decision was made.
  if (old?.state === 'merged') return pass.save(...also)

  const status = statusOf(decision, pull, activePolicy.policy, now)
  const changed = status.revision !== old?.status?.revision
  if (!changed && old?.status) status.decided_at = old.status.decided_at
  const line =
    pull.queue === 'entered' ? `queue:${pull.base}` : updateBranch ? `update:${pull.base}` : null
  const row: PullRow = {
    ...key,
    headSha: pull.head,
    state: status.state,
    since: old?.state === status.state ? old.since : now,
    status,
    basis: old?.basis ?? null,
    updatedAt: live.updatedAt,
    lookedAt: old && now < old.lookedAt + LOOKED_AT_PRECISION ? old.lookedAt : now,
    due: old?.due ?? false,
    line,
    outsider: pass.byOutsider,
    leftBehind:
      pull.state === 'closed'
        ? leftBehind(contextOf(activePolicy, snapshot, inputs.ledger, now))
        : null,
  }

  const writes = [...also, ...pass.kin.writes.splice(0)]
  if (changed && !onlyProgress(old?.status, status)) {
    const { basis, writes: blobs } = basisOf(pass, decided)
    row.basis = basis
    const rounds = decision.evidence.rounds.used
    writes.push(...blobs, addReceipt(db, key, now, { kind: 'decision', ...basis, rounds }))
    // After our own merge, the pass that judges it can still use them.
    if (live.pull.state !== 'open') writes.push(dropLookups(db, key))
  }
  const differs = (field: keyof PullRow): boolean =>
    JSON.stringify(row[field]) !== JSON.stringify(old?.[field])
  if (
    changed ||
    (
      ['status', 'headSha', 'updatedAt', 'lookedAt', 'line', 'outsider', 'leftBehind'] as const
    ).some(differs)
  ) {
    const { repoId: _, number: __, due: ___, ...values } = row
    writes.push(savePull(db, key, values, old))
  }
  const repolicied = notePolicy(pass, decided, writes)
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
  if (
    old?.headSha !== pull.head &&
    decision.gates.some(({ id, status }) => id === 'ci' && status === 'wait')
  ) {
    pass.lagging = true
  }
  if (repolicied) await wakeDue(services, key.repoId)
  const moved = old?.state !== row.state || old.headSha !== row.headSha || old.line !== line
  if (moved || !old.status || differs('outsider')) await tellNeighbours(pass, old, row)
  if (row.leftBehind && differs('leftBehind'))
    await wakeNumbers(services, memory.address, pass.kin.heirs, {
      quiet: !row.leftBehind.obstacles[0],
    })
}

/** One more check has finished and `ci` still waits. That is shown, but is not worth a receipt. */
function onlyProgress(old: Status | null | undefined, status: Status): boolean {
  const gist = (one: Status): string => {
    const gates = one.gates.filter(({ id, status }) => id !== 'ci' || status !== 'wait')
    return JSON.stringify([{ ...verdictOf(one), gates }, one.problem])
  }
  return !!old && gist(old) === gist(status)
}

/** Whether the policy is another than the repository's pull requests were last judged by. */
function notePolicy(pass: Pass, { activePolicy }: DecidedPull, writes: Write[]): boolean {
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

/** Pull requests that share a head share a check, and a merge queue's groups hold those ahead. */
async function tellNeighbours(pass: Pass, old: PullRow | undefined, row: PullRow): Promise<void> {
  const { db } = pass.services
  const { repoId, number } = pass.key
  const queue = [old?.line, row.line].find((line) => line?.startsWith('queue:'))
  const left = old?.status?.head.sha
  const neighbours = await Promise.all([
    // Asked again after our own write, so that of two that arrive together one sees the other.
    openWithHead(db, repoId, row.headSha),
    left && left !== row.headSha ? openWithHead(db, repoId, left) : [],
    queue && (old?.state !== row.state || !row.line) ? openInLine(db, repoId, queue) : [],
  ])
  const counts = (other: Neighbour): boolean =>
    other.number !== number && (pass.byOutsider || !other.outsider)
  if (neighbours[0].filter(counts).length !== pass.sharing.length)
    pass.again.push(pass.services.now())
  // A maintainer's twin hears of an outsider's once, when it turns out to be one.
  const quiet = pass.byOutsider && !queue
  const told = neighbours.flat().filter((other) => !quiet || other.outsider || !old?.outsider)
  const others = new Set(told.map((neighbour) => neighbour.number))
  others.delete(number)
  await wakeNumbers(pass.services, pass.memory.address, [...others], {
    quiet: quiet && !told.some(({ outsider, number: n }) => outsider && n !== number),
  })
}

/** Judges a merge once GitHub shows it, whoever made it, and notes the findings that came too late. */
export async function recordAftermath(pass: Pass, decided: DecidedPull): Promise<void> {
  const { services, key, storedPull } = pass
  const { policy, snapshot, ledger, now } = decided.inputs
  const { merged, head, title } = decided.live.pull
  if (!merged || merged.at + 1000 < storedPull.repo.knownSince) return
  const noted = new Set(factsOf(pass.facts, 'notice').map((fact) => fact.notice))
  const writes: Write[] = []
  const once = (name: string, receipt: Parameters<typeof addReceipt>[3]): void => {
    if (noted.has(name)) return
    pass.note({ kind: 'notice', key: `notice:${name}`, at: now, notice: name })
    writes.push(addReceipt(services.db, key, now, receipt, `${name}:${key.number}`))
  }

  if (!noted.has('outcome')) {
    const judgement = judgeMerge(policy, snapshot, ledger)
    const byPerson = !merged.by.login.endsWith('[bot]') && merged.by.id !== 0
    const admin =
      byPerson && (await pass.gatherer.access(merged.by.login.toLowerCase())) === 'admin'
    if (judgement.outcome === 'raced') {
      const lines = [
        'This merge was raced: something that blocks it landed while the merge call was under way.',
        ...judgement.failing.map((gate) => gate.reason),
        'An owner can undo it with "/clearhead revert REASON".',
      ]
      await postNotices(pass, decided, [{ key: 'raced', lines }])
    }
    const about = { sha: head, merged_by: merged.by.login, merged_at: iso(merged.at), admin, title }
    once('outcome', { kind: 'outcome', ...judgement, ...about })
    writes.push(dropLookups(services.db, key))
  }
  for (const { record, by, severity, title } of lateFindings(policy, snapshot, ledger).slice(
    0,
    20,
  )) {
    const url = record.post.url ?? null
    once(`late:${record.key}`, { kind: 'late-finding', by: by.login, severity, title, url })
  }
  await pass.save(...writes)
}
