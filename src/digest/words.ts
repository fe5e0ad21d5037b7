/** The digest's sentences, which its page, command and notification share. */

import type { NewsRow } from '../store/news.ts'
import { excerpt } from '../text/quote.ts'
import { count, list, sentence, short } from '../text/words.ts'
import type { BaseItem, Digest, LookItem } from './schema.ts'

type Look = Pick<LookItem, 'kinds' | 'reason'>

/** Why something that reached a branch deserves a look. The gravest reason comes first. */
export function lookOf(receipt: NewsRow['receipt']): Look {
  if (receipt.kind === 'push') return { kinds: ['push'], reason: sayPush(receipt) }
  if (receipt.kind === 'late-finding') {
    const { by, severity, title } = receipt
    const reason = `After the merge, ${by} raised a ${severity} finding: ${excerpt(title)}`
    return { kinds: ['late-finding'], reason }
  }
  const { outcome, merged_by, failing, override, remarks } = receipt
  const why = excerpt(failing.map(({ reason }) => reason).join(' '), 300)
  const { rebuttals = 0, warnings = 0, guarded = 0 } = remarks ?? {}
  const reasons: [Look['kinds'][number], boolean, string][] = [
    ['around', outcome === 'around', `${merged_by} merged it around the gate. ${why}`],
    ['raced', outcome === 'raced', `Something began to block it as it merged. ${why}`],
    [
      'override',
      outcome === 'overridden',
      sentence(
        `${override?.by ?? 'An owner'} overrode the gates: ${excerpt(override?.reason ?? '')}`,
      ),
    ],
    ['guard', guarded > 0, `It made ${count(guarded, 'change')} to what judges it.`],
    ['rebuttal', rebuttals > 0, `${count(rebuttals, 'blocking finding')} ended with no fix.`],
    ['warnings', warnings > 0, `It merged with ${count(warnings, 'open warning')}.`],
  ]
  const found = reasons.filter(([, applies]) => applies)
  return { kinds: found.map(([kind]) => kind), reason: found.map(([, , text]) => text).join(' ') }
}

export function sayPush(push: {
  by: string
  forced: boolean
  sha: string
  branch: string
}): string {
  const { by, forced, sha, branch } = push
  return `${by} ${forced ? 'force-pushed' : 'pushed'} ${short(sha)} to ${branch} with no pull request.`
}

export function isTroubled({ health, frozen, problem }: BaseItem): boolean {
  return health === 'red' || frozen || !!problem
}

export function sayBase({ health, failing, frozen, problem }: BaseItem): string {
  const ofHealth = {
    green: 'Its CI passes.',
    red: `It is red: ${list(failing)} failed.`,
    unknown: 'Its CI has no result that Clearhead knows of.',
    untried: 'CI has finished nothing on it lately.',
    unwatched: 'Clearhead does not watch its CI.',
  }
  return [problem, frozen && 'It is frozen.', ofHealth[health]].filter(Boolean).join(' ')
}

export function nameOfItem({ repo, number }: Pick<LookItem, 'repo' | 'number'>): string {
  return number === null ? repo : `${repo}#${number}`
}

export function isEmpty({ needs_you, merged, look_at, abandoned, bases }: Digest): boolean {
  return [needs_you, merged, look_at, abandoned, bases.filter(isTroubled)].every(
    ({ length }) => length === 0,
  )
}

/** The whole digest in one line, problems first. */
export function headline(digest: Digest): string {
  if (isEmpty(digest)) return 'Nothing merged, and nothing needs you.'
  const { needs_you, merged, look_at, abandoned, bases, left_out } = digest
  const troubled = bases.filter(isTroubled).length
  const parts = [
    troubled > 0 && `${count(troubled, 'base')} in trouble`,
    needs_you.length > 0 && `${needs_you.length} waiting for you`,
    look_at.length > 0 && `${look_at.length} worth a look`,
    abandoned.length > 0 && `${abandoned.length} abandoned`,
    `${merged.length} merged`,
  ].filter((part) => part !== false)
  return `${left_out.length > 0 ? 'At least ' : ''}${list(parts)}.`
}

/** One line for each item, the most urgent first, for as many as fit in `max` characters. */
export function digestText(digest: Digest, max: number): string {
  const line = (
    label: string,
    item: Pick<LookItem, 'repo' | 'number' | 'title'>,
    why = '',
  ): string =>
    `${label}: ${nameOfItem(item)} "${excerpt(item.title, 60)}". ${excerpt(why, 110)}`.trimEnd()
  const lines = [
    ...digest.bases
      .filter(isTroubled)
      .map((base) => line('Base', { ...base, number: null, title: base.name }, sayBase(base))),
    ...digest.needs_you.map((item) => line('Needs you', item, item.reason)),
    ...digest.look_at.map((item) => line('Look at', item, item.reason)),
    ...digest.abandoned.map((item) => line('Abandoned', item, item.reason)),
    ...digest.merged.map((item) => line('Merged', item)),
  ]
  for (let shown = Math.min(lines.length, MAX_LINES); ; shown--) {
    const more = lines.length - shown
    const end =
      more > 0 ? [`${count(more, 'more line')} left out. The digest's page has them.`] : []
    const text = [headline(digest), ...lines.slice(0, shown), ...end].join('\n')
    if (text.length <= max || shown === 0) return text
  }
}

const MAX_LINES = 20
