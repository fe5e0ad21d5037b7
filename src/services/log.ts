/** Every event that Clearhead logs, with its fields. Operators search by these names, so they stay. */
import type { State } from '../clearance/inputs/state.ts'

interface AboutPull {
  repo: number
  number: number
}

interface Problem {
  problem: string
}

export type LogEvent =
  | ({ event: 'decision'; head: string; state: State; next: string | null } & AboutPull)
  | ({ event: 'command'; by: string; command: string; accepted: boolean } & AboutPull)
  | ({ event: 'merged'; head: string; commit: string | null } & AboutPull)
  | ({ event: 'merge-unanswered' } & AboutPull & Problem)
  | ({ event: 'refused'; what: string } & AboutPull & Problem)
  | ({ event: 'write-refused'; what: string } & AboutPull & Problem)
  | ({ event: 'pass-failed'; failures: number; next: number | null } & AboutPull & Problem)
  | ({ event: 'job-failed'; job: string; installation?: number; repo?: number } & Problem)
  | ({ event: 'object-unreachable'; object: string } & Problem)
  | ({ event: 'base-failed'; repo: number; base: string } & Problem)
  | ({ event: 'branch-kept'; repo: number; branch: string } & Problem)
  | ({ event: 'fixer-called'; head: string; via: string } & AboutPull)
  | { event: 'notified'; id: string; what: string }
  | ({ event: 'not-notified'; id: string; what: string; retrying: boolean } & Problem)
  | { event: 'audit-issue'; repo: number; issue: number }
  | ({ event: 'request-failed'; method: string; path: string } & Problem)
  | ({ event: 'page-failed'; path: string } & Problem)
  | ({ event: 'follow-up-failed' } & Problem)
  | { event: 'token-not-revoked'; login: string }

export type Log = <Name extends LogEvent['event']>(
  event: Name,
  fields: Omit<Extract<LogEvent, { event: Name }>, 'event'>,
) => void

/** Each event is one line of JSON, so that users' text cannot forge another line. */
export const logToConsole: Log = (event, fields) =>
  console.log(JSON.stringify({ event, ...fields }))
