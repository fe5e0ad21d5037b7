import { expect, test } from 'vitest'
import { diagnose } from '../../src/doctor/diagnosis.ts'
import { PERMISSIONS, WEBHOOK_EVENTS } from '../../src/github/setup/manifest.ts'
import { parsePolicy } from '../../src/policy/index.ts'
import { TEMPLATES } from '../../src/policy/templates.ts'

const permissions = Object.fromEntries(PERMISSIONS.map(({ id, level }) => [id, level]))
const requires = (integration_id) => ({
  type: 'required_status_checks',
  parameters: { required_status_checks: [{ context: 'clearhead', integration_id }] },
})
const pullRequests = { type: 'pull_request' }
const sound = [requires(7), pullRequests]

/** A setup with no problem, unless `change` makes one. */
function examine(change) {
  const { policy = 'mode: merge', problem = null, rules = sound, branch = {}, teams = [] } = change
  const installation = {
    permissions,
    events: WEBHOOK_EVENTS,
    suspended_at: null,
    target_type: 'Organization',
  }
  const methods = { allow_squash_merge: true, allow_merge_commit: true, allow_rebase_merge: true }
  return diagnose({
    settings: { GITHUB_APP_ID: '7', ...change.settings },
    installation: { value: { ...installation, ...change.installation } },
    repository: { value: { default_branch: 'main', ...methods, ...change.repository } },
    protection: { value: { base: 'main', rules, branch } },
    activePolicy: { value: { policy: parsePolicy(policy).policy, problem } },
    hiddenTeams: { value: teams },
    botActivity: { value: change.activity ?? [] },
    ...change.unread,
  })
}

const granted = (more, rest = {}) => ({
  installation: { permissions: { ...permissions, ...more }, ...rest },
})
const merging = (more) => ({ policy: `mode: merge\n${more}` })
const onPull = (number, seen) => ({ number, otherApps: [], unrecognised: [], ...seen })
const raisedBy = (...otherApps) => ({
  activity: [onPull(2, { otherApps }), onPull(1, { otherApps })],
})
const oddPosts = {
  activity: [2, 1].map((n) =>
    onPull(n, { unrecognised: [{ by: 'coderabbitai[bot]', url: `https://github.test/${n}` }] }),
  ),
}
const classic = {
  protection: {
    enabled: true,
    required_status_checks: { checks: [{ context: 'clearhead', app_id: 7 }] },
  },
}
const onlyRebase = { type: 'pull_request', parameters: { allowed_merge_methods: ['rebase'] } }
const noSquash = { repository: { allow_squash_merge: false } }

test.each([
  ['a sound setup', {}],
  [
    'findings from Apps that the policy has named since',
    {
      ...raisedBy('coderabbitai[bot]', 'Lint[bot]'),
      ...merging("bots: { coderabbit: {} }\nreview: { reviewers: ['lint[bot]'] }"),
    },
  ],
  ['an odd post by a bot that is no longer awaited', oddPosts],
  ['more permission than is needed', granted({ statuses: 'write' })],
  [
    "a person's account, which has no members",
    granted({ members: undefined }, { target_type: 'User' }),
  ],
  [
    'a queue, which has its own method',
    { ...noSquash, rules: [requires(7), { type: 'merge_queue' }] },
  ],
  ['the solo template', { policy: TEMPLATES.solo.replace('mode: observe', 'mode: merge') }],
  ['no approvals, but an awaited bot', merging('review: { approvals: 0 }\nbots: { codex: {} }')],
  [
    'a second read with a model',
    { ...merging('second_read: { enabled: true }'), settings: { MODEL_URL: 'u', MODEL_NAME: 'n' } },
  ],
])('the doctor finds nothing in %s', (_, change) => {
  expect(examine(change)).toEqual({ ok: true, problems: [] })
})

