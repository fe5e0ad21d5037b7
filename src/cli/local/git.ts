import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import type { Place } from '../terminal/io.ts'

export const git = (place: Place, ...args: string[]) => output(place, 'git', args)

export async function currentBranch(place: Place): Promise<string | null> {
  return (await git(place, 'branch', '--show-current')) || null
}

export type GitConfig = Awaited<ReturnType<typeof gitConfig>>

/** Section and key names come in lower case, as Git lists them. */
export async function gitConfig(place: Place) {
  const listing = (await git(place, 'config', '--list', '--null')) ?? ''
  const entries = listing.split('\0').map((entry) => entry.split('\n'))
  const all = (key: string) =>
    entries.filter(([name]) => name === key).map(([, value = 'true']) => value)
  return {
    all,
    get: (key: string) => all(key).at(-1),
    remotes: entries.flatMap(([name = '']) => /^remote\.(.+)\.url$/.exec(name)?.[1] ?? []),
  }
}

/** The remote that a bare `git push` on this branch goes to. */
export function pushRemote(config: GitConfig, branch: string | null): string {
  return (
    config.get(`branch.${branch}.pushremote`) ??
    config.get('remote.pushdefault') ??
    config.get(`branch.${branch}.remote`) ??
    (config.remotes.length === 1 ? config.remotes[0] : undefined) ??
    'origin'
  )
}

export const pushesToUpstream = (config: GitConfig) =>
  ['upstream', 'tracking'].includes(config.get('push.default') ?? '')

/** The branch on the remote that a bare `git push` on this branch updates. */
export function pushBranch(config: GitConfig, branch: string): string {
  const upstream = config.get(`branch.${branch}.merge`)?.replace(/^refs\/heads\//, '')
  return (pushesToUpstream(config) && upstream) || branch
}

/** A program's trimmed output, or null if it is missing or fails. */
export function output({ cwd, env }: Place, program: string, args: string[]) {
  return promisify(execFile)(program, args, { cwd, env, timeout: 10_000 }).then(
    ({ stdout }) => stdout.trim(),
    () => null,
  )
}
