/** The first release kept the turn to update as a claim in D1. Such a turn runs to its end before the base's object gives the next. */

import { wakeNumbers } from '../../services/fan-out.ts'
import { dropClaim } from '../../store/claims.ts'
import { openInLine } from '../../store/pulls.ts'
import { keepsUpdateTurn } from '../pass/consult-base.ts'
import type { DecidedPull, Pass } from '../pass/pass.ts'

/** Drops this pull request's claim, or one that has expired. Gives another's claim that still stands. */
function drop({ services, key }: Pass, base: string): ReturnType<typeof dropClaim> {
  const claim = { repoId: key.repoId, key: base, holder: String(key.number) }
  return dropClaim(services.db, { ...claim, scope: 'turn' }, services.now())
}

export async function waitsForClaimedTurn(pass: Pass, { snapshot }: DecidedPull): Promise<boolean> {
  const standing = await drop(pass, snapshot.pull.base)
  if (standing) pass.nextPassTimes.push(standing.expiresAt)
  return !!standing
}

export async function giveUpClaimedTurn(pass: Pass, decided: DecidedPull): Promise<void> {
  const { context, services, key, memory } = pass
  const base = await context.storage.get<string>('turn')
  if (!base || (!decided.decision.plan.updateBranch && keepsUpdateTurn(pass, decided))) return
  await drop(pass, base)
  const waiting = await openInLine(services.db, key.repoId, `update:${base}`)
  const next = [...waiting.map(({ number }) => number), pass.baseView?.updater ?? key.number]
  await wakeNumbers(
    services,
    memory.address,
    next.filter((number) => number !== key.number),
  )
  await context.storage.delete('turn')
}
