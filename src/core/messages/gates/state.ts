/** The words of the gates about the pull request's own state: its policy, labels, holds and branch. */
import { POLICY_PATHS } from '../../../policy/index.ts'
import { count, list, sentence, verb } from '../../../text/words.ts'
import { type By, type ByButton, type Names, ownerAct, PRESS_RELEASE } from '../coded.ts'
import { type ObstacleName, sayObstacles } from '../obstacles.ts'

type Problem = { problem: string }
type Base = { base: string }
type Obstacles = ByButton & { obstacles: ObstacleName[] }
type Seconds = { seconds: number }

const orRelease = (p: ByButton): string => `Alternatively, an owner can ${ownerAct(p, 'release')}.`

export const CATCH_UP = 'Wait for GitHub to catch up.'

export const STATE_MESSAGES = {
  'policy-valid': () => ({ reason: 'The policy is valid.' }),
  'policy-repair': () => ({
    reason: 'This pull request repairs the policy, so the last valid one judges it.',
  }),
  'policy-broken': ({ problem, file = POLICY_PATHS[0] }: Problem & { file?: string }) => ({
    reason: `The policy on the default branch is broken. ${sentence(problem)}`,
    next: `Repair ${file} in a pull request that changes nothing else.`,
  }),
  'policy-proposal-broken': ({ problem, file = POLICY_PATHS[0] }: Problem & { file?: string }) => ({
    reason: `The policy that this pull request proposes is broken. ${sentence(problem)}`,
    next: `Fix ${file} in this pull request.`,
  }),
  'policy-team-unreadable': ({ team }: { team: string }) => ({
    reason: `The policy names the team ${team}, whose members Clearhead cannot read.`,
    next: `Check the name ${team}, and that the App may read the organization's members.`,
  }),

  ready: () => ({ reason: 'Open, and not a draft.' }),
  merged: () => ({ reason: 'Merged.' }),
  closed: () => ({ reason: 'The pull request is closed.', next: 'Reopen it.' }),
  draft: () => ({ reason: 'The pull request is a draft.', next: 'Mark it ready for review.' }),
  'too-large': ({ problem }: Problem) => ({
    reason: problem,
    next: 'Open a smaller pull request, or have an administrator merge.',
  }),
  'head-not-shown': () => ({
    reason: 'GitHub has announced a newer head than the one that it shows.',
    next: CATCH_UP,
  }),
  'earlier-unread': ({ numbers }: { numbers: number[] }) => {
    const pulls = list(numbers.map((number) => `#${number}`))
    return {
      reason: `Clearhead has not yet read what stood on ${pulls}, which closed with the same work.`,
      next: `Wait for Clearhead to read ${pulls}.`,
    }
  },

  'contained-unread': ({ numbers }: { numbers: number[] }) => {
    const pulls = list(numbers.map((number) => `#${number}`))
    return {
      reason: `It contains commits of ${pulls}, which Clearhead has not read since its last change.`,
      next: `Wait for Clearhead to read ${pulls}.`,
    }
  },

  'no-blocking-label': () => ({ reason: 'No blocking label.' }),
  'label-blocks': ({ names, appliers }: Names & { appliers?: string[] }) => ({
    reason: `The blocking ${verb(names, 'label', 'labels')} ${list(names)} ${verb(names, 'stands', 'stand')}.`,
    next: appliers
      ? `Have ${list(appliers)}, who applied ${list(names)}, remove ${verb(names, 'it', 'them')}.`
      : `Have whoever applied ${list(names)} remove it.`,
  }),
  'label-still-stands': ({ obstacles, button }: Obstacles) => ({
    reason: `Still standing: ${sayObstacles(obstacles)}.`,
    next: `Have whoever applied the label add and remove it. ${orRelease({ button })}`,
  }),

  'no-hold': () => ({ reason: 'No hold.' }),
  held: ({ obstacles, button, ownerOnly }: Obstacles & { ownerOnly?: boolean }) => ({
    reason: sentence(`Stopped by ${sayObstacles(obstacles)}`),
    next: `To lift the hold, ${ownerOnly ? '' : 'its source or '}an owner can ${ownerAct({ button }, 'release')}.`,
  }),

  'no-conflict': () => ({ reason: 'No conflict.' }),
  conflict: ({ base }: Base) => ({
    reason: `The branch conflicts with ${base}.`,
    next: `Resolve the conflicts with ${base}.`,
  }),
  'undoes-base': ({ base }: Base) => ({
    reason: `Some of the branch's commits have reached ${base}, and the others may undo part of them. GitHub's diff may not show that.`,
    next: `Update the branch from ${base}, and check the diff before it is reviewed again.`,
  }),
  'mergeability-unknown': () => ({
    reason: 'GitHub is still working out whether the branch can merge.',
    next: 'Wait for GitHub.',
  }),
  behind: ({ base }: Base) => ({ reason: behind(base), next: `Update the branch from ${base}.` }),
  'awaiting-update': ({ base }: Base) => ({
    reason: behind(base),
    next: 'Wait for Clearhead to update the branch in its turn.',
  }),
  'awaiting-update-turn': ({ base, number }: Base & { number: number }) => ({
    reason: `${behind(base)} It is the turn of #${number} to update.`,
    next: 'Wait for Clearhead to update the branch in its turn.',
  }),

  'settle-not-started': () => ({
    reason: 'Starts when every other gate passes.',
    next: 'Wait for the other gates.',
  }),
  'settle-not-set': () => ({ reason: 'No settling time is set.' }),
  settling: ({ seconds }: Seconds) => ({
    reason: `Every other gate passes, and must do so for ${count(seconds, 'second')}.`,
    next: `Wait ${count(seconds, 'second')} for the pull request to settle.`,
  }),
  settled: ({ seconds }: Seconds) => ({
    reason: `Every gate has passed for ${count(seconds, 'second')}.`,
  }),
}

