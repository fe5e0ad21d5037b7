/** Finds the policy that governs a repository, following `extends`. */

import type { ActivePolicy } from '../../core/inputs/snapshot.ts'
import {
  DEFAULT_POLICY,
  POLICY_PATHS,
  type Policy,
  parentOf,
  parsePolicy,
  parseStoredPolicy,
} from '../../policy/index.ts'
import { lineOfExtends } from '../../policy/parse.ts'
import { digest } from '../../util/digest.ts'
import type { GitHub, RepoName } from '../client/client.ts'
import { onRefusal } from '../client/errors.ts'
import type { Lookups } from '../client/lookups.ts'
import type { Schema } from '../client/schema.ts'
import { policyFields, type RawPolicy } from './policy-query.ts'

/** Each parent that has no valid version costs up to five requests. */
const MAX_LOST_PARENTS = 2

/** Null when there is none. `path` is set only if the file is not at the usual one. */
export type PolicyFile = (({ text: string } | { problem: string }) & { path?: string }) | null

/** The texts that a policy was parsed from. */
export interface PolicySource {
  text: string
  parentText?: string
}

export interface ResolvedPolicy extends ActivePolicy {
  /** While the file is broken: its last valid version, or null if that is unknown. */
  source: PolicySource | null
  /** The repository that it extends, in lower case. */
  parent: string | null
  /** `problem` with its quotes from the parent. It must not be published, as `problem` is. */
  fullProblem?: string
  /** The path of the parent's file, if that is the one to repair. */
  brokenInParent?: string
  /** Changes whenever the file or its parent does. */
  digest: string
}

export function policyFileOf({ policy0, policy1 }: RawPolicy): PolicyFile {
  if (policy0 && policy1) return { problem: `Both ${POLICY_PATHS.join(' and ')} exist. Keep one.` }
  const blob = policy0 ?? policy1
  if (!blob) return null
  const where = policy1 ? { path: POLICY_PATHS[1] } : {}
  if (blob.isTruncated) return { problem: 'The file is too large.', ...where }
  return typeof blob.text === 'string'
    ? { text: blob.text, ...where }
    : { problem: 'The file is not UTF-8 text.', ...where }
}

/** `ref` is `HEAD` or a commit's SHA. */
export async function readPolicyFile(
  github: GitHub,
  { owner, repo }: RepoName,
  ref = 'HEAD',
): Promise<PolicyFile> {
  const { repository } = await github.graphql<{ repository: RawPolicy }>(
    `query Policy($owner: String!, $repo: String!) {
      repository(owner: $owner, name: $repo) { ${policyFields(ref)} }
    }`,
    { owner, repo },
  )
  return policyFileOf(repository)
}

/** Judges a file without reading its history. `lastValid` may be out of date, so it never merges. */
export async function resolvePolicy(
  github: GitHub,
  lookups: Lookups,
  file: PolicyFile,
  lastValid: PolicySource | null,
): Promise<ResolvedPolicy> {
  const text = file && 'text' in file ? file.text : ''
  const parent = parentOf(text)?.toLowerCase() ?? null
  const parentFile = parent ? await readParent(github, lookups, parent) : undefined
  const found = { parent, digest: digest(JSON.stringify([file, parentFile])).slice(0, 16) }
  const parentPath = parentFile?.path ?? POLICY_PATHS[0]
  const inParent = `${parentPath} in ${parent}`
  const broken = (problem: string, brokenFile = file?.path): ResolvedPolicy => {
    const last = lastValid && parseStoredPolicy(lastValid)
    const policy = last?.ok ? withoutMerging(last.policy) : DEFAULT_POLICY
    const there = brokenFile === inParent && { brokenInParent: parentPath }
    return { ...found, policy, problem, brokenFile, ...there, source: null }
  }

  if (file && 'problem' in file) return broken(file.problem)
  if (parentFile === null || (parentFile && 'problem' in parentFile)) {
    const why = parentFile?.problem ?? `It has no ${POLICY_PATHS[0]} that Clearhead can read.`
    const problem = `Line ${lineOfExtends(text)}: It extends ${parent}. ${why}`
    return parentFile ? broken(problem, inParent) : broken(problem)
  }
  const source = { text, parentText: parentFile?.text }
  const parsed = parsePolicy(source.text, source.parentText)
  if (parsed.ok) return { ...found, policy: parsed.policy, problem: null, source }
  const where = parentFile && !parsePolicy(parentFile.text, '').ok ? inParent : undefined
  const { problem, publicProblem } = parsed
  return publicProblem
    ? { ...broken(publicProblem, where), fullProblem: problem }
    : broken(problem, where)
}

export function readParent(github: GitHub, lookups: Lookups, parent: string): Promise<PolicyFile> {
  return lookups.get({ key: `parent:${parent}`, shared: true }, () =>
    readPolicyFile(github, repoNamed(parent)).catch(onRefusal(null, 403, 404)),
  )
}

/** The policy that judges the pull requests of the repository `name`, whose policy file is `file`. */
export async function readActivePolicy(
  github: GitHub,
  lookups: Lookups,
  name: RepoName,
  file: PolicyFile,
  lastValid: PolicySource | null,
): Promise<ResolvedPolicy> {
  const current = await resolvePolicy(github, lookups, file, lastValid)
  if (current.problem === null) return current

  // The same typo can come back after another policy, so the answer is one that can change.
  const earlier = await lookups
    .get({ key: `last-valid:${current.digest}`, shared: true }, () =>
      findLastValid(github, lookups, name, lastValid),
    )
    .catch((error: unknown) => {
      if (error instanceof HistoryLags) return null
      throw error
    })
  const parsed = earlier && parseStoredPolicy(earlier.source)
  if (earlier?.certain && parsed?.ok) {
    return { ...current, policy: parsed.policy, source: earlier.source }
  }
  return {
    ...current,
    policy: parsed?.ok ? withoutMerging(parsed.policy) : current.policy,
    problem: `${current.problem} Clearhead cannot tell which policy came before, so a person must merge the repair.`,
  }
}

