import type { Policy } from '../../policy/index.ts'

/** The policy that judges a pull request. While the file is broken, `policy` is the last valid one. */
export interface ActivePolicy {
  policy: Policy
  problem: string | null
}
