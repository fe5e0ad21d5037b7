/** No label from `labels.block` may stand. */

import type { GateContext } from '../context.ts'
import { GHOST, isGhost } from '../inputs/account.ts'
import { guardedLabelTest, isBlockingLabel } from '../inputs/labels.ts'
import type { Obstacle } from '../inputs/obstacle.ts'
import { labelsStanding } from '../trust/labels.ts'
import { awaitingVouch, defineGate, fail, type GateResult, pass } from './gate.ts'

export const labelsGate = defineGate({
  id: 'labels',
  passesWhen:
    'No label from `labels.block` is present, and none was removed by someone without the right to.',
  order: 30,
  override: 'refused',
  needs: { wait: 'label-removal', fail: 'label-removal' },
  afterMerge: 'races',
  passesOn: { kind: 'label', find: guardedLabels },
  judge,
})

function judge(c: GateContext): GateResult {
  const names = c.snapshot.labels.filter((label) => isBlockingLabel(c.policy, label))
  const standing = labelsStanding((label) => isBlockingLabel(c.policy, label), c)
  const obstacles = standing.flatMap(({ obstacle }) => obstacle ?? [])
  const authorsOwn =
    standing[0] &&
    standing.every(({ applied }) => c.trust.may('lift', c.snapshot.pull.author, applied.by))
  const actor = authorsOwn ? 'author' : 'owner'
  const applied = standing.flatMap(({ applied: { by }, obstacle }) =>
    obstacle || isGhost(by) ? [] : by.login,
  )
  const appliers = applied.length > 0 ? [...new Set(applied)] : undefined
  if (names.length > 0)
    return { ...fail(actor, { code: 'label-blocks', names, appliers }), obstacles }
  if (obstacles.length === 0) return pass({ code: 'no-blocking-label' })
  return (
    awaitingVouch(obstacles) ?? {
      ...fail(actor, { code: 'label-still-stands', obstacles: obstacles.map(({ name }) => name) }),
      obstacles,
    }
  )
}

/** The labels that block, and those that a scope's conditions name. */
function guardedLabels(c: GateContext): Obstacle[] {
  const { labels, pull } = c.snapshot
  const isGuarded = guardedLabelTest(c.policy)
  const applied = labelsStanding(isGuarded, c).map((entry) => entry.applied)
  // A label can show before the timeline says who applied it.
  const unexplained = labels
    .filter((label) => isGuarded(label) && !applied.some((event) => event.label === label))
    .map((label) => ({ label, by: GHOST, at: pull.createdAt }))
  return [...applied, ...unexplained].map(({ label, by, at }) => {
    const name = { code: 'label', label, by: by.login } as const
    return { key: `label:${label}:${at}`, at, name, source: by, label }
  })
}
