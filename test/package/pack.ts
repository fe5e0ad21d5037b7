/** Packs the working tree once, before the files run side by side. Packing builds dist/ in the checkout. */
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { TestProject } from 'vitest/node'
import { ROOT } from '../harness/bundle.ts'

export default function pack(project: TestProject) {
  const folder = mkdtempSync(join(tmpdir(), 'clearhead-packed-'))
  const args = ['pack', '--silent', '--pack-destination', folder]
  const printed = execFileSync('npm', args, { cwd: ROOT, encoding: 'utf8' })
  project.provide('tarball', join(folder, printed.trim().split('\n').at(-1)))
  return () => rmSync(folder, { recursive: true })
}
