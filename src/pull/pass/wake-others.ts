/** Wakes the other pull requests that a new decision concerns. */
import { anyWaitsFor } from '../../core/gates/registry.ts'
import { wakeNumbers } from '../../services/fan-out.ts'
import { type Neighbour, openInLine, openWithHead, type PullRow } from '../../store/pulls.ts'
import { isHeld, openContaining, openDependents, openOnBase } from '../../store/related.ts'
import type { DecidedPull, Pass } from './pass.ts'

/** Pull requests that share a head share a check, and a merge queue's groups hold those ahead. */
export async function wakeNeighbours(
  pass: Pass,
  old: PullRow | undefined,
  row: PullRow,
): Promise<void> {
  const { db } = pass.services
  const { repoId, number } = pass.key
  const queue = [old?.line, row.line].find((line) => line?.startsWith('queue:'))
  const left = old?.status?.head.sha
  // A member that merges was cleared in every group behind it, so those stay as they are.
  const changesGroups = row.state !== 'merged' && (old?.state !== row.state || !row.line)
  const neighbours = await Promise.all([
    // Asked again after our own write, so that of two that arrive together one sees the other.
    openWithHead(db, repoId, row.headSha),
    left && left !== row.headSha ? openWithHead(db, repoId, left) : [],
    queue && changesGroups ? openInLine(db, repoId, queue) : [],
  ])
  const counts = (other: Neighbour): boolean =>
    other.number !== number && (pass.byOutsider || !other.outsider)
  if (neighbours[0].filter(counts).length !== pass.sharing.length)
    pass.nextPassTimes.push(pass.services.now())
  // A maintainer's pull request is woken for an outsider's with the same head only once.
  const quiet = pass.byOutsider && !queue
  const told = neighbours.flat().filter((other) => !quiet || other.outsider || !old?.outsider)
  const others = new Set(told.map((neighbour) => neighbour.number))
  others.delete(number)
  await wakeNumbers(pass.services, pass.memory.address, [...others], {
    quiet: quiet && !told.some(({ outsider, number: n }) => outsider && n !== number),
  })
}

/** Wakes the pull requests that inherit from this one, if what it passes on has changed. */
export async function wakeSuccessors(
  pass: Pass,
  old: PullRow | undefined,
  row: PullRow,
): Promise<void> {
  const { services, key, memory, related } = pass
  const closed = row.state === 'closed'
  const passedOn = ({ leftBehind: left }: Partial<PullRow> = {}): string =>
    JSON.stringify(closed ? left : (left?.obstacles ?? []))
  if (passedOn(old) === passedOn(row)) return
  // These are looked up after our own write, so that one that has just been listed is not missed.
  const containing = await openContaining(services.db, key)
  const numbers = new Set([...containing, ...(closed ? related.successors : [])])
  await wakeNumbers(services, memory.address, [...numbers], {
    quiet: !row.leftBehind?.obstacles.length,
  })
}

// Wakes the pull requests that wait for this one, by `Depends-On`, in a stack, or because they are based on its branch.

export async function wakeDependents(
  pass: Pass,
  { live, activePolicy }: DecidedPull,
  old: PullRow | undefined,
  row: PullRow,
): Promise<void> {
  const { db } = pass.services
  const { merge } = activePolicy.policy
  const branch = !live.pull.fork && live.branch?.name
  const inCycle = ({ status }: PullRow): boolean => anyWaitsFor(status?.gates ?? [], 'no-cycle')
  const isOver = ({ state }: PullRow): boolean => state === 'merged' || state === 'closed'
  const moved = !old?.status || isOver(old) !== isOver(row) || inCycle(old) !== inCycle(row)
  const heldAnew = merge.depends_on && !pass.byOutsider && (!!old && isHeld(old)) !== isHeld(row)
  // In a stack, the child waits or goes on by whether this one is open, is a draft, and where it leads.
  const asParent = (one: PullRow): string =>
    JSON.stringify([
      isOver(one),
      inCycle(one),
      one.status?.base,
      anyWaitsFor(one.status?.gates ?? [], 'ready'),
    ])
  const parentAnew = !pass.byOutsider && !!old?.status && asParent(old) !== asParent(row)
  const [dependents, children] = await Promise.all([
    merge.depends_on && moved ? openDependents(db, pass.key) : [],
    branch && (heldAnew || parentAnew || row.state === 'merged')
      ? openOnBase(db, pass.key.repoId, branch)
      : [],
  ])
  const clearedAt = (one?: PullRow): string | false => one?.state === 'cleared' && one.headSha
  const stack = clearedAt(old) === clearedAt(row) ? [] : live.stack.map(({ number }) => number)
  const above = stack.slice(stack.indexOf(row.number) + 1)
  const numbers = new Set([...dependents, ...children, ...above])
  numbers.delete(pass.key.number)
  await wakeNumbers(pass.services, pass.memory.address, [...numbers])
}
