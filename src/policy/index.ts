/** The entry point for policies. A policy is a repository's parsed `.github/clearhead.yml`. */
import { type Policy, policySchema } from './schema.ts'

export {
  type BotProfile,
  botBehindCheck,
  botProfile,
  listedBot,
  listedBots,
  reviewOfCheck,
} from './bots/profiles.ts'
export { matchesBranch, matchesPath } from './matching/globs.ts'
export { labelKey, matchesLabel } from './matching/patterns.ts'
export { type ParsedPolicy, parentOf, parsePolicy } from './parse.ts'
export type { BotPolicy, MergeRule, Policy } from './schema.ts'
export { upgradePolicy } from './upgrade.ts'

export const DEFAULT_POLICY: Policy = policySchema.parse({})

/** The paths at which a policy file may be. The first one that exists is used. */
export const POLICY_PATHS = ['.github/clearhead.yml', '.github/clearhead.yaml'] as const

export function isPolicyPath(path: string): boolean {
  return POLICY_PATHS.some((known) => known === path.toLowerCase())
}
