/** No `/clearhead hold` may stand, and no owner's judgement against this change. */

import type { GateContext } from '../context.ts'
import { isApp } from '../inputs/account.ts'
import { type Obstacle, unreleased } from '../inputs/obstacle.ts'
import { awaitingVouch, defineGate, escalate, type GateResult, pass } from './gate.ts'

export const holdGate = defineGate({
  id: 'hold',
  passesWhen:
    'Every `/clearhead hold` has been released, and no owner has judged against this change.',
  order: 40,
  override: 'refused',
  needs: { wait: 'release', fail: 'release' },
  afterMerge: 'races',
  judgesChange: false,
  passesOn: { kind: 'hold', find: (c) => [...holds(c), ...judgementsAgainst(c)] },
  judge,
})

function judge(c: GateContext): GateResult {
  // A judgement holds the pull request for as long as the change is the one that was judged.
  const judgements = judgementsAgainst(c).filter(
    ({ raisedOn }) => !c.comparisons.changedSince(raisedOn),
  )
  const obstacles = [...holds(c), ...judgements]
  if (obstacles.length === 0) return pass({ code: 'no-hold' })
  const selfLifted = awaitingVouch(obstacles)
  if (selfLifted) return selfLifted
  const names = obstacles.map(({ name }) => name)
  const sources = obstacles.flatMap(({ source }) => source ?? [])
  const unable = sources.filter((source) => !c.trust.liftsOwnByComment(source))
  // An App cannot press a button.
  const advice = unable.some(isApp) ? { ownerOnly: true } : unable.length > 0 && { button: true }
  return { ...escalate({ code: 'held', obstacles: names, ...advice }), obstacles }
}

function holds(c: GateContext): Obstacle[] {
  const all = c.commands.flatMap(({ command, key, at, by }): Obstacle | [] => {
    if (command.name !== 'hold') return []
    const name = { code: 'hold', by: by.login, reason: command.reason } as const
    const selfLifted = c.commands.some(({ lifted }) => lifted?.includes(key))
    return { key, at, name, source: by, selfLifted }
  })
  return unreleased(all, c)
}

/** Each owner's latest judgement of a commit, if it is `changes` or `close`. */
function judgementsAgainst(c: GateContext): (Obstacle & { raisedOn: string })[] {
  const judgements = c.commands
    .filter(({ command }) => command.name === 'judge')
    .sort((a, b) => a.at - b.at)
  const latest = new Map(judgements.map((fact) => [`${fact.by.id}:${fact.sha}`, fact]))
  const all = [...latest.values()].flatMap(({ command, key, at, by, sha }) => {
    if (command.name !== 'judge' || command.call === 'merge') return []
    const withdrawn = judgements.some(
      (later) =>
        later.by.id === by.id &&
        later.at > at &&
        later.command.name === 'judge' &&
        later.command.call === 'merge',
    )
    const name = { code: 'judgement', by: by.login, call: command.call, sha } as const
    return withdrawn ? [] : { key, at, name, source: by, raisedOn: sha, onlyAt: [sha] }
  })
  return unreleased(all, c)
}
