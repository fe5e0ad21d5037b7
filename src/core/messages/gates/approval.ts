/** The words of the `approval`, `external-review` and `title` gates, and of what scopes add to them. */
import type { Reviewer } from '../../../reviewers/types.ts'
import { count, list, short } from '../../../text/words.ts'
import { type AwaitedBot, type BotAdvice, byHand, sayAwaited, sayBotAdvice } from '../bots.ts'
import { type By, type ByButton, type Head, type Names, ownerAct } from '../coded.ts'
import { type ObstacleName, sayObstacles } from '../obstacles.ts'
import { type PlacementReason, sayPlacement } from '../placements.ts'
import { type Cause, sayCause } from '../scopes.ts'
import { CATCH_UP } from './state.ts'

type Tally = Head & { approvals: number; needed: number }
type Approval = By & { where: PlacementReason }
type External = ByButton & { cause: Cause }

const INDEPENDENT = "an approval from outside the author's side"

const tally = ({ head, approvals, needed }: Tally): string =>
  `${short(head)} has ${approvals} of ${count(needed, 'approval')}.`
const approved = ({ by, where }: Approval): string => `${by} approved ${sayPlacement(where)}.`
/** An owner on the author's side may be the only person there is. */
const orApprove = ({ button }: ByButton): string =>
  button ? ' An owner can also press Approve on its Clearhead page.' : ''
const external = ({ cause }: External): string => `The lane is external: ${sayCause(cause)}.`

type StandingReview = By & {
  url: string | null
  request: Reviewer['request'] | null
  mayAsk: boolean
}

const linked = (words: string, url: string | null): string => `${words}${url ? `: ${url}` : '.'}`
function reviewOrDismiss({ by, request, mayAsk }: StandingReview): string {
  const dismiss = 'with write access can dismiss that review on GitHub.'
  if (!mayAsk) return `Someone ${dismiss}`
  return `Ask ${by} to review again${request ? `: ${byHand({ request })}` : ''}. Alternatively, someone ${dismiss}`
}

export const APPROVAL_MESSAGES = {
  approved: ({ names, head }: Names & Head) => ({
    reason: `${list(names)} approved ${short(head)}.`,
  }),
  'approval-not-needed': () => ({ reason: 'No approval is needed.' }),
  'approval-routine-update': () => ({ reason: 'A routine Dependabot update needs no approval.' }),
  'approval-missing': (p: Tally & ByButton & { reviewers: string[] | null }) => ({
    reason: tally(p),
    next: `Get an approval from ${p.reviewers ? list(p.reviewers, 'or') : 'a reviewer'}.${orApprove(p)}`,
  }),
  'approval-impossible': (p: Tally) => ({
    reason: tally(p),
    next: 'Too few of review.reviewers can approve, since authors and pushers cannot. An owner can press Approve on its Clearhead page, add a reviewer, or override.',
  }),
  'approval-stale': (p: Tally & Approval) => ({
    reason: p.needed > 1 ? `${approved(p)} ${tally(p)}` : approved(p),
    next: `Ask ${p.by} to review again.`,
  }),
  'approval-discounted': (p: Approval) => ({ reason: approved(p) }),
  'changes-requested': ({ names, pushed }: Names & { pushed: boolean }) => ({
    reason: `${list(names)} requested changes.`,
    next: `${pushed ? 'Ask' : 'Make the changes, then ask'} ${list(names)} to review again.`,
  }),
  'changes-still-requested': ({
    names,
    obstacles,
    button,
  }: Names & ByButton & { obstacles: ObstacleName[] }) => ({
    reason: `${list(names)} requested changes. Still standing: ${sayObstacles(obstacles)}.`,
    next: `Ask ${list(names)} to approve. Alternatively, an owner can ${ownerAct({ button }, 'release')}.`,
  }),
  'github-changes-requested': () => ({
    reason: 'GitHub reports that changes are requested.',
    next: 'Ask that reviewer to review again. Alternatively, someone with write access can dismiss the review on GitHub.',
  }),
  'github-enforces-review': (p: StandingReview) => ({
    reason: linked(
      `GitHub's own rules refuse the merge while ${p.by}'s request for changes stands`,
      p.url,
    ),
    next: reviewOrDismiss(p),
  }),
  'bot-changes-answered': (p: StandingReview) => ({
    reason: linked(
      `${p.by}'s findings have ended, but its request for changes still stands`,
      p.url,
    ),
    next: `${reviewOrDismiss(p)} After a dismissal from the author's side, an owner must also release it.`,
  }),
  'update-untyped': () => ({
    reason:
      'dependabot.auto does not apply, because Dependabot states no update-type for this update.',
  }),
  'update-not-listed': ({ type }: { type: string }) => ({
    reason: `dependabot.auto does not apply, because it does not list ${type} updates.`,
  }),
  'update-not-own': () => ({
    reason:
      "dependabot.auto does not apply, because not every commit and push is known to be Dependabot's.",
  }),
  'github-rules-unmet': ({ requested }: { requested?: string[] }) => ({
    reason: "GitHub's own review rules, such as CODEOWNERS, are not met.",
    next: `Get the approvals that the base branch requires.${requested ? ` GitHub has asked ${list(requested)}.` : ''}`,
  }),
  'pusher-unknown': ({ sha }: { sha: string }) => ({
    reason: `GitHub has not said yet who pushed ${short(sha)}.`,
    next: CATCH_UP,
  }),
  'person-needed': ({ head, cause, button }: Head & ByButton & { cause: Cause }) => ({
    reason: `A person must approve ${short(head)}, because ${sayCause(cause)}.`,
    next: `An owner can ${ownerAct({ button }, 'approve', short(head))}.${button ? '' : ' On their own pull request, an owner presses Approve on its Clearhead page.'} An approval from a person outside the author's side also ends this.`,
  }),

  'lane-internal': () => ({ reason: 'The lane is internal.' }),
  'external-routine-update': () => ({ reason: 'A routine Dependabot update needs no review.' }),
  'external-cleared-by-bot': ({ bot, head }: Head & { bot: string }) => ({
    reason: `${bot} cleared ${short(head)}.`,
  }),
  'external-cleared-by-stand-in': ({
    bot,
    first,
    head,
  }: Head & { bot: string; first: string }) => ({
    reason: `${bot} cleared ${short(head)} in place of ${first}, which is unavailable.`,
  }),
  'external-cleared-by-owner': ({ by, head }: By & Head) => ({
    reason: `${by}, an owner, approved ${short(head)}.`,
  }),
  'external-cleared-by-reviewer': ({ by, head }: By & Head) => ({
    reason: `${by}, outside the author's side, approved ${short(head)}.`,
  }),
  'external-needs-reviewer': (p: External) => ({
    reason: `Nobody outside the author's side has approved it. ${external(p)}`,
    next: `Get ${INDEPENDENT}.${orApprove(p)}`,
  }),
  'external-awaits-bot': (p: External & { bots: AwaitedBot[]; advice: BotAdvice }) => ({
    reason: `${sayAwaited(p.bots)} ${external(p)}`,
    next: `${sayBotAdvice(p.advice)}. Alternatively, get ${INDEPENDENT}.`,
  }),
  'approval-not-independent': ({ by }: By) => ({ reason: `${by}'s approval is not independent.` }),
}

