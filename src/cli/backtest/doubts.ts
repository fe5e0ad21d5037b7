/** Finds what GitHub no longer shows about the moment of a merge. Pure. */

import { gatesMovedBy, stopsMerge } from '../../core/commands/table.ts'
import { contextOf } from '../../core/context.ts'
import type { GateId } from '../../core/gates/registry.ts'
import type { Signal } from '../../core/heads/attribution.ts'
import { Heads } from '../../core/heads/heads.ts'
import { INHERITED_FOR } from '../../core/inheritance.ts'
import { isApp } from '../../core/inputs/account.ts'
import { CHECK_NAME } from '../../core/inputs/checks.ts'
import { listedBot } from '../../policy/index.ts'
import { list } from '../../text/words.ts'
import { inDoubt, ownLabeller, REVIEW_GATES } from '../explain/assumptions.ts'
import type { PullRead } from '../explain/reader.ts'

/** `lifts`: a gate that holds may have passed. `holds`: one that passes may have held. */
export interface Doubt {
  gates: GateId[]
  may: 'lifts' | 'holds' | 'either'
  why: string
}

/** True of every backtest, since nothing on GitHub points at them. */
export const LIMITS = [
  "A comment, finding, reaction or label that was deleted is not seen, and neither is a label's earlier name or a comment's earlier text.",
  "The policy, branch rules, teams, permissions and titles are today's.",
  "Conflicts, the time to settle, and buttons on Clearhead's pages are not judged.",
]

export const CHECKS_HIDDEN =
  'This token cannot read checks, as no fine-grained token can. Use a classic token, or "gh auth login".'

const doubt = (gates: GateId[], may: Doubt['may'], why: string): Doubt => ({ gates, may, why })

export function doubtsOf(read: PullRead, mergedAt: number): Doubt[] {
  return [
    ...changedSince(read, mergedAt),
    ...people(read, mergedAt),
    ...pushes(read, mergedAt),
    ...replacedThumbs(read, mergedAt),
    ...unrecorded(read, mergedAt),
  ].map((one) => ({ ...one, gates: inDoubt(one.gates, read.snapshot) }))
}

function* changedSince({ snapshot, activePolicy }: PullRead, mergedAt: number): Generator<Doubt> {
  const { checks, suites, posts, events, description } = snapshot
  if (snapshot.checksHidden) yield doubt(['ci'], 'either', CHECKS_HIDDEN)
  const laterSuites = (suites ?? []).flatMap(({ id, createdAt }) =>
    createdAt >= mergedAt ? id : [],
  )
  const rerun = (checks ?? []).filter(
    ({ name, startedAt, suite }) =>
      name !== CHECK_NAME &&
      (startedAt ?? Infinity) > mergedAt &&
      !laterSuites.includes(suite ?? 0),
  )
  if (rerun.length > 0) {
    const names = list([...new Set(rerun.map(({ name }) => `"${name}"`))])
    const why = `${names} reported after the merge, and GitHub shows only the latest result.`
    yield doubt(['ci'], 'either', why)
  }
  const edited = posts.find(
    ({ at, edited, author }) =>
      at <= mergedAt &&
      (edited?.at ?? 0) > mergedAt &&
      (!isApp(author) || listedBot(activePolicy.policy, author.login)),
  )
  if (edited) {
    const why = `What ${edited.author.login} wrote was edited after the merge.`
    yield doubt(['findings', 'external-review', 'rounds'], 'either', why)
  }
  if ((description.edited?.at ?? 0) > mergedAt)
    yield doubt(['body'], 'lifts', 'The description was edited after the merge.')
  if (events.some(({ kind, at }) => kind === 'dismissed' && at >= mergedAt))
    yield doubt(REVIEW_GATES, 'either', 'A review was dismissed at or after the merge.')
  if (posts.some(({ at, reading }) => at === mergedAt && reading.type === 'finding'))
    yield doubt(['findings'], 'lifts', 'A finding came in the same second as the merge.')
}

function* people({ snapshot, guessed }: PullRead, mergedAt: number): Generator<Doubt> {
  const { posts, access, teams } = snapshot
  for (const { author, state, at } of posts) {
    const login = author.login.toLowerCase()
    if (at > mergedAt || isApp(author)) continue
    if (state !== 'approved' && state !== 'changes_requested') continue
    if (access[login] !== 'write' && access[login] !== 'admin') {
      const why = `${author.login} reviewed it and has no write access today, but may have had it then.`
      yield doubt(REVIEW_GATES, state === 'approved' ? 'lifts' : 'holds', why)
    } else if (guessed.get(login)?.from === 'nothing') {
      yield doubt(REVIEW_GATES, 'either', `This token cannot read the access of ${author.login}.`)
    }
  }
  const unread = Object.keys(teams).filter((team) => !teams[team])
  if (unread.length > 0)
    yield doubt(['policy', ...REVIEW_GATES], 'either', `This token cannot list ${list(unread)}.`)
}

