import type { ObstacleName } from '../messages/obstacles.ts'
import type { Account } from './account.ts'

/** Something that holds a pull request until its source or an owner's `release` lifts it. */
export interface Obstacle {
  key: string
  at: number
  name: ObstacleName
  /** Of a hold: who gave it, and so may release it. */
  holder?: Account
}
