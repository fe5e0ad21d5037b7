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
