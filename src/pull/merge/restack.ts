/** Moves a stacked pull request after its parent, and learns whether such a move left its change as it was. */

import { RESTACKS_WITHIN } from '../../core/gates/stack.ts'
import { type Head, Heads, isBaseChange } from '../../core/heads/heads.ts'
import { type Fact, type FactOf, factsOf } from '../../core/inputs/facts.ts'
import type { Snapshot, TimelineEvent } from '../../core/inputs/snapshot.ts'
import { Trust } from '../../core/trust/trust.ts'
import { isRefusal } from '../../github/client/errors.ts'
import { readParents } from '../../github/pull/changes.ts'
import { changeSameFiles, mergeBaseOf } from '../../github/pull/comparisons.ts'
import { mayHaveTakenWork } from '../../github/pull/hidden-work.ts'
import { forkPointOf, type Retarget, readLanded, routeOf } from '../../github/pull/landed.ts'
import type { LivePull } from '../../github/pull/read.ts'
import { adviceFor, sayAdvice } from '../../github/setup/advice.ts'
import type { Policy } from '../../policy/index.ts'
import { addReceipt } from '../../store/receipts/write.ts'
import { sentence } from '../../text/words.ts'
import { allFinished } from '../../util/lists.ts'
import type { DecidedPull, Pass, PullRead } from '../pass/pass.ts'
import { execute } from '../writes/executor.ts'

export async function followParent(pass: Pass, decided: DecidedPull): Promise<void> {
  const { retarget, restack } = decided.decision.plan
  // The event may say that someone has just pushed, or chosen another base.
  if (!(retarget || restack) || pass.context.overtaken()) return
  const { key, services } = pass
  const { db, now } = services
  const { mode } = decided.activePolicy.policy
  const { head: sha, base } = decided.snapshot.pull
  pass.lagging = true
  try {
    if (retarget) {
      await execute(pass, mode, { kind: 'retarget', base: retarget })
      await pass.save(addReceipt(db, key, now(), { kind: 'action', action: 'retarget', sha }))
      return
    }
    const at = now()
    await execute(pass, mode, {
      kind: 'update-branch',
      sha,
      marker: { kind: 'update', key: `update:${sha}:${at}`, at, from: sha, restack: true },
      alongside: [addReceipt(db, key, at, { kind: 'action', action: 'update-branch', sha })],
    })
  } catch (error) {
    if (!isRefusal(error, 403, 404, 422)) throw error
    const step = retarget ? 'retarget' : 'update'
    const message = `${sentence(error.apiMessage)}${sayAdvice(adviceFor(error))}`
    const at = now()
    const refusal = { key: `restack-refusal:${step}:${sha}:${base}`, at, step, sha, base } as const
    pass.addFacts({ kind: 'restack-refusal', ...refusal, message })
    pass.nextPassTimes.push(at)
    await pass.save(
      addReceipt(db, key, at, { kind: 'action', action: 'refused', sha, reason: message }),
    )
  }
}

type BaseChange = Extract<TimelineEvent, { kind: 'retargeted' | 'base-rewritten' }>
type Restack = FactOf<'restack'>

/** How long before it moves the base GitHub may push the rebased branch. */
const PUSH_LEADS_BY = 5000

/** The heads around one change of base: the last before the stack moved, and the new one, if it has come. */
interface Span {
  from: Head
  moved: Head
  pushed?: Head
}

/** Settles each move of the stack once, from the latest back to the first that was something else. */
export async function learnOfRestack(pass: Pass, read: PullRead): Promise<void> {
  const { snapshot, live, activePolicy } = read
  const changes = snapshot.events.filter(
    (event) => event.kind === 'retargeted' || event.kind === 'base-rewritten',
  )
  if (changes.length === 0 || snapshot.pull.state !== 'open') return
  const heads = new Heads(snapshot, pass.facts, pass.services.now())
  if (heads.unsettled.base) return
  const trust = new Trust(activePolicy.policy, snapshot, pass.facts, heads)
  if (trust.authorIsOutsider) return

  let tip = live.baseTip
  let later: Head | undefined
  for (const event of changes.toReversed()) {
    const span = spanOf(heads, event, snapshot, later)
    const known = factsOf(pass.facts, 'restack').find(({ at }) => at === event.at)
    const move = span && (known ?? (await readMove(pass, read, trust, { event, span, tip, heads })))
    if (!move) return
    if (!known) pass.addFacts(move)
    if (!later) await noteIfUnmoved(pass, live, move)
    await compareResult(pass, read, { move, span, tip })
    if (!later) noteIfBuiltOnSpoilt(pass, live, move)
    tip = move.fork
    later = span.from
  }
}

