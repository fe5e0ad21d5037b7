/** Defines every policy key, with its type, its default and its description. */

import { z } from 'zod'
import { BOT_NAMES } from '../reviewers/index.ts'
import { SEVERITIES } from '../reviewers/types.ts'
import {
  account,
  app,
  choice,
  count,
  flag,
  fraction,
  glob,
  isMap,
  list,
  login,
  message,
  names,
  repository,
  section,
  strict,
  text,
} from './parsing/fields.ts'
import { MERGE_METHODS, scopes } from './scopes.ts'

/** A key with a default. Its description is what an editor shows. */
const key = <T extends z.ZodType>(type: T, fallback: z.input<T>, description: string) =>
  type.prefault(fallback).describe(description)

const optional = <T extends z.ZodType>(type: T, description: string) =>
  type.optional().describe(description)

/** A key for which absence has a meaning of its own. */
const orNull = <T extends z.ZodType>(type: T, description: string) =>
  type.nullable().default(null).describe(description)

const severity = choice(SEVERITIES, new Map(SEVERITIES.map((name, rank) => [`p${rank}`, name])))

/** These values of `on_unavailable` may be written in any letter case. */
const KNOWN_FALLBACKS = new Set<string>(['escalate', 'proceed', ...BOT_NAMES])

const bot = section({
  login: optional(app, 'Its account, as name[bot]. Every bot that is not built in needs one.'),
  ask: optional(
    text,
    'For a bot with a login: the comment that asks it for a review. It is one plain line of at most 200 characters, and request: true needs it.',
  ),
  check: optional(
    text,
    'For a bot with a login: the exact name of the check or status that it finishes after each review.',
  ),
  role: key(
    choice(['clears', 'blocks', 'advises']),
    'blocks',
    'clears: its findings count, and its review can pass the external-review gate. blocks: Clearhead waits for its review of each head, and its findings count. advises: its findings are only shown.',
  ),
  timeout_seconds: key(count(1), 1800, 'The longest that one of its reviews can take.'),
  on_push: key(flag, true, 'Whether a push may start one of its reviews.'),
  request: key(
    flag,
    false,
    'Whether Clearhead asks it for the first review of a head. It asks again without this.',
  ),
  resolve_fixed: key(
    flag,
    false,
    'Once it clears a later head, Clearhead resolves its earlier threads.',
  ),
  on_unavailable: key(
    text.overwrite((name) => (KNOWN_FALLBACKS.has(name.toLowerCase()) ? name.toLowerCase() : name)),
    'escalate',
    'What happens when it is awaited and cannot review. escalate asks it again, and then asks an owner. proceed stops waiting, but never counts as a clean review. The name of another bot in bots makes that one stand in, if that one has no stand-in of its own.',
  ),
})

// Any name is accepted here. `botIssues` checks the names once the parent's bots are known.
const bots = z.preprocess(
  (value) =>
    isMap(value)
      ? Object.fromEntries(Object.entries(value).map(([name, each]) => [name, each ?? {}]))
      : value,
  z
    .object(Object.fromEntries(BOT_NAMES.map((name) => [name, bot.optional()])), {
      error: 'must be a map of bots, such as { codex: { role: clears } }.',
    })
    .catchall(bot),
)

// Not a `section`: a condition left blank must not widen the rule.
const DROP_IT = 'Leave the key out to drop the condition.'
const rule = strict({
  name: optional(text, 'How messages name the rule. Default: "rule N".'),
  labels: optional(
    list(text, DROP_IT),
    'All of these labels are present. They are names, not patterns.',
  ),
  authors: optional(list(account, DROP_IT), 'The author is one of these.'),
  bases: optional(
    list(glob, DROP_IT),
    'The base branch matches one of these globs, in the same letter case.',
  ),
  updates: optional(
    list(choice(['patch', 'minor', 'major']), DROP_IT),
    "Every commit is Dependabot's own update of one of these kinds. Unlike dependabot.auto, this waives no review.",
  ),
  max_lines: optional(count(0), 'At most this many lines are changed, lockfiles included.'),
  max_files: optional(count(0), 'At most this many files are changed, lockfiles included.'),
  min_age_minutes: optional(
    count(0),
    'The pull request and its current head are at least this old.',
  ),
})

const ci = section({
  required: key(
    list(text),
    [],
    'Checks that must pass, besides those that GitHub requires. * matches any text: a pattern needs a match, and every match must pass.',
  ),
  must_run: key(
    list(text),
    [],
    'Checks that pass only by succeeding, and not by being skipped or neutral. * matches any text, and a pattern needs a match.',
  ),
  if_present: key(
    list(text),
    [],
    'Checks that must pass if they report, as for workflows that run only on some paths. * matches any text.',
  ),
  ignore: key(
    list(text),
    [],
    'Checks that do not count, unless they are required. Their failure does not count against a skipped job either. * matches any text.',
  ),
  retry: key(
    list(text),
    [],
    'Flaky checks. If one fails first in a workflow run, Clearhead runs the failed jobs again, once for each head. Needs Actions: write. * matches any text.',
  ),
  neutral_passes: key(flag, true, 'Whether a required check passes when it ends as neutral.'),
  allow_none: key(flag, false, 'Pass when no check is required and none has reported.'),
  reporters: key(
    list(login),
    [],
    "Logins whose CI results count even on their own pull request, and whose pass ends another account's failed status. Use it if your CI posts under a person's token.",
  ),
  trust_draft_skips: key(
    flag,
    false,
    'Let a check that was skipped on the draft pass once the pull request is ready.',
  ),
})

