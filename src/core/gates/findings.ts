/** No blocking finding may be open, and every bot that is awaited must have answered. */

import type { GateContext } from '../context.ts'
import { fixedThreads } from '../findings/fixed.ts'
import { isApprovedRemark, type OpenFinding, openFindings } from '../findings/open.ts'
import { changedAfter, type Finding, isBlocking, unfixedHeads } from '../findings/raised.ts'
import { isClearance, outlastsReview } from '../findings/withdrawal.ts'
import type { Head } from '../heads/heads.ts'
import { isApp, isGhost } from '../inputs/account.ts'
import type { Obstacle } from '../inputs/obstacle.ts'
import type { Post } from '../inputs/snapshot.ts'
import type { Reason } from '../messages/gates/index.ts'
import { isIndependent } from '../reviews/approvals.ts'
import { REVIEW_LAG } from '../reviews/bot-texts.ts'
import type { BotStanding } from '../reviews/bots.ts'
import { awaiting, awaitingItself, mayAskNow, planOfWaits, standingIn } from './awaiting-bots.ts'
import {
  type Actor,
  awaitingVouch,
  defineGate,
  fail,
  type GateResult,
  type Progress,
  pass,
  wait,
} from './gate.ts'

export const findingsGate = defineGate({
  id: 'findings',
  passesWhen:
    'No open finding is as severe as `review.block_at`. Each bot with the role `blocks` has answered on this head, and no `clears` bot shows that it is still reviewing.',
  order: 90,
  override: 'ends-wait',
  needs: { wait: 'findings', fail: 'findings' },
  afterMerge: 'races',
  passesOn: { kind: 'finding', find: findingsToPassOn },
  judge: withFixed,
})

/** Nobody is asked to act on a thread that Clearhead is about to resolve. */
function withFixed(c: GateContext, progress: Progress): GateResult {
  const resolve = fixedThreads(c)
  if (resolve.length === 0) return judge(c, progress)
  const open = c.open.filter(({ thread }) => !thread || !resolve.includes(thread))
  const rest = judge({ ...c, open }, progress)
  if (rest.status !== 'pass') return { ...rest, resolve }
  return { ...wait('machine', { code: 'resolving-fixed', threads: resolve.length }), resolve }
}

function judge(c: GateContext, { ciPassed }: Progress): GateResult {
  const blocking = c.open.filter((finding) => finding.counts && finding.severe)
  const awaited = c.override ? [] : c.bots.filter((bot) => isAwaited(c, bot))
  // A stand-in ends none of the first bot's findings, so for those the first is asked again.
  const irreplaceable = c.bots.filter(
    (bot) =>
      standingIn(c, bot) &&
      blocking.some((one) => one.openAs !== 'thread' && botOf(c, one) === bot),
  )
  const waits = [
    ...awaited.map((bot) => awaiting(c, bot, ciPassed)),
    ...irreplaceable.map((bot) => awaitingItself(c, bot, ciPassed)),
  ]
  const outages = waits.filter(({ escalates }) => escalates)
  const pending = {
    ...planOfWaits(waits),
    escalates: outages.length > 0,
    notices: outages.map(({ notice }) => notice),
  }

  if (blocking.length > 0) {
    const obstacles = blocking.flatMap((finding) => finding.obstacle ?? [])
    const open = findingsOpen(c, blocking, ciPassed)
    return { ...open, ...pending, ask: [...pending.ask, ...(open.ask ?? [])], obstacles }
  }
  if (c.override && c.openThreads > 0)
    return fail('author', { code: 'threads-after-override', threads: c.openThreads })
  const first = outages[0] ?? waits[0]
  if (first) {
    const code = first.unavailable ? 'bot-unavailable' : 'bot-awaited'
    const bots = waits.map((one) => one.awaited)
    return { ...wait(first.actor, { code, bots, advice: first.advice }), ...pending }
  }
  const unlisted = c.snapshot.posts.findLast((post) => hasUnlistedComments(post, c))
  if (unlisted) {
    const reason = { code: 'threads-unlisted', by: unlisted.author.login } as const
    return { ...wait('machine', reason), lagging: true, nextPassAt: unlisted.at + REVIEW_LAG }
  }
  return pass(
    c.open[0] ? { code: 'only-warnings', warnings: c.open.length } : { code: 'no-findings' },
  )
}