function behind(base: string): string {
  return `The branch is behind ${base}, whose rules demand that it be current.`
}

export type Origin = { number: number; url: string }
type Inherited = Obstacles & By & { origins: Origin[] }

export function sayOrigins(origins: Origin[]): string {
  return list(origins.map(({ number, url }) => `#${number} (${url})`))
}

const numbersOf = (origins: Origin[]): string => list(origins.map(({ number }) => `#${number}`))

const inherited = ({ origins, obstacles }: Inherited): string =>
  `Inherited from ${sayOrigins(origins)}, closed with the same work: ${sayObstacles(obstacles)}.`

/** What any gate may say. */
export const COMMON_MESSAGES = {
  waived: ({ by }: By) => ({ reason: `Waived by ${by}'s override.` }),
  'not-judged': () => ({
    reason: 'Not judged: the pull request is too large to read whole.',
    next: 'See "ready".',
  }),
  'not-read': () => ({ reason: 'Clearhead has not read this pull request yet.' }),
  stalled: ({ problem }: Problem) => ({ reason: problem, next: 'Wait: Clearhead keeps trying.' }),
  'base-changed': ({ from, to }: { from: string; to: string }) => ({
    reason: `The base branch changed from ${from} to ${to}.`,
  }),
  'self-lifted': ({ obstacles, by }: Obstacles & By) => ({
    reason: `Still standing: ${sayObstacles(obstacles)}. It was lifted under the login ${by}, which is on the author's side, so an agent may have done that.`,
    next: `${by} or an owner can ${PRESS_RELEASE}. A trusted person's approval of this head also ends it.`,
  }),
  'inherited-from-open': ({ origins, obstacles }: Inherited) => ({
    reason: `It contains commits of ${sayOrigins(origins)}, and so inherits ${sayObstacles(obstacles)}.`,
    next: `Deal with that on ${numbersOf(origins)}, or take those commits out.`,
  }),
  'inherited-fix-missing': ({ origins, obstacles }: Inherited) => ({
    reason: `It contains commits of ${sayOrigins(origins)}, but not the fix for ${sayObstacles(obstacles)}.`,
    next: `Bring in the fix from ${numbersOf(origins)}.`,
  }),
  'inherited-critical': (p: Inherited) => ({
    reason: inherited(p),
    next: `Push a fix, and get a clean review from ${p.by}. If the finding was wrong, an owner can ${PRESS_RELEASE}.`,
  }),
  'inherited-hold': (p: Inherited) => ({
    reason: inherited(p),
    next: `Ask ${p.by} or an owner to ${ownerAct(p, 'release')}.`,
  }),
  'inherited-label': (p: Inherited) => ({
    reason: inherited(p),
    next: `Have ${p.by} add and remove the label here. ${orRelease(p)}`,
  }),
  'inherited-changes': (p: Inherited) => ({
    reason: inherited(p),
    next: `Ask ${p.by} to approve. ${orRelease(p)}`,
  }),
  'inherited-finding': (p: Inherited) => ({
    reason: inherited(p),
    next: `Get a clean review from ${p.by}. ${orRelease(p)}`,
  }),
}

// The words of the `body` gate.

type Admission = { admission: string }

export const BODY_MESSAGES = {
  'body-off': () => ({ reason: 'The policy asks nothing of the description.' }),
  'body-complete': () => ({ reason: 'The description has what the policy asks for.' }),
  'body-routine-update': () => ({ reason: 'A routine Dependabot update needs no description.' }),
  'body-admits-failure': ({ admission }: Admission) => ({
    reason: `The description reports a failure: "${admission}"`,
    next: 'Fix the failure, push, and update the description.',
  }),
  'body-admission-removed': ({ admission }: Admission) => ({
    reason: `The description reported a failure on this head, and was then edited: "${admission}"`,
    next: 'Push a fix, or get an approval given after the edit.',
  }),
  'body-lacks-agent': ({ known, namesOther }: { known: string[]; namesOther: boolean }) => ({
    reason: `The description has no Authoring-Agent line${namesOther ? ' that names a known agent' : ''}.`,
    next: `Add a line "Authoring-Agent: NAME" to the description${known[0] ? `, with ${list(known, 'or')}` : ''}.`,
  }),
  'body-lacks-sections': ({ sections }: { sections: string[] }) => {
    const headings = list(sections.map((name) => `"${name}"`))
    return {
      reason: `The description has no section headed ${headings}.`,
      next: `Add ${headings} to the description as a heading.`,
    }
  },
}
