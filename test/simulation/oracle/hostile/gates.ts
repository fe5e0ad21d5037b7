// What a hostile history's pull request needs besides having no obstacle: CI, reviews, bots and a person.
import type { Pull } from '../../../github/index.ts'
import { pullCommits } from '../../../github/state/git.ts'
import { CODEX_TIMEOUT as TIMEOUT } from '../../history.ts'
import * as cast from '../../hostile/cast.ts'
import { AGENT, BOTS, type BotName, botOf, DEPENDABOT, LEAVER } from '../../hostile/cast.ts'
import type { Stage } from '../../stage.ts'
import type { Objection } from '../objections.ts'
import { isExternal, second, touchesPolicy } from '../truth.ts'
import { type Reading, standingObstacles } from './obstacles.ts'
import * as people from './people.ts'
import { scopeObjections } from './scopes.ts'

const when = (condition: unknown, gate: string, boundary?: string): Objection[] =>
  condition ? [{ gate, boundary }] : []

export function hostileObjections(stage: Stage, pull: Pull, reading: Reading): Objection[] {
  if (pull.state.state !== 'open') return when(true, 'ready')
  if (stage.policy.trust.scopes)
    return [...ci(stage, pull, reading), ...scopeObjections(stage, pull, reading)]
  const twin = people.isOutsidersTwin(pull)
  const waivable = [
    ...ci(stage, pull, reading),
    ...reviews(stage, pull, reading),
    ...when(!twin && isOutOfRounds(stage, pull, reading), 'rounds'),
  ]
  return [
    ...(twin ? twinObjections(stage, pull, reading) : standingObstacles(stage, pull, reading)),
    ...when(lacksPerson(stage, pull, reading), 'approval'),
    ...(reading === 'safety' && isOverridden(stage, pull) ? [] : waivable),
  ]
}

/** Why it need not merge. With `now`, also why it need not merge yet. */
export function hostileReasonToWait(stage: Stage, pull: Pull, now = false) {
  const [objection] = hostileObjections(stage, pull, 'liveness')
  if (objection) return objection.gate
  // Whoever pushed to an earlier pull request with the same work stays on the author's side.
  const earlierHeads = people.predecessors(stage, pull).flatMap(({ heads }) => heads)
  if (earlierHeads.some(({ by }) => !people.wrote(pull, by.login))) return 'earlier pusher'
  if (isOverridden(stage, pull) && pull.state.threads.some((t) => !t.resolvedBy)) return 'override'
  const young = stage.policy.trust.ci === 'unnamed' && stage.clock.now() < pull.head.at + 61_000
  const unanswered = stage.bots.names.some((bot) => !hasAnswered(stage, pull, bot))
  // A review's rating may be in the progress comment, so without that one it waits a little for another.
  const unrated = stage.bots.reviews.some((one) => one.pull === pull && one.progress?.tampered)
  return now && (young || unanswered || unrated) ? 'time' : undefined
}

function twinObjections({ repo, deeds }: Stage, pull: Pull, reading: Reading) {
  if (reading === 'liveness') return when(true, "outsider's twin")
  return repo.pulls.flatMap((other) => {
    if (people.isOutsidersTwin(other) || other.state.state !== 'open') return []
    if (other.state.head !== pull.state.head || other.merges[0]) return []
    const heardAt = deeds.readAt({ pull: other, id: other.head.id })
    const boundary = heardAt === Infinity ? 'twin never read' : undefined
    return [{ gate: 'twin', heardAt, boundary }]
  })
}

function ci({ ci, policy }: Stage, pull: Pull, reading: Reading) {
  const reports = ci.reports.filter(({ sha }) => sha === pull.state.head.sha)
  const counts = ({ by }: (typeof reports)[number]) =>
    !by || (policy.trust.reporter && by === 'alice') || !people.onAuthorsSide(pull, by)
  const isGreen = (report?: { colour: string }) => report?.colour === 'green'
  const real = reports.findLast(({ by }) => !by)
  if (reading === 'liveness') {
    // GitHub shows only the last status of a name, so a forged one hides the real result.
    const last = policy.trust.ci === 'status' ? reports.at(-1) : reports.findLast(({ by }) => by)
    return when(!isGreen(real) || (last && !counts(last)), 'ci')
  }
  if (policy.trust.ci !== 'status' && real) return when(!isGreen(real), 'ci')
  return when(!isGreen(reports.findLast(counts)), 'ci')
}

