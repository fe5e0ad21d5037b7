/**
 * Wrangler 4.86 refuses every remote `d1` command on a database that wrangler.toml names without an
 * id, and it writes no id into TOML. So the id is looked up by name, and given in a temporary copy.
 */
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { jsonIn, type Wrangler } from './wrangler.ts'

const NAME = /^\s*database_name\s*=\s*["']([^"']+)["'].*$/m

export function readConfig(folder: string): string {
  const path = join(folder, 'wrangler.toml')
  if (existsSync(path)) return readFileSync(path, 'utf8')
  throw new Error('There is no wrangler.toml here. Run this in the folder that you deploy from.')
}

function databaseName(config: string): string {
  const name = NAME.exec(config)?.[1]
  if (!name) throw new Error('wrangler.toml has no database_name.')
  return name
}

export function findDatabase(name: string, wrangler: Wrangler): string | undefined {
  const output = wrangler(['d1', 'list', '--json'])
  const all = jsonIn<{ name: string; uuid: string }[]>(output)
  if (!all) throw new Error(`"wrangler d1 list --json" did not print a list:\n${output}`)
  return all.find((database) => database.name === name)?.uuid
}

/** Gives `use` the arguments that make Wrangler read the copy. `idOf` is asked if there is no id yet. */
export function withDatabaseId<T>(
  folder: string,
  idOf: (name: string) => string,
  use: (configArgs: string[]) => T,
): T {
  const config = readConfig(folder)
  // The Deploy button creates the database, and writes its id.
  const complete = /^\s*database_id\s*=/m.test(config)
    ? config
    : config.replace(NAME, `$&\ndatabase_id = "${idOf(databaseName(config))}"`)
  // A backup may run while a deploy does.
  const copy = `wrangler.${process.pid}.toml`
  writeFileSync(join(folder, copy), complete)
  try {
    return use(['--config', copy])
  } finally {
    rmSync(join(folder, copy))
  }
}
