// Freezes, as the comments, the calls of the API and Clearhead's answers to them tell it.
import { OWNER } from '../../base/history.ts'
import type { BaseStage } from '../../base/stage.ts'
import { replyTo, second } from '../truth.ts'
import { commandsNamed } from './clearance.ts'

function commands({ repo }: BaseStage, name: string) {
  return repo.pulls.flatMap((pull) =>
    commandsNamed(pull, name)
      .filter(({ author }) => !author.login.startsWith('stranger'))
      .map((text) => ({
        by: text.author.login,
        at: second(text.createdAt),
        id: text.id,
        pull,
        reply: replyTo(pull, text),
      })),
  )
}

/** A freeze that Clearhead has acknowledged, and that nobody with the right has asked to lift. */
export function isFrozen(stage: BaseStage) {
  const lifts = commands(stage, 'unfreeze')
  const stands = (by: string, at: number) =>
    !lifts.some((lift) => lift.at >= at && [by, OWNER].includes(lift.by))
  return (
    commands(stage, 'freeze').some(({ by, at, reply }) => reply?.done && stands(by, at)) ||
    unexpired(stage).some(
      ({ key, askedAt, confirmed, lift }) => confirmed && !lift && stands(key, second(askedAt)),
    )
  )
}

const unexpired = ({ deploys, clock }: BaseStage) =>
  deploys.filter(({ expiresAt }) => clock.now() < (expiresAt ?? Infinity))

/** The pipeline's freezes end with no help from a person. */
export const isDeploying = (stage: BaseStage) =>
  unexpired(stage).some(({ lift }) => lift !== 'done')

/** A writer has asked for a freeze, and no owner has asked to lift it since Clearhead answered. */
export function mayBeFrozen(stage: BaseStage) {
  const lifts = commands(stage, 'unfreeze').filter(
    // A pull request that is closed before a pass may never answer.
    ({ by, reply, pull }) => by === OWNER && (reply || stage.open.includes(pull)),
  )
  return commands(stage, 'freeze').some(
    ({ id, at, reply }) => !lifts.some((lift) => lift.at > at && lift.id > (reply?.id ?? id)),
  )
}
