import { existsSync } from 'node:fs'
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { PACKAGE_ROOT } from '../local/own-package.ts'
import { projectManifest } from '../new/manifest.ts'
import { EXIT } from '../terminal/exit.ts'
import type { Io } from '../terminal/io.ts'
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
