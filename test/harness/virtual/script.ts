// The production code on the simulation's virtual clock, for scripts in which minutes must pass.
// There is one database for the process, so tests that use this must not run concurrently.
import { afterAll, beforeAll, expect, onTestFinished, vi } from 'vitest'
import type { Status } from '../../../src/clearance/decision.ts'
import { loadStatus } from '../../../src/db/packing/status.ts'
import { APP_ID, createWorld, type Pull } from '../../github/index.ts'
import type { RepoOptions } from '../../github/tester/world.ts'
import { Chaos } from '../../simulation/platform/chaos.ts'
import { Clock } from '../../simulation/platform/clock.ts'
import { Cloudflare } from '../../simulation/platform/cloudflare.ts'
import { emptyDatabase, query } from '../../simulation/platform/database.ts'
import * as web from '../../simulation/platform/web.ts'
import { Random } from '../../simulation/random.ts'
import type { Stage } from '../../simulation/stage.ts'

export const SECOND = 1000
export const MINUTE = 60 * SECOND

const STORED = {
  facts: 'length(key) + length(fact)',
  lookups: 'length(key) + length(value)',
  receipts: 'length(digest) + coalesce(length(body), 0)',
  packs: 'length(body) + length(inputs)',
  pulls: 'length(status)',
}

/** These tests make their own assertions, so the simulation's oracle is left out. */
const NO_ORACLE = {
  passBegan() {},
  passEnded() {},
  looksClear: () => false,
  sent: () => ({ arriving() {}, answered() {} }),
}

/** Call it once in a file. It gives what starts a fresh deployment with one repository. */
export function useVirtualTime() {
  // Node's own bodies are streams, which the virtual clock would not wait for.
  beforeAll(() => {
    for (const [name, standIn] of Object.entries(web)) vi.stubGlobal(name, standIn)
  })
  afterAll(() => void vi.unstubAllGlobals())
  return start
}

/** `latency` is the most milliseconds that one leg of a request to GitHub takes. */
async function start({ latency = 60, ...options }: RepoOptions & { latency?: number }) {
  emptyDatabase()
  const clock = new Clock()
  const deliver = async (request: Request) => {
    const payload = JSON.parse(await request.text())
    const event = request.headers.get('x-github-event') ?? ''
    clock.after(50, () => cloudflare.deliver(event, payload))
    return { status: 202 }
  }
  const world = createWorld({ now: clock.now, sleep: clock.sleep, deliver })
  const cloudflare = new Cloudflare({
    clock,
    world,
    random: new Random(1),
    chaos: new Chaos(),
    oracle: NO_ORACLE,
    history: { setup: { latency } },
    settings: { GITHUB_APP_ID: String(APP_ID), REVIEW_REQUEST_TOKEN: world.userToken('relay') },
    problems: world.problems,
    log() {},
    crashed: (error: unknown) => world.problems.push(`A handler threw: ${error}`) > 0,
  } as unknown as Stage)
  onTestFinished(() => expect([...new Set(world.problems)]).toEqual([]))

  const repo = await world.repo(options)
  const wait = (ms: number) => clock.run(ms)
  await wait(5 * SECOND)

  const status = ({ number }: Pull): Status =>
    query('select status from pulls where number = ? and status not null', [number]).map((row) =>
      loadStatus(row.status),
    )[0] ?? null

  /** Bytes in the named tables of D1, or in all that grow with a pull request. */
  function stored(...tables: (keyof typeof STORED)[]) {
    return Object.entries(STORED)
      .filter(([table]) => tables.length === 0 || tables.includes(table as keyof typeof STORED))
      .map(([table, size]) => query(`select total(${size}) as bytes from ${table}`)[0].bytes)
      .reduce((sum, bytes) => sum + bytes)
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

  async function expectMerged(pull: Pull, within = MINUTE) {
    await wait(within)
    const { problem, next } = status(pull)
    expect(pull.merges, `${problem ?? next}`).toMatchObject([{ sha: pull.sha }])
  }

  /** Expects that after a minute this gate fails, and that no merge was tried. */
  async function expectBlocked(pull: Pull, id: string, reason: RegExp) {
    await wait(MINUTE)
    expect(pull.mergeCalls).toEqual([])
    const { problem, gates } = status(pull)
    expect(problem).toBeNull()
    expect(gates.find((gate) => gate.id === id)).toMatchObject({
      status: 'fail',
      reason: expect.stringMatching(reason),
    })
  }

  const probes = { status, stored, requestsDuring, expectMerged, expectBlocked }
  return { world, repo, wait, repeat, open, ...probes }
}
