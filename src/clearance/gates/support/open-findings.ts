/** What to advise about open blocking findings, and whose turn they make it. */

import type { GateContext } from '../../context.ts'
import { isApprovedRemark, type OpenFinding, openFindings } from '../../findings/open.ts'
import { changedAfter, type Finding, isBlocking, unfixedHeads } from '../../findings/raised.ts'
import { isClearance, outlastsReview } from '../../findings/withdrawal.ts'
import type { Head } from '../../heads/heads.ts'
import { isApp, isGhost } from '../../inputs/account.ts'
import type { Obstacle } from '../../inputs/obstacle.ts'
import type { Reason } from '../../messages/gates/index.ts'
import type { BotStanding } from '../../reviews/bots.ts'
import { mayAskNow } from './awaiting.ts'
import { type Actor, fail, type GateResult } from './result.ts'
import { awaitingVouch } from './self-lifted.ts'

const CODES = {
  thread: 'finding-open',
  unthreaded: 'finding-unthreaded',
  rebutted: 'finding-resolved-unpushed',
  'resolved-by-other': 'finding-resolved-by-other',
  deleted: 'finding-deleted',
  'needs-person': 'finding-needs-person',
} as const satisfies Record<OpenFinding['openAs'], Reason['code']>

/** `blocking` is not empty, and has the most severe finding first. */
export function findingsOpen(
  c: GateContext,
  blocking: OpenFinding[],
  ciPassed: boolean,
): GateResult {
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
export function findingsToPassOn(c: GateContext): Obstacle[] {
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
