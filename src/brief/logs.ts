/** Gives each failed Actions job the end of its failed step's log, as short plain text. */

import { logAddress, MAX_LOG_BYTES, readLogUntil, splitLogLine } from '../github/ci/job-log.ts'
import type { GitHub, RepoName } from '../github/client/client.ts'
import { GitHubError, isRefusal } from '../github/client/errors.ts'
import type { CheckText } from '../github/pull/texts.ts'
import { excerpt, plainLines } from '../text/quote.ts'
import { MAX_LOG } from './schema.ts'

export interface JobLog {
  step: string | null
  text: string | null
  /** Why there is no text. */
  note: string | null
}

const MAX_JOBS = 5
const MAX_LINES = 100
const MAX_LINE = 500
const MAX_REMEMBERED = 100

const NOTES = {
  expired: "GitHub no longer has this job's log.",
  'too-long': `The failure lies beyond the first ${MAX_LOG_BYTES / 2 ** 20} MB of the log, so Clearhead did not read it.`,
  failed: "Clearhead could not read this job's log.",
  forbidden: "GitHub does not show this job's log to this token. It needs read access to Actions.",
  unread: `A brief has the logs of only ${MAX_JOBS} jobs.`,
}

/** What this isolate has lately made of each job's log. A finished job's log does not change. */
const remembered = new WeakMap<GitHub['connection'], Map<number, JobLog>>()

/** By job id. `github` has the token of whoever reads the brief, so GitHub decides who sees a log. */
export async function readLogs(
  github: GitHub,
  name: RepoName,
  checks: CheckText[],
): Promise<Map<number, JobLog>> {
  const jobs = checks.flatMap(({ id, by, conclusion, step }) =>
    id !== null && by === 'github-actions[bot]' && conclusion !== 'skipped'
      ? { id, step, conclusion }
      : [],
  )
  // One failure in a matrix cancels the other jobs, whose logs say little.
  jobs.sort((a, b) => +(a.conclusion === 'cancelled') - +(b.conclusion === 'cancelled'))
  const entries = jobs.map(
    async ({ id, step }, index): Promise<[number, JobLog]> => [
      id,
      index < MAX_JOBS ? await readLog(github, name, id, step) : without('unread'),
    ],
  )
  return new Map(await Promise.all(entries))
}

function without(why: keyof typeof NOTES, step?: CheckText['step']): JobLog {
  return { step: step?.name ?? null, text: null, note: NOTES[why] }
}

async function readLog(
  github: GitHub,
  name: RepoName,
  job: number,
  step: CheckText['step'],
): Promise<JobLog> {
  let address: string | null
  try {
    address = await logAddress(github, name, job)
  } catch (error) {
    if (!(error instanceof GitHubError)) throw error
    if (isRefusal(error, 410)) return without('expired', step)
    return without(isRefusal(error, 403) ? 'forbidden' : 'failed')
  }
  if (!address) return without('failed')

  const logs = remembered.get(github.connection) ?? new Map<number, JobLog>()
  remembered.set(github.connection, logs)
  const known = logs.get(job)
  if (known) return known
  // A step's time has whole seconds.
  const until = step?.endedAt ? step.endedAt + 1000 : Infinity
  const part = await readLogUntil(github.connection, address, until)
  if ('problem' in part && part.problem !== 'too-long') return without(part.problem, step)
  const log =
    'text' in part
      ? { step: step?.name ?? null, text: endOfStep(part.text, until), note: null }
      : without('too-long', step)
  logs.set(job, log)
  for (const old of [...logs.keys()].slice(0, -MAX_REMEMBERED)) logs.delete(old)
  return log
}

/** The runner ends a failed step with an error line. Later steps and its own cleaning up follow that. */
function endOfStep(log: string, until: number): string {
  const all = log.split('\n').map(splitLogLine)
  const later = all.findIndex(({ at }) => at !== null && at >= until)
  const lines = all.slice(0, later < 0 ? all.length : later).map(({ text }) => text)
  const error = lines.findLastIndex((line) => line.startsWith('##[error]'))
  return lines
    .slice(0, error < 0 ? lines.length : error + 1)
    .filter((line) => line.trim() && !line.startsWith('##[endgroup]'))
    .slice(-MAX_LINES)
    .map(shownLine)
    .join('\n')
    .slice(-MAX_LOG)
}

/** A progress bar redraws its line after each carriage return, and only the last drawing shows. */
function shownLine(raw: string): string {
  const last = raw.trimEnd().split('\r').at(-1) ?? ''
  const line = plainLines(last.replace(/^##\[group\]/, ''))
  return line.length > MAX_LINE ? `${line.slice(0, MAX_LINE)}…` : line
}

/** The step's name, and as much of the log's end as fits in `characters`. */
export function logText({ step, text }: JobLog, characters: number): string | null {
  const heading = step === null ? '' : `Failed step: ${excerpt(step)}\n`
  const room = Math.min(characters, MAX_LOG) - heading.length
  const end = text && text.length > room ? `…${text.slice(text.length - room + 1)}` : (text ?? '')
  return plainLines(heading + end) || null
}
