/** The id of every problem that the doctor reports, with its level and meaning in the words of the reference. */

const WHEN_MERGING = 'error in `merge` mode, else warning'

export const PROBLEM_IDS: Record<string, [level: string, meaning: string]> = {
  unreadable: ['error', 'GitHub would not show something, so it was not checked.'],
  credentials: ['error', 'GitHub does not accept `GITHUB_APP_ID` or `GITHUB_PRIVATE_KEY`.'],
  suspended: ['error', 'The installation is suspended.'],
  permissions: ['error', 'The installation lacks a permission.'],
  events: [
    'error, or warning if only `check_suite` is missing',
    'The App is not subscribed to an event.',
  ],
  policy: ['error', 'The policy is broken.'],
  teams: ['error', 'The policy names a team that cannot be listed.'],
  model: ['error', 'The policy wants a second read, but no model is set.'],
  'review-request-token': ['error', 'The policy needs `REVIEW_REQUEST_TOKEN`, which is not set.'],
  'model-refused': [
    'error',
    "A trial of the model was refused. The repository's page shows the last trial, and starts none.",
  ],
  'model-unavailable': ['error', 'A trial of the model got no answer.'],
  'model-unusable': ['error', 'A trial of the model got an answer that cannot be read.'],
  'webhook-secret': ['error', "The Worker refused the signature of GitHub's latest webhook."],
  webhook: ['error', 'The latest three deliveries failed.'],
  people: [
    'error',
    "`authority.owners`, `authority.shared`, `review.reviewers` or a scope's `from` names a person who has no account or no write access.",
  ],
  approvals: ['error', '`review.approvals` is higher than the number of reviewers.'],
  solo: [
    'warning if the Approve button is enough, else error',
    'Only one person has write access, and the policy needs a review that nobody can give them.',
  ],
  'check-never-reported': [
    'error',
    'The check is required, but the mode is `observe`, so Clearhead never reports it.',
  ],
  'check-other-app': ['error', 'The check is required from another App.'],
  'merge-method': [WHEN_MERGING, '`merge.method` is off on GitHub.'],
  'merge-method-unknown': [WHEN_MERGING, 'The App cannot tell whether `merge.method` is allowed.'],
  'scope-method': [WHEN_MERGING, "A scope's `method` is off on GitHub."],
  'check-not-required': ['warning', 'The `clearhead` check is optional.'],
  'check-not-pinned': ['warning', 'Anyone can post the `clearhead` check.'],
  'direct-pushes': ['warning', 'No rule demands a pull request.'],
  'direct-pushes-unknown': [
    'warning',
    'Classic protection hides whether a rule demands a pull request.',
  ],
  empty: ['warning', 'The repository has no commits.'],
  flakes: [
    'warning',
    'An Actions job has flaked in the last 30 days. The doctor gives the `ci.retry` line.',
  ],
  'retry-permission': ['warning', 'The policy has `ci.retry`, but the App lacks Actions: write.'],
  'push-restricted': [
    'warning',
    'A ruleset restricts updates, so merges fail unless the App may bypass it.',
  ],
  plan: ['warning', 'The GitHub plan cannot enforce rules.'],
  unreviewed: ['warning', 'The policy lets small changes clear with no review.'],
  'other-apps': [
    'warning',
    'On the newest 50 pull requests, an App that the policy does not name raised findings.',
  ],
  unrecognised: [
    'warning',
    'On the newest 50 pull requests, an awaited bot posted something that Clearhead cannot read.',
  ],
  'sign-in': [
    'warning',
    '`authority.shared` lists logins, which can act as owners only through the buttons, but sign-in to the pages is off.',
  ],
  'fixer-idle': ['warning', 'The policy has a fixer, but no way to call it.'],
  'fixer-token': ['error', '`fixer.comment` is set, but `REVIEW_REQUEST_TOKEN` is not.'],
  'fixer-threads': [
    'warning',
    'The fixer cannot resolve a thread, so a finding that it has fixed still blocks.',
  ],
  'fixer-clears': [
    'warning',
    'The fixer is also a bot whose role is `clears`, and cannot clear a pull request that it has pushed to.',
  ],
  'notify-settings': ['error', 'A setting for notifications is invalid.'],
  'notify-digest': [
    'error',
    'The daily digest cannot be sent, because `NOTIFY_DIGEST_AT` or `NOTIFY_URL` is missing or invalid.',
  ],
  'notify-failing': ['warning', 'The last notification was not delivered.'],
  withheld: [
    'that of the worst problem that it hides',
    'Other problems depend on a parent policy that the caller cannot read.',
  ],
  'allow-author': [
    'warning',
    "`authority.allow_author` lets an agent under an owner's login override the gates on its own pull request.",
  ],
  'actions-trusted': [
    'warning',
    '`authority.apps` lists GitHub Actions, so anyone who can push a workflow can lift what blocks a pull request.',
  ],
  'actions-reviews': [
    'warning',
    'A bot has the login `github-actions[bot]`, so any workflow can answer as that bot.',
  ],
  'message-unused': ['warning', '`merge.message` has no effect with the method `rebase`.'],
  'guard-overruled': ['warning', "A setting would loosen the parent's guard, and has no effect."],
  'ignored-and-required': [
    'warning',
    'A check in `ci.ignore` is also required, so it still counts.',
  ],
  'scope-never-matches': ['warning', 'A scope can never match.'],
  'scope-never-approved': ['warning', 'A scope can never get the approval that it requires.'],
  'waiver-never-applies': ['warning', "A scope's waiver can never apply."],
  'waiver-for-all': ['warning', 'A scope waives for every pull request.'],
  'train-not-enabled': ['warning', '`merge.train` does nothing without `enabled: true`.'],
  'train-unused': ['warning', 'The train does nothing outside `merge` mode.'],
  'train-own-check': ['warning', '`merge.train.checks` names `clearhead`.'],
  'train-ci': [
    WHEN_MERGING,
    'A workflow with a check that the train waits for does not run on a push to `clearhead/train/**`. `lines` holds the text to write. It is only a warning if no check is required by name and another workflow does run there.',
  ],
  'train-ci-paths': ['warning', 'Such a workflow has a path filter.'],
  'train-ci-skipped': ['warning', 'Such a job runs only if the event is `pull_request`.'],
  'train-ci-unknown': [
    'warning',
    'No workflow seems to report a check that the train waits for. Another CI service may.',
  ],
  'train-strict': [WHEN_MERGING, 'A ruleset requires up-to-date branches, so the train is off.'],
  'train-queue': [WHEN_MERGING, "A ruleset requires GitHub's merge queue, so the train is off."],
  'train-strict-unknown': [
    'warning',
    'Classic protection hides whether it requires up-to-date branches.',
  ],
  'train-branch-rules': [
    'warning',
    "A ruleset can stop the App from creating, updating or deleting the train's branches. Exclude `clearhead/**/*` from it, or let the App bypass it. In a ruleset, `clearhead/**` matches only one level.",
  ],
  'train-branch-name': [
    WHEN_MERGING,
    'A branch is named `clearhead`, `clearhead/train` or `clearhead/scratch`, so Git cannot create branches under that name.',
  ],
  'train-scratch-workflow': [
    'warning',
    "A workflow runs on `create` or `delete`, so the train's scratch branches can start it in spite of `[skip ci]`.",
  ],
  'train-scratch-builds': [
    'warning',
    'The repository uses Vercel or Jenkins, which may build the scratch branches in spite of `[skip ci]`.',
  ],
  'train-runs-cancel': [
    'warning',
    "The train's runs cancelled each other through a concurrency group, so they go one at a time.",
  ],
  'train-permissions': [WHEN_MERGING, 'The App lacks Contents: write or Actions: read.'],
  'train-workflows-permission': [
    'warning',
    'The App lacks Workflows: write, so a pull request that changes a workflow cannot go on the train.',
  ],
}
