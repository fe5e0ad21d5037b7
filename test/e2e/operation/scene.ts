/** One repository with the cron running, for stories in which minutes pass and the cost is counted. */
import { expect } from 'vitest'
import type { RepoOptions } from '../../github/tester/world.ts'
import type { WatchedPull } from '../../harness/pull.ts'
import { useVirtualClearhead } from '../../harness/virtual/index.ts'

export const SECOND = 1000
export const MINUTE = 60 * SECOND

const QUERY_MS = 30
const RELAY_TOKEN = 'ghu_relay'

const STORED = {
  facts: 'length(key) + length(fact)',
  lookups: 'length(key) + length(value)',
  receipts: 'length(digest) + coalesce(length(body), 0)',
  packs: 'length(body) + length(inputs)',
  pulls: 'length(status)',
}

/** Call it once in a file. It gives what creates a test's repository. */
export function useScene() {
  const stage = useVirtualClearhead({ bindings: { REVIEW_REQUEST_TOKEN: RELAY_TOKEN } })
  const { world, worker, wait } = stage

  /** `latency` is the milliseconds that a request to GitHub takes, there and back. */
  return async function start({ latency = 70, ...options }: RepoOptions & { latency?: number }) {
    world.userToken('relay', RELAY_TOKEN)
    world.faults.latencyMs = latency
    worker.slowDatabase(QUERY_MS)
    worker.scheduleCron()
    const repo = await world.repo(options)
    await wait(5 * SECOND)

    /** Bytes in the named tables of D1, or in all that grow with a pull request. */
    async function stored(...tables: string[]) {
      const sizes = (tables.length > 0 ? tables : Object.keys(STORED)).map(
        (table) => `(select total(${STORED[table]}) from ${table})`,
      )
      return (await worker.query(`select ${sizes.join(' + ')} as bytes`))[0].bytes as number
    }

    /** How many requests about the repository Clearhead makes meanwhile. */
    async function requestsDuring(script: () => Promise<unknown>) {
      const before = repo.requests.length
      await script()
      return repo.requests.length - before
    }

    /** Does something `count` times, and lets `ms` pass after each. */
    async function repeat(count: number, ms: number, act: (index: number) => unknown) {
      for (let index = 0; index < count; index++) {
        await act(index)
        await wait(ms)
      }
    }

    /** Opens a pull request with green CI, and lets Clearhead see it. */
    async function open(fields: Parameters<typeof repo.open>[0] = {}) {
      const pull = await repo.open({ ci: 'green', ...fields })
      await wait(5 * SECOND)
      return pull
    }

    async function expectMerged(pull: WatchedPull, within = MINUTE) {
      await wait(within)
      const { problem, next } = await pull.stored()
      expect(pull.merges, `${problem ?? next}`).toMatchObject([{ sha: pull.sha }])
    }

    /** Expects that after a minute this gate fails, and that no merge was tried. */
    async function expectBlocked(pull: WatchedPull, id: string, reason: RegExp) {
      await wait(MINUTE)
      expect(pull.mergeCalls).toEqual([])
      const { problem, gates } = await pull.stored()
      expect(problem).toBeNull()
      expect(gates.find((gate) => gate.id === id)).toMatchObject({
        status: 'fail',
        reason: expect.stringMatching(reason),
      })
    }

    return { world, repo, wait, repeat, open, stored, requestsDuring, expectMerged, expectBlocked }
  }
}
