/** Warns of settings that are valid, but that are unsafe or cannot work. */
import { listedBot } from './bots/profiles.ts'
import { type Policy, policySchema } from './schema.ts'
import { ignoredCheckWarnings, type PolicyWarning, scopeWarnings } from './scope-warnings.ts'

const UNSET_TRAIN = policySchema.parse({}).merge.train

export function policyWarnings(policy: Policy): PolicyWarning[] {
  const { authority } = policy
  const warnings: PolicyWarning[] = []
  if (authority.allow_author) {
    warnings.push({
      id: 'allow-author',
      problem:
        "authority.allow_author is on, so an agent that comments under an owner's login can override the gate on its own pull request.",
      fix: "Remove it, and sign off with the buttons on the pull request's page in Clearhead.",
    })
  }
  if (authority.apps.includes('github-actions[bot]')) {
    warnings.push({
      id: 'actions-trusted',
      problem:
        'authority.apps lists github-actions[bot], so anyone who can push a workflow to a branch can remove a blocking label or dismiss a review.',
      fix: 'Remove it, and run that automation under an App of its own.',
    })
  }
  const actions = listedBot(policy, 'github-actions[bot]')
  if (actions && policy.bots[actions]?.role !== 'advises') {
    warnings.push({
      id: 'actions-reviews',
      problem: `bots.${actions} has the login github-actions[bot], so anyone who can push a workflow to a branch can answer as that bot.`,
      fix: 'Run that reviewer under an App of its own.',
    })
  }
  if (policy.merge.message && policy.merge.method === 'rebase') {
    warnings.push({
      id: 'message-unused',
      problem:
        'merge.method is rebase, which keeps the message of each commit, so merge.message does not apply.',
      fix: 'Remove merge.message, or use the method squash or merge.',
    })
  }
  return [
    ...warnings,
    ...trainWarnings(policy),
    ...scopeWarnings(policy),
    ...ignoredCheckWarnings(policy),
  ]
}

function* trainWarnings({ mode, merge: { train } }: Policy): Generator<PolicyWarning> {
  if (!train.enabled && JSON.stringify(train) !== JSON.stringify(UNSET_TRAIN)) {
    yield {
      id: 'train-not-enabled',
      problem: 'merge.train has settings, but no train runs, because merge.train.enabled is off.',
      fix: 'Add "enabled: true" to merge.train.',
    }
  }
  if (train.enabled && mode === 'check') {
    yield {
      id: 'train-unused',
      problem:
        'The train is on, but in check mode people merge, and what they merge does not ride it.',
      fix: 'Set "mode: merge".',
    }
  }
  if (train.checks.some((name) => name.toLowerCase() === 'clearhead')) {
    yield {
      id: 'train-own-check',
      problem: "merge.train.checks names Clearhead's own check, which never runs on the train.",
      fix: "List only your CI's checks.",
    }
  }
}
