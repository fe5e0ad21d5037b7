/** The budget of review rounds must hold, and no disagreement may be open. */

import type { GateContext } from '../context.ts'
import { inheritedObstacle, originsOf } from '../inheritance/inherited.ts'
import type { Obstacle } from '../inputs/obstacle.ts'
import type { Reason } from '../messages/gates/index.ts'
import { disagreements } from '../obstacles/disagreements.ts'
import { grantOf, roundsOf } from '../obstacles/rounds.ts'
import { defineGate } from './support/define.ts'
import { escalate, type GateResult, pass } from './support/result.ts'

export const roundsGate = defineGate({
  id: 'rounds',
  order: 100,
  override: 'waives',
  needs: { wait: 'agreement', fail: 'agreement', 'rounds-used-up': 'round' },
  passesOn: { kind: 'round', find: usedRounds },
  judge,
})

function judge(c: GateContext): GateResult {
  const open = disagreements(c)
  if (open[0]) {
    return {
      ...escalate(open[0].reason),
      obstacles: open.map(({ key, at, name }) => ({ key, at, name })),
      notices: open.map(({ key, reason, positions }) => ({
        key,
        reason: { code: 'disagreement', reason, positions },
      })),
    }
  }
  const { blocked, allowed } = roundsOf(c)
  const earlier = blocked.filter((sha) => !c.heads.covers(sha))
  if (earlier.length === 0 || earlier.length < allowed)
    return pass({ code: 'rounds-left', used: blocked.length, allowed })
  const inherited = c.inherited.standing.filter(({ kind }) => kind === 'round')
  const reason: Reason = {
    code: 'rounds-used-up',
    blocked: earlier,
    allowed,
    origins: originsOf(inherited),
  }
  const grant = grantOf(c)
  if (grant) {
    const { delegate, grantor, left, expiresAt } = grant
    return {
      ...escalate({ ...reason, grant: { login: delegate.login, grantor, left } }),
      actor: 'author',
      nextPassAt: expiresAt,
      obstacles: inherited.map(inheritedObstacle),
    }
  }
  return {
    ...escalate(reason),
    notices: [{ key: `rounds:${allowed}`, reason: { code: 'escalation', reason } }],
    obstacles: inherited.map(inheritedObstacle),
  }
}

function usedRounds(c: GateContext): Obstacle[] {
  const at = c.snapshot.pull.createdAt
  return roundsOf(c).own.map((sha) => ({
    key: `round:${sha}`,
    at,
    name: { code: 'round', sha },
    sha,
  }))
}
