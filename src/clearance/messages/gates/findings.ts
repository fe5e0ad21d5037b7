/** The words of the `findings`, `rounds` and `second-read` gates. */
import { count, list, sentence, short } from '../../../text/words.ts'
import type { ModelFault } from '../../inputs/facts.ts'
import { type AwaitedBot, type BotAdvice, sayAwaited, sayBotAdvice } from '../bots.ts'
import type { By, Head } from '../coded.ts'
import { MODEL_FIXES } from '../model-fixes.ts'
import { type Origin, sayOrigins } from './state.ts'

interface Finding extends By {
  severity: string
  title: string
  path: string | null
  /** The text to open, where only the scan saw the finding. */
  readAt: string | null
  /** How many blocking findings are open, this one included. */
  total: number
}
type Bots = { bots: AwaitedBot[]; advice: BotAdvice }
type Opinion = Head & { verdict: string; confidence: number; because: string }

function finding({ by, severity, path, title, readAt, total }: Finding, fate: string): string {
  const link = readAt ? ` Read it at ${readAt}` : ''
  const others = total > 1 ? ` ${count(total, 'blocking finding')} are open.` : ''
  return `${by}'s ${severity} finding${path ? ` in ${path}` : ''} ${fate}: "${title}"${link}${others}`
}

const cleanReview = ({ by }: By): string =>
  `a clean review from ${by}, or ask an owner for "/clearhead release".`
const says = ({ verdict, head, confidence }: Opinion): string =>
  `The model says "${verdict}" on ${short(head)}, with confidence ${confidence}`
const DECIDE = 'An owner must decide; "/clearhead release" ends the disagreement.'
const ASKS_AGAIN = 'Clearhead keeps asking, and an owner\'s "/clearhead release" ends the wait.'
const LOOK = 'An owner must look; "/clearhead release" lets it through.'

export const FINDINGS_MESSAGES = {
  'no-findings': () => ({ reason: 'No open finding.' }),
  'only-warnings': ({ warnings }: { warnings: number }) => ({
    reason: `No blocking finding; ${count(warnings, 'warning')}.`,
  }),
  'finding-open': (p: Finding) => ({
    reason: finding(p, 'is open'),
    next: 'Push a fix and resolve the thread.',
  }),
  'finding-unthreaded': (p: Finding) => ({
    reason: finding(p, 'is open'),
    next: `Fix it, then get a new review from ${p.by}.`,
  }),
  'finding-resolved-unpushed': (p: Finding) => ({
    reason: finding(p, 'was resolved without a push'),
    next: `Push a fix, get ${cleanReview(p)}`,
  }),
  'finding-resolved-by-other': (p: Finding) => ({
    reason: finding(p, 'was resolved by an account that may not resolve it'),
    next: `Get ${cleanReview(p)}`,
  }),
  'finding-deleted': (p: Finding) => ({
    reason: finding(p, 'is gone from GitHub, and still stands'),
    next: `Get ${cleanReview(p)}`,
  }),
  'threads-after-override': ({ threads }: { threads: number }) => ({
    reason: `An override needs every thread resolved, and ${count(threads, 'thread')} came since.`,
    next: 'Resolve the open threads.',
  }),
  'bot-awaited': ({ bots, advice }: Bots) => ({
    reason: sayAwaited(bots),
    next: `${sayBotAdvice(advice)}.`,
  }),
  'bot-unavailable': ({ bots, advice }: Bots) => ({
    reason: sayAwaited(bots),
    next: `${sayBotAdvice(advice)}; or get a new approval from outside the author's side.`,
  }),

  'rounds-left': ({ used, allowed }: { used: number; allowed: number }) => ({
    reason: `${used} of ${count(allowed, 'review round')} used.`,
  }),
  'rounds-used-up': ({
    blocked,
    allowed,
    origins,
  }: {
    blocked: string[]
    allowed: number
    origins: Origin[]
  }) => {
    const from = origins[0] ? ` That includes the rounds of ${sayOrigins(origins)}.` : ''
    return {
      reason: `Reviewers blocked ${list(blocked.map(short))}, which uses up the ${count(allowed, 'review round')} allowed.${from}`,
      next: 'An owner or a delegate can add one with "/clearhead round REASON".',
    }
  },
  'blocked-again': ({
    by,
    path,
    sha,
    rebutter,
  }: By & { path: string; sha: string; rebutter: string }) => ({
    reason: `${by} blocked ${path} again on ${short(sha)}, after ${rebutter}'s rebuttal.`,
    next: DECIDE,
  }),
  'agents-disagree': ({
    approver,
    objector,
    sha,
  }: {
    approver: string
    objector: string
    sha: string
  }) => ({
    reason: `${approver} approved ${short(sha)}, and ${objector} requested changes to it.`,
    next: DECIDE,
  }),

  'second-read-off': () => ({ reason: 'The second read is off.' }),
  'second-read-passed': (p: Opinion) => ({ reason: sentence(`${says(p)}: ${p.because}`) }),
  'second-read-released': ({ head }: Head) => ({
    reason: `An owner lifted the second read's objection to ${short(head)}.`,
  }),
  'second-read-pending': ({ head }: Head) => ({
    reason: `The model has not answered on ${short(head)} yet.`,
    next: 'Wait for the second read.',
  }),
  'second-read-after-ci': () => ({
    reason: 'The model is asked once CI has passed.',
    next: 'Wait for CI.',
  }),
  'second-read-objects': (p: Opinion) => ({
    reason: sentence(`${says(p)}: ${p.because}`),
    next: LOOK,
  }),
  'second-read-unsure': (p: Opinion & { minimum: number }) => ({
    reason: sentence(`${says(p)}, below ${p.minimum}: ${p.because}`),
    next: LOOK,
  }),
  'second-read-unusable': ({ head, failure }: Head & { failure: string | null }) => ({
    reason: sentence(`There is no second read of ${short(head)}: ${failure}`),
    next: LOOK,
  }),
  'second-read-failing': ({
    head,
    tries,
    failure,
  }: Head & { tries: number; failure: string | null }) => ({
    reason: sentence(
      `The model failed ${tries} times on ${short(head)}: ${failure ?? 'it did not answer'}`,
    ),
    next: `Check the model's provider. ${ASKS_AGAIN}`,
  }),
  'second-read-refused': (p: Head & { failure: string | null; fault: ModelFault }) => ({
    reason: sentence(`The model could not be asked about ${short(p.head)}: ${p.failure}`),
    next: `${MODEL_FIXES[p.fault]()} Then re-run the check. ${ASKS_AGAIN}`,
  }),
  'second-read-no-model': () => ({
    reason: 'The policy wants a second read, but MODEL_URL and MODEL_NAME are not set.',
    next: LOOK,
  }),
}
