/**
 * What can change on a pull request without moving its `updatedAt`: check results, whether threads
 * are resolved, and whether GitHub's review rules are met.
 * A pass and the sweep digest these alike, so that the sweep can compare.
 */
import { CHECK_NAME } from '../../core/inputs/checks.ts'
import { digest } from '../../util/digest.ts'

export const FINGERPRINT_FIELDS = `reviewDecision reviewThreads(first: 100) { nodes { isResolved } }
  statusCheckRollup { contexts(first: 100) { nodes {
    ... on CheckRun { name conclusion } ... on StatusContext { context state createdAt }
  } } }`

/** The number of connections in those fields, by which GitHub counts a query's cost. */
export const FINGERPRINT_CONNECTIONS = 2

type Context =
  | { name: string; conclusion?: string | null }
  | { context: string; state: string; createdAt: string }

export interface RawFingerprint {
  reviewDecision?: string | null
  reviewThreads?: { nodes: ({ isResolved: boolean } | null)[] } | null
  statusCheckRollup?: { contexts: { nodes: (Context | null)[] } } | null
}

export interface Fingerprint {
  digest: string
  /** A list is longer than the digest covers. */
  partial: boolean
}

export function fingerprintOf(raw: RawFingerprint): Fingerprint {
  const { reviewDecision = null, reviewThreads, statusCheckRollup } = raw
  const [threads, contexts] = [reviewThreads?.nodes ?? [], statusCheckRollup?.contexts.nodes ?? []]
  const results = contexts.flatMap((one) => {
    // The time tells a status from an equal one that another account reported before it.
    if (one && 'context' in one) return `${one.context}:${one.state}:${one.createdAt}`
    // Clearhead writes its own check after the read.
    return one && one.name !== CHECK_NAME ? `${one.name}:${one.conclusion}` : []
  })
  const resolved = threads.map((thread) => (thread?.isResolved ? 1 : 0)).join('')
  return {
    digest: digest(JSON.stringify([results.sort(), resolved, reviewDecision])).slice(0, 12),
    partial: Math.max(threads.length, contexts.length) >= 100,
  }
}
