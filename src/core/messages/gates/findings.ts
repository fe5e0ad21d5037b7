/** The words of the `findings`, `rounds` and `second-read` gates. */
import { count, list, sentence, short } from '../../../text/words.ts'
import { type AwaitedBot, type BotAdvice, sayAwaited, sayBotAdvice } from '../bots.ts'
import { type By, type ByButton, type Head, ownerAct, PRESS_RELEASE } from '../coded.ts'
import { MODEL_FIXES, type ModelFault } from '../model-fixes.ts'
import { type Origin, sayOrigins } from './state.ts'

interface Finding extends By, ByButton {
  /** A review bot's name, or else the login. */
  source: string
  /** It is a person's comment that states no severity. */
  remark: boolean
  /** A push has changed its file since it was raised. With `elsewhere`, only other files. */
  pushed: boolean
  elsewhere: boolean
  /** The comment that asks its source to review the whole change, if a plain request does not. */
  fullRequest: string | null
  /** While its file is unchanged, a clean review does not end it without a person. */
  withPerson?: true
  severity: string
  title: string
  path: string | null
  /** The text to open, where only the scan saw the finding. */
  readAt: string | null
  /** How many blocking findings are open, this one included. */
  total: number
}
type Bots = { bots: AwaitedBot[]; advice: BotAdvice }
type Opinion = Head & ByButton & { verdict: string; confidence: number; because: string }

function finding(p: Finding, fate: string): string {
  const { source, severity, path, title, readAt, total, remark } = p
  const what = remark ? 'comment' : `${severity} finding`
  const place = `from ${source}${path ? ` in ${path}` : ''}`
  const one =
    remark && fate === 'is open'
      ? `There is an unresolved comment ${place}`
      : `A ${what} ${place} ${fate}`
  const all = total > 1 ? `${count(total, 'blocking finding')} are open. ` : ''
  return `${all}${sentence(`${one}: "${title}"`)}${readAt ? ` Read it at ${readAt}` : ''}`
}

const orRelease = (p: ByButton): string => `Alternatively, an owner can ${ownerAct(p, 'release')}.`
const cleanReview = ({ source, fullRequest, withPerson }: Finding): string =>
  `a clean review from ${source}${fullRequest ? ` (comment "${fullRequest}")` : ''}${withPerson ? " and a trusted person's approval" : ''}`
const says = ({ verdict, head, confidence }: Opinion): string =>
  `The model says "${verdict}" on ${short(head)}, with confidence ${confidence}`
const decide = (p: ByButton): string =>
  `An owner must decide. To end the disagreement, ${ownerAct(p, 'release')}.`
const look = (p: ByButton): string =>
  `An owner must look. To let it through, ${ownerAct(p, 'release')}.`
const asksAgain = (p: ByButton): string =>
  `Clearhead keeps asking. To end the wait, an owner can ${ownerAct(p, 'release')}.`

