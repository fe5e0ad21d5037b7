import { existsSync, readFileSync } from 'node:fs'
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { z } from 'zod'
import { PACKAGE, PACKAGE_ROOT } from '../local/own-package.ts'
import { parseJson } from '../server/api.ts'
import { EXIT, type Io } from '../terminal/io.ts'
import { printParagraphs, safe } from '../terminal/render.ts'

const ENTRY = 'worker.js'
const IGNORED = ['node_modules', '.wrangler', '.dev.vars']
/** Wrangler would read these in place of ours. */
const RIVALS = ['wrangler.json', 'wrangler.jsonc']

export async function run(io: Io, options: { from?: string }, named = '.') {
  const dir = resolve(io.cwd, named)
  const existing = (name: string) =>
    existsSync(join(dir, name)) ? readFile(join(dir, name), 'utf8') : undefined

  const fresh = {
    'wrangler.toml': await wranglerConfig(),
    [ENTRY]: "export { default, PullCoordinator } from 'clearhead'\n",
  }
  const taken = [...Object.keys(fresh), ...RIVALS].filter((name) => existsSync(join(dir, name)))
  if (taken.length > 0) {
    throw new Error(`${named} already has ${taken.join(' and ')}, so nothing was written.`)
  }
  const manifest = projectManifest(await existing('package.json'), { dir, cwd: io.cwd, ...options })
  const files = {
    ...fresh,
    'package.json': manifest.text,
    '.gitignore': withIgnored((await existing('.gitignore')) ?? ''),
  }

  await mkdir(dir, { recursive: true })
  for (const [name, text] of Object.entries(files)) await writeFile(join(dir, name), text)
  printParagraphs(
    io,
    [`Wrote ${Object.keys(files).join(', ')} in ${safe(dir)}. There, run:`],
    ['  npm install', `  npm run ${manifest.deploy}`],
    ['node_modules/clearhead/docs/deploying.md goes on from there.'],
  )
  return EXIT.ok
}

/** The package's own settings, so that there is no second copy to fall behind. */
async function wranglerConfig(): Promise<string> {
  return (await readFile(join(PACKAGE_ROOT, 'wrangler.toml'), 'utf8'))
    .replace(/^main = .*/m, `main = "${ENTRY}"`)
    .replace(/^migrations_dir = "/m, '$&node_modules/clearhead/')
}

function withIgnored(text: string): string {
  const present = text.split('\n').map((line) => line.trim().replace(/^\/|\/$/g, ''))
  const added = IGNORED.filter((name) => !present.includes(name)).map((name) => `${name}\n`)
  return text + (added.length > 0 && /[^\n]$/.test(text) ? '\n' : '') + added.join('')
}

// The project's package.json: what it had, and what Clearhead needs beside that.

const DEPLOY = 'node node_modules/clearhead/dist/deploy.js'

const names = z.record(z.string(), z.string()).optional()
const manifestSchema = z.looseObject({
  scripts: names,
  dependencies: names,
  devDependencies: names,
})

/** `deploy` is the name that the deploy script got. */
export function projectManifest(
  existing: string | undefined,
  origin: Origin,
): { text: string; deploy: string } {
  const written = existing?.replace(/^\ufeff/, '') ?? '{ "private": true, "type": "module" }'
  const parsed = parseJson(written)
  if (!manifestSchema.safeParse(parsed).success) {
    throw new Error('The package.json there is not valid, so nothing was written.')
  }
  // Not Zod's copy, which would reorder the keys.
  const manifest = parsed as z.output<typeof manifestSchema>
  const has = (name: string) => manifest.dependencies?.[name] ?? manifest.devDependencies?.[name]

  const deploy = (manifest.scripts?.deploy ?? DEPLOY) === DEPLOY ? 'deploy' : 'deploy:clearhead'
  manifest.scripts = { ...manifest.scripts, [deploy]: manifest.scripts?.[deploy] ?? DEPLOY }
  if (origin.from || !has('clearhead')) {
    const section = manifest.devDependencies?.clearhead ? 'devDependencies' : 'dependencies'
    manifest[section] = { ...manifest[section], clearhead: sourceOf(origin) }
  }
  if (!has('wrangler')) {
    const { wrangler } = PACKAGE.devDependencies
    manifest.devDependencies = { ...manifest.devDependencies, wrangler }
  }
  const indent = /^[ \t]+(?=")/m.exec(written)?.[0] ?? 2
  return { text: `${JSON.stringify(manifest, null, indent)}\n`, deploy }
}

// Where a new project gets Clearhead. Never a bare version: that name on npm is not ours.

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
