/** The words of the `ci` gate. */

import { count, list, sentence, short, verb, when } from '../../../text/words.ts'
import { type By, type Head, type Names, PRESS_RELEASE } from '../coded.ts'
import { CATCH_UP } from './state.ts'

export interface Workflow {
  name: string | null
  state: 'unfinished' | 'unapproved' | 'cancelled' | 'failed'
}
type Workflows = Head & { workflows: Workflow[] }

const ADD_REPORTER = 'If CI posts as the ignored account, add that account to ci.reporters.'
const MAX_WORKFLOWS = 3

const noResult = ({ names, head }: Names & Head): string =>
  `No result from ${list(names)} on ${short(head)} yet.`

function aboutWorkflows({ workflows, head }: Workflows): string {
  const sentences = workflows.map(({ name, state }) => {
    const subject = name ? `The workflow ${name}` : 'A workflow'
    if (state === 'unfinished') return `${subject} has not finished on ${short(head)}.`
    if (state === 'unapproved') return `${subject} awaits approval to run on ${short(head)}.`
    const ended = state === 'cancelled' ? 'was cancelled' : 'failed'
    return `${subject} ${ended} on ${short(head)} before all of its jobs had reported.`
  })
  const distinct = [...new Set(sentences)]
  const more = distinct.length - MAX_WORKFLOWS
  const rest = more > 0 ? [`Not shown: ${count(more, 'more workflow')}.`] : []
  return [...distinct.slice(0, MAX_WORKFLOWS), ...rest].join(' ')
}

