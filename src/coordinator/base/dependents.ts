/** Wakes the pull requests that wait for this one, by `Depends-On` or because they are based on its branch. */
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
  if (!activePolicy.policy.merge.depends_on) return
  const { db } = pass.services
  const branch = !live.pull.fork && !pass.byOutsider && live.branch?.name
  const inCycle = ({ status }: PullRow): boolean =>
    !!status?.gates.some(({ code }) => code === 'dependency-cycle')
  const isOver = ({ state }: PullRow): boolean => state === 'merged' || state === 'closed'
  const moved = !old?.status || isOver(old) !== isOver(row) || inCycle(old) !== inCycle(row)
  const [dependents, above] = await Promise.all([
    moved ? openDependents(db, pass.key) : [],
    branch && (!!old && isHeld(old)) !== isHeld(row) ? openOnBase(db, pass.key.repoId, branch) : [],
  ])
  const numbers = new Set([...dependents, ...above])
  numbers.delete(pass.key.number)
  await wakeNumbers(pass.services, pass.memory.address, [...numbers])
}
