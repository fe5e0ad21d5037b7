/** Wakes the pull requests that wait for this one, by `Depends-On`, in a stack, or because they are based on its branch. */
import { anyWaitsFor } from '../../clearance/gates/registry.ts'
import { isHeld, openDependents, openOnBase } from '../../db/base/neighbours.ts'
import type { PullRow } from '../../db/pulls.ts'
import { wakeNumbers } from '../../services/fan-out.ts'
import type { DecidedPull, Pass } from '../pass/pass.ts'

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
  const [dependents, children] = await Promise.all([
    merge.depends_on && moved ? openDependents(db, pass.key) : [],
    branch && (heldAnew || row.state === 'merged') ? openOnBase(db, pass.key.repoId, branch) : [],
  ])
  const clearedAt = (one?: PullRow): string | false => one?.state === 'cleared' && one.headSha
  const stack = clearedAt(old) === clearedAt(row) ? [] : live.stack.map(({ number }) => number)
  const above = stack.slice(stack.indexOf(row.number) + 1)
  const numbers = new Set([...dependents, ...children, ...above])
  numbers.delete(pass.key.number)
  await wakeNumbers(pass.services, pass.memory.address, [...numbers])
}
