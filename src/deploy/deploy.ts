/**
 * Takes an account from nothing, or from any earlier version, to this one.
 *
 * The schema goes first, so that new code never meets an old database. Wrangler can create a
 * database while it deploys, but cannot then migrate it: that needs the id in the configuration,
 * and it writes none into TOML. So the id is looked up by name and given in a passing copy.
 */
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

/** Runs Wrangler, and throws if it fails. Gives its output when `args` ask for JSON. */
export type Wrangler = (args: string[]) => string

const COPY = 'wrangler.deploying.toml'
const NAME = /^\s*database_name\s*=\s*["']([^"']+)["'].*$/m

export function deploy(folder: string, wrangler: Wrangler): void {
  const config = readFileSync(join(folder, 'wrangler.toml'), 'utf8')
  const name = NAME.exec(config)?.[1]
  if (!name) throw new Error('wrangler.toml has no database_name.')
  // Code that does not build must not leave a migrated database behind.
  wrangler(['deploy', '--dry-run'])

  // The Deploy button creates the database, and writes its id.
  const complete = /^\s*database_id\s*=/m.test(config)
    ? config
    : config.replace(NAME, `$&\ndatabase_id = "${databaseId(name, wrangler)}"`)
  writeFileSync(join(folder, COPY), complete)
  try {
    wrangler(['d1', 'migrations', 'apply', 'DB', '--remote', '--config', COPY])
    wrangler(['deploy', '--config', COPY])
  } finally {
    rmSync(join(folder, COPY))
  }
}

function databaseId(name: string, wrangler: Wrangler): string {
  const find = (): string | undefined => {
    const output = wrangler(['d1', 'list', '--json'])
    // Wrangler may print a notice first, as it does behind a proxy.
    const all = JSON.parse(output.slice(output.search(/^\[/m))) as { name: string; uuid: string }[]
    return all.find((database) => database.name === name)?.uuid
  }
  const known = find()
  if (known) return known
  wrangler(['d1', 'create', name])
  const created = find()
  if (!created)
    throw new Error(`Cloudflare does not list the database ${name} yet. Run this again.`)
  return created
}