// The words of the `title` gate, and those that other gates use for a scope's rules.

type InScope = { scope: string }

const quoted = (patterns: string[]): string[] => patterns.map((pattern) => `"${pattern}"`)

export const SCOPED_MESSAGES = {
  'title-accepted': () => ({ reason: 'The title is as the policy asks.' }),
  'title-blocked': ({ pattern }: { pattern: string }) => ({
    reason: `The title matches "${pattern}", which blocks.`,
    next: 'Edit the title once the pull request is ready.',
  }),
  'title-unmatched': ({ names }: Names) => ({
    reason: 'The title has none of the forms that the policy asks for.',
    next: `Edit the title to match ${list(quoted(names), 'or')}, where * is any text.`,
  }),

  'title-unready': ({ text }: { text: string }) => ({
    reason: `The title starts with "${text}".`,
    next: 'Edit the title once the pull request is ready.',
  }),
  'description-unready': ({ text }: { text: string }) => ({
    reason: `The description says not to merge yet: "${text}"`,
    next: 'Take that line out of the description once the pull request is ready.',
  }),
  'title-skips-ci': ({ text }: { text: string }) => ({
    reason: `The title or description has "${text}", which GitHub's merge queue may copy into the commit.`,
    next: 'Take that directive out, so that CI runs on the base.',
  }),
  'scope-waives': ({ scope }: InScope) => ({ reason: `The scope ${scope} waives this.` }),
  'scope-approval-missing': (
    p: InScope & Head & Names & { approvals: number; needed: number },
  ) => ({
    reason: `The scope ${p.scope} needs ${count(p.needed, 'approval')} from ${list(p.names, 'or')}, and ${short(p.head)} has ${p.approvals || 'none'}.`,
    next: `Get an approval from ${list(p.names, 'or')}.`,
  }),
  'scope-approval-impossible': ({ scope, names }: InScope & Names) => ({
    reason: `The scope ${scope} needs approval from ${list(names, 'or')}, but too few of them can approve.`,
    next: 'Authors, pushers and accounts outside review.reviewers cannot approve. An owner must add an account to the scope, or override.',
  }),
  'scope-sets-approvals': ({ scope, needed }: InScope & { needed: number }) => ({
    reason: `The scope ${scope} needs ${count(needed, 'approval')}.`,
  }),
  'ci-neutral': ({ names, head }: Names & Head) => ({
    reason: `${list(names)} ended as neutral on ${short(head)}, which the policy does not accept.`,
    next: `See why ${list(names)} did not succeed, and run it again.`,
  }),
}
