/** Defines an obstacle, such as a hold or a finding that was deleted without the right to do so. */
import type { ObstacleName } from '../messages/obstacles.ts'
import type { Account } from './account.ts'

/** An obstacle holds a pull request until its source (whoever raised it) or an owner lifts it. */
export interface Obstacle {
  key: string
  at: number
  name: ObstacleName
  /** Its source, who may release it on the page. A hold's source may also do so in a comment. */
  source?: Account
  /** It was raised and lifted under one login on the author's side, which an agent may be using. */
  selfLifted?: boolean
  /** Of a label: its name. Of a review round: the commit that was blocked. */
  label?: string
  sha?: string
  /** Of a finding or a judgement: the commit that it was raised on, and the file that a fix must change. */
  raisedOn?: string
  path?: string
  /** Of one that a push ends: it stands wherever the change is still as at one of these commits. */
  onlyAt?: string[]
  /** With `onlyAt`: the heads on which it had ended. */
  fixedIn?: string[]
}

/** An obstacle that stands on the pull request `from`, or stood there when it closed. It is stored. */
export interface Leftover extends Omit<Obstacle, 'selfLifted'> {
  kind: 'hold' | 'label' | 'changes' | 'finding' | 'round'
  source: Account
  from: number
  url: string
}

export interface Releases {
  /** The keys of the obstacles that were released. Only `isReleased` reads them. */
  released: ReadonlySet<string>
}

/** Whether a `release` command ended this obstacle. */
export function isReleased({ key }: Pick<Obstacle, 'key'>, { released }: Releases): boolean {
  return released.has(key)
}

/** Leaves out the obstacles that were released. */
export function unreleased<O extends Pick<Obstacle, 'key'>>(obstacles: O[], c: Releases): O[] {
  return obstacles.filter((obstacle) => !isReleased(obstacle, c))
}
