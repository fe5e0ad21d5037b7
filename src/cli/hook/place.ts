/** Works out which clone and repository a call will act on. */
import type { Command } from 'unbash'
import type { Place } from '../terminal/io.ts'
import { unknowable } from './flags.ts'
import { type Scope, variable } from './shell/scope.ts'
import { isKnown } from './shell/words.ts'

/** What the earlier commands of the same line will have done. The hook runs before any of them. */
export interface Earlier {
  pushed: boolean
  /** Each time that the checked-out branch, the remotes or Git's settings may have changed. */
  moves: (NewBranch | null)[]
  /** Every argument given to git. */
  gitWords: Set<string>
}

/** An attempt to create a branch and check it out. */
export interface NewBranch {
  name: string
  start?: string
  /** Whether `start` may become its upstream. */
  tracks: boolean
  /** An earlier command named it, and so may have created it. */
  mentioned: boolean
  cwd: string
  command?: Command
}

/**
 * Where a call will run. Only the directory is taken from the command line, which must not be able
 * to choose the hook's server or tokens.
 */
export function clonePlace(hook: Place, scope: Scope): Place {
  const cwd = variable(scope, 'PWD')
  if (!isKnown(cwd)) throw unknowable('The working directory')
  if (variable(scope, 'GIT_DIR') !== '') throw unknowable('The Git directory')
  return { cwd, env: { ...hook.env, GH_REPO: undefined } }
}

/** The repository that a gh call names with -R or GH_REPO, if any. */
export function namedRepo(hook: Place, scope: Scope, flag?: string): string | undefined {
  const named = flag || variable(scope, 'GH_REPO')
  if (!isKnown(named)) throw unknowable('The repository')
  if (variable(scope, 'GH_HOST') !== (hook.env.GH_HOST ?? '')) throw unknowable('The GitHub host')
  return named || undefined
}