const labels = section({
  block: key(
    list(text),
    ['do-not-merge', 'do-not-merge/*', 'human-hold', 'needs-human-review', 'policy-violation'],
    'Labels that block. * matches any text. Letter case is ignored, and space, - and _ are alike.',
  ),
})

const title = section({
  allow_unready: key(
    flag,
    false,
    'Let a pull request through although its title starts with WIP, or its description says not to merge.',
  ),
  block: key(list(text), [], 'Titles that block. * matches any text, and letter case counts.'),
  require: key(list(text), [], 'The title must match one of these. * matches any text.'),
})

const body = section({
  require_agent: key(flag, false, 'Require an "Authoring-Agent: name" line.'),
  require_sections: key(list(text), [], 'Headings that the description must have.'),
  admissions: key(flag, true, 'Block a description that admits a failure, such as failing tests.'),
})

const review = section({
  reviewers: orNull(
    list(account, 'Leave the key out to accept any person with write access.'),
    'Whose reviews count. Default: any person with write access. An App counts only if listed.',
  ),
  approvals: key(count(0), 1, 'How many reviewers must approve the head.'),
  block_at: key(severity, 'major', 'An open finding of this severity or higher blocks.'),
  unlabelled: key(severity, 'major', 'The severity of a finding that states none.'),
  other_bots: key(
    choice(['warn', 'block']),
    'warn',
    'block: an App that the policy does not name can block, by a finding that states a blocking severity or by a request for changes.',
  ),
  carry_over: key(
    choice(['own-updates', 'same-files']),
    'own-updates',
    "Which pushes a review survives. own-updates: Clearhead's own updates of the branch. same-files: also any push that leaves each changed file byte for byte as it was, before and after the change. A clean rebase is such a push.",
  ),
  max_rounds: key(
    count(1),
    3,
    'The limit on rounds of review. Each head that a bot or an agent blocks uses one round. When they are used up, an owner must add one.',
  ),
  outsiders_need_person: key(
    flag,
    true,
    "A pull request whose author lacks write access needs a person's approval.",
  ),
})

const dependabot = section({
  auto: key(
    list(choice(['patch', 'minor', 'major'])),
    [],
    "The kinds of Dependabot update that need no description or review, and that pass the guard. It applies only while every commit is Dependabot's and verified.",
  ),
})

const externalReview = section({
  lines: key(
    count(0),
    300,
    'A pull request needs an independent review if its added plus deleted lines reach this number. Lockfiles and minified files do not count. 0 means every pull request.',
  ),
  paths: key(
    list(glob),
    ['.github/**', '**/auth/**', '**/payments/**', '**/*secret*', '**/*credential*'],
    'A pull request needs an independent review if it changes a file that matches one of these globs, under its old or its new name.',
  ),
})

const guard = section({
  enabled: key(
    flag,
    true,
    'A person must approve a pull request that changes what judges it, such as its tests or CI.',
  ),
  paths: key(list(glob), [], 'More files that judge a pull request, as globs.'),
  ignore: key(list(glob), [], 'Files whose changes never count, as globs.'),
})

const secondRead = section({
  enabled: key(flag, false, 'Ask the language model at MODEL_URL before clearing a pull request.'),
  min_confidence: key(fraction, 0.9, 'The least confidence at which its "merge" passes.'),
})

const authority = section({
  owners: key(
    list(account),
    [],
    "The owners: accounts that may release, override and grant rounds. If the list is empty, they are the repository's admins.",
  ),
  shared: key(
    list(account),
    [],
    "Logins that agents use as well as people. A comment from one never counts as an owner's command.",
  ),
  allow_author: key(
    flag,
    false,
    "Obey an owner's comments on that owner's own pull request. Unsafe if agents use that login.",
  ),
  apps: key(
    list(app),
    [],
    "Apps that may remove someone else's blocking label, dismiss a review, or resolve, edit or delete a finding.",
  ),
})

/** One invocation must be able to merge a run's new members, and to read the results of every run. */
const MAX_BATCH = 30
const MAX_PARALLEL = 8

const train = section({
  enabled: key(
    flag,
    false,
    'Test cleared pull requests together on the base before they land. It needs mode: merge.',
  ),
  batch: key(
    count(1).max(MAX_BATCH, `must be ${MAX_BATCH} at most.`),
    8,
    'The most pull requests that a run of CI adds to the longest run ahead of it.',
  ),
  parallel: key(
    count(1).max(MAX_PARALLEL, `must be ${MAX_PARALLEL} at most.`),
    4,
    'The most runs of CI at one time.',
  ),
  timeout_minutes: key(count(1), 60, 'How long a run of CI may take.'),
  checks: key(
    list(text),
    [],
    'The checks that a run must pass, which cannot include clearhead. If the list is empty, they are the required ones.',
  ),
})

