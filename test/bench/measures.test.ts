import { execFileSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { expect, test } from 'vitest'

// CI does not run the benchmark. Node loads the measures here, since Vitest reads a missing export as undefined.
test('every measure of the benchmark loads', { timeout: 60_000 }, () => {
  const folder = new URL('measures/', import.meta.url)
  const imports = readdirSync(folder).map((file) => `await import('${new URL(file, folder)}')`)
  const script = `${imports.join('\n')}\nconsole.log('loaded')`
  const args = ['--import', 'tsx', '--input-type', 'module', '--eval', script]
  expect(execFileSync(process.execPath, args, { encoding: 'utf8' })).toBe('loaded\n')
})