/** GitHub can list a review before its threads, and any of those may hold a finding. */
function hasUnlistedComments(post: Post, { snapshot, trust, now }: GateContext): boolean {
  const { id, author, at, comments } = post
  if (!comments || now >= at + REVIEW_LAG) return false
  const mayBlock = trust.raisesFindings(author, at) || trust.raisesGradedFindings(author, at)
  return mayBlock && snapshot.posts.filter(({ review }) => review === id).length < comments
}

function isAwaited(c: GateContext, bot: BotStanding): boolean {
  const { role, on_unavailable } = bot.policy
  if (role === 'clears') return bot.state === 'reviewing'
  if (role === 'advises' || bot.answered || c.routine) return false
  if (bot.state !== 'unavailable') return true
  if (on_unavailable === 'proceed' || standingIn(c, bot)?.answered) return false
  return !c.approvals.some(
    (approval) => approval.at > bot.since && isIndependent(approval, c.trust),
  )
}

// What to advise about open blocking findings, and whose turn they make it.

const CODES = {
  thread: 'finding-open',
  unthreaded: 'finding-unthreaded',
  rebutted: 'finding-resolved-unpushed',
  'resolved-by-other': 'finding-resolved-by-other',
  deleted: 'finding-deleted',
  'needs-person': 'finding-needs-person',
} as const satisfies Record<OpenFinding['openAs'], Reason['code']>

/** `blocking` is not empty, and has the most severe finding first. */
function findingsOpen(c: GateContext, blocking: OpenFinding[], ciPassed: boolean): GateResult {
  const selfLifted = awaitingVouch(blocking.map(({ obstacle }) => obstacle))
  if (selfLifted) return selfLifted
  const undone = blocking.filter((finding) => !onlyToResolve(c, finding))
  const turns = undone.map((finding) => ({ finding, actor: actorFor(c, finding) }))
  // A person is asked last, when nothing else is left to do.
  const first =
    turns.find(({ actor }) => actor === 'author') ??
    turns.find(({ finding }) => finding.openAs !== 'needs-person') ??
    (undone.length === blocking.length ? turns[0] : undefined)
  const toResolve = blocking.filter((finding) => !undone.includes(finding))
  const shown = first?.finding ?? (toResolve[0] as OpenFinding)
  const { by, severity, title, path, openAs, unread, record } = shown
  const bot = botOf(c, shown)
  const pushed = changedAfter(shown, path, c)
  const about = {
    by: by.login,
    source: bot?.title ?? by.login,
    severity,
    title,
    path,
    readAt: (unread && record.post.url) || null,
    total: blocking.length,
    remark: !shown.graded && !isApp(by),
    pushed,
    elsewhere: !pushed && changedAfter(shown, null, c),
    fullRequest: (!pushed && bot?.profile.fullRequest?.comment) || null,
    ...(outlastsReview(shown, c) && { withPerson: true as const }),
  }
  if (!first) {
    const threads = new Set(toResolve.map(({ thread }) => thread)).size
    return fail('author', { code: 'threads-to-resolve', ...about, threads })
  }
  if (isAuthorsOwn(c, shown)) return fail('author', { code: 'finding-by-author', ...about })
  const disputed = undone.filter(
    (one) => one.openAs !== 'thread' && !changedAfter(one, one.path, c),
  )
  const namesOf = (some: OpenFinding[]): string[] =>
    some.flatMap((one) => botOf(c, one)?.name ?? [])
  return {
    ...fail(first.actor, { code: CODES[openAs], ...about }),
    ask: ciPassed ? namesOf(disputed.filter((finding) => asksInFull(c, finding))) : [],
    askInFull: namesOf(disputed),
  }
}

