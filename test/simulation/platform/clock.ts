export const START = Date.UTC(2026, 0, 6, 9)

/** Asked for from a microtask, the next tick comes only once no microtask is left. */
const idle = () => new Promise((resolve) => process.nextTick(resolve))

/** Virtual time. One timer fires at a time, and all that it sets off runs before the next. */
export class Clock {
  #now = START
  /** Latest first. */
  #timers: { at: number; fire: () => void }[] = []

  readonly now = () => this.#now

  readonly sleep = (ms: number) => new Promise<void>((resolve) => this.after(ms, resolve))

  after(ms: number, fire: () => void) {
    const at = this.#now + Math.max(Math.ceil(ms), 0)
    const index = this.#timers.findLastIndex((timer) => timer.at > at)
    this.#timers.splice(index + 1, 0, { at, fire })
  }

  async run(ms: number) {
    const end = this.#now + ms
    await Promise.resolve()
    await idle()
    for (let next = this.#timers.at(-1); next && next.at <= end; next = this.#timers.at(-1)) {
      this.#timers.pop()
      this.#now = next.at
      next.fire()
      await idle()
    }
    this.#now = end
  }
}
