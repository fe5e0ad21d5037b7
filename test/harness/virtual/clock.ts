import { setImmediate as idle } from 'node:timers/promises'
import { START } from '../../simulation/platform/clock.ts'

/** Virtual time that jumps to the next timer whenever nothing else can run. */
export class SelfWindingClock {
  #now = START
  /** Latest first. */
  #timers: { at: number; fire: () => void }[] = []
  #realWork = new Set<Promise<unknown>>()
  #stopped = false

  constructor() {
    void this.#run()
  }

  readonly now = () => this.#now

  readonly sleep = (ms: number) => new Promise<void>((resolve) => this.after(ms, resolve))

  after(ms: number, fire: () => void) {
    const at = this.#now + Math.max(Math.ceil(ms), 0)
    const index = this.#timers.findLastIndex((timer) => timer.at > at)
    this.#timers.splice(index + 1, 0, { at, fire })
  }

  /** Keeps time still during work that takes real time, such as encryption. */
  pauseFor<T>(work: Promise<T>) {
    const done = work.catch(() => {}).then(() => this.#realWork.delete(done))
    this.#realWork.add(done)
    return work
  }

  stop() {
    this.#stopped = true
  }

  async #run() {
    for (await idle(); !this.#stopped; await idle()) {
      if (this.#realWork.size > 0) {
        await Promise.all(this.#realWork)
        continue
      }
      const next = this.#timers.pop()
      this.#now = next?.at ?? this.#now
      next?.fire()
    }
  }
}
