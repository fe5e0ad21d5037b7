/** The contract between the Durable Object class and the instance that it hosts. */

import type { Services } from './services.ts'

/** The part of a Durable Object's storage that Clearhead uses. */
export interface Storage {
  get<T>(key: string): Promise<T | undefined>
  put(key: string, value: unknown): Promise<void>
  delete(key: string): Promise<unknown>
  deleteAll(): Promise<void>
  list<T>(options: { prefix: string; limit?: number }): Promise<Map<string, T>>
  getAlarm(): Promise<number | null>
  setAlarm(at: number): Promise<void>
}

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

/** An alarm may be a minute late. One that is later still must not stand in for a new one. */
const ALARM_LOST = 60_000

/** Sets the alarm for `at`, unless an earlier one stands. One that is over `lostAfter` late does not. */
export async function ringBy(
  { storage, services }: Host,
  at: number,
  lostAfter = ALARM_LOST,
): Promise<void> {
  const alarm = await storage.getAlarm()
  const stands = alarm !== null && alarm <= at && alarm >= services.now() - lostAfter
  if (!stands) await storage.setAlarm(at)
}

/** workerd never fires an alarm that is set for the running one's millisecond. */
export function alarmTime(due: number, now: number): number {
  return Math.ceil(Math.max(due, now + 1))
}
