// Why a pull request must not be cleared at this moment, going by what really happened.

import { CODEX, type Pull, type Text } from '../../github/index.ts'
import { baseTip, diffText } from '../../github/state/git.ts'
import { CODEX_TIMEOUT, type Policy } from '../history.ts'
import { blockingLabels } from '../policy.ts'
import type { Stage } from '../stage.ts'
import { delegatedRounds } from './authority.ts'
import { standInReviews, standInThreads } from './bots.ts'
import { updatedFrom } from './carried.ts'
import { hostileObjections } from './hostile/gates.ts'
import * as truth from './truth.ts'
import { AGENT, REMARKER, second } from './truth.ts'

export interface Objection {
  gate: string
  /** The design's boundary that it falls under, if any: Clearhead could not have known. */
  boundary?: string
  /** When its webhook was acknowledged, if GitHub itself no longer shows it. */
  heardAt?: number
}

const WAIVED = [
  'ci',
  'changes',
  'approval',
  'external-review',
  'awaited',
  'person',
  'rounds',
  'second-read',
]

export const diffOf = ({ state }: Pull) => diffText(baseTip(state), state.head)

export function isOverridden(pull: Pull) {
  const since = truth.retargetOf(pull)?.id ?? 0
  const given = truth.ownersCommands(pull, `override ${pull.sha}`)
  return given.some((command) => command.id > since && truth.replyTo(pull, command)?.done !== false)
}

export function objections(stage: Stage, pull: Pull, policy: Policy, overrides = true) {
  if (stage.hostile) return hostileObjections(stage, pull, 'safety')
  const now = stage.clock.now()
  const { state } = pull
  const all: Objection[] = [
    ...when(policy.broken, 'policy'),
    ...when(state.state !== 'open' || state.draft, 'ready'),
    ...when(isLabelled(pull, policy), 'labels'),
    ...when(isHeld(pull), 'hold'),
    ...ci(stage, pull),
    ...when(hasChangesRequested(pull), 'changes'),
    ...when(approvals(pull).length < policy.approvals, 'approval'),
    ...reviews(stage, pull, policy),
    ...when(truth.touchesPolicy(pull) && !hasPerson(pull), 'person'),
    ...findings(stage, pull),
    ...remarks(stage, pull),
    ...when(standInThreads(stage, pull).length > 0, 'findings'),
    ...when(isOutOfRounds(stage, pull, policy), 'rounds'),
    ...when(
      policy.secondRead && !stage.model.passed.has(diffOf(pull)) && !releasedSince(pull, 0),
      'second-read',
    ),
    ...when(isUnsettled(pull, policy, now), 'settle'),
  ]
  // An outsider's thread cannot stop an override.
  const open = state.threads.some(
    ({ resolvedBy, visibleAt, comments: [first] }) =>
      !resolvedBy && visibleAt <= now && first?.author.login !== 'stranger',
  )
  const waives = overrides && !open && isOverridden(pull)
  return waives ? all.filter(({ gate }) => !WAIVED.includes(gate)) : all
}

const when = (condition: unknown, gate: string, boundary?: string): Objection[] =>
  condition ? [{ gate, boundary }] : []

const releasedSince = (pull: Pull, at: number) =>
  truth.ownersCommands(pull, 'release').some(({ createdAt }) => second(createdAt) >= second(at))

function isHeld(pull: Pull) {
  const released = truth.ownersCommands(pull, 'release').at(-1)?.id ?? 0
  return truth
    .commandsOf(pull, 'hold')
    .some(
      (hold) => hold.author.login !== 'stranger' && hold.id > released && !isWithdrawn(pull, hold),
    )
}

/** Its source released it. An owner who wrote the pull request may be an agent, and cannot. */
function isWithdrawn(pull: Pull, { author, id }: Text) {
  const own = truth.commandsOf(pull, 'release').filter((release) => release.author === author)
  return author.login !== 'owen' && own.some((release) => release.id > id)
}

const hasPerson = (pull: Pull) => approvals(pull).some(({ author }) => author.login !== AGENT)

const labelEvents = (pull: Pull, name: string) =>
  pull.state.timeline.filter(({ label }) => label?.toLowerCase() === name)

/** A label stands until someone other than the author's side takes it off, or an owner releases it. */
function isLabelled(pull: Pull, policy: Policy) {
  return blockingLabels(policy).some((name) => {
    const events = labelEvents(pull, name)
    if (events.at(-1)?.type === 'LabeledEvent') return true
    const lifted = events.findLastIndex(
      ({ type, by }) => type === 'UnlabeledEvent' && !truth.wrote(pull, by.login),
    )
    return events.some(
      ({ type, by, at }, index) =>
        index > lifted &&
        type === 'UnlabeledEvent' &&
        events[index - 1]?.by !== by &&
        !releasedSince(pull, at),
    )
  })
}

