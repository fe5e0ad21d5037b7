/** The active policy is the one that a pull request is judged by. */
import type { Policy } from '../../policy/index.ts'

/** While the policy file is broken, `problem` says why and `policy` is the last valid version. */
export interface ActivePolicy {
  policy: Policy
  problem: string | null
  /** The file to repair, if that is not the repository's own `.github/clearhead.yml`. */
  brokenFile?: string
}
