import type { GateContext } from '../context.ts'
import { factsOf } from '../inputs/facts.ts'
import { commandKey } from '../inputs/snapshot.ts'
import { OUTSIDERS_GET } from '../trust/outsiders.ts'
import { OWNERS_COMMANDS, type PendingCommand, stopsMerge } from './table.ts'

/** The commands that have not been answered yet, oldest first. */
export function pendingCommands({ records, ledger, trust }: GateContext): PendingCommand[] {
  const refusals = factsOf(ledger.facts, 'command').filter(({ accepted }) => !accepted).length
  const comments = [...records.values()].flatMap(
    ({ post, live, versions, priorCount }): PendingCommand[] => {
      // A command that can only stop a merge counts even if its comment was edited or deleted since.
      // Any other command counts only while its comment exists and has never been edited.
      const original = versions.slice(priorCount).find(({ edited }) => !edited)
      // A text with no known writer has no owner's authority.
      const possible = versions
        .slice(0, priorCount)
        .filter(({ command }) => !OWNERS_COMMANDS.some((name) => name === command?.name))
      const hold = (original ? [original] : possible).find(({ command }) => stopsMerge(command))
      const source = hold ?? (live && !post.edited ? post : null)
      // A review bot may quote a command. It gives one only to hold work that it wrote.
      const quoted =
        trust.bot(post.author) && !(hold?.command?.name === 'hold' && trust.wrote(post.author))
      if (!source?.command || trust.isUs(post.author) || quoted) return []
      const { at, author, command } = source
      if (refusals >= OUTSIDERS_GET.refusals && trust.isOutsider(author)) return []
      return [{ key: commandKey(source), at, by: author, via: 'comment', command }]
    },
  )
  const buttons = factsOf(ledger.facts, 'button').map(
    ({ key, at, by, command, sha, marks }): PendingCommand => ({
      key: `command:${key}`,
      at,
      by,
      via: 'page',
      command,
      shown: sha,
      marks,
    }),
  )
  const answered = new Set(ledger.facts.map((fact) => fact.key))
  return [...comments, ...buttons]
    .filter((pending) => !answered.has(pending.key))
    .sort((a, b) => a.at - b.at || a.key.localeCompare(b.key, 'en', { numeric: true }))
}
