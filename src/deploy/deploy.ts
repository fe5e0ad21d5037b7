/**
 * Takes an account from nothing, or from any earlier version, to this one.
 *
 * The schema goes first, so that new code never meets an old database. Wrangler can create a
 * database while it deploys, but cannot then migrate it, so the database is created here.
 */
import { findDatabase, withDatabaseId } from './database.ts'
import type { Wrangler } from './wrangler.ts'

export function deploy(folder: string, wrangler: Wrangler): void {
  // Code that does not build must not leave a migrated database behind.
  wrangler(['deploy', '--dry-run'])
  const idOf = (name: string): string => findDatabase(name, wrangler) ?? create(name, wrangler)
  withDatabaseId(folder, idOf, (config) => {
    wrangler(['d1', 'migrations', 'apply', 'DB', '--remote', ...config])
    wrangler(['deploy', ...config])
  })
}

function create(name: string, wrangler: Wrangler): string {
  wrangler(['d1', 'create', name])
  const created = findDatabase(name, wrangler)
  if (!created)
    throw new Error(`Cloudflare does not list the database ${name} yet. Run this again.`)
  return created
}
