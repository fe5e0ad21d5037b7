import { listGrants } from '../../db/authority.ts'
import type { DecidedPull, Pass } from '../pass/pass.ts'

/** Grants are read only once the rounds are used up, so that no other pass pays for the query. */
export async function decideWithGrants(pass: Pass, decided: DecidedPull): Promise<DecidedPull> {
  if (!decided.decision.gates.some(({ code }) => code === 'rounds-used-up')) return decided
  const grants = await listGrants(pass.services.db, pass.key.repoId)
  const live = grants
    .filter(({ rounds, spent, expiresAt }) => rounds > spent && expiresAt > decided.inputs.now)
    .map(({ delegateId: id, delegate: login, grantor, rounds, spent, expiresAt }) => ({
      delegate: { id, login },
      grantor,
      left: rounds - spent,
      expiresAt,
    }))
  if (live.length === 0) return decided
  pass.grants = live
  return pass.decide(decided)
}
