/**
 * How a status is stored. A merged pull request's never changes again and is kept for good, so it
 * is compressed. The few fields that SQL reads from merged pull requests stay beside it as JSON.
 */

import type { Status } from '../../clearance/decision.ts'
import { decodeStatus } from '../../receipts/decode.ts'
import { compressJson, expandJson } from './compress.ts'

export function storeStatus(status: Status): string {
  if (status.state !== 'merged') return JSON.stringify(status)
  const { state, title, author } = status
  const { heads, signals, other_apps, unrecognised } = status.evidence
  const evidence = {
    heads: heads.map(({ arrived_at }) => ({ arrived_at })),
    signals: signals.map(({ kind, by, at, head, status }) => ({ kind, by, at, head, status })),
    other_apps,
    unrecognised,
  }
  return JSON.stringify({ state, title, author, evidence, compressed: compressJson(status) })
}

export function loadStatus(stored: string): Status {
  const status: Status & { compressed?: string } = JSON.parse(stored)
  return decodeStatus(status.compressed ? expandJson(status.compressed) : status)
}
