// Which pull requests have to merge. Where the design lets Clearhead hold back, there is a doubt.

import { CODEX, type Pull } from '../../github/index.ts'
import { baseTip, contains, pullCommits } from '../../github/state/git.ts'
import { CODEX_TIMEOUT } from '../history.ts'
import { BOTS } from '../hostile/cast.ts'
import type { CodexReview } from '../machines.ts'
import type { Stage } from '../stage.ts'
import { endedInSeenThumb, isClearedByStandIn, owesBotRequest, owesCodexRequest } from './bots.ts'
import { sameFilesAs } from './carried.ts'
import { hostileObjections, hostileReasonToWait } from './hostile/gates.ts'
import { approvals, diffOf, isOverridden, latestOpinions, objections } from './objections.ts'
import * as truth from './truth.ts'
import { AGENT, REMARKER, second } from './truth.ts'

const OBSTACLES = ['hold', 'labels', 'changes', 'findings']

/** Why it need not merge. Nothing, if it must. */
export function reasonToWait(stage: Stage, pull: Pull): string | undefined {
  if (stage.hostile) return hostileReasonToWait(stage, pull)
  const twins = stage.repo.pulls.filter(
    (other) => other !== pull && other.sha === pull.sha && other.state.state === 'open',
  )
  return ownReason(stage, pull) ?? (twins.some((t) => ownReason(stage, t)) ? 'twin' : undefined)
}

/** Whether a request that Clearhead has yet to make is all that the pull request lacks. */
export function isOwedRequest(stage: Stage, pull: Pull) {
  const { policy, hostile, bots, repo } = stage
  if (policy.mode === 'observe' || repo.pulls.length > 1 || policy.trust?.scopes) return false
  const lacks = hostile
    ? hostileObjections(stage, pull, 'liveness')
    : objections(stage, pull, { ...policy, secondRead: false, settle: 0 }, false)
  if (
    lacks.length === 0 ||
    lacks.some(({ gate }) => !['awaited', 'external-review'].includes(gate))
  )
    return false
  if (!hostile) return owesCodexRequest(stage, pull)
  return bots.names.some((bot) => owesBotRequest(stage, pull, bot, BOTS[bot].mention))
}

function ownReason(stage: Stage, pull: Pull) {
  const { policy, history, webhooks, repo, model } = stage
  const { state } = pull
  // The model is only asked by Clearhead, so what counts is what it would say.
  const [objection] = objections(stage, pull, { ...policy, secondRead: false, settle: 0 }, false)
  if (objection) return objection.gate
  if (policy.mode !== 'merge' || (policy.optIn && !pull.labels.includes('automerge'))) return 'mode'

  const fork = state.headRepo !== repo.state
  const shared = repo.pulls.some((p) => p !== pull && p.sha === pull.sha && !p.merges[0])
  const behind = history.setup.rules.strict && !contains(state.head, baseTip(state))
  // Clearhead fails a group only where it could not take the pull request out itself.
  const mayFailGroup =
    stage.ci.reports.some(({ colour }) => colour === 'red') ||
    stage.oracle.metFault ||
    policy !== history.setup.policy
  const ejected = state.timeline.some(
    ({ type, by, at, reason }) =>
      type === 'RemovedFromMergeQueueEvent' &&
      (reason !== 'failed_checks' || mayFailGroup) &&
      by !== pull.hub.app.bot &&
      second(at) >= second(pull.head.at),
  )
  const gaveUp = pull.botComments.some((body) => body.includes('The model failed'))
  const doubts = {
    mergeable: state.conflict || (behind && (!policy.updateBranch || fork || shared)),
    ejected,
    'it rewrites landed work': truth.rewritesLanded(pull),
    // GitHub does not say whose run it was, and nobody here runs that one again.
    'failure on a shared commit':
      stage.ci.reports.some(({ sha, colour }) => sha === pull.sha && colour === 'red') &&
      repo.pulls.some(
        (other) =>
          other.state.base !== state.base && other.heads.some(({ sha }) => sha === pull.sha),
      ),
    'second-read': policy.secondRead && (!model.likes(diffOf(pull)) || gaveUp),
    'proposed policy': truth.touchesPolicy(pull),
    'undated head': fork && !repo.quirks.forkActivity && webhooks.disturbed,
    'unproven review': !isReviewed(stage, pull),
    'inherited obstacles': mayInherit(stage, pull),
    "lifted on the author's side": isSelfLifted(pull),
    "stand-in's finding": stage.standIn.reviews.some((one) => one.pull === pull && !one.clean),
    'owner needed': needsOwner(stage, pull),
  }
  return Object.entries(doubts).find(([, doubt]) => doubt)?.[0]
}