const merge = section({
  method: key(choice(MERGE_METHODS), 'squash', 'How Clearhead merges.'),
  settle_seconds: key(count(0), 10, 'How long every other gate must have passed, unbroken.'),
  audited_decisions: key(
    count(0),
    0,
    'Merge nothing until owners have rated this many decisions with the judge command.',
  ),
  update_branch: key(
    flag,
    false,
    'Update an otherwise cleared branch that GitHub requires to be up to date with its base. Reviews carry over only if the diff is identical.',
  ),
  update_early: key(
    flag,
    false,
    'Turns on update_branch, and also updates a branch now and then while it awaits review.',
  ),
  update_timeout_minutes: key(
    count(1),
    60,
    'How long one pull request may keep the turn to update.',
  ),
  pause_on_red: key(flag, false, 'Land only a fix while a required check fails on the base.'),
  depends_on: key(
    flag,
    false,
    'Wait for the pull requests that "Depends-On: #12" in the description names. The templates turn it on.',
  ),
  long_lived: key(
    list(glob),
    ['main', 'master', 'develop', 'dev', 'next', 'staging', 'production', 'release/*'],
    'Branches that still take pull requests after their own has merged. The default branch, and any whose rules require pull requests, always do.',
  ),
  priority_labels: key(list(text), [], 'Pull requests with one of these labels land first.'),
  train: key(train, {}, 'The merge train.'),
  message: optional(message, "The commit's message. Default: the repository's own setting."),
  rules: orNull(
    list(rule).transform((rules) =>
      rules.map((each, index) => ({ ...each, name: each.name ?? `rule ${index + 1}` })),
    ),
    'Clearhead merges a cleared pull request only if it meets every condition of one rule. A person can ask for the others. Without this key it merges everything that is cleared, and with [] nothing.',
  ),
})

const fixer = section({
  comment: orNull(
    text.refine((value) => !/\/clearhead/i.test(value), 'must not hold a /clearhead command.'),
    'Call the fixer by posting this text, such as "@claude", with REVIEW_REQUEST_TOKEN.',
  ),
  dispatch: key(flag, false, 'Call the fixer with a repository_dispatch of type clearhead-fix.'),
  after_seconds: key(
    count(0),
    600,
    'How long the author must have been quiet: nobody has pushed, and nobody with write access has waited on the pull request.',
  ),
  max_calls: key(count(1), 3, 'How many heads it is called for before an owner takes over.'),
})

const notify = section({
  mention: key(list(account), [], 'Accounts that a comment mentions when a person is needed.'),
  stuck_minutes: key(
    count(1),
    120,
    'How long one turn, or one call to the fixer, may last before it counts as stuck.',
  ),
})

export const policySchema = section({
  mode: key(
    choice(['observe', 'check', 'merge']),
    'observe',
    'observe only records decisions. check also publishes the check run, the comment and labels. merge also merges.',
  ),
  extends: orNull(
    repository,
    'The repository whose policy (the parent) this one builds on. The App must be able to read it. A parent that is missing, broken or itself has extends fails the policy gate.',
  ),
  ci: key(ci, {}, 'Which checks must pass.'),
  labels: key(labels, {}, 'Labels that stop a merge.'),
  title: key(title, {}, 'What the title must and must not look like.'),
  body: key(body, {}, 'What the description must have.'),
  agents: key(
    names(login),
    {},
    'Maps the name of each coding agent to the login under which it reviews, as in { claude: acme-claude }.',
  ),
  review: key(review, {}, 'Approvals, findings and rounds.'),
  bots: key(
    bots,
    {},
    `The review bots, at most 20, by name. The built-in ones are ${BOT_NAMES.join(', ')}.`,
  ),
  dependabot: key(dependabot, {}, 'Dependency updates.'),
  external_review: key(externalReview, {}, 'Which pull requests need an independent review.'),
  guard: key(guard, {}, 'Changes to tests, CI, settings and instructions that need a person.'),
  second_read: key(secondRead, {}, "A model's last look at a pull request."),
  authority: key(authority, {}, 'Who may release, override and grant rounds.'),
  merge: key(merge, {}, 'How and when Clearhead merges.'),
  fixer: orNull(fixer, 'The agent to call when the author must change code and has gone quiet.'),
  notify: key(notify, {}, 'When and how people are told that they are needed.'),
  scopes: key(
    scopes,
    [],
    'Rules for some pull requests only. Every scope that matches applies. A policy has at most 200 scopes, with 1,000 patterns and names in all.',
  ),
})

export type Policy = z.output<typeof policySchema> & {
  /** Under `extends`: how many of the first scopes are the parent's, and what the others cannot waive. */
  parent?: { scopes: number; protected_paths: string[] }
  /** Under `extends`: the child's settings that would loosen the parent's guard, and have no effect. */
  overruled?: string[]
}
export type BotPolicy = z.output<typeof bot>
export type MergeRule = NonNullable<Policy['merge']['rules']>[number]