function* pushes({ snapshot, ledger, activePolicy }: PullRead, mergedAt: number): Generator<Doubt> {
  const { all, current } = new Heads(snapshot, ledger.facts, mergedAt)
  if (current.source === 'first-sight') {
    const why = 'GitHub no longer shows when the last commit was pushed.'
    yield doubt(['ci', ...REVIEW_GATES], 'lifts', why)
  }
  const reviews = snapshot.posts.filter(({ kind, author }) => kind === 'review' || isApp(author))
  if (reviews.some(({ at }) => at === current.at)) {
    const why = 'A review came in the same second as the last push, and GitHub shows no order.'
    yield doubt(REVIEW_GATES, 'lifts', why)
  }
  if (all.some((head) => head !== current && head.sha === current.sha) && current.by) {
    const why =
      'The branch went back to an earlier commit, and GitHub may have moved a review with it.'
    yield doubt(REVIEW_GATES, 'lifts', why)
  }
  const { review, merge } = activePolicy.policy
  const updated = (merge.update_branch || merge.update_early) && (!current.by || isApp(current.by))
  const carries = review.carry_over === 'same-files' || updated
  const signals = [...reviews, ...(snapshot.reactions ?? [])]
  const mayFollow = !!all[1] || current.source === 'first-sight'
  if (carries && mayFollow && signals.some(({ at }) => at < current.at)) {
    const why =
      'An earlier review may have carried over the last push, which a backtest does not compare.'
    yield doubt([...REVIEW_GATES, 'rounds'], 'lifts', why)
  }
}

/** A deployment knows the bot's earlier 👍, which may have ended its review of an earlier head. */
function* replacedThumbs(
  { activePolicy, snapshot, ledger }: PullRead,
  mergedAt: number,
): Generator<Doubt> {
  const isAmbiguous = ({ form, at, why }: Signal): boolean =>
    form === 'reaction' && at <= mergedAt && why.code === 'maybe-earlier-head'
  for (const { title, signals } of contextOf(activePolicy, snapshot, ledger, mergedAt).bots) {
    const why = `GitHub shows only the latest 👍 of ${title}, and an earlier one would tell which commit it is for.`
    if (signals.some(isAmbiguous)) yield doubt(['findings', 'external-review'], 'lifts', why)
  }
}

/** What only a deployment would have recorded at the time. */
function* unrecorded({ snapshot, live }: PullRead, mergedAt: number): Generator<Doubt> {
  for (const { command, author, at } of snapshot.posts) {
    const gates = command && at <= mergedAt ? gatesMovedBy(command) : []
    if (!command || gates.length === 0) continue
    const why = `${author.login} commented "/clearhead ${command.name}", and only a deployment knows whether that was obeyed.`
    yield doubt(gates, stopsMerge(command) ? 'holds' : 'lifts', why)
  }
  if (snapshot.threads.some(({ resolved, resolvedBy }) => resolved && !resolvedBy))
    yield doubt(['findings'], 'lifts', 'GitHub does not show who resolved a thread.')
  const byBot = snapshot.threads.some(({ resolvedBy }) => resolvedBy && isApp(resolvedBy))
  if (byBot && snapshot.posts.some(({ mentions }) => mentions))
    yield doubt(
      ['findings'],
      'lifts',
      'GitHub does not show at whose request a bot resolved a thread.',
    )
  const labeller = ownLabeller(snapshot)
  if (labeller) {
    const why = `${labeller.login} put it in the external lane, which does not count if that is Clearhead's own App.`
    yield doubt(['external-review'], 'lifts', why)
  }
  const earlier = live.closedBefore.find(
    ({ closedAt, head }) =>
      closedAt <= mergedAt &&
      (live.commits.includes(head) || closedAt >= snapshot.pull.createdAt - INHERITED_FOR),
  )
  if (earlier) {
    const why = `#${earlier.number} had the same branch, and may have left an objection standing.`
    yield doubt(['findings'], 'holds', why)
  }
  yield doubt(['second-read'], 'lifts', 'A backtest does not ask the model.')
}
