/** The Node side of `probe.js`. */
import { randomUUID } from 'node:crypto'
import { readFileSync } from 'node:fs'

/** `npm start` serves this Worker too, so a web page must not be able to guess the path. */
export const PROBE_PATH = `/probe-${randomUUID()}`

export type Probe = (action: string, input: unknown) => Promise<unknown>

/** The module that wraps `inner`, which is the name of the Worker's main module. */
export const probeSource = (inner: string) =>
  readFileSync(new URL('probe.js', import.meta.url), 'utf8')
    .replaceAll('inner.js', inner)
    .replace('PROBE_PATH', PROBE_PATH)

function encode(value: unknown) {
  if (value === undefined) throw new Error('D1_TYPE_ERROR: undefined cannot be bound')
  if (!(value instanceof Uint8Array || value instanceof ArrayBuffer)) return value
  return { base64: Buffer.from(new Uint8Array(value)).toString('base64') }
}

/**
 * The Worker's D1, at one request for each query or batch. Miniflare's own proxy blocks this process,
 * and so the simulated GitHub, for a round trip on each `prepare` and each `bind`.
 */
export function databaseOver(probe: Probe) {
  const statement = (sql: string, values: unknown[] = []) => ({
    sql,
    values,
    bind: (...bound: unknown[]) => statement(sql, bound.map(encode)),
    run: () => probe('all', { sql, values }),
    all: () => probe('all', { sql, values }),
    raw: () => probe('raw', { sql, values }),
  })
  return {
    prepare: statement,
    batch: (statements: unknown[]) => probe('batch', statements),
  } as unknown as D1Database
}
