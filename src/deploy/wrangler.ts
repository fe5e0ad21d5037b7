/** Runs the project's own Wrangler, and reads what it prints. */
import { type StdioOptions, spawnSync } from 'node:child_process'
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

/** Runs Wrangler, and throws if it fails. Gives its output when `args` ask for JSON. */
export type Wrangler = (args: string[]) => string

export function wranglerIn(folder: string): Wrangler {
  return (args) => {
    // With no terminal, Wrangler does not ask whether to migrate. It would exit with 0 after a "no".
    const input = args[0] === 'deploy' ? 'inherit' : 'ignore'
    const output = args.includes('--json') ? 'pipe' : 'inherit'
    const { status, stdout, stderr } = spawnWrangler(folder, args, [input, output, output])
    if (status === 0) return stdout
    throw new Error(
      `${stdout ?? ''}${stderr ?? ''}"wrangler ${args.join(' ')}" failed, so nothing after it was done.`,
    )
  }
}

export function spawnWrangler(folder: string, args: string[], stdio: StdioOptions) {
  return spawnSync(process.execPath, [programIn(folder), ...args], {
    cwd: folder,
    stdio,
    encoding: 'utf8',
  })
}

function programIn(folder: string): string {
  try {
    const manifest = createRequire(join(folder, 'package.json')).resolve('wrangler/package.json')
    return join(dirname(manifest), 'bin/wrangler.js')
  } catch {
    throw new Error('Wrangler is not installed in this project. Run "npm install" first.')
  }
}

/** Wrangler may print notices around its JSON, as it does behind a proxy. */
export function jsonIn<T>(output: string): T | undefined {
  const [json = ''] = /^[[{]$[\s\S]*?^[\]}]$|^[[{].*[\]}]$/m.exec(output) ?? []
  try {
    return JSON.parse(json)
  } catch {
    return undefined
  }
}

// Wrangler 4.86 refuses every remote `d1` command on a database that wrangler.toml names without an
// id, and it writes no id into TOML. So the id is looked up by name, and given in a temporary copy.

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