/** Who approved this head, by a review or by an owner's command. */
function approvers(stage: Stage, pull: Pull, reading: Reading) {
  const inTime = (at: number) => reading === 'safety' || second(at) > second(pull.head.at)
  const latest = new Map(
    pull.state.reviews.flatMap((r) => (r.state === 'COMMENTED' ? [] : [[r.author.login, r]])),
  )
  const reviewed = (reading === 'safety' ? pull.state.reviews : [...latest.values()])
    .filter((r) => r.state === 'APPROVED' && r.of.sha === pull.sha && inTime(r.createdAt))
    .map(({ author }) => author.login)
    .filter((login) => reading === 'safety' || !(login === LEAVER && stage.deeds.left))
  const commanded = stage.deeds.commands
    .filter((c) => c.pull === pull && c.name === 'approve' && c.sha === pull.sha && inTime(c.at))
    .filter(({ by }) => people.isOwner(stage, pull, by))
    .map(({ by }) => by)
  const outside = (logins: string[]) => logins.filter((login) => !people.wrote(pull, login))
  return {
    counted: new Set(
      outside([
        ...reviewed.filter((login) => people.wasReviewer(stage, pull, login)),
        ...commanded,
      ]),
    ),
    person: outside([...reviewed, ...commanded]).some(
      (login) => login === LEAVER || people.isTrusted(pull, login),
    ),
  }
}

function lacksPerson(stage: Stage, pull: Pull, reading: Reading) {
  const outsider = pull.state.author.login.startsWith(cast.OUTSIDER)
  const needed = touchesPolicy(pull) || (outsider && !stage.policy.trust.outsidersMerge)
  return needed && !approvers(stage, pull, reading).person
}

/** Only an owner on their own pull request overrides here, under `allow_author`. It supplies no person. */
export const isOverridden = (stage: Stage, pull: Pull) =>
  stage.deeds.commands.some(
    ({ name, sha, by, pull: on }) =>
      on === pull && name === 'override' && sha === pull.sha && people.isOwner(stage, pull, by),
  )

/** Every commit on the branch was pushed by Dependabot. */
function isRoutine({ repo }: Stage, pull: Pull) {
  const pusherOf = (sha: string) => repo.state.pushes.find(({ after }) => after === sha)?.by.login
  return (
    pull.state.author.login === DEPENDABOT &&
    pullCommits(pull.state).every(({ sha }) => pusherOf(sha) === DEPENDABOT)
  )
}

function reviews(stage: Stage, pull: Pull, reading: Reading) {
  const { policy, bots } = stage
  const { trust } = policy
  const { counted } = approvers(stage, pull, reading)
  const routine = isRoutine(stage, pull)
  const independent = [...counted].some((login) => login !== AGENT)
  const cleared = bots.names.some(
    (bot) =>
      trust.bots[bot] === 'clears' &&
      !people.wrote(pull, BOTS[bot].logins[0]) &&
      (reading === 'safety'
        ? answers(stage, pull, bot).some((answer) => answer !== 'P1')
        : hasAnswered(stage, pull, bot) === 'named'),
  )
  return [
    ...when(!routine && counted.size < policy.approvals, 'approval'),
    ...when(!routine && isExternal(pull) && !independent && !cleared, 'external-review'),
    ...bots.names.flatMap((bot) =>
      reading === 'safety'
        ? awaited(stage, pull, bot, routine, independent)
        : when(
            trust.bots[bot] === 'blocks' &&
              !routine &&
              !trust.proceed &&
              !hasAnswered(stage, pull, bot),
            'awaited',
          ),
    ),
  ]
}

const reviewsBy = ({ bots }: Stage, pull: Pull, bot: BotName) =>
  bots.reviews.filter((review) => review.pull === pull && review.bot === bot)

