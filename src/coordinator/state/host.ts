/** The contract between the Durable Object class and the instance that it hosts. */
import type { Services } from '../../services/services.ts'
import type { Storage } from './memory.ts'

export interface Host {
  storage: Storage
  services: Services
  /** Keeps the object running until the work has finished. */
  background: (work: Promise<unknown>) => void
  /** Sets a timer, and gives what clears it. */
  after: (ms: number, fire: () => void) => () => void
}

export interface Instance {
  alarm(): Promise<void>
}
