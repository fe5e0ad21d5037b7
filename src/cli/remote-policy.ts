import type { Octokit } from '@octokit/core'
import { type ParsedPolicy, POLICY_PATHS, parentOf, parsePolicy } from '../policy/index.ts'
import { isNotFound } from './github.ts'
import { parseRepo, type Repo } from './repo.ts'

/** The policy file on a repository's default branch, if it has one. */
export async function fetchPolicyText(github: Octokit, repo: Repo): Promise<string | undefined> {
  for (const path of POLICY_PATHS) {
    try {
      const { data } = await github.request('GET /repos/{owner}/{repo}/contents/{path}', {
        ...repo,
        path,
      })
      if (!('encoding' in data) || data.encoding !== 'base64') {
        throw new Error(`${path} in ${repo.owner}/${repo.repo} is too large, or is not a file.`)
      }
      return Buffer.from(data.content, 'base64').toString()
    } catch (error) {
      if (!isNotFound(error)) throw error
    }
  }
  return undefined
}

/** Parses a policy, and asks GitHub only if it extends another. */
export async function parseWithParent(
  text: string,
  github: () => Promise<Octokit>,
): Promise<ParsedPolicy> {
  const parent = parseRepo(parentOf(text) ?? '')
  return parsePolicy(text, parent ? await fetchPolicyText(await github(), parent) : undefined)
}

/** The policy that governs a repository. */
export async function fetchPolicy(github: Octokit, repo: Repo): Promise<ParsedPolicy> {
  const text = await fetchPolicyText(github, repo)
  // A repository that we cannot see also answers 404, and must not read as "all defaults".
  if (text === undefined) await github.request('GET /repos/{owner}/{repo}', { ...repo })
  return parseWithParent(text ?? '', async () => github)
}
