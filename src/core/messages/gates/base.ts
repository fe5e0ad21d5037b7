/** The words of the `base` gate. */

import { excerpt } from '../../../text/quote.ts'
import { count, list, sentence, short, verb, when } from '../../../text/words.ts'
import { type By, type Head, type Names, PRESS_RELEASE } from '../coded.ts'
import { type MergingReason, sayMerging } from '../merging.ts'

/** `strict` and `queue`: the policy asks for the train, but a rule of GitHub's prevents it. */
export type TrainMode = 'on' | 'off' | 'strict' | 'queue'

type Base = { base: string }
type Numbers = { numbers: number[] }
type Run = { url: string | null }
type OneOf<Code, Params> = Code extends string ? { code: Code } & Params : never

/** What went wrong for one head on the train. */
export type Setback =
  | OneOf<
      'train-failed' | 'train-base-fails' | 'train-skipped' | 'train-cancelled' | 'train-unproven',
      Names & Run
    >
  | OneOf<'train-silent' | 'train-timeout', Names & Run & { minutes: number }>
  | { code: 'train-refused'; message: string }
  | { code: 'train-branch-taken'; tries: number }
  | { code: 'train-conflict' }
  | { code: 'train-not-landed' }
  | { code: 'train-left' }

/** What keeps the whole line from moving. */
export type Trouble =
  ({ code: 'train-base-fails' } & Names & Run) | { code: 'train-base-moves'; movers: string[] }

const DROPPED = {
  failed: 'it failed CI',
  'member-failed': 'a pull request ahead failed CI, and left the line',
  'made-way': 'a more urgent pull request went first',
  'member-changed': 'a member got a new head or stopped being cleared',
  'base-moved': 'someone else moved the base',
  'branch-moved': 'someone else moved its branch',
  'branch-deleted': 'someone deleted its branch',
  'other-tree': 'a landing left another tree than the one that was tested',
  interrupted: 'it was interrupted',
}

/** A run whose results were thrown away, by its number. Its members go on without anyone's help. */
export type Dropped = { batch: number; ending: keyof typeof DROPPED }

export function isDropped(ended: { batch: number; ending: string }): ended is Dropped {
  return Object.hasOwn(DROPPED, ended.ending)
}

const pulls = (numbers: number[]): string => list(numbers.map((number) => `#${number}`))
const link = (url: string | null): string => (url ? ` See ${url}` : '')
const RETRY = 'Clearhead tries again later, or at once after "/clearhead retry".'

export const TRAIN_BRANCHES = 'clearhead/train/**'

export function sayMergesSinceGreen(merges: string[]): string {
  return merges.length > 0 ? ` Merged since it was last green: ${list(merges)}.` : ''
}

