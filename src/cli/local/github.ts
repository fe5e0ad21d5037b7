import { type Fetch, GitHub, timedFetch } from '../../github/client/client.ts'
import { Lookups } from '../../github/client/lookups.ts'
import {
  type PolicyFile,
  type ResolvedPolicy,
  resolvePolicy,
} from '../../github/repo/policy-file.ts'
import { messageOf, type Place } from '../terminal/io.ts'
import { githubApiUrl, githubToken } from './token.ts'

/** GitHub, as the person at the keyboard. */
export async function connectGitHub(place: Place): Promise<GitHub> {
  const token = await githubToken(place)
  if (!token) throw new Error('To read GitHub, set GITHUB_TOKEN or run "gh auth login".')
  const apiUrl = githubApiUrl(place)
  // Node's own message is only "fetch failed".
  const fetch: Fetch = (url, init) =>
    timedFetch()(url, init).catch((error: Error) => {
      throw new Error(`cannot reach ${apiUrl}: ${messageOf(error.cause ?? error)}`)
    })
  return new GitHub({ apiUrl, fetch, now: Date.now }, { token: async () => token })
}

/** The policy that a file gives, together with the one that it extends. */
export async function policyFrom(github: GitHub, file: PolicyFile): Promise<ResolvedPolicy> {
  const resolved = await resolvePolicy(github, new Lookups(Date.now), file, null)
  return { ...resolved, problem: resolved.fullProblem ?? resolved.problem }
}
