/**
 * Brings a stored policy up to date. Receipts and facts hold a policy as it was parsed at the time,
 * so it lacks the keys that were added since.
 */
import { isMap } from './parsing/fields.ts'
import { type Policy, policySchema } from './schema.ts'

const DEFAULTS = policySchema.parse({})
const BOT_DEFAULTS = policySchema.parse({ bots: { codex: {} } }).bots.codex

/** Gives a stored policy the default of every key that it lacks. */
export function upgradePolicy(stored: Policy): Policy {
  const bots = Object.entries(stored.bots).map(([name, bot]) => [name, fill(BOT_DEFAULTS, bot)])
  return { ...(fill(DEFAULTS, stored) as Policy), bots: Object.fromEntries(bots) }
}

function fill(defaults: unknown, stored: unknown): unknown {
  if (stored === undefined) return defaults
  if (!isMap(defaults) || !isMap(stored)) return stored
  const filled = Object.keys(defaults).map((key) => [key, fill(defaults[key], stored[key])])
  return { ...stored, ...Object.fromEntries(filled) }
}
