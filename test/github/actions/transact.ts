// Every change of state is synchronous, and is followed by `flush`. That is what keeps the outbox
// from mixing the webhooks of tests that run at the same time.
import type { Delivery, Hub } from '../state/types.ts'
import { send } from '../webhooks.ts'
import { advanceQueues } from './queue.ts'

/** Lets GitHub react to a change, and takes the webhooks that it caused. */
export function flush(hub: Hub): Delivery[] {
  advanceQueues(hub)
  return hub.outbox.splice(0)
}

export function inBackground(hub: Hub, work: Promise<unknown>) {
  const tracked = work
    .catch((error) => hub.problems.push(`background work failed: ${error?.stack ?? error}`))
    .finally(() => hub.background.delete(tracked))
  hub.background.add(tracked)
}

/** Changes the state at once, and resolves when the webhooks have been answered. */
export async function transact<T>(hub: Hub, change: () => T, quiet = false): Promise<T> {
  try {
    return change()
  } finally {
    const deliveries = flush(hub)
    if (!quiet) await send(hub, deliveries)
  }
}

/** Something that GitHub does by itself, after a while. */
export function later(hub: Hub, ms: number, change: () => void) {
  inBackground(
    hub,
    hub.host.sleep(ms).then(() => transact(hub, change)),
  )
}
