/** What a pull request that closed unmerged passes on to the next one with the same work. */

import type { GateContext } from '../context.ts'
import { openFindings } from '../findings/open.ts'
import { unfixedHeads } from '../findings/raised.ts'
import { GHOST, isGhost } from '../inputs/account.ts'
import type { LeftBehind, Leftover } from '../inputs/facts.ts'
import { guardedLabelTest } from '../inputs/labels.ts'
import { labelsStanding } from '../trust/labels.ts'
import { standingHolds } from './holds.ts'
import { roundsOf } from './rounds.ts'

const MAX_LEFTOVERS = 100

export function leftBehind(c: GateContext): LeftBehind {
  const { number: from, url, closedAt = 0 } = c.snapshot.pull
  const own = ownLeftovers(c).map((one) => ({
    ...one,
    key: `earlier:${from}:${one.key}`,
    from,
    url,
  }))
  const all = [
    ...own,
    ...c.inherited.standing,
    ...c.inherited.dormant,
    ...c.inherited.scopeLabels.filter((one) => !c.inherited.standing.includes(one)),
  ]
  const obstacles = all.slice(0, MAX_LEFTOVERS)
  const { overflow, pull } = c.snapshot
  // An outsider can open a pull request from a maintainer's branch, and make it too large to read.
  const unknown = overflow && (pull.fork || !c.trust.authorIsOutsider)
  if (all.length > MAX_LEFTOVERS || unknown) {
    const name = { code: 'earlier-unknown' } as const
    const key = `earlier:${from}:more`
    obstacles.push({ key, kind: 'hold', source: GHOST, at: closedAt, name, from, url })
  }
  const added = c.commands.filter(({ command }) => command.name === 'round').map(({ key }) => key)
  const { lifted, addedRounds, unread } = c.inherited
  return {
    closedAt,
    obstacles,
    lifted,
    pushers: c.trust.pushers,
    addedRounds: [...new Set([...added, ...addedRounds])],
    ...(unread[0] && { unread: unread.map(({ number }) => number) }),
  }
}

function ownLeftovers(c: GateContext): Omit<Leftover, 'from' | 'url'>[] {
  const { labels, pull } = c.snapshot
  const { createdAt } = pull
  // An outsider can open a pull request from a maintainer's branch, object, and delete their account.
  const planted = !pull.fork && isGhost(pull.author)
  const open = new Set(c.open.map(({ record }) => record.key))
  const isGuarded = guardedLabelTest(c.policy)
  const applied = labelsStanding(isGuarded, c).map((entry) => entry.applied)
  // A label can show before the timeline says who applied it.
  const unexplained = labels
    .filter((label) => isGuarded(label) && !applied.some((event) => event.label === label))
    .map((label) => ({ label, by: GHOST, at: createdAt }))
  return [
    ...standingHolds(c).map(({ key, at, name, holder = GHOST }) => {
      return { kind: 'hold', key, at, name, source: holder } as const
    }),
    ...[...applied, ...unexplained].map(({ label, by, at }) => {
      const name = { code: 'label', label, by: by.login } as const
      return { kind: 'label', key: `label:${label}:${at}`, at, name, source: by, label } as const
    }),
    ...c.objections.map(({ signal: { by, at, record } }) => {
      const name = { code: 'changes', by: by.login } as const
      return { kind: 'changes', key: `changes:${record?.key}`, at, name, source: by } as const
    }),
    ...openFindings({ ...c, unpushed: true }, c.threads)
      .filter(({ counts, severe, by }) => counts && severe && !(planted && isGhost(by)))
      .map((finding) => {
        const { by: source, at, record, severity, title } = finding
        const name = { code: 'finding', by: source.login, severity, title } as const
        const onlyAt = open.has(record.key) ? undefined : unfixedHeads(finding, c.heads)
        return { kind: 'finding', key: `finding:${record.key}`, at, name, source, onlyAt } as const
      }),
    ...roundsOf(c).own.map((sha) => {
      const name = { code: 'round', sha } as const
      return {
        kind: 'round',
        key: `round:${sha}`,
        at: createdAt,
        name,
        source: GHOST,
        sha,
      } as const
    }),
  ]
}