function isAuthorsOwn({ trust }: GateContext, { openAs, by }: OpenFinding): boolean {
  return openAs === 'unthreaded' && !isApp(by) && trust.isAuthor(by)
}

function botOf({ bots, trust }: GateContext, { by }: OpenFinding): BotStanding | undefined {
  return bots.find(({ name }) => name === trust.bot(by))
}

/** Its source has no objection to this head, and the author's resolving the thread would count. */
function onlyToResolve(c: GateContext, finding: OpenFinding): boolean {
  if (finding.openAs !== 'thread') return false
  return finding.withdrawal === 'withdrawn' || isApprovedRemark(finding, c.signals, c.threads)
}

/** The bot has reviewed only the newer commits, and Clearhead may ask it for the rest. */
function asksInFull(c: GateContext, finding: OpenFinding): boolean {
  const bot = botOf(c, finding)
  return finding.withdrawal === 'partial' && !!bot?.answered && mayAskNow(c, bot)
}

function actorFor(c: GateContext, finding: OpenFinding): Actor {
  const { openAs, by } = finding
  if (openAs === 'thread') return 'author'
  if (openAs === 'needs-person') return 'owner'
  if (asksInFull(c, finding)) return 'machine'
  if ((openAs === 'rebutted' || openAs === 'unthreaded') && !changedAfter(finding, null, c))
    return 'author'
  // From here on, only a new review from its source ends it.
  if (c.trust.hasLeft(by)) return 'owner'
  if (!isApp(by)) return 'reviewer'
  return botOf(c, finding)?.deadline ? 'machine' : 'author'
}

/** The findings that are open, and those that have ended only because the code changed. */
function findingsToPassOn(c: GateContext): Obstacle[] {
  const { snapshot, heads, comparisons } = c
  // An outsider can open a pull request from a maintainer's branch, object, and delete their account.
  const planted = !snapshot.pull.fork && isGhost(snapshot.pull.author)
  const keyOf = ({ record, path }: Finding): string => `${record.key}:${path}`
  const open = c.open.filter(isBlocking)
  const openKeys = new Set(open.map(keyOf))
  const mayBeFixed = c.raised.some((one) => isBlocking(one) && !openKeys.has(keyOf(one)))
  const fixed = (mayBeFixed ? openFindings({ ...c, unpushed: true }, c.threads) : []).filter(
    (one) => isBlocking(one) && !openKeys.has(keyOf(one)),
  )
  return [...open, ...fixed]
    .filter(({ by }) => !(planted && isGhost(by)))
    .map((finding): Obstacle => {
      const { by: source, at, record, severity, title, head, path } = finding
      const name = { code: 'finding', by: source.login, severity, title } as const
      const key = `finding:${record.key}${finding.thread || !path ? '' : `:${path}`}`
      const leftover = { key, at, name, source, raisedOn: head.sha } as const
      if (openKeys.has(keyOf(finding))) return { ...leftover, ...(path && { path }) }
      const inFile = path && comparisons.between(head.sha, heads.current.sha, path) !== false
      const fixedIn = heads.all.slice(endedOn(finding, c).index).map(({ sha }) => sha)
      return {
        ...leftover,
        onlyAt: unfixedHeads(finding, heads),
        ...(inFile ? { path } : { fixedIn }),
      }
    })
}

/** The first later head that its source cleared, or else the current one. */
function endedOn({ reviewerKey, head }: Finding, { signals, heads }: GateContext): Head {
  const cleared = signals.find(
    (signal) =>
      signal.reviewerKey === reviewerKey && signal.head.index > head.index && isClearance(signal),
  )
  return cleared?.head ?? heads.current
}