/** The newest valid version of the file, with the newest valid version of its parent. */
async function findLastValid(
  github: GitHub,
  lookups: Lookups,
  name: RepoName,
  stored: PolicySource | null,
): Promise<{ source: PolicySource; certain: boolean } | null> {
  const versionsOf = async (repo: RepoName): Promise<PolicyFile[]> =>
    (await readPolicyVersions(github, repo)).map(policyFileOf)
  // What is stored was valid, even if this version of Clearhead would refuse it.
  const wasValid = ({ text, parentText }: PolicySource): boolean =>
    (text === stored?.text && parentText === stored.parentText) || parsePolicy(text, parentText).ok
  const withParent = (text: string, versions: PolicyFile[]): PolicySource | undefined =>
    versions
      .flatMap((version) =>
        version && 'text' in version ? { text, parentText: version.text } : [],
      )
      .find(wasValid)

  const lost = new Set<string>()
  for (const version of await versionsOf(name)) {
    if (version && 'problem' in version) continue
    const text = version?.text ?? ''
    const known = text === stored?.text ? parseStoredPolicy(stored) : null
    const parent = (known?.ok ? known.policy.extends : parentOf(text))?.toLowerCase()
    const certain = lost.size === 0
    if (!parent) {
      if (wasValid({ text })) return { source: { text }, certain }
      continue
    }
    const source = lost.has(parent)
      ? undefined
      : (withParent(text, [await readParent(github, lookups, parent)]) ??
        withParent(text, await versionsOf(repoNamed(parent))))
    if (source) return { source, certain }
    // A mistyped parent looks the same as one that governed and is gone, so the rest is a guess.
    if (stored?.text === text) return { source: stored, certain: false }
    if (lost.add(parent).size === MAX_LOST_PARENTS) break
  }
  return null
}

/** A policy that may be out of date goes on reporting, so that no green check is left standing. */
function withoutMerging(policy: Policy): Policy {
  return policy.mode === 'merge' ? { ...policy, mode: 'check' } : policy
}

function repoNamed(fullName: string): RepoName {
  const [owner = '', repo = ''] = fullName.split('/')
  return { owner, repo }
}

// The versions that a repository's policy file has had on its default branch.
//
// They come from GitHub's record of pushes, not from the list of commits. That list also holds
// versions that never governed, such as the first commit of a merged pull request, and it loses
// those that a force-push removed.

const MAX_PUSHES = 100
const MAX_VERSIONS = 10
const NO_COMMIT = /^0+$/

/** GitHub lists a push some time after it happened, and has yet to list the file's last change. */
class HistoryLags extends Error {}

/** Newest first, beginning with the present one. Empty if GitHub refuses. At most four requests. */
function readPolicyVersions(github: GitHub, name: RepoName): Promise<RawPolicy[]> {
  return readVersions(github, name).catch(onRefusal([], 403, 404))
}

async function readVersions(github: GitHub, name: RepoName): Promise<RawPolicy[]> {
  const tips = await readTips(github, name)
  const refs = ['HEAD', ...tips]
  const ids = (await readAt(github, name, 'PolicyIds', refs, idFields)).map((id) =>
    JSON.stringify(id),
  )
  if (ids[0] !== ids[1]) throw new HistoryLags()
  const changes = refs.filter((_, i) => ids[i] !== ids[i - 1]).slice(0, MAX_VERSIONS)
  return readAt<RawPolicy>(github, name, 'PolicyVersions', changes, policyFields)
}

/** The commits that the default branch has pointed at, newest first, as far as none is missing. */
async function readTips(github: GitHub, { owner, repo }: RepoName): Promise<string[]> {
  const { repository } = await github.graphql<{
    repository: { defaultBranchRef: { name: string } | null }
  }>(
    `query DefaultBranch($owner: String!, $repo: String!) {
      repository(owner: $owner, name: $repo) { defaultBranchRef { name } }
    }`,
    { owner, repo },
  )
  if (!repository.defaultBranchRef) return []
  const pushes = await github.rest<Schema<'activity'>[]>('GET /repos/{owner}/{repo}/activity', {
    owner,
    repo,
    ref: `refs/heads/${repository.defaultBranchRef.name}`,
    per_page: MAX_PUSHES,
  })
  const tips = pushes.slice(0, 1).map(({ after }) => after)
  for (const { before, after } of pushes) {
    if (after !== tips.at(-1) || NO_COMMIT.test(before)) break
    tips.push(before)
  }
  return tips
}

function idFields(ref: string): string {
  return POLICY_PATHS.map(
    (path, i) => `policy${i}: object(expression: "${ref}:${path}") { oid }`,
  ).join(' ')
}

/** Reads `fields` at each of `refs` in one request. */
async function readAt<T>(
  github: GitHub,
  { owner, repo }: RepoName,
  operation: string,
  refs: string[],
  fields: (ref: string) => string,
): Promise<T[]> {
  const parts = refs.map(
    (ref, i) => `at${i}: repository(owner: $owner, name: $repo) { ${fields(ref)} }`,
  )
  const answer = await github.graphql<Record<string, T>>(
    `query ${operation}($owner: String!, $repo: String!) { ${parts.join('\n')} }`,
    { owner, repo },
  )
  return refs.map((_, i) => answer[`at${i}`] as T)
}
