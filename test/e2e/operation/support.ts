import type { Pull, Repo } from '../../github/index.ts'
import type { BaseWorker } from '../../harness/base-worker.ts'
import { allReceipts } from '../../harness/check-receipts.ts'
import { eventually, type Status, time, type WatchedPull } from '../../harness/pull.ts'

/** A policy that merges as soon as every gate passes. */
export const merging = (merge: object = {}, rest: object = {}) => ({
  mode: 'merge',
  merge: { settle_seconds: 0, ...merge },
  ...rest,
})

export const times = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index))

export const gateOf = (status: Status | undefined, id: string) =>
  status?.gates.find((gate) => gate.id === id)

/** A goal for `until`. */
export const gateIs = (id: string, wanted: string) => (status: Status) =>
  gateOf(status, id)?.status === wanted

export const saying = (words: RegExp) => (status: Status) => words.test(JSON.stringify(status))

/** Waits until the Worker has left this repository alone for a while. */
export function idle(repo: Pick<Repo, 'requests'>, ms = 1500) {
  const since = time.now()
  return eventually(() =>
    [{ end: since }, ...repo.requests].every(({ end = Infinity }) => time.now() - end > ms),
  )
}

/** Green and approved. Only a label holds it, and the Worker has no reason to look again. */
export async function held(repo: Repo<WatchedPull>, options: Parameters<Repo['open']>[0] = {}) {
  const pull = await repo.open({ ci: 'green', label: 'do-not-merge', ...options })
  await pull.approve('rita')
  await pull.until((status) => gateIs('approval', 'pass')(status) && gateIs('ci', 'pass')(status))
  return pull
}

export async function receiptsOf(worker: BaseWorker, { repo, number }: WatchedPull, kind: string) {
  const lines = await allReceipts(worker.db, repo.id)
  return lines.flatMap((line) => (line.number === number && line.kind === kind ? line.receipt : []))
}

/** Copies one repository's records. Returns what puts them back, as a restore of D1 would. */
export async function backUp({ db }: BaseWorker, repoId: number) {
  const statements: D1PreparedStatement[] = []
  const ours = `where repo_id = ${repoId}`
  for (const table of ['packs', 'pulls', 'facts', 'lookups', 'receipts']) {
    const mine = `from ${table} ${table === 'packs' ? `where id in (select pack from receipts ${ours})` : ours}`
    statements.push(db.prepare(`delete ${mine}`))
    const { results } = await db.prepare(`select * ${mine}`).all()
    for (const values of results.map(Object.values)) {
      const insert = `insert into ${table} values (${values.map(() => '?')})`
      statements.push(db.prepare(insert).bind(...values))
    }
  }
  return () => db.batch(statements)
}

/** Does something `count` times at once, and sends no webhook for any of it. */
export const flood = (pull: Pull, count: number, act: (index: number) => unknown) =>
  pull.quietly(() => Promise.all(times(count, act)))