export const CI_MESSAGES = {
  'ci-passed': ({ checks, head }: Head & { checks: number }) => ({
    reason: `${count(checks, 'check')} passed on ${short(head)}.`,
  }),
  'ci-failed': ({ names, head }: Names & Head) => ({
    reason: `${list(names)} failed on ${short(head)}.`,
    next: `Fix ${list(names)}, or run it again.`,
  }),
  'ci-retry-later': ({ names, head }: Names & Head) => ({
    reason: `${list(names)} failed on ${short(head)}, and ${verb(names, 'is', 'are')} in ci.retry. GitHub runs no job again until its whole workflow run has ended.`,
    next: 'Wait for the workflow. Clearhead then runs its failed jobs again.',
  }),
  'ci-retrying': ({ names, head }: Names & Head) => ({
    reason: `${list(names)} failed on ${short(head)}, and ${verb(names, 'is', 'are')} in ci.retry, so Clearhead runs the failed jobs once more.`,
    next: `Wait for ${list(names)}.`,
  }),
  'ci-timed-out': ({ names, head }: Names & Head) => ({
    reason: `${list(names)} timed out on ${short(head)}.`,
    next: `Fix what hangs in ${list(names)}, or run it again.`,
  }),
  'ci-cancelled': ({ names, head }: Names & Head) => ({
    reason: `${list(names)} ${verb(names, 'was', 'were')} cancelled on ${short(head)}.`,
    next: `Run ${list(names)} again, which needs write access.`,
  }),
  'ci-action-required': ({ names, head }: Names & Head) => ({
    reason: `${list(names)} ${verb(names, 'needs', 'need')} someone to act on ${short(head)} (action_required).`,
    next: `Ask someone with write access to open ${list(names)}, and to approve the run or do what it asks.`,
  }),
  'ci-pending': (p: Names & Head) => ({ reason: noResult(p), next: `Wait for ${list(p.names)}.` }),
  'ci-result-ignored': (p: Names & Head) => ({
    reason: noResult(p),
    next: `Have CI report ${list(p.names)}. ${ADD_REPORTER}`,
  }),
  'ci-none': ({ head, ignored }: Head & { ignored: boolean }) => ({
    reason: `No CI has reported on ${short(head)}.`,
    next: ignored
      ? `Wait for CI. ${ADD_REPORTER}`
      : 'Wait for CI, or set ci.allow_none in the policy if there is none.',
  }),
  'ci-registering': ({ head, until }: Head & { until: string }) => ({
    reason: `No check is required, so others may still register on ${short(head)} until ${when(until)}.`,
    next: 'Wait a minute for checks to register.',
  }),
  'ci-hidden': () => ({
    reason: 'This token cannot read checks, so CI was not judged.',
    next: 'Look at the checks on GitHub, or use a token that can read them.',
  }),
  'ci-other-commit': () => ({
    reason: "GitHub still shows another commit's checks.",
    next: CATCH_UP,
  }),
  'ci-skipped-on-draft': ({ names }: Names) => ({
    reason: `${list(names)} ${verb(names, 'was', 'were')} skipped while this was a draft, and no run has started since.`,
    next: "Push a commit, or close and reopen the pull request: a re-run would still see a draft. To avoid this, add ready_for_review to the workflow's pull_request types, or set ci.trust_draft_skips.",
  }),
  'ci-not-run': ({ names, head }: Names & Head) => ({
    reason: `${list(names)} did not run on ${short(head)}, and ci.must_run accepts only a success.`,
    next: `See why ${list(names)} ${verb(names, 'was', 'were')} skipped or neutral, and make ${verb(names, 'it', 'them')} run.`,
  }),
  'ci-other-base': ({ names }: Names) => ({
    reason: `${list(names)} ran before the base changed, and so tested a merge with another branch.`,
    next: 'Push a commit, or close and reopen the pull request: a re-run would test the old base again.',
  }),
  'ci-not-started': ({ names }: Names) => ({
    reason: `${list(names)} ${verb(names, 'has', 'have')} not started, and a change of base starts no run.`,
    next: 'Push a commit, or close and reopen the pull request.',
  }),
  'ci-other-base-skipped': ({ names }: Names) => ({
    reason: `${list(names)} ran before the base changed, and the run since then skipped ${verb(names, 'it', 'them')}.`,
    next: 'Push a commit, such as an update from the new base.',
  }),
  'ci-missing': ({ names, head, until }: Names & Head & { until: string }) => ({
    reason: `${list(names)} reported on an earlier head, and not yet on ${short(head)}.`,
    next: `Wait for ${list(names)}, until ${when(until)}.`,
  }),
  'ci-missing-after-failure': (p: Names & Head) => ({
    reason: `${list(p.names)} failed on an earlier head, and ${verb(p.names, 'has', 'have')} not reported on ${short(p.head)}.`,
    next: `Have ${list(p.names)} run. If that CI is gone, an owner can ${PRESS_RELEASE}.`,
  }),
  'ci-earlier-unread': ({ head }: Head) => ({
    reason: `Clearhead could not read all the checks of the earlier head ${short(head)}, so it cannot tell whether one is missing now.`,
    next: `Name the checks that matter in ci.required, or have an owner ${PRESS_RELEASE}.`,
  }),
  'ci-workflow-not-run': (p: Names & Head) => ({
    reason: `${list(p.names)} failed on an earlier head, and did not run on ${short(p.head)}.`,
    next: `Push a commit that starts ${list(p.names)}: a skip directive or a path filter may have kept this one from it. If that workflow no longer applies, an owner can ${PRESS_RELEASE}.`,
  }),
  'workflow-failed': (p: Workflows) => ({
    reason: aboutWorkflows(p),
    next: "Open the run in the repository's Actions tab, and fix it or run it again.",
  }),
  'workflow-cancelled': (p: Workflows) => ({
    reason: aboutWorkflows(p),
    next: "Run it again from the repository's Actions tab, which needs write access.",
  }),
  'workflow-unapproved': (p: Workflows) => ({
    reason: aboutWorkflows(p),
    next: 'Ask someone with write access to approve the workflow run.',
  }),
  'workflow-unfinished': (p: Workflows) => ({
    reason: aboutWorkflows(p),
    next: 'Wait for the workflow. If it never starts, cancel it and run it again.',
  }),
  'workflows-unlisted': ({ head }: Head) => ({
    reason: `GitHub did not list the workflow runs on ${short(head)}, so some may be unfinished.`,
    next: 'Wait for GitHub. If this lasts, check that the App may read checks.',
  }),

  // These are notes, which follow one of the reasons above.
  'ci-retry-used': () => ({
    reason:
      'ci.retry gives this run no further try. Each head gets one, and the train makes its own.',
  }),
  'ci-retry-unstarted': () => ({
    reason: 'Clearhead tried to have the failed jobs run again, but no new run began.',
  }),
  'ci-retry-refused': ({ message }: { message: string }) => ({
    reason: `GitHub refused the second try of ci.retry: ${sentence(message)}${/not accessible/i.test(message) ? ' The App needs the permission Actions: write.' : ''}`,
  }),
  'workflows-stopped': (p: Workflows) => ({ reason: aboutWorkflows(p) }),
  'ci-reporters-ignored': ({ results }: { results: { name: string; by: string | null }[] }) => {
    const named = results.map(({ name, by }) => `${name} from ${by ?? 'an unknown account'}`)
    return {
      reason: `Clearhead ignored ${list(named)}, who may not report CI on this pull request.`,
    }
  },
  'ci-skipped-beside-failure': ({ names }: Names) => ({
    reason: `${list(names)} ${verb(names, 'was', 'were')} skipped in that run, which is no pass.`,
  }),
  'ci-not-run-since': ({ name }: { name: string }) => ({
    reason: `The newer result of ${name} is skipped or neutral, which changes nothing.`,
  }),
  'ci-failure-of-other': ({ name, by, poster }: By & { name: string; poster: string }) => ({
    reason: `${by} reported that result of ${name}, so ${poster}'s status does not end it.`,
  }),
  'ci-pinned': ({ name, app }: { name: string; app: number }) => ({
    reason: `Only the App with id ${app} may report ${name}.`,
  }),
  'ci-private-app': ({ name, by }: By & { name: string }) => ({
    reason: `${by} is a private App, so only GitHub can check that it is the required source of ${name}.`,
  }),
}
