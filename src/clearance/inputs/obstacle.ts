/** Defines an obstacle, such as a hold or a finding that was deleted without the right to do so. */
import type { ObstacleName } from '../messages/obstacles.ts'
import type { Account } from './account.ts'

/** An obstacle holds a pull request until its source (whoever raised it) or an owner lifts it. */
export interface Obstacle {
  key: string
  at: number
  name: ObstacleName
  /** Of a hold: who gave it, and so may release it. */
  holder?: Account
}
