import { existsSync } from 'node:fs'
import { mkdir, writeFile } from 'node:fs/promises'
import { dirname, join, relative, resolve } from 'node:path'
import { POLICY_PATHS } from '../../policy/index.ts'
import type { Place } from '../terminal/io.ts'
import { git } from './git.ts'

/** A path from the clone's root, as seen from the working directory. */
export async function fromRoot(place: Place, path: string): Promise<string> {
  const up = (await git(place, 'rev-parse', '--show-cdup')) ?? ''
  return relative(place.cwd, join(place.cwd, up, path))
}

export async function findPolicyFile(place: Place): Promise<string | undefined> {
  const files = await Promise.all(POLICY_PATHS.map((path) => fromRoot(place, path)))
  return files.find((file) => existsSync(resolve(place.cwd, file)))
}

/** Returns the existing policy file, which only `force` may replace. */
export async function refuseToReplace(place: Place, force = false): Promise<string | undefined> {
  const existing = await findPolicyFile(place)
  if (existing && !force) throw new Error(`${existing} exists. Use --force to replace it.`)
  return existing
}

/** Returns the name of the file that it wrote. */
export async function writePolicyFile(place: Place, text: string, force = false): Promise<string> {
  const file = (await refuseToReplace(place, force)) ?? (await fromRoot(place, POLICY_PATHS[0]))
  const path = resolve(place.cwd, file)
  await mkdir(dirname(path), { recursive: true })
  await writeFile(path, text)
  return file
}