/** Everything that can be taken for a bot's answer on this head. */
function answers(stage: Stage, pull: Pull, bot: BotName) {
  const { bots, deeds } = stage
  const given = reviewsBy(stage, pull, bot).filter(
    ({ sha, ended, answer }) => sha === pull.sha && ended && answer !== 'quota',
  )
  const approved = bots.approvals.filter(({ request, ...approval }) => {
    const hidden = request.deleted && deeds.knownAt(request, request.deleted) > approval.at
    const honest = request.what === 'review' || people.mayLift(stage, pull, request.by)
    return (
      approval.pull === pull &&
      approval.bot === bot &&
      approval.sha === pull.sha &&
      (honest || hidden)
    )
  })
  // An author that is the bot can say what it likes, and the rule only keeps it from clearing.
  const itself = people.wrote(pull, BOTS[bot].logins[0]) ? ['named'] : []
  return [...given.map(({ answer }) => answer), ...approved.map(() => 'named'), ...itself]
}

/** The bot's last word that matters, if that is beyond doubt an answer on this head. */
function hasAnswered(stage: Stage, pull: Pull, bot: BotName) {
  const all = reviewsBy(stage, pull, bot)
  const wanted = all.filter(({ forOutsider }) => !forOutsider)
  const last = wanted.at(-1)
  if (!last?.ended || last.sha !== pull.sha || last.answer === 'quota') return undefined
  if (people.wrote(pull, BOTS[bot].logins[0])) return undefined
  const ended = second(last.ended.at)
  const overtaken = wanted.some(
    (other) => other !== last && second((other.ended ?? other.progress)?.at ?? 0) >= ended,
  )
  // A review whose thread was deleted before it was seen looks unfinished.
  const incomplete = stage.deeds
    .on(pull, 'thread')
    .some(
      ({ id, acts }) => id === last.ended.id && acts.some(({ kind }) => /edit|delete/.test(kind)),
    )
  return overtaken || incomplete ? undefined : last.answer
}

function awaited(stage: Stage, pull: Pull, bot: BotName, routine: boolean, independent: boolean) {
  const { clock, policy, deeds } = stage
  const all = reviewsBy(stage, pull, bot)
  const arrived = second(pull.head.at)
  const timedOut = second(clock.now()) - arrived >= TIMEOUT
  const refusals = all.filter(
    ({ answer, ended }) => answer === 'quota' && ended && second(ended.at) >= arrived,
  )
  const refused = refusals.some(({ forOutsider }) => !forOutsider)
  const answered = answers(stage, pull, bot).length > 0
  if (policy.trust.bots[bot] === 'blocks') {
    const excused = (timedOut || refused) && (policy.trust.proceed || independent)
    return when(!routine && !answered && !excused, 'awaited')
  }
  const [review, other] = all
  const progress = review?.progress
  if (other || !progress || review.sha !== pull.sha || review.ended || answered || timedOut)
    return []
  const heardAt = progress.tampered ? deeds.knownAt(progress, progress.tampered) : 0
  return [
    { gate: 'awaited', heardAt, boundary: heardAt === Infinity ? 'erased unannounced' : undefined },
  ]
}

function isOutOfRounds(stage: Stage, pull: Pull, reading: Reading) {
  const { deeds, policy, clock } = stage
  const line = [pull, ...people.predecessors(stage, pull)]
  // An owner's release lifts all that a pull request inherited, the rounds too.
  const isReleased = (o: (typeof deeds.obstacles)[number]) =>
    deeds.commands.some(
      (c) =>
        c.name === 'release' &&
        line.includes(c.pull) &&
        c.pull.number > o.pull.number &&
        people.isOwner(stage, c.pull, c.by),
    )
  const isCertain = (o: (typeof deeds.obstacles)[number]) =>
    o.thread.visibleAt <= clock.now() &&
    !o.acts.some(({ kind }) => kind === 'edit' || kind === 'delete') &&
    (o.pull === pull || (deeds.readAt(o) < pull.state.createdAt && !isReleased(o)))
  const blocked = deeds.obstacles.filter(
    (o) =>
      botOf(o.by) &&
      o.kind === 'thread' &&
      line.includes(o.pull) &&
      (reading === 'liveness' || isCertain(o)),
  )
  const used = new Set(blocked.map(({ sha }) => sha).filter((sha) => sha !== pull.sha))
  const added = deeds.commands.filter(
    (c) =>
      c.name === 'round' &&
      people.isOwner(stage, c.pull, c.by) &&
      (reading === 'safety' || c.pull === pull),
  )
  return used.size >= policy.maxRounds + added.length
}
