import { type Policy, policySchema } from './schema.ts'

export { matchesBranch, matchesPath } from './matching/globs.ts'
export { labelKey, matchesLabel } from './matching/patterns.ts'
export { type ParsedPolicy, parentOf, parsePolicy } from './parse.ts'
export type { BotPolicy, MergeRule, Policy } from './schema.ts'
export { upgradePolicy } from './upgrade.ts'

export const DEFAULT_POLICY: Policy = policySchema.parse({})

/** In order of precedence. */
export const POLICY_PATHS = ['.github/clearhead.yml', '.github/clearhead.yaml'] as const

export function isPolicyPath(path: string): boolean {
  return POLICY_PATHS.some((known) => known === path.toLowerCase())
}
