/** Tells others what happened on the base: a receipt for each landing, and notifications. */
import { sayMergesSinceGreen } from '../clearance/messages/gates/base.ts'
import type { Outbox } from '../coordinator/state/outbox.ts'
import { addReceipt } from '../db/receipt-writes.ts'
import { notificationOf } from '../notify/notification.ts'
import type { Services } from '../services/services.ts'
import { list } from '../text/words.ts'
import type { News } from './plan/state.ts'
import type { Home } from './store.ts'

/** Safe to repeat: a receipt and a notification each have a key. */
export async function tell(
  services: Services,
  outbox: Outbox,
  { address, origin }: Home,
  base: string,
  news: News,
): Promise<void> {
  const { db, now } = services
  const repo = `${address.owner}/${address.name}`
  if (news.kind === 'health') {
    const { red, key, names, merges } = news
    const text = red
      ? `${base} is red: ${list(names)} failed.${sayMergesSinceGreen(merges)} Only a fix lands until it is green.`
      : `${base} is green again.`
    const page =
      origin && `${origin.replace(/\/+$/, '')}/repos/${repo}/bases/${encodeURIComponent(base)}`
    const about = { repo, number: null, title: base, text, url: page ?? null }
    return outbox.add(
      notificationOf(`${address.id}:${base}:${key}`, {
        ...about,
        event: red ? 'base-red' : 'base-green',
      }),
    )
  }
  const { number, ...receipt } = news
  const key = { repoId: address.id, number }
  await addReceipt(db, key, now(), receipt, `landing:${number}`)
  const { batch, expected, found } = news
  if (expected === found) return
  const fact = { kind: 'other-tree', key: 'other-tree', at: now(), batch, expected, found } as const
  await services.pull(key).wake({ address, number, facts: [fact] })
}