/** The hostile histories judge what is inherited. Here it is enough that something may be. */
function mayInherit(stage: Stage, pull: Pull) {
  const commits = [...pull.heads, ...pullCommits(pull.state)].map(({ sha }) => sha)
  const hasObstacle = (other: Pull) =>
    needsOwner(stage, other) ||
    isSelfLifted(other) ||
    objections(stage, other, stage.policy, false).some(({ gate }) => OBSTACLES.includes(gate))
  const lacksFix = (other: Pull) =>
    (truth.blockingThreads(other).length > 0 || stage.remarks.some((one) => one.pull === other)) &&
    !commits.includes(other.sha)
  return stage.repo.pulls.some(
    (other) =>
      other !== pull &&
      other.heads.some(({ sha }) => commits.includes(sha)) &&
      (lacksFix(other) ||
        (!other.merges[0] && (other.state.state === 'closed' || hasObstacle(other)))),
  )
}

/** The head as its author left it, before any update of Clearhead's. */
function anchorOf({ webhooks }: Stage, pull: Pull) {
  const own = pull.heads.findLast(({ by }) => by !== pull.hub.app.bot) ?? pull.head
  // With `same-files` it is the first of the heads that make this change, if Clearhead heard of each.
  const same = webhooks.disturbed ? [] : sameFilesAs(pull, own.sha)
  const follows = (head: typeof own, before?: typeof own) =>
    head.cause !== 'retarget' && same.includes(before?.sha as string)
  return (
    pull.heads.findLast((head, n) => head.id <= own.id && !follows(head, pull.heads[n - 1])) ?? own
  )
}

/** Whether GitHub's dates and names prove the reviews, with no tie to break. */
function isReviewed(stage: Stage, pull: Pull) {
  const { policy } = stage
  const anchor = anchorOf(stage, pull)
  const line = pull.heads.filter(({ id }) => id >= anchor.id)
  const latest = latestOpinions(pull)
  const proven = approvals(pull).filter(
    (review) =>
      latest.includes(review) &&
      line.includes(review.of) &&
      second(review.createdAt) > second(review.of.at) &&
      // One that GitHub has moved to another commit is only known by its webhook.
      (review.commit === review.of.sha || !stage.webhooks.disturbed),
  )
  const answered = stage.remarks.every(
    (remark) =>
      remark.pull !== pull ||
      proven.some((r) => r.author.login === REMARKER && second(r.createdAt) > second(remark.at)),
  )
  if (proven.length < policy.approvals || !answered) return false
  const cleared = isClearedByCodex(stage, pull) || isClearedByStandIn(stage, pull)
  if (policy.codex?.role === 'blocks' && !cleared) return false
  const independent = proven.some(({ author }) => author.login !== AGENT)
  return !truth.isExternal(pull) || independent || (cleared && policy.codex?.role === 'clears')
}

/** Unless the only review had answered by then, one from before the change of base may still be running. */
function mayBeOfEarlierBase(stage: Stage, pull: Pull, all: CodexReview[], ended: number) {
  const retarget = truth.retargetOf(pull)
  if (!retarget) return false
  const next = pull.heads[pull.heads.indexOf(retarget) + 1]
  const unordered = next && (second(next.at) === second(retarget.at) || stage.webhooks.disturbed)
  if (unordered && next.sha === pull.sha) return true
  if (ended > second(retarget.at) + CODEX_TIMEOUT) return false
  const earlier = pull.heads.filter(({ id, sha }) => id < retarget.id && sha === pull.sha)
  const [first, ...more] = all.filter(({ of }) => earlier.includes(of))
  const restarted = pull.state.timeline.some(({ type }) => /Ready|Reopened/.test(type))
  const answered =
    first?.answer === 'named' && second(first.ended ?? Infinity) < second(retarget.at)
  return earlier.length > 0 && (earlier.length > 1 || !!more[0] || restarted || !answered)
}

