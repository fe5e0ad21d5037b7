// Whether a pull request was passed over despite its priority label.
import type { Pull } from '../../../github/index.ts'
import { PRIORITY } from '../../base/history.ts'
import type { BaseStage } from '../../base/stage.ts'
import { isOverridden } from './clearance.ts'
import { placeIn } from './landing.ts'
import { reasonToWait } from './liveness.ts'

/** How long after a read a pull request must be in line, its time to settle included. */
const TO_JOIN = 15_000

export class Priorities {
  #stage: BaseStage
  /** Since when every read has shown that only a freeze could hold it. */
  #readySince = new Map<Pull, number>()

  constructor(stage: BaseStage) {
    this.#stage = stage
  }

  looked(pull: Pull) {
    if (!pull.labels.includes(PRIORITY)) return
    if (!this.#isReady(pull)) this.#readySince.delete(pull)
    else if (!this.#readySince.has(pull)) this.#readySince.set(pull, this.#stage.clock.now())
  }

  /** The urgent pull request that `first` leaves behind, as it heads a batch or lands without one. */
  passedOverBy(first: Pull) {
    const { clock, cloudflare, oracle, webhooks, history } = this.#stage
    const { rules, quirks } = history.setup
    if (first.labels.includes(PRIORITY) || isOverridden(first)) return
    const lags = quirks.unknownMs || quirks.lazyMergeability || quirks.checkLagMs
    if (webhooks.disturbed || rules.closed || lags) return
    // A turn to update a branch is not taken back for one who asks later.
    if (rules.strict) return
    // One that has had its turn may have been sent to the back.
    const tried = (pull: Pull) => oracle.batches.all.some((batch) => placeIn(batch, pull) >= 0)
    for (const [pull, since] of this.#readySince) {
      const from = Math.max(since, cloudflare.rangLateAt.get(pull.number) ?? 0)
      const waited = clock.now() > from + TO_JOIN && !pull.heads[1]
      if (waited && !tried(pull) && this.#isReady(pull)) return pull
    }
  }

  #isReady(pull: Pull) {
    return !reasonToWait(this.#stage, pull, { despiteFreeze: true })
  }
}
