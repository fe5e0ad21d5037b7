/** Reads part of an Actions job's log. GitHub redirects to a signed address on a storage host. */

import type { Connection, GitHub, RepoName } from '../client/client.ts'

/** The storage host cannot be asked for the end of a file, so Clearhead reads up to this many bytes. */
export const MAX_LOG_BYTES = 32 * 1024 * 1024
const SLICE = 32 * 1024
const SLICES_KEPT = 4
const TIMEOUT = 10_000
const TIMESTAMP = /^\uFEFF?(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?Z) ?/

export type LogPart = { text: string } | { problem: 'expired' | 'too-long' | 'failed' }

/** The runner starts each line with the time. */
export function splitLogLine(line: string): { at: number | null; text: string } {
  const [stamp = '', time = ''] = TIMESTAMP.exec(line) ?? []
  return { at: Date.parse(time) || null, text: line.slice(stamp.length) }
}

/** GitHub gives the address only to a token that may read the log. */
export function logAddress(github: GitHub, name: RepoName, job: number): Promise<string | null> {
  return github.redirectOf('GET /repos/{owner}/{repo}/actions/jobs/{job}/logs', { ...name, job })
}

/** The text around the time `until`, or the log's end. The request carries no credentials. */
export async function readLogUntil(
  { fetch, apiUrl }: Connection,
  address: string,
  until: number,
): Promise<LogPart> {
  try {
    if (!['https:', new URL(apiUrl).protocol].includes(new URL(address).protocol))
      return { problem: 'failed' }
    const init = { redirect: 'manual', signal: AbortSignal.timeout(TIMEOUT) } as const
    const { ok, status, body } = await fetch(address, init)
    if (ok) return body ? await lastSlices(body, until) : { text: '' }
    await body?.cancel()
    return { problem: status === 404 || status === 410 ? 'expired' : 'failed' }
  } catch {
    // The error's text may hold the signed address.
    return { problem: 'failed' }
  }
}

async function lastSlices(body: ReadableStream<Uint8Array>, until: number): Promise<LogPart> {
  const kept: Uint8Array[] = []
  let [total, keptBytes] = [0, 0]
  for await (const slice of slicesOf(body)) {
    total += slice.length
    if (total > MAX_LOG_BYTES) return { problem: 'too-long' }
    kept.push(slice)
    keptBytes += slice.length
    while (keptBytes > SLICE * SLICES_KEPT) keptBytes -= kept.shift()?.length ?? 0
    if (endsAfter(slice, until)) break
  }
  const text = await new Blob(kept).text()
  // The first line that was kept may have lost its start.
  return { text: keptBytes < total ? text.slice(text.indexOf('\n', 0) + 1) || text : text }
}

async function* slicesOf(body: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  for await (const chunk of body) {
    for (let start = 0; start < chunk.length; start += SLICE)
      yield chunk.subarray(start, start + SLICE)
  }
}

function endsAfter(slice: Uint8Array, until: number): boolean {
  const lines = new TextDecoder().decode(slice.subarray(-500)).split('\n')
  return lines.some((line) => (splitLogLine(line).at ?? 0) >= until)
}
