// What really happened to the review bots: whose outage was its own, and whom Clearhead owes a request.
import type { Pull } from '../../github/index.ts'
import { CODEX_TIMEOUT } from '../history.ts'
import { type CodexReview, RABBIT } from '../machines.ts'
import type { Stage } from '../stage.ts'
import { coveredBy, isExternal, retargetOf, second, wrote } from './truth.ts'

/** The user of `REVIEW_REQUEST_TOKEN`. */
export const RELAY = 'relay'
/** Clearhead looks for a 👍 every 15 seconds, and a pass takes a few more. */
const SEEN_WITHIN = 25_000

const reviewsOn = ({ codex }: Stage, pull: Pull) => codex.reviews.filter((one) => one.pull === pull)

/** Codex had the chance to review this code and failed by itself, and the stand-in saw this code and had no part in it. */
export function standInReviews(stage: Stage, pull: Pull) {
  const covered = coveredBy(pull)
  const arrived = second(pull.heads.find(({ sha }) => covered.includes(sha))?.at ?? 0)
  const failed = reviewsOn(stage, pull).some(({ provoked, answer, of, began, ended }) => {
    if (provoked) return false
    if (answer === 'quota' && ended) return second(ended) >= arrived
    return covered.includes(of.sha) && second(stage.clock.now()) - second(began) >= CODEX_TIMEOUT
  })
  if (!failed || wrote(pull, RABBIT)) return []
  const since = retargetOf(pull)?.id ?? 0
  return stage.standIn.reviews.filter(
    (review) => review.pull === pull && covered.includes(review.of.sha) && review.id > since,
  )
}

/** The stand-in's unresolved threads, once the check has said that it stands in. */
export function standInThreads({ standIn, clock }: Stage, pull: Pull) {
  if (/stands in\.|in place of/.test(`${pull.check?.summary} ${pull.check?.text}`))
    standIn.announced.add(pull)
  return pull.state.threads.filter(
    ({ resolvedBy, visibleAt, comments: [first] }) =>
      standIn.announced.has(pull) &&
      first?.author.login === RABBIT &&
      !resolvedBy &&
      visibleAt <= clock.now(),
  )
}

/** Codex's last word is a limit that nobody brought about, and the stand-in has found nothing. */
export function isClearedByStandIn(stage: Stage, pull: Pull) {
  const all = reviewsOn(stage, pull)
  const last = all.at(-1)
  if (last?.answer !== 'quota' || !last.ended || last.of !== pull.head) return false
  const ended = second(last.ended)
  const plain = all.every(
    (one) =>
      !one.provoked &&
      !one.askedBy &&
      (one === last || (one.of.sha !== pull.sha && second(one.ended ?? Infinity) < ended)),
  )
  const answered = standInReviews(stage, pull).some(({ of }) => of === pull.head)
  return plain && answered && pull.heads.length < 6 && ended > second(pull.head.at)
}

/** Nothing but pushes started reviews, and Clearhead was waiting for Codex throughout. */
function isAwaitedThroughout(stage: Stage, pull: Pull) {
  const { policy, history, undisturbed } = stage
  const { reviews, comments, timeline } = pull.state
  return (
    undisturbed &&
    policy === history.setup.policy &&
    !policy.codex?.standIn &&
    (policy.codex?.role === 'blocks' || isExternal(pull)) &&
    !reviews.some(({ state }) => state !== 'COMMENTED') &&
    !comments.some(({ body }) => body.startsWith('/clearhead override')) &&
    !timeline.some(({ type }) => /Draft|Ready|Closed|BaseRef/.test(type))
  )
}

/** Its 👍 came for its own head, and stood long enough for a poll to find it. */
export function endedInSeenThumb(stage: Stage, { pull, of, answer, thumb, began }: CodexReview) {
  const next = pull.heads[pull.heads.indexOf(of) + 1]
  if (answer !== 'thumbs-up' || !thumb || !isAwaitedThroughout(stage, pull)) return false
  const inTime = second(thumb.at) > second(began) && second(thumb.at) < second(next?.at ?? Infinity)
  return inTime && (thumb.goneAt ?? Infinity) - thumb.at >= SEEN_WITHIN
}

/** In the loop of 👍, fix and 👍, nobody has to ask Codex for anything. */
export function wasAskedNeedlessly(stage: Stage, pull: Pull) {
  const all = reviewsOn(stage, pull)
  const asked = all.findIndex(({ askedBy }) => askedBy)
  if (stage.policy.codex?.request || asked !== all.length - 1 || all[asked]?.askedBy !== RELAY)
    return false
  const earlier = all.slice(0, asked)
  const { of, began } = all[asked]
  return (
    earlier.at(-1)?.of === of &&
    earlier.every(
      (one, index) =>
        one.of === pull.heads[index] &&
        endedInSeenThumb(stage, one) &&
        (one.thumb?.at ?? Infinity) + SEEN_WITHIN < began,
    )
  )
}

const timesAsked = ({ state, head }: Pull, mention: string) =>
  state.comments.filter(
    ({ author, body, id }) => author.login === RELAY && body.startsWith(mention) && id > head.id,
  ).length

/** Codex was to review this head and gave nothing, and Clearhead has not asked it twice. */
export function owesCodexRequest(stage: Stage, pull: Pull) {
  const { codex } = stage.policy
  if (!codex || codex.proceed || !isAwaitedThroughout(stage, pull)) return false
  const ofHead = reviewsOn(stage, pull).filter(({ of }) => coveredBy(pull).includes(of.sha))
  const fresh = pull.heads.filter(({ sha }) => sha === pull.sha).length === 1
  const failed = ofHead.every(({ answer }) => answer === 'quota' || answer === 'nothing')
  // A late answer about an earlier head may be taken for this one's.
  const late = reviewsOn(stage, pull).some(
    ({ of, ended = Infinity, answer }) =>
      of !== pull.head && answer !== 'nothing' && ended >= pull.head.at,
  )
  return fresh && ofHead.length > 0 && failed && !late && timesAsked(pull, '@codex') < 2
}

/** The same, for a bot of a hostile history that blocks and can be asked in a comment. */
export function owesBotRequest(stage: Stage, pull: Pull, bot: string, mention?: string) {
  const { trust } = stage.policy
  if (!mention || !stage.undisturbed || trust.proceed || trust.bots[bot] !== 'blocks') return false
  const { author, reviews } = pull.state
  if (/^stranger|\[bot\]$/.test(author.login)) return false
  const ofHead = stage.bots.reviews.filter(
    (one) => one.pull === pull && one.bot === bot && one.sha === pull.sha,
  )
  const failed = ofHead.every(({ answer }) => answer === 'quota' || answer === 'nothing')
  const spoke = reviews.some((review) => review.author.type === 'Bot')
  // An approval after the outage ends the wait with no request.
  const outageAt = Math.min(
    pull.head.at + CODEX_TIMEOUT * 1000,
    ...ofHead.map(({ ended }) => ended?.at ?? Infinity),
  )
  const approvals = [
    ...reviews.flatMap(({ state, createdAt }) => (state === 'APPROVED' ? createdAt : [])),
    ...stage.deeds.commands.flatMap(({ name, at }) => (name === 'approve' ? at : [])),
  ]
  const excused =
    approvals.some((at) => at >= outageAt) ||
    stage.deeds.commands.some(({ name }) => name === 'override')
  return ofHead.length > 0 && failed && !spoke && !excused && timesAsked(pull, mention) < 2
}
