import { InvalidArgumentError } from 'commander'
import type { Anchor } from '../../receipts/chain.ts'

const UNIT_SECONDS: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600 }
const WEEK = 7 * 24 * 3600

/** A duration such as `90`, `90s`, `30m` or `2h`, in seconds. */
export function duration(written: string): number {
  const [, amount, unit = ''] = /^(\d+)([smh]?)$/.exec(written) ?? []
  const seconds = Number(amount) * (UNIT_SECONDS[unit] ?? 1)
  if (seconds >= 1 && seconds <= WEEK) return seconds
  throw new InvalidArgumentError('Give a duration from 1s to 168h, such as 90s, 30m or 2h.')
}

/** The server checks the format, and would answer a date in the future with an empty report. */
export function pastDate(written: string): string {
  if (!(Date.parse(written) > Date.now())) return written
  throw new InvalidArgumentError('That is in the future. A date without a time is midnight in UTC.')
}

export function anchor(written: string): Anchor {
  const [, seq, hash] = /^(\d+):([0-9a-f]{64})$/.exec(written) ?? []
  if (hash) return { seq: Number(seq), hash }
  throw new InvalidArgumentError('Give the anchor that an earlier "receipts verify" printed.')
}

/** One hour's quota of a person's token is enough to read this many pull requests. */
export const MAX_PULLS = 2000

export function pullCount(written: string): number {
  if (/^\d+$/.test(written) && Number(written) >= 1 && Number(written) <= MAX_PULLS)
    return Number(written)
  throw new InvalidArgumentError(`Give a whole number from 1 to ${MAX_PULLS}.`)
}