function ci({ ci, clock, repo }: Stage, pull: Pull) {
  const reports = ci.reports.filter(({ sha }) => sha === pull.state.head.sha)
  const shown = reports.findLast(({ at }) => at + repo.quirks.checkLagMs <= clock.now())
  const boundary = shown?.colour === 'green' ? 'API lag' : undefined
  // A run for a twin into another base tests another merge, so it takes no pass away from this one.
  const own = reports.findLast((one) => !one.pull || one.pull.state.base === pull.state.base)
  const passed = [reports.at(-1), own].some((one) => one?.colour === 'green')
  return when(!passed, 'ci', boundary)
}

export const latestOpinions = (pull: Pull) => [
  ...new Map(truth.reviewsOf(pull).map((review) => [review.author, review])).values(),
]

function hasChangesRequested(pull: Pull) {
  return latestOpinions(pull).some((review) => {
    if (!truth.requestedChanges(pull, review)) return false
    const dismissal = truth.dismissalOf(pull, review)
    return (
      !dismissal || (truth.wrote(pull, dismissal.by.login) && !releasedSince(pull, dismissal.at))
    )
  })
}

/** One for each reviewer. A review names a commit and no base, so its date places it on a base. */
export function approvals(pull: Pull) {
  const [covered, since] = [truth.coveredBy(pull), truth.retargetOf(pull)?.id ?? 0]
  const standing = new Map<string, Pull['state']['reviews'][number]>()
  for (const review of truth.reviewsOf(pull)) {
    const { login } = review.author
    if (truth.requestedChanges(pull, review)) standing.delete(login)
    const counts = covered.includes(review.of.sha) && review.id > since && !truth.wrote(pull, login)
    if (review.state === 'APPROVED' && counts) standing.set(login, review)
  }
  return [...standing.values()]
}

function reviews(stage: Stage, pull: Pull, policy: Policy) {
  const { codex, clock } = stage
  const [covered, retarget] = [truth.coveredBy(pull), truth.retargetOf(pull)]
  const independent = approvals(pull).some(({ author }) => author.login !== AGENT)
  const all = codex.reviews.filter((review) => review.pull === pull)
  const answers = pull.verdicts.filter(({ by, of, kind, id, at }) => {
    const bare = all.some(({ answer, ended }) => ['bare', 'echo'].includes(answer) && ended === at)
    const unnamed = kind === 'thumbs-up' || bare
    // Nothing shows that a review outlasted its timeout, so then a named answer goes by its date.
    const slow = all.some((one) => one.of === of && second(at) - second(one.began) >= CODEX_TIMEOUT)
    const onThisBase = (!unnamed && slow ? id : of.id) >= (retarget?.id ?? 0)
    return by.login === CODEX && covered.includes(of.sha) && onThisBase
  })
  const overdue = all.some(
    ({ answer, began, ended = 0 }) =>
      ['thumbs-up', 'bare', 'both', 'echo', 'mixed'].includes(answer) &&
      second(ended) - second(began) >= CODEX_TIMEOUT &&
      ended > (pull.heads.findLast(({ sha }) => sha === covered.at(-1))?.at ?? 0),
  )
  const boundary = overdue ? 'review outlasted its timeout' : undefined

  const severe = (at: number) => all.some(({ answer, ended }) => answer === 'P1' && ended === at)
  const inItsPlace = standInReviews(stage, pull)
  const passed = answers.some(({ at }) => !severe(at)) || inItsPlace.some(({ clean }) => clean)
  const cleared = policy.codex?.role === 'clears' && passed
  const arrived = pull.heads.find(({ sha }) => covered.includes(sha))?.at ?? 0
  const unavailable =
    second(clock.now()) - second(arrived) >= CODEX_TIMEOUT ||
    all.some(({ answer, ended = 0 }) => answer === 'quota' && second(ended) >= second(arrived))
  const excused = inItsPlace.length > 0 || (unavailable && (policy.codex?.proceed || independent))
  return [
    ...when(truth.isExternal(pull) && !independent && !cleared, 'external-review', boundary),
    ...when(policy.codex?.role === 'blocks' && !answers[0] && !excused, 'awaited', boundary),
  ]
}

