// Builds dist/, which is what the package runs. Dependencies stay outside it, for npm to update.
import { rmSync } from 'node:fs'
import { build } from 'esbuild'

const shared = { bundle: true, packages: 'external', format: 'esm', outdir: 'dist' }

rmSync('dist', { recursive: true, force: true })
await Promise.all([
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
