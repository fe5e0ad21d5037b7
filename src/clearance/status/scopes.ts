/** The scopes that matched, as the API serves them. */
import { excerpt } from '../../text/quote.ts'
import { list } from '../../text/words.ts'
import type { ShownScope } from '../decision.ts'
import { sayScopeEffect, sayScopeMatch } from '../messages/scopes.ts'
import type { EffectivePolicy } from '../scopes/effective.ts'

const MAX_TEXT = 400

/** Undefined where the policy has no scopes. */
export function scopesOf({ scopes, scoped, merge }: EffectivePolicy): ShownScope[] | undefined {
  if (scopes.length === 0) return undefined
  return scoped.matched.map(({ name, matches, effects }) => {
    const phrases = (matches[0] ? matches : [{ code: 'always' } as const]).map(sayScopeMatch)
    return {
      name,
      reason: excerpt(`Applies because ${list([...new Set(phrases)])}.`, MAX_TEXT),
      effect: excerpt(effects.map(sayScopeEffect).join(' '), MAX_TEXT),
      ...(effects.some(({ code }) => code === 'method') && { method: merge.method }),
    }
  })
}
