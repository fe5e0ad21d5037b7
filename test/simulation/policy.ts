import { CODEX_TIMEOUT, type Policy } from './history.ts'

export const PARENT = 'acme/.github'

export const blockingLabels = ({ frozen }: Policy) => [
  'do-not-merge',
  ...(frozen ? ['frozen'] : []),
]

/** The policy's file and its parent's, as JSON, which is YAML too. */
export function policyFiles(policy: Policy) {
  const { codex } = policy
  const parent = {
    labels: { block: blockingLabels(policy) },
    review: { approvals: policy.approvals },
  }
  const own = {
    ...(policy.extends ? { extends: PARENT } : parent),
    ...(policy.broken && { mood: 'merge' }),
    mode: policy.mode,
    ci: { required: ['ci'] },
    agents: { claude: 'acme-claude' },
    review: { ...(!policy.extends && parent.review), max_rounds: policy.maxRounds },
    bots: codex && {
      codex: {
        role: codex.role,
        timeout_seconds: CODEX_TIMEOUT,
        on_push: codex.onPush,
        request: codex.request,
        on_unavailable: codex.proceed ? 'proceed' : 'escalate',
      },
    },
    second_read: { enabled: !!policy.secondRead },
    merge: {
      method: policy.method,
      settle_seconds: policy.settle,
      update_branch: !!policy.updateBranch,
      rules: policy.optIn ? [{ name: 'opted-in', labels: ['automerge'] }] : undefined,
    },
  }
  return { own: JSON.stringify(own), parent: JSON.stringify(parent) }
}
