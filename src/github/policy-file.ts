/** Finds the policy that governs a repository, following `extends`. */
import type { Governing } from '../clearance/decision.ts'
import { digest } from '../digest.ts'
import { DEFAULT_POLICY, POLICY_PATHS, parentOf, parsePolicy } from '../policy/index.ts'
import type { GitHub, RepoName } from './client.ts'
import { onRefusal } from './errors.ts'
import type { Lookups } from './lookups.ts'
import { policyFields, type RawPolicy } from './pull-query.ts'

/** Null when there is none. */
export type PolicyFile = { text: string } | { problem: string } | null

/** The texts that a policy was parsed from. */
export interface PolicySource {
  text: string
  parentText?: string
}

export interface Resolved extends Governing {
  /** Null while it is broken. */
  source: PolicySource | null
  /** The repository that it extends, in lower case. */
  parent: string | null
  /** Changes whenever the file or its parent does. */
  digest: string
}

export function policyFileOf({ policy0, policy1 }: RawPolicy): PolicyFile {
  if (policy0 && policy1) return { problem: `Both ${POLICY_PATHS.join(' and ')} exist. Keep one.` }
  const blob = policy0 ?? policy1
  if (!blob) return null
  if (blob.isTruncated) return { problem: 'The file is too large.' }
  return typeof blob.text === 'string'
    ? { text: blob.text }
    : { problem: 'The file is not UTF-8 text.' }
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

/** `lastValid` judges while the file is broken. With none known, the fault must at least show. */
export async function resolvePolicy(
  github: GitHub,
  lookups: Lookups,
  file: PolicyFile,
  lastValid: PolicySource | null,
): Promise<Resolved> {
  const text = file && 'text' in file ? file.text : ''
  const parent = parentOf(text)?.toLowerCase() ?? null
  const parentFile = parent ? await readParent(github, lookups, parent) : undefined
  const found = { parent, digest: digest(JSON.stringify([file, parentFile])).slice(0, 16) }
  const broken = (problem: string): Resolved => {
    const last = lastValid && parsePolicy(lastValid.text, lastValid.parentText)
    const policy = last?.ok ? last.policy : { ...DEFAULT_POLICY, mode: 'check' as const }
    return { ...found, policy, problem, source: null }
  }

  if (file && 'problem' in file) return broken(file.problem)
  if (parentFile === null || (parentFile && 'problem' in parentFile)) {
    const why = parentFile?.problem ?? `It has no ${POLICY_PATHS[0]} that Clearhead can read.`
    return broken(`It extends ${parent}. ${why}`)
  }
  const source = { text, parentText: parentFile?.text }
  const parsed = parsePolicy(source.text, source.parentText)
  return parsed.ok
    ? { ...found, policy: parsed.policy, problem: null, source }
    : broken(parsed.problem)
}

function readParent(github: GitHub, lookups: Lookups, parent: string): Promise<PolicyFile> {
  const [owner = '', repo = ''] = parent.split('/')
  return lookups.get({ key: `parent:${parent}`, shared: true }, () =>
    readPolicyFile(github, { owner, repo }).catch(onRefusal(null, 403, 404)),
  )
}

/** The policy that judges the pull requests of the repository `name`, whose policy file is `file`. */
export function governingPolicy(
  github: GitHub,
  lookups: Lookups,
  _name: RepoName,
  file: PolicyFile,
  lastValid: PolicySource | null,
): Promise<Resolved> {
  return resolvePolicy(github, lookups, file, lastValid)
}
