/** The entry point for policies. A policy is a repository's parsed `.github/clearhead.yml`. */
import { type Policy, policySchema } from './schema.ts'

export {
  type BotProfile,
  botBehindCheck,
  botProfile,
  listedBot,
  listedBots,
  reviewOfCheck,
  standInOf,
} from './bots.ts'
export {
  isPattern,
  labelKey,
  matchesBranch,
  matchesLabel,
  matchesName,
  matchesPath,
} from './matching/globs.ts'
export { PathIndex } from './matching/path-index.ts'
export { type ParsedPolicy, parentOf, parsePolicy, parseStoredPolicy } from './parse.ts'
export { isPolicyPath, POLICY_PATHS } from './paths.ts'
export type { BotPolicy, MergeRule, Policy } from './schema.ts'
export {
  type Conditions,
  labelsOfScopes,
  MERGE_METHODS,
  type Requirements,
  type Scope,
  teamsOfScopes,
  type Waivable,
} from './scopes.ts'

export const DEFAULT_POLICY: Policy = policySchema.parse({})