export const FINDINGS_MESSAGES = {
  'no-findings': () => ({ reason: 'No open finding.' }),
  'only-warnings': ({ warnings }: { warnings: number }) => ({
    reason: `No blocking finding; ${count(warnings, 'warning')}.`,
  }),
  'finding-open': (p: Finding) => ({
    reason: finding(p, 'is open'),
    next: p.pushed
      ? 'If the last push fixed it, resolve the thread. Otherwise push a fix first.'
      : p.elsewhere
        ? `Push a fix to ${p.path} and resolve the thread. If the fix is in another file, resolve the thread and get ${cleanReview(p)}.`
        : p.remark
          ? `Push a change or get ${p.source}'s approval, and then resolve the thread.`
          : 'Push a fix and resolve the thread.',
  }),
  'threads-to-resolve': (p: Finding & { threads: number }) => ({
    reason: `${finding(p, 'is open')} ${p.source} has no objection to this head.`,
    next: p.threads > 1 ? `Resolve these ${p.threads} threads.` : 'Resolve the thread.',
  }),
  'finding-unthreaded': (p: Finding) => ({
    reason: finding(p, 'is open'),
    next: p.pushed
      ? `Get a new review from ${p.source}.`
      : p.elsewhere
        ? `Get ${cleanReview(p)}, or push a fix to ${p.path}.`
        : `Fix it, then get a new review from ${p.source}.`,
  }),
  'finding-by-author': (p: Finding) => ({
    reason: finding(p, 'is open'),
    next: `If that no longer holds, delete those words. Alternatively, ${p.source} or an owner can ${PRESS_RELEASE}.`,
  }),
  'finding-resolved-unpushed': (p: Finding) => ({
    reason: finding(
      p,
      p.elsewhere
        ? 'was resolved, but that file is unchanged'
        : 'was resolved without a push that fixes it',
    ),
    next: `Either push a fix, or get ${cleanReview(p)}. ${orRelease(p)}`,
  }),
  'finding-needs-person': (p: Finding) => ({
    reason: `${finding(p, 'was taken back')} ${p.path ? 'That file' : 'The change'} is unchanged, and a bot can answer differently about the same code.`,
    next: `Push a fix${p.path ? ` to ${p.path}` : ''}. If the finding was wrong, a trusted person can approve this head, or an owner can ${PRESS_RELEASE}.`,
  }),
  'finding-resolved-by-other': (p: Finding) => ({
    reason: finding(p, 'was resolved by an account that may not resolve it'),
    next: `Get a clean review from ${p.source}. ${orRelease(p)}`,
  }),
  'finding-deleted': (p: Finding) => ({
    reason: finding(p, 'is gone from GitHub, and still stands'),
    next: `Get a clean review from ${p.source}. ${orRelease(p)}`,
  }),
  'resolving-fixed': ({ threads }: { threads: number }) => ({
    reason: `A bot has cleared this head, so Clearhead is resolving ${count(threads, 'thread')} that it opened earlier.`,
    next: 'Wait a moment.',
  }),
  'threads-unlisted': ({ by }: { by: string }) => ({
    reason: `A review by ${by} has comments that GitHub does not show yet.`,
    next: 'Wait a moment.',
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
    next: `${sayBotAdvice(advice)}. Alternatively, get a new approval from outside the author's side.`,
  }),

  'rounds-left': ({ used, allowed }: { used: number; allowed: number }) => ({
    reason: `${used} of ${count(allowed, 'review round')} used.`,
  }),
  'rounds-used-up': ({
    blocked,
    allowed,
    origins,
    grant,
    button,
  }: ByButton & {
    grant?: { login: string; grantor: string; left: number } | null
    blocked: string[]
    allowed: number
    origins: Origin[]
  }) => {
    const from = origins.length > 0 ? ` That includes the rounds of ${sayOrigins(origins)}.` : ''
    return {
      reason: `Reviewers blocked ${list(blocked.map(short))}, which uses up the ${count(allowed, 'review round')} allowed.${from}`,
      next: grant
        ? `${grant.login} has ${count(grant.left, 'round')} left from ${grant.grantor}'s grant. Spend one: comment "/clearhead round REASON".`
        : `To add one, an owner or a delegate can ${ownerAct({ button }, 'round', 'REASON')}.`,
    }
  },
  'blocked-again': ({
    by,
    path,
    sha,
    rebutter,
    button,
  }: By & ByButton & { path: string; sha: string; rebutter: string }) => ({
    reason: `${by} blocked ${path} again on ${short(sha)}, after ${rebutter}'s rebuttal.`,
    next: decide({ button }),
  }),
  'agents-disagree': ({
    approver,
    objector,
    sha,
    button,
  }: ByButton & {
    approver: string
    objector: string
    sha: string
  }) => ({
    reason: `${approver} approved ${short(sha)}, and ${objector} requested changes to it.`,
    next: decide({ button }),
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
    next: look(p),
  }),
  'second-read-unsure': (p: Opinion & { minimum: number }) => ({
    reason: sentence(`${says(p)}, below ${p.minimum}: ${p.because}`),
    next: look(p),
  }),
  'second-read-unusable': ({
    head,
    failure,
    button,
  }: Head & ByButton & { failure: string | null }) => ({
    reason: sentence(`There is no second read of ${short(head)}: ${failure}`),
    next: look({ button }),
  }),
  'second-read-failing': ({
    head,
    tries,
    failure,
    button,
  }: Head & ByButton & { tries: number; failure: string | null }) => ({
    reason: sentence(
      `The model failed ${tries} times on ${short(head)}: ${failure ?? 'it did not answer'}`,
    ),
    next: `Check the model's provider. ${asksAgain({ button })}`,
  }),
  'second-read-refused': (p: Head & ByButton & { failure: string | null; fault: ModelFault }) => ({
    reason: sentence(`The model could not be asked about ${short(p.head)}: ${p.failure}`),
    next: `${MODEL_FIXES[p.fault]()} Then re-run the check. ${asksAgain(p)}`,
  }),
  'second-read-no-model': (p: ByButton) => ({
    reason: 'The policy wants a second read, but MODEL_URL and MODEL_NAME are not set.',
    next: look(p),
  }),
}
