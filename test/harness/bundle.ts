import { execFile } from 'node:child_process'
import { createHash } from 'node:crypto'
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
} from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'

export const ROOT = fileURLToPath(new URL('../..', import.meta.url))

const CACHE = join(ROOT, 'node_modules/.cache/clearhead')

function fingerprint() {
  const sources = readdirSync(join(ROOT, 'src'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
  const settings = ['wrangler.toml', 'tsconfig.json', 'package-lock.json'].map((f) => join(ROOT, f))
  const hash = createHash('sha1')
  for (const file of [...sources.sort(), ...settings]) hash.update(file).update(readFileSync(file))
  return hash.digest('hex')
}

/** The script that `wrangler deploy` would upload. Built again only when its sources change. */
export async function bundle() {
  const cached = join(CACHE, `${fingerprint()}.js`)
  if (!existsSync(cached)) {
    mkdirSync(CACHE, { recursive: true })
    const outdir = mkdtempSync(join(CACHE, 'build-'))
    const wrangler = join(ROOT, 'node_modules/wrangler/bin/wrangler.js')
    // Printing the banner is what makes Wrangler ask the registry for a newer version.
    const env = { ...process.env, WRANGLER_SEND_METRICS: 'false', WRANGLER_HIDE_BANNER: 'true' }
    try {
      const args = [wrangler, 'deploy', '--dry-run', '--outdir', outdir]
      await promisify(execFile)(process.execPath, args, { cwd: ROOT, env })
      renameSync(join(outdir, 'index.js'), cached)
    } finally {
      rmSync(outdir, { recursive: true, force: true })
    }
  }
  return readFileSync(cached, 'utf8')
}