export const BASE_MESSAGES = {
  'base-clear': ({ base }: Base) => ({ reason: `Nothing about ${base} holds it.` }),
  'base-later': () => ({ reason: 'Judged when every other gate passes.' }),
  'base-not-judged': ({ base }: Base) => ({
    reason: `Only a running Clearhead knows the line for ${base}, and whether ${base} is red.`,
  }),
  'base-unread': ({ base }: Base) => ({
    reason: `Clearhead has not read the state of ${base} yet.`,
    next: 'Wait for Clearhead.',
  }),
  'base-unreadable': ({ base, problem }: Base & { problem: string }) => ({
    reason: `Clearhead cannot read the state of ${base}, so nothing lands. ${problem}`,
    next: 'Wait. Clearhead keeps trying.',
  }),
  'base-runs-hidden': ({ base }: Base) => ({
    reason: `GitHub does not tell Clearhead which workflow runs belong to ${base}, so it cannot tell whether ${base} is red.`,
    next: `An owner must grant the App the permission Actions: read. If the tip of ${base} has over 500 checks or runs, update the branch from ${base} instead.`,
  }),
  'base-red': ({ base, names, merges }: Base & Names & { merges: string[] }) => ({
    reason: `${base} is red: ${list(names)} failed.${sayMergesSinceGreen(merges)}`,
    next: `Wait until ${base} is green. If this is the fix, update the branch from ${base}: it lands once its own CI passes.`,
  }),
  frozen: (p: Base & By & { why: string; until: string | null; api: boolean; button?: true }) => ({
    reason: sentence(
      `${p.base} is frozen by ${p.api ? `the API, under the key ${p.by}` : p.by}${p.until ? `, until ${when(p.until)}` : ''}${p.why ? `: ${p.why}` : ''}`,
    ),
    next: p.api
      ? `Wait for the freeze to end. An owner can ${p.button ? `press Unfreeze on Clearhead's page for ${p.base}` : 'end it with "/clearhead unfreeze"'}.`
      : `${p.by} or an owner must ${p.button ? `press Unfreeze on Clearhead's page for ${p.base}` : 'comment "/clearhead unfreeze"'}.`,
  }),

  'also-frozen': ({ by, why }: By & { why: string }) => ({
    reason: sentence(`It is also frozen by ${by}${why ? `: ${excerpt(why, 80)}` : ''}`),
  }),

  'base-finished': ({ base, number, into }: Base & { number: number; into: string }) => ({
    reason: `${base} merged into ${into} with #${number}, so a merge into it would go nowhere. Point this pull request at ${into}, or list ${base} in merge.long_lived.`,
    next: `Change the base to ${into}, and push or reopen so that CI runs. If ${base} is still in use, add it to merge.long_lived, or an owner can ${PRESS_RELEASE}.`,
  }),
  'stack-not-cleared': ({ numbers }: Numbers) => ({
    reason: `Merging it would also land ${pulls(numbers)}, below it in its stack, which ${verb(numbers, 'is', 'are')} not cleared.`,
    next: `Wait for ${pulls(numbers)}.`,
  }),
  'stack-unread': () => ({
    reason: 'It is in a stack that Clearhead cannot read whole, so what it would land is unknown.',
    next: 'Take it out of the stack, or have an owner override.',
  }),

  'dependency-open': ({ numbers }: Numbers) => ({
    reason: `It depends on ${pulls(numbers)}, which ${verb(numbers, 'has', 'have')} not merged.`,
    next: `Wait for ${pulls(numbers)} to merge.`,
  }),
  'dependency-closed': ({ numbers }: Numbers) => ({
    reason: `It depends on ${pulls(numbers)}, which closed without merging.`,
    next: `Reopen ${pulls(numbers)}, or correct Depends-On in the description.`,
  }),
  'dependency-elsewhere': ({ numbers }: Numbers) => ({
    reason: `It depends on ${pulls(numbers)}, which merged into a feature branch and may not have come further.`,
    next: "Add that branch's own pull request to Depends-On, or correct the line.",
  }),
  'dependency-missing': ({ numbers }: Numbers) => ({
    reason: `It depends on ${pulls(numbers)}, but this repository has no such pull request.`,
    next: 'Correct Depends-On in the description.',
  }),
  'dependency-cycle': ({ numbers }: Numbers) => ({
    reason: `Its dependencies form a cycle, which goes through ${pulls(numbers)}.`,
    next: 'Remove one Depends-On of the cycle.',
  }),
  'dependency-unreadable': ({ text }: { text: string }) => ({
    reason: `Clearhead cannot follow "Depends-On: ${text}". It follows only pull requests of this repository.`,
    next: 'Write the line as "Depends-On: #12, #13", or remove it.',
  }),
  'dependencies-too-many': ({ max }: { max: number }) => ({
    reason: `Depends-On names more than ${max} pull requests, which is more than Clearhead follows.`,
    next: 'Remove some from Depends-On.',
  }),
  'base-held': ({ base, numbers }: Base & Numbers) => ({
    reason: `Its base, ${base}, is the branch of ${pulls(numbers)}, which is held.`,
    next: `Wait until ${pulls(numbers)} is released, or change the base.`,
  }),

  'in-line': ({ base, place, ahead }: Base & { place: number; ahead: number[] }) => {
    const more = place - 1 - ahead.length
    const others = [...ahead.map((number) => `#${number}`), ...(more > 0 ? [`${more} more`] : [])]
    return {
      reason: `It is number ${place} in line for ${base}${others.length > 0 ? `, behind ${list(others)}` : ''}.`,
      next: `Wait for its turn. Clearhead's page for ${base} shows the line as it moves.`,
    }
  },
  'in-batch': (p: Base & Run & { batch: number; members: number[] }) => ({
    reason: `It is in run ${p.batch} of the train for ${p.base}, which holds ${pulls(p.members)}.${link(p.url)}`,
    next: "Wait for the run's CI, and for its turn to land.",
  }),
  'batch-dropped': ({ batch, ending }: Dropped) => ({
    reason: `Run ${batch} ended because ${DROPPED[ending]}.`,
  }),
  'makes-way': ({ message }: { message: string }) => ({
    reason: `${message} Others land meanwhile.`,
    next: 'An owner must fix the cause. Clearhead tries again later, or at once if its check is re-run.',
  }),
  'awaiting-merge-request': (
    p: Base & { left: MergingReason; ownersOnly: boolean; comment: boolean },
  ) => ({
    reason: `It waits for a person to send it to the train for ${p.base}. ${sayMerging(p.left)}`,
    next: `${p.ownersOnly ? 'An owner' : 'Someone with write access'} must ${p.comment ? 'comment "/clearhead merge", or ' : ''}press Merge on the pull request's Clearhead page.`,
  }),
  'may-land': ({ base }: Base) => ({ reason: `It is its turn to land on ${base}.` }),
  'train-passed': ({ base }: Base) => ({
    reason: `Its run passed CI, and it is its turn to land on ${base}.`,
  }),
  'train-off-strict': ({ base }: Base) => ({
    reason: `The train is off, because GitHub requires branches to be up to date with ${base}. To use the train, turn off "Require branches to be up to date before merging".`,
  }),
  'train-off-queue': ({ base }: Base) => ({
    reason: `The train is off, because ${base} has GitHub's merge queue. To use the train, turn off "Require merge queue".`,
  }),
  'train-fork': ({ head }: Head) => ({
    reason: "The train runs its code with the repository's secrets, and it comes from a fork.",
    next: `A person with write access, outside the author's side, must approve ${short(head)}.`,
  }),

  'train-failed': ({ base, names, url }: Base & Names & Run) => ({
    reason: `${list(names)} failed on the train, with this pull request alone on top of ${base}.${link(url)}`,
    next: `Update the branch from ${base} and push a fix. If the failure was a flake, comment "/clearhead retry", since GitHub's Re-run no longer counts.`,
  }),
  'train-base-fails': ({ base, names, url }: Base & Names & Run) => ({
    reason: `${list(names) || 'CI'} did not pass on the train, even for ${base} alone. CI is down or ${base} is red, so nobody is blamed.${link(url)}`,
    next: `Someone must mend CI or ${base}. ${RETRY}`,
  }),
  'train-base-moves': ({ base, movers }: Base & { movers: string[] }) => ({
    reason: `Nothing lands, because ${base} keeps moving before a run can finish. It was last moved by ${list(movers)}.`,
    next: `An owner must stop merges and pushes to ${base} that go around the train, for example by requiring Clearhead's check.`,
  }),
  'train-unproven': ({ base, names, url }: Base & Names & Run) => ({
    reason: `${list(names)} failed twice on the train, but gave no result for ${base} alone, so the cause is unknown.${link(url)}`,
    next: `Look at the failure, and push a fix if this pull request causes it. ${RETRY}`,
  }),
  'train-conflict': ({ base }: Base) => ({
    reason: `The train could not merge it into ${base}, because they conflict.`,
    next: `Update the branch from ${base}, and resolve the conflict.`,
  }),
  'train-silent': ({ names, minutes }: Names & { minutes: number }) => ({
    reason: `${list(names) || 'CI'} reported nothing that counts on the train within ${count(minutes, 'minute')}.`,
    next: `An owner must add '${TRAIN_BRANCHES}' to the workflow's on.push.branches, or correct merge.train.checks. ${RETRY}`,
  }),
  'train-timeout': ({ names, minutes, url }: Names & Run & { minutes: number }) => ({
    reason: `${list(names) || 'CI'} did not finish on the train within ${count(minutes, 'minute')}.${link(url)}`,
    next: `An owner must look at CI, or raise merge.train.timeout_minutes. ${RETRY}`,
  }),
  'train-skipped': ({ names, url }: Names & Run) => ({
    reason: `${list(names)} ran on a member of the run, but ${verb(names, 'was', 'were')} skipped on the train.${link(url)}`,
    next: `An owner must make the job run on a push to '${TRAIN_BRANCHES}', or correct merge.train.checks. ${RETRY}`,
  }),
  'train-cancelled': ({ names, url }: Names & Run) => ({
    reason: `${list(names) || 'CI'} ${names.length > 1 ? 'were' : 'was'} cancelled on the train.${link(url)}`,
    next: `An owner must find out what cancelled it. ${RETRY}`,
  }),
  'train-branch-taken': ({ tries }: { tries: number }) => ({
    reason: `Someone moved or deleted the branch of its train ${count(tries, 'time')}.`,
    next: `An owner must stop whoever or whatever changes the branches under clearhead/. ${RETRY}`,
  }),
  'train-not-landed': () => ({
    reason: 'Its run passed, but GitHub did not merge it in its turn.',
    next: `An owner must look at what GitHub shows for this pull request. ${RETRY}`,
  }),
  'train-left': () => ({
    reason: 'It dropped out of a run and its author lacks write access, so others go first.',
    next: `Wait. ${RETRY}`,
  }),
  'train-refused': ({ message }: { message: string }) => ({
    reason: `GitHub refused to build its train: ${sentence(message)}`,
    next: `An owner must exempt 'clearhead/**/*' from any branch rule that refuses the App, and grant it Workflows: write if workflows change. ${RETRY}`,
  }),
}
