/** What a pull request that closed unmerged passes on to the next one with the same work. */

import { short } from '../../text/words.ts'
import type { GateContext } from '../context.ts'
import { openFindings, unfixedHeads } from '../findings/open.ts'
import { standingHolds } from '../gates/hold.ts'
import { isBlocking, standingLabels } from '../gates/labels.ts'
import { roundsOf } from '../gates/rounds.ts'
import { GHOST, isGhost } from '../inputs/account.ts'
import type { LeftBehind, Leftover } from '../inputs/facts.ts'

const MAX_LEFTOVERS = 100

export function leftBehind(c: GateContext): LeftBehind {
  const { number: from, url, closedAt = 0 } = c.snapshot.pull
  const own = ownLeftovers(c).map((one) => ({
    ...one,
    key: `earlier:${from}:${one.key}`,
    from,
    url,
  }))
  const all = [...own, ...c.inherited.standing, ...c.inherited.dormant]
  const obstacles = all.slice(0, MAX_LEFTOVERS)
  const { overflow, pull } = c.snapshot
  // An outsider can open a pull request from a maintainer's branch, and make it too large to read.
  const unknown = overflow && (pull.fork || !c.trust.authorIsOutsider)
  if (all.length > MAX_LEFTOVERS || unknown) {
    const text = 'obstacles that Clearhead could not read or list'
    const key = `earlier:${from}:more`
    obstacles.push({ key, kind: 'hold', source: GHOST, at: closedAt, text, from, url })
  }
  const added = c.commands.filter(({ command }) => command.name === 'round').map(({ key }) => key)
  const { lifted, addedRounds } = c.inherited
  return { closedAt, obstacles, lifted, addedRounds: [...new Set([...added, ...addedRounds])] }
}

function ownLeftovers(c: GateContext): Omit<Leftover, 'from' | 'url'>[] {
  const { labels, pull } = c.snapshot
  const { createdAt } = pull
  // An outsider can open a pull request from a maintainer's branch, object, and delete their account.
  const planted = !pull.fork && isGhost(pull.author)
  const open = new Set(c.open.map(({ record }) => record.key))
  const applied = standingLabels(c).map((entry) => entry.applied)
  // A label can show before the timeline says who applied it.
  const unexplained = labels
    .filter((label) => isBlocking(c, label) && !applied.some((event) => event.label === label))
    .map((label) => ({ label, by: GHOST, at: createdAt }))
  return [
    ...standingHolds(c).map(({ key, at, text, holder = GHOST }) => {
      return { kind: 'hold', key, at, text, source: holder } as const
    }),
    ...[...applied, ...unexplained].map(({ label, by, at }) => {
      const text = `the label ${label}, which ${by.login} applied`
      return { kind: 'label', key: `label:${label}:${at}`, at, text, source: by, label } as const
    }),
    ...c.objections.map(({ signal: { by, at, record } }) => {
      const text = `${by.login}'s request for changes`
      return { kind: 'changes', key: `changes:${record?.key}`, at, text, source: by } as const
    }),
    ...openFindings({ ...c, unpushed: true }, c.threads)
      .filter(({ counts, severe, by }) => counts && severe && !(planted && isGhost(by)))
      .map((finding) => {
        const { by: source, at, record, severity, title } = finding
        const text = `${source.login}'s ${severity} finding "${title}"`
        const onlyAt = open.has(record.key) ? undefined : unfixedHeads(finding, c.heads)
        return { kind: 'finding', key: `finding:${record.key}`, at, text, source, onlyAt } as const
      }),
    ...roundsOf(c).own.map((sha) => {
      const text = `the review round of ${short(sha)}`
      return {
        kind: 'round',
        key: `round:${sha}`,
        at: createdAt,
        text,
        source: GHOST,
        sha,
      } as const
    }),
  ]
}
