/** Runs the project's own Wrangler, and reads what it prints. */
import { type StdioOptions, spawnSync } from 'node:child_process'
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
