/** The words about the fixer: why an owner takes over from it, and what it is told. */
import { count, short, when } from '../../../text/words.ts'
import type { Head } from '../coded.ts'

const TAKE_OVER = 'An owner must take over: push a fix, or close the pull request.'

/** Each replaces the reason of a gate that the fixer did not mend. That reason then follows as a note. */
export const FIXER_MESSAGES = {
  'fixer-used-up': ({ tries }: { tries: number }) => ({
    reason: `The fixer was called ${count(tries, 'time')}, which is all that fixer.max_calls allows.`,
    next: TAKE_OVER,
  }),
  'fixer-silent': ({ head, at }: Head & { at: string }) => ({
    reason: `The fixer was called for ${short(head)} at ${when(at)}, and has pushed nothing.`,
    next: TAKE_OVER,
  }),
  'fixer-refused': ({ message }: { message: string }) => ({
    reason: `GitHub refused the call to the fixer (${message}).`,
    next: TAKE_OVER,
  }),
  'fixer-no-token': () => ({
    reason: 'Clearhead cannot call the fixer, because REVIEW_REQUEST_TOKEN is not set.',
    next: TAKE_OVER,
  }),
}

// The comment that calls the fixer. It is posted as a person, so it holds only Clearhead's own words
// and GitHub's links: no title, path, check name or branch name, all of which others choose.

export type FixerTask = 'findings' | 'ci' | 'conflict'

export interface FixerCall {
  number: number
  url: string
  sha: string
  tasks: FixerTask[]
  /** The link of each blocking finding, where it has one. */
  findings: (string | null)[]
}

const MAX_LINKS = 20

/** Claude's GitHub Action pushes commits. It cannot merge a branch, or resolve a thread. */
export const onlyPushes = (trigger: string): boolean => /@claude(?![\w-])/i.test(trigger)

export function fixerComment(trigger: string, call: FixerCall): string {
  const { number, url, sha, tasks, findings } = call
  // A check run's link is chosen by whoever reports it, so only links into this pull request pass.
  const links = [...new Set(findings)]
    .filter((link) => link?.startsWith(url) && /^(?:\/files)?#[\w-]+$/.test(link.slice(url.length)))
    .slice(0, MAX_LINKS)
    .map((link) => `\n  - ${link}`)
  const resolve = onlyPushes(trigger) ? '' : ' After you push, resolve each thread that you fixed.'
  const steps: Record<FixerTask, string> = {
    findings: `Fix ${count(findings.length, 'blocking finding')}.${resolve}${links.join('')}`,
    ci: `Make the failed checks pass: ${url}/checks`,
    conflict: 'Merge the base branch into this one, and resolve the conflicts.',
  }
  return [
    trigger,
    `Clearhead holds this pull request at ${short(sha)}, and its author has gone quiet. Please do the following, and push to this branch.`,
    tasks.map((task) => `- ${steps[task]}`).join('\n'),
    `If you have the command line, \`clearhead brief ${number}\` prints the details.`,
  ].join('\n\n')
}