/** `later` is the head from which the next move started. */
function spanOf({ all }: Heads, event: BaseChange, snapshot: Snapshot, later?: Head): Span | null {
  const moved = all.find((head) => head.at === event.at && isBaseChange(all, head))
  if (!moved) return null
  const [earlier, before, after] = [-2, -1, 1].map((offset) => all[moved.index + offset])
  if (!before) return null
  // GitHub moves the base and the branch of a member of its own stacks in either order.
  const cameFirst =
    earlier &&
    !isBaseChange(all, before) &&
    event.at - before.at <= PUSH_LEADS_BY &&
    isRebasedByGitHub(before, event.at, snapshot)
  const ofEarlierMove =
    earlier && isBaseChange(all, earlier) && before.at - earlier.at <= RESTACKS_WITHIN
  if (cameFirst && !ofEarlierMove) return { from: earlier, moved, pushed: before }
  const follows = after && !isBaseChange(all, after) && after.index <= (later?.index ?? Infinity)
  return { from: before, moved, ...(follows && { pushed: after }) }
}

/** GitHub's rebase of one of its stacks shows only as a force-push beside a move of the base. */
function isRebasedByGitHub(
  head: Head,
  movedAt: number,
  { pull, events }: Pick<Snapshot, 'pull' | 'events'>,
): boolean {
  const forced = events.some((event) => event.kind === 'force-pushed' && event.after === head.sha)
  return pull.below !== null && forced && Math.abs(head.at - movedAt) <= RESTACKS_WITHIN
}

/** Null if the base changed for some other reason than a stack. `tip` is of the base after the change. */
async function readMove(
  pass: Pass,
  { snapshot: { pull }, live, activePolicy: { policy } }: PullRead,
  trust: Trust,
  { event, span, tip, heads }: { event: BaseChange; span: Span; tip: string; heads: Heads },
): Promise<Restack | null> {
  const { at } = event
  const from = span.from.sha
  const known = {
    kind: 'restack',
    key: `restack:${at}`,
    at,
    from,
    branch: live.branch?.name ?? '',
  } as const
  const beganAt = Math.min(at, span.pushed?.at ?? at)
  const reader = { github: pass.github, lookups: pass.lookups, name: pass.name, live, policy }
  const tookWork = (...reached: string[]): Promise<boolean> =>
    mayHaveTakenWork(reader, {
      branch: span.from.base,
      from: oldestCarriedTo(span.from, heads, pass.facts, policy).at,
      until: Math.max(at, span.pushed?.at ?? at),
      reached,
      headAt: (time) => (time > span.from.at ? from : heads.before(time).sha),
    })

  if (event.kind === 'base-rewritten') {
    // Until the branch has followed, it is not known which of its heads stood on the old base.
    const rebased = span.pushed && isRebasedByGitHub(span.pushed, at, live)
    const fork = rebased && event.before && (await mergeBaseOf(pass, event.before, from))
    if (!fork || !event.before) return null
    return {
      ...known,
      landed: [],
      fork,
      squashed: false,
      reviews: (await tookWork(event.before, tip)) ? null : { since: 0, until: beganAt - 1 },
    }
  }

  const followsStack = ({ automatic, by }: Retarget): boolean => !!automatic || trust.isUs(by)
  if (!followsStack(event)) return null
  const parent = await readLanded(reader, event.from, at)
  const ours = parent && parent.number < pull.number && trust.onAuthorsSide(parent.author)
  if (!parent || !(ours || pull.below !== null)) return null
  const shared = await mergeBaseOf(pass, parent.head, from)
  if (!shared) return null
  const fork = await forkPointOf(reader, parent, from, shared)
  const route = await routeOf(reader, parent, event, followsStack)
  // Once the parent has merged, nobody watches its branch, and a push to it could hide part of the child.
  const until = Math.min(parent.mergedAt, beganAt)
  // Reviewers saw the change since `shared`, and the comparison is of that since `fork`.
  const carries = route && fork === shared && !(await tookWork(parent.head))
  return {
    ...known,
    landed: route?.landed ?? [parent.number],
    fork,
    squashed: (await mergeBaseOf(pass, tip, fork)) !== fork,
    reviews: carries ? { since: route.since, until } : null,
  }
}

