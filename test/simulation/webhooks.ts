// Carries GitHub's webhooks to the Worker. Each travels by itself, so they overtake each other.
import type { Delivery } from '../github/index.ts'
import type { Stage } from './stage.ts'

export interface Weather {
  /** A failed delivery can be asked for again. A lost one leaves no trace. */
  fate: 'lose' | 'fail' | 'double' | 'delay'
  share: number
  until: number
}

export class Webhooks {
  weather?: Weather
  /** Whether any was lost, failed or held up. */
  disturbed = false
  /** When a webhook about each comment was first acknowledged. */
  readonly heard = new Map<number, number>()
  /** When each webhook was first acknowledged, by its id. */
  readonly acknowledged = new Map<string, number>()
  #stage: Stage

  constructor(stage: Stage) {
    this.#stage = stage
  }

  send(delivery: Delivery, payload: { comment?: { id: number } }) {
    const { clock, random, chaos, cloudflare } = this.#stage
    const { weather } = this
    const fate =
      weather && clock.now() < weather.until && random.chance(weather.share) && weather.fate
    if (fate) chaos.count(`webhook: ${fate}`)
    if (fate && fate !== 'double') this.disturbed = true
    if (fate === 'fail') delivery.status = 0
    if (fate === 'fail' || fate === 'lose') return

    const travel = (most: number) =>
      clock.after(random.between(20, most), async () => {
        const stored = await cloudflare.deliver(delivery.event, payload)
        if (!stored) this.disturbed = true
        const id = payload.comment?.id
        if (stored && id && !this.heard.has(id)) this.heard.set(id, clock.now())
        if (stored && !this.acknowledged.has(delivery.guid)) {
          this.acknowledged.set(delivery.guid, clock.now())
        }
        delivery.status = stored ? 202 : (delivery.status ?? 500)
        this.#stage.log('webhook', { event: delivery.event, action: delivery.action, stored })
      })
    travel(fate === 'delay' ? 90_000 : 700)
    if (fate === 'double') travel(30_000)
  }
}
