// Builds dist/, which is what the package runs. Dependencies stay outside it, for npm to update.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'
import { build } from 'esbuild'

const shared = { bundle: true, packages: 'external', format: 'esm', outdir: 'dist', write: false }

const builds = await Promise.all([
  build({
    ...shared,
    entryPoints: { worker: 'src/index.ts' },
    platform: 'neutral',
    external: ['cloudflare:*', 'node:*'],
  }),
  // Split, so that each command loads only its own code.
  build({
    ...shared,
    entryPoints: { cli: 'src/cli/main.ts', deploy: 'src/deploy/main.ts' },
    platform: 'node',
    target: 'node20',
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
  }),
])
const files = new Map(builds.flatMap(({ outputFiles }) => outputFiles.map((f) => [f.path, f.text])))

// In a clone, every `npx clearhead` builds, perhaps while another runs. So only changes are written.
mkdirSync('dist/chunks', { recursive: true })
for (const [path, text] of files) {
  if (existsSync(path) && readFileSync(path, 'utf8') === text) continue
  writeFileSync(path, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 })
}
for (const name of readdirSync('dist', { recursive: true })) {
  const path = resolve('dist', name)
  if (name.endsWith('.js') && !files.has(path)) rmSync(path, { force: true })
}
