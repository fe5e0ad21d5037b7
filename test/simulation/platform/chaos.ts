// What is due to go wrong, and what people are waiting to do at the worst moment.
import type { BaseMoment } from '../base/history.ts'
import type { Fault, Moment } from '../history.ts'

interface Ambush {
  moment: Moment | BaseMoment
  pull: number | undefined
  skip: number
  spring: () => number
}

export class Chaos {
  /** How many faults have struck, by kind. */
  readonly struck: Record<string, number> = {}
  #ambushes: Ambush[] = []
  #faults: Fault[] = []

  ambush(ambush: Ambush) {
    this.#ambushes.push(ambush)
  }

  arm(fault: Fault) {
    this.#faults.push({ ...fault })
  }

  stop() {
    this.#ambushes = []
    this.#faults = []
  }

  count(kind: string) {
    this.struck[kind] = (this.struck[kind] ?? 0) + 1
  }

  /** Springs whatever waits for this moment. Gives how long the caller is to stall there. */
  reach(moment: Ambush['moment'], pull: number | undefined) {
    let stall = 0
    for (const ambush of this.#ambushes) {
      if (ambush.moment !== moment || ambush.pull !== pull || ambush.skip-- > 0) continue
      this.#ambushes = this.#ambushes.filter((other) => other !== ambush)
      stall = Math.max(stall, ambush.spring())
    }
    return stall
  }

  /** How this call fails, if it does. */
  faultOf(target: Fault['target']) {
    const fault = this.#faults.find(
      (other) =>
        (other.target === target || (other.target === 'github' && target !== 'database')) &&
        other.times > 0 &&
        other.skip-- <= 0,
    )
    if (!fault) return undefined
    fault.times--
    this.count(`${target === 'database' ? 'D1' : 'GitHub'} failed ${fault.how}`)
    return fault.how
  }
}
