/** The project's package.json: what it had, and what Clearhead needs beside that. */
import { z } from 'zod'
import { PACKAGE } from '../local/own-package.ts'
import { parseJson } from '../server/api.ts'
import { type Origin, sourceOf } from './source.ts'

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
