/** Where a review or another signal belongs. Each ends a sentence such as "rita approved …". */
import { sentence, short } from '../../text/words.ts'
import { type By, type Coded, type Head, wordsFrom } from './coded.ts'

type Sha = { sha: string }

const but =
  (clause: string) =>
  ({ sha }: Sha): string =>
    `${short(sha)}, but ${clause}`

export const PLACEMENTS = {
  'on-head': ({ sha }: Sha) => short(sha),
  'on-replaced-head': ({ sha, head }: Sha & Head) =>
    `${short(sha)}, but the head is now ${short(head)}`,
  'before-retarget': ({ sha, base }: Sha & { base: string }) =>
    `${short(sha)} before the base branch changed to ${base}`,
  'before-base-rewrite': ({ sha, base }: Sha & { base: string }) =>
    `${short(sha)} before ${base} was force-pushed`,
  'before-undoing': ({ sha, base }: Sha & { base: string }) =>
    `${short(sha)} before ${base} took up some of its commits`,
  'before-return': ({ head }: Head) => `before ${short(head)} was the head again`,
  'before-known': ({ head }: Head) => `before ${short(head)} was known to be the head`,
  'before-arrival': ({ head }: Head) => `before ${short(head)} became the head`,
  'maybe-earlier-head': () => 'while it may still have been reviewing an earlier head',
  'maybe-earlier-base': () => 'while it may still have been reviewing against the earlier base',
  'on-unknown-commit': () => 'a commit that GitHub no longer names',
  'edited-answer': ({ by }: By) => `in a text that ${by} edited`,
  'ordered-answer': ({ by }: By) => `when ${by} told it what to say`,
  'ordered-approval': ({ sha, by }: Sha & By) => `${short(sha)}, but was told to by ${by}`,
  superseded: but('that no longer stands'),
  'may-not-object': but('is not a reviewer'),
  'approval-gone': but('has no such approval on GitHub now'),
  'approval-dismissed': but('had that approval dismissed'),
  'approval-edited': but('did not write the text as it stands'),
  'by-contributor': but('opened or pushed to this pull request'),
  'not-listed': but('is not listed in review.reviewers'),
  'not-a-reviewer': but('is not a reviewer with write access'),
}

export type PlacementReason = Coded<typeof PLACEMENTS>
export const sayPlacement = wordsFrom(PLACEMENTS)

type Placed = { who: string; where: PlacementReason }

const on = (where: PlacementReason): string =>
  `${'sha' in where ? 'on ' : ''}${sayPlacement(where)}`

/** The lines of the timeline. */
export const SIGNALS = {
  approval: ({ who, where }: Placed) => sentence(`${who} approved ${sayPlacement(where)}`),
  'changes-requested': ({ who, where }: Placed) =>
    sentence(`${who} requested changes ${on(where)}`),
  clean: ({ who, where, reaction }: Placed & { reaction: boolean }) =>
    sentence(`${who} ${reaction ? 'gave 👍' : 'found nothing'} ${on(where)}`),
  findings: ({ who, where, nonBlocking }: Placed & { nonBlocking: boolean }) =>
    sentence(`${who} raised ${nonBlocking ? 'only warnings' : 'findings'} ${on(where)}`),
  reviewed: ({ who, where }: Placed) => sentence(`${who} finished a review ${on(where)}`),
  progress: ({ who, where }: Placed) => sentence(`${who} was at work ${on(where)}`),
  unavailable: ({ who, where }: Placed) => sentence(`${who} was unavailable ${on(where)}`),
  request: ({ who, where, bot }: Placed & { bot: string }) =>
    sentence(`${who} asked ${bot} for a review ${on(where)}`),
  labeled: ({ who, label }: { who: string; label: string }) => `${who} applied ${label}.`,
  unlabeled: ({ who, label }: { who: string; label: string }) => `${who} removed ${label}.`,
}

export const saySignal = wordsFrom(SIGNALS)
