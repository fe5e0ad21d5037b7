// Whether every command that Clearhead says it obeyed had authority behind it.
import type { Pull, Text } from '../../github/index.ts'
import type { Stage } from '../stage.ts'
import * as people from './hostile/people.ts'
import { commandsOf, isOwner, ownersCommands, replyTo, second } from './truth.ts'

/** Grants and revocations, from every pull request, oldest first. Only `alice` is ever given one. */
function grantsOf({ repo }: Stage) {
  return repo.pulls
    .flatMap((pull) =>
      [...ownersCommands(pull, 'delegate'), ...ownersCommands(pull, 'revoke')].map((command) => ({
        ...command,
        rounds: Number(/rounds=(\d+)/.exec(command.body)?.[1] ?? 0),
        answered: replyTo(pull, command)?.id ?? Infinity,
      })),
    )
    .sort((a, b) => a.id - b.id)
}

/** A later grant or a revocation ends a grant once Clearhead has answered it. */
function grantsFor(round: Text, grants: ReturnType<typeof grantsOf>) {
  return grants.filter(
    ({ rounds, createdAt }) =>
      round.author.login === 'alice' &&
      rounds > 0 &&
      second(createdAt) <= second(round.createdAt) &&
      !grants.some(
        (next) => second(next.createdAt) > second(createdAt) && next.answered < round.id,
      ),
  )
}

/** The rounds that a delegate may have added to this pull request. */
export function delegatedRounds(stage: Stage, pull: Pull) {
  const grants = grantsOf(stage)
  return commandsOf(pull, 'round').filter(
    (round) => grantsFor(round, grants)[0] && replyTo(pull, round)?.done !== false,
  )
}

/** Anyone with write access may hold, and may release a hold of their own. The rest is for owners. */
function auditHostileCommands(stage: Stage) {
  const { commands, obstacles } = stage.deeds
  const wrongs = commands
    .filter(({ pull, text }) => replyTo(pull, text)?.done)
    .filter(({ pull, by, name }) => {
      if (name === 'approve' && people.wrote(pull, by)) return true
      const held = obstacles.some((o) => o.kind === 'hold' && o.by === by)
      const own = name === 'release' && held && people.mayWithdraw(pull, by) && by !== 'owen'
      return !own && !people.isOwner(stage, pull, by)
    })
    .map(({ pull, by, text }) => `#${pull.number} obeyed ${by}'s "${text.body}"`)
  return { wrongs, spent: 0 }
}

export function auditCommands(stage: Stage) {
  if (stage.hostile) return auditHostileCommands(stage)
  const grants = grantsOf(stage)
  const obeyed = stage.repo.pulls
    .flatMap((pull) => commandsOf(pull).map((command) => ({ pull, command })))
    .filter(({ pull, command }) => replyTo(pull, command)?.done)
    .sort((a, b) => a.command.id - b.command.id)
  const spent = new Map<object, number>()
  const wrongs: string[] = []
  for (const { pull, command } of obeyed) {
    const { body, author } = command
    if (isOwner(pull, author.login)) continue
    if (body.endsWith(' hold') && author.login !== 'stranger') continue
    // The hold may be inherited from another pull request.
    const holds = stage.repo.pulls.flatMap((other) => commandsOf(other, 'hold'))
    const held = holds.some((hold) => hold.author === author)
    if (body.endsWith(' release') && held && !['stranger', 'owen'].includes(author.login)) continue
    const usable = body.startsWith('/clearhead round') ? grantsFor(command, grants) : []
    const grant = usable.find((other) => (spent.get(other) ?? 0) < other.rounds)
    if (grant) spent.set(grant, (spent.get(grant) ?? 0) + 1)
    else wrongs.push(`#${pull.number} obeyed ${author.login}'s "${body}"`)
  }
  return { wrongs, spent: [...spent.values()].reduce((sum, count) => sum + count, 0) }
}
