/** Checks GitHub's own log of the webhooks that it sent, which shows what the Worker answered. */
import type { GitHub } from '../github/client/client.ts'
import type { Schema } from '../github/client/schema.ts'
import { error, type Problem } from './setup.ts'

/** This many failures in a row are more than a passing outage. */
const STREAK = 3

/** The HTTP statuses of the latest deliveries for this installation or the whole App, newest first. */
export async function readDeliveries(asApp: GitHub, installationId: number): Promise<number[]> {
  const latest = await asApp.rest<Schema<'hook-delivery-item'>[]>('GET /app/hook/deliveries', {
    per_page: 30,
  })
  return latest
    .filter(({ installation_id: id }) => id === null || id === installationId)
    .map(({ status_code }) => status_code)
}

export function* deliveryProblems(statuses: number[]): Generator<Problem> {
  const failed = statuses.slice(0, STREAK).filter((status) => status < 200 || status >= 300)
  if (statuses[0] === 401) {
    yield error(
      'webhook-secret',
      "The Worker refused GitHub's latest webhook, because its signature did not match.",
      "Give the App's webhook secret and the Worker's GITHUB_WEBHOOK_SECRET the same value. This problem clears with the next delivery.",
    )
  } else if (failed.length === STREAK) {
    yield error(
      'webhook',
      `GitHub's latest ${STREAK} webhooks failed, the last one with ${failed[0] ? `status ${failed[0]}` : 'no answer'}.`,
      "Check that the App's webhook URL is the Worker's address followed by /webhook, and that /health is ok.",
    )
  }
}