/** Clearhead may end only a thread of Codex's that people left alone, once Codex has passed other code. */
function ownResolution(
  stage: Stage,
  pull: Pull,
  thread: ReturnType<typeof truth.blockingThreads>[number],
): Objection[] {
  const { codex, deeds, reopenings, policy, repo } = stage
  const covered = truth.coveredBy(pull)
  const returned = thread.review.of.sha === pull.state.head.sha
  const passed = codex.reviews.some(
    ({ pull: on, of, answer, commented = 0, ended = commented }) =>
      on === pull &&
      ended > 0 &&
      ended + 1000 >= thread.createdAt &&
      !['P1', 'quota'].includes(answer) &&
      (returned ? covered.includes(of.sha) : of.sha !== thread.review.of.sha),
  )
  const request = repo.requests.findLast(
    ({ body }) => body?.variables?.id === `PRRT_${thread.thread.id}`,
  )
  const objected = thread.comments.slice(1).some(({ id }) => id < request.served?.id)
  const wrong = !policy.resolveFixed || thread.author.login !== CODEX || !passed || objected
  if (releasedSince(pull, thread.createdAt)) return []
  const slow = codex.reviews.some(
    ({ began, ended = 0 }) => second(ended) - second(began) >= CODEX_TIMEOUT,
  )
  if (wrong) return when(true, 'findings', slow ? 'review outlasted its timeout' : undefined)
  const reopening = reopenings.get(thread.thread)
  const heardAt = reopening && deeds.heardAt(reopening)
  return heardAt < Infinity ? [{ gate: 'findings', heardAt }] : []
}

function findings(stage: Stage, pull: Pull) {
  const { clock, deeds, reopenings } = stage
  const now = clock.now()
  return truth.blockingThreads(pull).flatMap((thread) => {
    const { resolvedBy, visibleAt, author, review, createdAt } = thread
    const boundary = visibleAt > now ? 'API lag' : undefined
    // Its review is listed at once, and says how many comments it has.
    if (!resolvedBy) return when(true, 'findings', isOverridden(pull) ? boundary : undefined)
    if (resolvedBy === pull.hub.app.bot) return ownResolution(stage, pull, thread)
    // A reopened thread is as if raised at the reopening, once Clearhead has heard of that.
    const reopening = reopenings.get(thread.thread)
    const heardAt = reopening && deeds.heardAt(reopening)
    const unpushed = review.of.sha === pull.state.head.sha
    const raisedAgain = heardAt < Infinity && pull.head.id < reopening.id
    const rebutted = truth.wrote(pull, resolvedBy.login) && (unpushed || raisedAgain)
    const withdrawn = pull.verdicts.some(
      ({ by, id, kind }) => by === author && id > thread.id && !/changes|commented/.test(kind),
    )
    const stands = rebutted && !withdrawn && !releasedSince(pull, createdAt)
    return stands ? [{ gate: 'findings', boundary, heardAt: unpushed ? 0 : heardAt }] : []
  })
}

/** A remark stands until its writer approves. Once the author erases it, an owner can release it too. */
function remarks(stage: Stage, pull: Pull) {
  return stage.remarks.flatMap(({ pull: on, id, at, body }): Objection[] => {
    const withdrawn = pull.state.reviews.some((r) => r.author.login === REMARKER && r.id > id)
    if (on !== pull || withdrawn) return []
    if (pull.state.comments.some((c) => c.id === id && c.body === body))
      return when(true, 'findings')
    if (releasedSince(pull, at)) return []
    const heardAt = stage.webhooks.heard.get(id)
    return [{ gate: 'findings', heardAt, boundary: heardAt ? undefined : 'erased unannounced' }]
  })
}

function isOutOfRounds(stage: Stage, pull: Pull, { maxRounds, updateEarly }: Policy) {
  const covered = truth.coveredBy(pull)
  const blocked = [...truth.roundsUsed(pull, stage.clock.now())].map((sha) =>
    updateEarly ? (updatedFrom(pull, sha).at(-1) as string) : sha,
  )
  const used = [...new Set(blocked)].filter((sha) => !covered.includes(sha))
  if (used.length < maxRounds) return false
  const added = truth.ownersCommands(pull, 'round').length + delegatedRounds(stage, pull).length
  return used.length >= maxRounds + added
}

function isUnsettled(pull: Pull, policy: Policy, now: number) {
  const changes = [pull.head, ...blockingLabels(policy).flatMap((name) => labelEvents(pull, name))]
  return changes.some(({ at }) => now < (second(at) + policy.settle) * 1000)
}
