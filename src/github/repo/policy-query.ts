/** The GraphQL fields that read the policy file. Several queries share them. */
import { POLICY_PATHS } from '../../policy/index.ts'

/** The policy file's two spellings, as they stand at `ref`. */
export function policyFields(ref: string): string {
  const blob = '{ ... on Blob { text isTruncated } }'
  return POLICY_PATHS.map(
    (path, i) => `policy${i}: object(expression: "${ref}:${path}") ${blob}`,
  ).join(' ')
}

type RawBlob = { text?: string | null; isTruncated?: boolean } | null
export interface RawPolicy {
  policy0: RawBlob
  policy1: RawBlob
}
