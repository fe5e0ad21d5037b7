import { CODEX_TIMEOUT, type Policy, type Trust } from './history.ts'
import { LISTED_APP, SHARED } from './hostile/cast.ts'
import { SCOPES } from './hostile/scopes.ts'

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
    review: {
      ...(!policy.extends && parent.review),
      max_rounds: policy.maxRounds,
      carry_over: policy.sameFiles ? 'same-files' : undefined,
    },
    bots: codex && {
      codex: {
        role: codex.role,
        timeout_seconds: CODEX_TIMEOUT,
        on_push: codex.onPush,
        request: codex.request,
        resolve_fixed: policy.resolveFixed,
        on_unavailable: codex.standIn ? 'coderabbit' : codex.proceed ? 'proceed' : 'escalate',
      },
      coderabbit: codex.standIn && { role: 'advises', timeout_seconds: CODEX_TIMEOUT },
    },
    fixer: policy.loop ? { dispatch: true, after_seconds: 2, max_calls: 2 } : undefined,
    second_read: { enabled: !!policy.secondRead },
    merge: {
      method: policy.method,
      settle_seconds: policy.settle,
      update_branch: !!policy.updateBranch,
      update_early: policy.updateEarly,
      rules: policy.optIn ? [{ name: 'opted-in', labels: ['automerge'] }] : undefined,
    },
  }
  const whole = policy.trust ? withTrust(own, policy.trust) : own
  return { own: JSON.stringify(whole), parent: JSON.stringify(parent) }
}

function withTrust(own: { review: object }, trust: Trust) {
  const bot = (role: string) => ({
    role,
    timeout_seconds: CODEX_TIMEOUT,
    on_unavailable: trust.proceed ? 'proceed' : 'escalate',
  })
  return {
    ...own,
    ci: {
      required: trust.ci === 'unnamed' ? [] : ['ci'],
      reporters: trust.reporter ? ['alice'] : [],
    },
    review: {
      ...own.review,
      reviewers: trust.team ? ['@acme/reviewers'] : undefined,
      outsiders_need_person: !trust.outsidersMerge,
    },
    bots: Object.fromEntries(Object.entries(trust.bots).map(([name, role]) => [name, bot(role)])),
    scopes: trust.scopes && SCOPES,
    dependabot: { auto: ['patch'] },
    authority: { shared: [SHARED], apps: [LISTED_APP], allow_author: !!trust.allowAuthor },
  }
}
