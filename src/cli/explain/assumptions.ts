/** Where a decision made without a ledger may differ from a deployment's. */

import { gatesMovedBy } from '../../core/commands/table.ts'
import type { Decision } from '../../core/decision.ts'
import { guardGate } from '../../core/gates/guard.ts'
import { anyWaitsFor, type GateId } from '../../core/gates/registry.ts'
import { type Account, isApp } from '../../core/inputs/account.ts'
import type { Snapshot } from '../../core/inputs/snapshot.ts'
import { LANE_LABEL } from '../../core/lane.ts'
import type { Gathered } from '../../github/gather/gather.ts'
import { botNamed } from '../../reviewers/index.ts'
import { list, short, when } from '../../text/words.ts'
import type { UserTokenGatherer } from './user-token-gatherer.ts'

export interface Assumption {
  id: string
  /** The gates that it puts in doubt. Empty where nothing in this pull request points at one. */
  gates: GateId[]
  text: string
}

export const REVIEW_GATES: GateId[] = ['approval', 'external-review', 'findings', 'guard']

/** Who reviewed cannot matter to a guard that found nothing. */
export function inDoubt(gates: GateId[], { guard }: Snapshot): GateId[] {
  return guard?.total ? gates : gates.filter((gate) => gate !== guardGate.id)
}

const assume = (id: string, gates: GateId[], text: string): Assumption => ({ id, gates, text })

/** What was seen in this pull request comes first. */
export function assumptionsOf(
  gathered: Gathered,
  decision: Decision,
  guessed: UserTokenGatherer['guessed'],
): Assumption[] {
  return [
    ...commands(gathered.snapshot),
    ...access(guessed),
    ...unread(gathered, decision),
    ...unwatched(gathered, decision),
    ...uncompared(gathered, decision),
    ...unlined(gathered, decision),
    assume(
      'first-seen',
      [],
      'Each review is of the commit that GitHub now shows for it. GitHub can move an approval, and only a ledger has the commit that it first named.',
    ),
    assume('erased', [], 'No finding was deleted or edited away.'),
    assume('inherited', [], 'No closed pull request with the same work left an obstacle standing.'),
    assume('freezes', [], 'The base branch is not frozen.'),
    assume(
      'buttons',
      [],
      "No hold, override or other command came from Clearhead's pages, or from a comment that is now gone.",
    ),
  ].map((one) => ({ ...one, gates: inDoubt(one.gates, gathered.snapshot) }))
}

function commands({ posts }: Snapshot): Assumption[] {
  return posts.flatMap(({ command, author, at }) => {
    if (!command || command.name === 'invalid') return []
    const text = `${author.login} commented "/clearhead ${command.name}" at ${when(at)}. It is NOT applied here: only a ledger knows whether it was obeyed.`
    return assume('command', gatesMovedBy(command), text)
  })
}

function* access(guessed: UserTokenGatherer['guessed']): Generator<Assumption> {
  if (guessed.size === 0) return
  const logins = (access: string, from: string) =>
    list(
      [...guessed]
        .flatMap(([login, g]) => (g.access === access && g.from === from ? login : []))
        .sort(),
    )
  const [writers, readers] = [logins('write', 'review'), logins('read', 'review')]
  const unknown = logins('write', 'nothing')
  const sentences = [
    'This token may not read permissions, so nobody is taken to be an admin.',
    writers && `Going by their reviews, ${writers} can push.`,
    readers && `Going by their reviews, ${readers} cannot push.`,
    unknown && `Write access is assumed for ${unknown}.`,
  ]
  yield assume('access', unknown ? REVIEW_GATES : [], sentences.filter(Boolean).join(' '))
}

function* unread({ snapshot, activePolicy }: Gathered, { head }: Decision): Generator<Assumption> {
  if (snapshot.checksHidden) {
    yield assume(
      'checks',
      ['ci'],
      'This token cannot read checks, as no fine-grained token can. CI is not judged, and a review bot\'s check is not seen. Use a classic token, or "gh auth login".',
    )
  }
  if (head.source === 'first-sight') {
    yield assume(
      'push-time',
      REVIEW_GATES,
      `GitHub gave no time for the push of ${short(head.sha)}, so it is dated now, and every review looks older than it.`,
    )
  }
  const teams = Object.keys(snapshot.teams).filter((team) => !snapshot.teams[team])
  if (teams.length > 0) {
    yield assume(
      'teams',
      ['policy', ...REVIEW_GATES],
      `This token cannot list ${list(teams)}, though the App might. Nobody is taken to be a member.`,
    )
  }
  if (activePolicy.parent && activePolicy.problem) {
    yield assume(
      'parent',
      ['policy'],
      `The App sees no more of ${activePolicy.parent} than this token does.`,
    )
  }
  const bots = new Set(snapshot.posts.flatMap(({ author }) => botNamed(author.login) ?? []))
  const unlisted = [...bots].filter((bot) => !activePolicy.policy.bots[bot])
  if (unlisted.length > 0) {
    yield assume(
      'bots',
      [],
      `What ${list(unlisted)} posted does not count, since the policy's "bots" leaves it out. Try another policy with --policy.`,
    )
  }
}

function* uncompared(
  { snapshot, activePolicy }: Gathered,
  { head }: Decision,
): Generator<Assumption> {
  if (activePolicy.policy.review.carry_over !== 'same-files') return
  const reviews = [...snapshot.posts, ...(snapshot.reactions ?? [])]
  if (!reviews.some(({ at }) => at <= Date.parse(head.arrived_at))) return
  yield assume(
    'same-files',
    [...REVIEW_GATES, 'rounds'],
    `The push of ${short(head.sha)} changed the code. A deployment compares the files, and if they are the same, "carry_over: same-files" keeps the earlier reviews.`,
  )
}

function* unlined({ snapshot }: Gathered, { gates }: Decision): Generator<Assumption> {
  if (!anyWaitsFor(gates, 'deployment')) return
  const { base } = snapshot.pull
  yield assume(
    'line',
    ['base'],
    `Nothing about ${base} holds it. Only a deployment knows its place in line, whether it failed on the train, and whether ${base} is red. Ask with "clearhead status".`,
  )
}

/** The App that applied the external lane's label, which may be Clearhead's own. */
export function ownLabeller({ events }: Snapshot): Account | undefined {
  return events.find(
    (event) => event.kind === 'labeled' && event.label === LANE_LABEL && isApp(event.by),
  )?.by
}

function* unwatched(
  { snapshot, activePolicy }: Gathered,
  { gates }: Decision,
): Generator<Assumption> {
  const { merge, second_read } = activePolicy.policy
  const labeller = ownLabeller(snapshot)
  if (labeller) {
    yield assume(
      'own-label',
      ['external-review'],
      `${labeller.login} applied ${LANE_LABEL}, which here makes the lane external. If that is Clearhead's own App, a deployment disregards it.`,
    )
  }
  if (second_read.enabled) {
    yield assume(
      'second-read',
      ['second-read'],
      'The model has not answered. To ask it from here, use --second-read.',
    )
  }
  if (merge.settle_seconds > 0 && !anyWaitsFor(gates, 'time')) {
    yield assume(
      'settle',
      ['settle'],
      'It has settled since its last push, label or check. A deployment counts from when it saw every gate pass.',
    )
  }
  if (merge.audited_decisions > 0)
    yield assume('judged', [], 'Owners have judged no decisions yet.')
}
