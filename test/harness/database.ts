import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT } from './bundle.ts'

/** Applies the migration files in order: all of them, or those that `wanted` accepts. */
export async function migrate(db: D1Database, wanted = (_file: string) => true) {
  const folder = join(ROOT, 'migrations')
  for (const file of readdirSync(folder)
    .filter((name) => name.endsWith('.sql') && wanted(name))
    .sort()) {
    const statements = readFileSync(join(folder, file), 'utf8').split('--> statement-breakpoint')
    await db.batch(statements.map((sql) => db.prepare(sql)))
  }
}

/** Hides the tables, or all of them, so that every query on them fails. Returns the repair. */
export async function breakTables(db: D1Database, only: string[]) {
  const own = "type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '_cf_*'"
  const all = await db.prepare(`SELECT name FROM sqlite_master WHERE ${own}`).raw<[string]>()
  const tables = only.length > 0 ? only : all.flat()
  const rename = async (from: string, to: string) => {
    await db.batch(tables.map((t) => db.prepare(`ALTER TABLE "${from}${t}" RENAME TO "${to}${t}"`)))
  }
  await rename('', 'hidden_')
  return () => rename('hidden_', '')
}