/** The oldest head on the same base whose reviews may count for this one. */
function oldestCarriedTo(head: Head, { all }: Heads, facts: Fact[], { review }: Policy): Head {
  const mayCarry = (one: Head): boolean =>
    !isBaseChange(all, one) &&
    (review.carry_over === 'same-files' || factsOf(facts, 'carry').some(({ to }) => to === one.sha))
  return all.findLast((one) => one.index <= head.index && !mayCarry(one)) ?? (all[0] as Head)
}

/** The author may push to the branch as it was, and a merge of that could still undo part of the change. */
async function noteIfUnmoved(pass: Pass, live: LivePull, move: Restack): Promise<void> {
  const { head: to } = live.pull
  const key = `restacked:${move.at}:${to}`
  const results = factsOf(pass.facts, 'restacked').filter(({ movedAt }) => movedAt === move.at)
  if (!move.squashed || to === move.from || !live.commits.includes(move.fork)) return
  if (results.some((result) => result.same || result.key === key)) return
  const [now, before] = await allFinished([
    mergeBaseOf(pass, live.baseTip, to),
    mergeBaseOf(pass, live.baseTip, move.from),
  ])
  if (now !== before) return
  const result = { movedAt: move.at, to, same: false, own: false, unmoved: true } as const
  pass.addFacts({ kind: 'restacked', key, at: pass.services.now(), ...result })
}

/** A push on top of an update that undid part of the change still undoes it, so the branch needs its rebase. */
function noteIfBuiltOnSpoilt(pass: Pass, { pull, commits }: LivePull, move: Restack): void {
  const key = `restacked:${move.at}:${pull.head}`
  const results = factsOf(pass.facts, 'restacked').filter(({ movedAt }) => movedAt === move.at)
  const spoilt = results.some(({ own, same, to }) => own && !same && commits.includes(to))
  if (!spoilt || !move.squashed || pull.below !== null) return
  if (results.some((result) => result.key === key)) return
  const result = {
    movedAt: move.at,
    to: pull.head,
    same: false,
    own: false,
    unmoved: true,
  } as const
  pass.addFacts({ kind: 'restacked', key, at: pass.services.now(), ...result })
}

async function compareResult(
  pass: Pass,
  { snapshot, activePolicy }: PullRead,
  { move, span: { pushed }, tip }: { move: Restack; span: Span; tip: string },
): Promise<void> {
  const to = pushed?.sha ?? move.from
  const key = `restacked:${move.at}:${to}`
  // After a squash, the old head shows the parent's work as its own.
  if ((!pushed && move.squashed) || pass.facts.some((fact) => fact.key === key)) return
  const own =
    !pushed ||
    isRebasedByGitHub(pushed, move.at, snapshot) ||
    (await isOurUpdate(pass, snapshot, move, pushed))
  const matters = own || activePolicy.policy.review.carry_over === 'same-files'
  const same = matters && (await changeSameFiles(pass, tip, [move.from, to], move.fork))
  pass.addFacts({
    kind: 'restacked',
    key,
    at: pass.services.now(),
    movedAt: move.at,
    to,
    same,
    own,
  })
}

/** GitHub may not have named the pusher yet. The commit's parents then tell. */
async function isOurUpdate(
  pass: Pass,
  { app }: Snapshot,
  move: Restack,
  head: Head,
): Promise<boolean> {
  const asked = factsOf(pass.facts, 'update').some((one) => one.restack && one.from === move.from)
  if (!asked) return false
  if (head.by) return head.by.login === app?.login
  const parents = await readParents(pass.github, pass.name, head.sha)
  return parents.length === 2 && parents[0] === move.from
}
