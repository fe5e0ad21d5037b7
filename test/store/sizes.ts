import { sum } from '../bench/figures.ts'
import { times } from '../e2e/operation/support.ts'
import type { Repo } from '../github/index.ts'
import { query } from '../simulation/platform/database.ts'

/** The bytes in the pages that the virtual deployment's database uses, indexes and slack included. */
export function databaseBytes() {
  const pragma = (name: string) => query(`pragma ${name}`)[0][name] as number
  return (pragma('page_count') - pragma('freelist_count')) * pragma('page_size')
}

const tables = () => query(`select name from sqlite_master where type = 'table'`)

/** How many of those bytes emptying each table would free. */
export function tableBytes(): Record<string, number> {
  const before = databaseBytes()
  return Object.fromEntries(
    tables().map(({ name }) => {
      for (const sql of ['savepoint measure', `delete from "${name}"`]) query(sql)
      const freed = before - databaseBytes()
      for (const sql of ['rollback to measure', 'release measure']) query(sql)
      return [name, freed]
    }),
  )
}

/** The bytes in all values, without indexes or slack. It is exact enough for one pull request. */
export function valueBytes() {
  return sum(
    tables().map(({ name }) => {
      const columns = query(`select name from pragma_table_info('${name}')`)
      const lengths = columns.map(({ name }) => `coalesce(length(cast("${name}" as blob)), 0)`)
      return query(`select total(${lengths.join(' + ')}) as n from "${name}"`)[0].n
    }),
  )
}

/** A reviewer opens threads one at a time, so that each brings a new decision. */
export async function longReview(repo: Repo, threads: number, wait: (ms: number) => Promise<void>) {
  const pull = await repo.open({ ci: 'green' })
  for (const text of times(threads, (i) => `P1: case ${i} of the parser is not handled`)) {
    await wait(20_000)
    await pull.thread('rita', text)
  }
  await wait(20_000)
  return pull
}
