import { createRequire } from 'node:module'
import { dirname } from 'node:path'

// By its own name, which works from the sources and from any chunk of the build.
const require = createRequire(import.meta.url)
const MANIFEST = 'clearhead/package.json'

export const PACKAGE_ROOT = dirname(require.resolve(MANIFEST))
export const PACKAGE: { version: string; devDependencies: { wrangler: string } } = require(MANIFEST)
