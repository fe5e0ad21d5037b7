// A change writes its payloads to the outbox as it happens, so a late delivery tells of the past.
import { createHmac } from 'node:crypto'
import { WEBHOOK_SECRET } from './credentials.ts'
import { installationJson, userJson } from './shapes/accounts.ts'
import { repoJson } from './shapes/repos.ts'
import { APP_ID, nextId } from './state/hub.ts'
import type { Account, Delivery, Hub, Installation, RepoState } from './state/types.ts'

type Payload = { action?: string } & Record<string, unknown>

/** Odd and far above 2^53, so that `JSON.parse` always corrupts it. */
const deliveryId = (hub: Hub) => 3_800_000_000_000_000_001n + BigInt(nextId(hub)) * 2n

export function post(
  hub: Hub,
  event: string,
  payload: Payload,
  about: Pick<Delivery, 'installation' | 'repo'> = {},
) {
  const action = payload.action ?? null
  hub.host.inspect?.({ event, action, body: payload })
  hub.outbox.push({
    id: deliveryId(hub),
    guid: `00000000-0000-4000-8000-${String(nextId(hub)).padStart(12, '0')}`,
    event,
    action,
    body: JSON.stringify(payload),
    at: hub.host.now(),
    redelivery: false,
    ...about,
  })
}

export function emit(hub: Hub, repo: RepoState, event: string, by: Account, payload: Payload) {
  const { installation } = repo
  if (!installation || installation.removed || installation.suspendedAt || repo.deselected) return
  const envelope = {
    repository: repoJson(repo),
    sender: userJson(by),
    installation: { id: installation.id, node_id: `MDI_${installation.id}` },
  }
  post(hub, event, { ...envelope, ...payload }, { installation, repo })
}

export function emitInstallation(
  hub: Hub,
  installation: Installation,
  event: string,
  payload: Payload,
) {
  const envelope = {
    installation: installationJson(installation),
    sender: userJson(installation.account),
  }
  post(hub, event, { ...envelope, ...payload }, { installation })
}

export function signedRequest({ event, guid, body }: Pick<Delivery, 'event' | 'guid' | 'body'>) {
  const signature = createHmac('sha256', WEBHOOK_SECRET).update(body).digest('hex')
  return new Request('http://localhost/webhook', {
    method: 'POST',
    body,
    headers: {
      'content-type': 'application/json',
      'user-agent': 'GitHub-Hookshot/simulated',
      'x-github-event': event,
      'x-github-delivery': guid,
      'x-github-hook-installation-target-id': String(APP_ID),
      'x-github-hook-installation-target-type': 'integration',
      'x-hub-signature-256': `sha256=${signature}`,
    },
  })
}

/** Delivers whatever the faults say. A receiver that throws is a failed delivery. */
export async function attempt(hub: Hub, delivery: Delivery) {
  try {
    delivery.status = (await hub.host.deliver(signedRequest(delivery))).status
  } catch {
    delivery.status = 0
  }
  return delivery.status
}

export async function send(hub: Hub, deliveries: Delivery[]) {
  hub.deliveries.push(...deliveries)
  // Fates are fixed at once, so that a switch flipped during one delivery spares its siblings.
  const due = deliveries.flatMap((delivery) => {
    const faults = delivery.installation?.faults ?? hub.faults
    const fate = typeof faults.webhooks === 'function' ? faults.webhooks(delivery) : faults.webhooks
    if (fate === 'drop') delivery.status = 0
    if (fate === 'hold') faults.held.push(delivery)
    return { deliver: [delivery], double: [delivery, delivery], drop: [], hold: [] }[fate]
  })
  for (const delivery of due) await attempt(hub, delivery)
}

export function redeliver(hub: Hub, delivery: Delivery) {
  const again = { id: deliveryId(hub), at: hub.host.now(), redelivery: true, status: undefined }
  hub.outbox.push({ ...delivery, ...again })
}
