/** Where a new project gets Clearhead. Never a bare version: that name on npm is not ours. */
import { existsSync, readFileSync } from 'node:fs'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { PACKAGE_ROOT } from '../local/own-package.ts'

export interface Origin {
  /** The project. */
  dir: string
  cwd: string
  from?: string
}

/** Without `from`, wherever this copy came from. */
export function sourceOf({ dir, cwd, from }: Origin): string {
  if (from) return rebased(from, cwd, dir)
  if (existsSync(join(PACKAGE_ROOT, '.git'))) return `git+${pathToFileURL(PACKAGE_ROOT)}`

  // A project's dependency, or npx's, which keeps a project of its own.
  const host = resolve(PACKAGE_ROOT, '../../package.json')
  if (basename(dirname(PACKAGE_ROOT)) === 'node_modules' && existsSync(host)) {
    const { dependencies, devDependencies } = JSON.parse(readFileSync(host, 'utf8'))
    const spec: string | undefined = dependencies?.clearhead ?? devDependencies?.clearhead
    if (spec) return rebased(spec, dirname(host), dir)
  }
  throw new Error('Say where npm gets Clearhead: --from with a Git URL or a tarball.')
}

/** A path is written as the project will see it. */
function rebased(spec: string, base: string, dir: string): string {
  const path = resolve(base, spec.replace(/^file:/, ''))
  if (existsSync(path)) return `file:${relative(dir, path)}`
  if (/^(file:|[./])|^[^:]*\.tgz$/.test(spec)) throw new Error(`${path} does not exist.`)
  if (/[:/]/.test(spec)) return spec
  throw new Error(`"${spec}" is neither a Git URL nor a tarball. Give one with --from.`)
}