test.each([
  ['permissions', 'error', granted({ contents: 'read' }), 'Contents: write'],
  ['permissions', 'error', granted({ members: undefined }), 'Members: read'],
  [
    'events',
    'error',
    { installation: { events: WEBHOOK_EVENTS.filter((e) => e !== 'status') } },
    'to status.',
  ],
  ['suspended', 'error', { installation: { suspended_at: '2026-01-01T00:00:00Z' } }, 'Unsuspend'],
  ['plan', 'warning', { rules: null }, 'paid plan'],
  ['check-not-required', 'warning', { rules: [pullRequests] }, 'require "clearhead"'],
  ['check-not-required', 'warning', { rules: [pullRequests], policy: '' }, '"mode: check" first'],
  ['check-never-reported', 'error', { policy: '' }, 'nothing can merge'],
  ['check-not-pinned', 'warning', { rules: [requires(null), pullRequests] }, 'fake it'],
  ['check-other-app', 'error', { rules: [requires(8), pullRequests] }, 'another App'],
  ['direct-pushes', 'warning', { rules: [requires(7)] }, 'Require a pull request'],
  ['direct-pushes-unknown', 'warning', { rules: [], branch: classic }, 'cannot see'],
  ['merge-method', 'error', noSquash, 'to merge or rebase.'],
  [
    'scope-method',
    'error',
    { ...noSquash, ...merging('merge: { method: merge }\nscopes: [{ method: squash }]') },
    'scope 1',
  ],
  ['merge-method', 'warning', { ...noSquash, policy: 'mode: check' }, 'squash'],
  ['merge-method', 'error', { rules: [requires(7), onlyRebase] }, 'to rebase.'],
  [
    'merge-method',
    'error',
    {
      ...merging('merge: { method: merge }'),
      rules: [...sound, { type: 'required_linear_history' }],
    },
    'to squash or rebase.',
  ],
  [
    'merge-method-unknown',
    'error',
    { repository: { allow_squash_merge: undefined } },
    'Contents: write',
  ],
  ['policy', 'error', { problem: 'Line 2: no such key.' }, 'Line 2'],
  ['teams', 'error', { teams: ['@acme/leads'] }, '@acme/leads'],
  [
    'unreviewed',
    'warning',
    merging('review: { approvals: 0 }\nbots: { codex: { role: clears } }'),
    'under 300 lines',
  ],
  ['model', 'error', merging('second_read: { enabled: true }'), 'MODEL_URL'],
  ['review-request-token', 'error', merging('bots: { codex: { request: true } }'), 'ask codex'],
  ['sign-in', 'warning', merging('authority: { shared: [owen] }'), 'GITHUB_CLIENT_ID'],
  ['other-apps', 'warning', raisedBy('coderabbitai[bot]'), 'add coderabbit under "bots"'],
  ['other-apps', 'warning', raisedBy('a[bot]', 'b[bot]'), 'a[bot] and b[bot] raised findings'],
  [
    'unrecognised',
    'warning',
    { ...oddPosts, ...merging('bots: { coderabbit: {} }') },
    'https://github.test/2',
  ],
  ['allow-author', 'warning', merging('authority: { allow_author: true }'), 'an agent'],
  [
    'actions-trusted',
    'warning',
    merging("authority: { apps: ['github-actions[bot]'] }"),
    'workflow',
  ],
  ...['installation', 'repository', 'protection', 'activePolicy', 'hiddenTeams', 'botActivity'].map(
    (part) => [
      'unreadable',
      'error',
      { unread: { [part]: { failure: `No ${part}` } } },
      `No ${part}.`,
    ],
  ),
])('the doctor reports %s (%s), case %#', (id, level, change, words) => {
  const { ok, problems } = examine(change)
  expect(problems).toMatchObject([{ id, level }])
  expect(`${problems[0].problem} ${problems[0].fix}`).toContain(words)
  expect(ok).toBe(level === 'warning')
})

test('errors come first, and one failure is told once', () => {
  const failure = { failure: 'GitHub gave no answer' }
  const { problems } = examine({
    ...merging('review: { approvals: 0 }\nsecond_read: { enabled: true }'),
    unread: { repository: failure, protection: failure },
  })
  expect(problems.map(({ id }) => id)).toEqual(['unreadable', 'model', 'unreviewed'])
})
