/**
 * What can change on a pull request without moving its `updatedAt`: check results, and whether
 * threads are resolved. A pass and the sweep digest these alike, so that the sweep can compare.
 */
import { CHECK_NAME } from '../../clearance/inputs/checks.ts'
import { digest } from '../../util/digest.ts'

export const FINGERPRINT_FIELDS = `reviewThreads(first: 100) { nodes { isResolved } }
  statusCheckRollup { contexts(first: 100) { nodes {
    ... on CheckRun { name conclusion } ... on StatusContext { context state }
  } } }`

/** The number of connections in those fields, by which GitHub counts a query's cost. */
export const FINGERPRINT_CONNECTIONS = 2

type Context = { name: string; conclusion?: string | null } | { context: string; state: string }

export interface RawFingerprint {
  reviewThreads?: { nodes: ({ isResolved: boolean } | null)[] } | null
  statusCheckRollup?: { contexts: { nodes: (Context | null)[] } } | null
}

export interface Fingerprint {
  digest: string
  /** A list is longer than the digest covers. */
  partial: boolean
}

export function fingerprintOf({ reviewThreads, statusCheckRollup }: RawFingerprint): Fingerprint {
  const [threads, contexts] = [reviewThreads?.nodes ?? [], statusCheckRollup?.contexts.nodes ?? []]
  const results = contexts.flatMap((one) => {
    if (one && 'context' in one) return `${one.context}:${one.state}`
    // Clearhead writes its own check after the read.
    return one && one.name !== CHECK_NAME ? `${one.name}:${one.conclusion}` : []
  })
  const resolved = threads.map((thread) => (thread?.isResolved ? 1 : 0)).join('')
  return {
    digest: digest(JSON.stringify([results.sort(), resolved])).slice(0, 12),
    partial: Math.max(threads.length, contexts.length) >= 100,
  }
}