function isClearedByCodex(stage: Stage, pull: Pull) {
  const all = stage.codex.reviews.filter((review) => review.pull === pull)
  const last = all.at(-1)
  if (!last?.ended || last.of !== pull.head) return false
  const ended = second(last.ended)
  if (all.some((other) => other !== last && second(other.ended ?? Infinity) >= ended)) return false
  if (mayBeOfEarlierBase(stage, pull, all, ended)) return false
  if (last.answer === 'named' || last.answer === 'P2') return true

  const thumb = pull.state.reactions.find(({ by }) => by.login === CODEX)
  if (last.answer !== 'bare' && (last.answer !== 'thumbs-up' || thumb?.at !== last.ended)) {
    return false
  }
  if (pull.heads.length === 1 || ended > second(pull.head.at) + CODEX_TIMEOUT) return true
  // The ordinary loop: each earlier head had one review, and that ended in findings or a 👍.
  const asked = pull.state.comments.some(({ body }) => body === '@codex review')
  const redrafted = pull.state.timeline.some(({ type }) => /Ready|Reopened/.test(type))
  const ends = (review: CodexReview, index: number) =>
    /^P/.test(review.answer) ||
    (last.answer === 'thumbs-up' &&
      endedInSeenThumb(stage, review) &&
      all.slice(0, index).every((one) => second(one.ended ?? Infinity) < second(review.ended ?? 0)))
  const answered = pull.heads.every(
    (head, index) => all[index]?.of === head && (head === pull.head || ends(all[index], index)),
  )
  return !asked && !redrafted && answered && all.every(({ began }) => ended > second(began))
}

/** A login on the author's side raised an obstacle, and no person's approval of this head is beyond doubt. */
function isSelfLifted(pull: Pull) {
  const { state } = pull
  const sources = [
    ...truth.reviewsOf(pull).filter((review) => truth.requestedChanges(pull, review)),
    ...truth.blockingThreads(pull),
    ...truth.commandsOf(pull, 'hold'),
    ...state.timeline.flatMap(({ type, by }) => (type === 'UnlabeledEvent' ? { author: by } : [])),
  ].map(({ author }) => author.login)
  const vouched = approvals(pull).some(
    ({ author, of, createdAt }) =>
      author.login !== AGENT && of === pull.head && second(createdAt) > second(of.at),
  )
  return !vouched && sources.some((login) => login === AGENT || truth.wrote(pull, login))
}

function needsOwner(stage: Stage, pull: Pull) {
  const { policy, reopenings } = stage
  const { state } = pull
  const threads = truth.blockingThreads(pull)
  const returned = pull.heads.slice(0, -1).some(({ sha }) => sha === pull.sha)
  // Codex takes its 👍 back at the next push, and with it the reason for Clearhead's resolving.
  const lostThumb =
    !isClearedByCodex(stage, pull) &&
    stage.codex.reviews.some(
      (r) => r.pull === pull && r.answer === 'thumbs-up' && r.of !== pull.head,
    )
  const rebutted = threads.some(({ resolvedBy, review, createdAt, thread }) => {
    const raisedAt = reopenings.get(thread)?.at ?? createdAt
    // A slow review raises it on an old head, and only a push after that can be its fix.
    const standing = pull.heads.findLast(({ at }) => second(at) < second(raisedAt)) ?? review.of
    const unpushed = [review.of, standing].some(({ sha }) => !truth.differs(pull, sha, thread.path))
    if (resolvedBy === pull.hub.app.bot)
      return unpushed || returned || reopenings.has(thread) || thread.comments[1] || lostThumb
    // Only its webhook dates a reopening, so without that the fix may have come first.
    const undated = reopenings.has(thread) && stage.webhooks.disturbed
    return resolvedBy && truth.wrote(pull, resolvedBy.login) && (unpushed || undated)
  })
  // A rebase gives the same change another commit.
  const fileOf = ({ review, thread }) => pull.hub.commits.get(review.of.sha).tree.get(thread.path)
  const sameChange = (a, b) =>
    a.commit === b.commit ||
    (a.resolvedBy && a.thread.path === b.thread.path && fileOf(a) === fileOf(b))
  const raisedAgain = threads.some((a) =>
    threads.some((b) => a.id < b.id && a.author === b.author && sameChange(a, b)),
  )
  // A release lifts what stands when it is obeyed, and nothing stands on a closed pull request.
  const misfired =
    truth.ownersCommands(pull, 'release').length > 0 &&
    state.timeline.some(({ type }) => /Closed|Unlabeled|Dismissed/.test(type))
  const added = truth
    .commandsOf(pull, 'round')
    .filter((round) => truth.replyTo(pull, round)?.done ?? truth.isOwner(pull, round.author.login))
  const used = [...truth.roundsUsed(pull)].filter((sha) => sha !== pull.sha)
  return (
    rebutted ||
    raisedAgain ||
    misfired ||
    used.length >= policy.maxRounds + added.length ||
    (isOverridden(pull) && state.threads.some(({ resolvedBy }) => !resolvedBy))
  )
}
