/** Refuses a `git push` that may update the default branch. */

import {
  currentBranch,
  type GitConfig,
  git,
  gitConfig,
  pushBranch,
  pushesToUpstream,
  pushRemote,
} from '../../local/git.ts'
import { repoOfRemote } from '../../local/target.ts'
import type { Place } from '../../terminal/io.ts'
import { parseFlags, unknowable } from '../flags.ts'
import { clonePlace, type Earlier, type NewBranch } from '../place.ts'
import type { Call } from '../shell/calls.ts'
import { isKnown } from '../shell/words.ts'

const FLAGS = `all atomic branches delete/d dry-run/n exec= follow-tags force/f force-if-includes
  force-with-lease help/h ipv4/4 ipv6/6 mirror no-atomic no-follow-tags no-force-if-includes
  no-force-with-lease no-progress no-recurse-submodules no-signed no-thin no-verify porcelain
  progress prune push-option/o= quiet/q receive-pack= recurse-submodules= repo= set-upstream/u
  signed tags thin verbose/v verify`

const EVERY_BRANCH = '*'
const UNSURE_HINT =
  'The change of branch before it may not take effect. Join the commands with &&, or name the branch.'

export async function checkPush(hook: Place, call: Call, earlier: Earlier): Promise<void> {
  const flags = parseFlags('git push', call.words, FLAGS)
  flags.assertUnderstood()
  if (flags.on('help') || flags.on('dry-run')) return

  const place = clonePlace(hook, call.scope)
  const [config, checkedOut] = await Promise.all([gitConfig(place), currentBranch(place)])
  const [named = flags.value('repo'), ...refspecs] = flags.operands
  if (!isKnown(named ?? '')) throw unknowable('The remote')
  const remote = named ?? pushRemote(config, checkedOut)
  const configured = config.all(`remote.${remote}.push`)
  const settingsKnown = call.scope.get('GIT_CONFIG_COUNT') === (hook.env.GIT_CONFIG_COUNT ?? '')

  const possible = await possibleHeads(place, call, earlier, checkedOut)
  let hint = 'Open a pull request instead.'

  function heads(): string[] {
    if (possible.length > 1) hint = UNSURE_HINT
    if (possible.every((branch) => branch !== null)) return possible
    throw new Error('It cannot be told which branch this pushes. Name it: git push REMOTE BRANCH.')
  }

  /** The upstreams that this line gives a branch, where Git pushes to those. */
  function newUpstreams(branch: string): string[] {
    if (!pushesToUpstream(config)) return []
    return earlier.moves.flatMap((move) => {
      const start = move?.name === branch && move.tracks && move.start
      return start ? [branchName(start), start.replace(/^((refs\/)?remotes\/)?[^/]+\//, '')] : []
    })
  }

  /** The branches that a refspec may update. Each may have a `*`. */
  function targets(refspec: string, followConfig: boolean): string[] {
    const [source = '', destination] = refspec.replace(/^\+/, '').split(':')
    if (destination !== undefined) return [branchName(destination || source || EVERY_BRANCH)]
    if (!settingsKnown) throw unknowable("Git's push configuration")
    if (source === '@' || source.toUpperCase() === 'HEAD') return heads()
    const branch = branchName(source)
    if (!followConfig) return [branch]
    // Git looks up a missing destination in remote.NAME.push, and then in push.default.
    const mapped = configured.filter((each) => covers(branchName(each.split(':')[0] ?? ''), branch))
    const renamed = mapped.flatMap((each) => targets(each, false))
    return [
      pushBranch(config, branch),
      ...newUpstreams(branch),
      ...renamed.map((name) => (name === '*' ? branch : name)),
    ]
  }

  function allTargets(): string[] {
    const mirrors = /^(true|yes|on|1)$/i.test(config.get(`remote.${remote}.mirror`) ?? '')
    if (mirrors || ['all', 'branches', 'mirror'].some(flags.on)) return [EVERY_BRANCH]
    if (refspecs.length > 0) return refspecs.flatMap((refspec) => targets(refspec, true))
    if (flags.on('tags')) return []
    if (configured.length > 0) return configured.flatMap((refspec) => targets(refspec, false))
    if (config.get('push.default') === 'matching') return [EVERY_BRANCH]
    return heads().flatMap((branch) => targets(branch, true))
  }

  const branches = allTargets().filter((name) => !name.startsWith('refs/tags/'))
  if (branches.length === 0) return
  const main = await defaultBranch(place, config, remote)
  if (branches.some((name) => covers(name, main) || covers(name, `refs/heads/${main}`))) {
    throw new Error(`It pushes to ${main}, the default branch. ${hint}`)
  }
}

const branchName = (ref: string) => ref.replace(/^\+?((refs\/)?heads\/)?/, '')

/** A refspec has at most one `*`, which crosses `/`. */
function covers(pattern: string, name: string): boolean {
  const [start = '', end] = pattern.split('*')
  return end === undefined ? pattern === name : name.startsWith(start) && name.endsWith(end)
}

async function defaultBranch(place: Place, config: GitConfig, remote: string): Promise<string> {
  const prefix = `refs/remotes/${remote}/`
  const local = await git(place, 'symbolic-ref', '--quiet', `${prefix}HEAD`)
  if (local) return local.slice(prefix.length)

  const repo = repoOfRemote(config, remote)
  if (!repo) {
    throw new Error(`Its default branch is unknown. Run: git remote set-head ${remote} --auto`)
  }
  const github = await (await import('../../local/github.ts')).connectGitHub(place)
  const shown = await github.rest<{ default_branch: string }>('GET /repos/{owner}/{repo}', {
    ...repo,
  })
  return shown.default_branch
}

// Works out which branch may be checked out partway through a command line.

const SHARED = 'force/f no-track quiet/q track/t'
const CREATORS = new Map([
  ['checkout', { flags: `b/b= B/B= ${SHARED}`, naming: ['b', 'B'] }],
  ['switch', { flags: `create/c= force-create/C= ${SHARED}`, naming: ['create', 'force-create'] }],
])

/** The branch that `git SUBCOMMAND ARGS` creates and checks out, if that is plain to see. */
export function createdBy(subcommand: string, args: string[]) {
  const creator = CREATORS.get(subcommand)
  if (!creator || !args.every(isKnown)) return undefined
  const flags = parseFlags(`git ${subcommand}`, args, creator.flags)
  const [name, ...others] = creator.naming.flatMap(flags.values)
  if (!name || others.length > 0 || !flags.familiar || flags.operands.length > 1) return undefined
  const [start] = flags.operands
  return { name, start, tracks: !flags.on('no-track') }
}

/** The branches that may be checked out when `call` starts. Null stands for one that is unknown. */
export async function possibleHeads(
  place: Place,
  call: Call,
  earlier: Earlier,
  checkedOut: string | null,
): Promise<(string | null)[]> {
  const heads: string[] = []
  for (const move of earlier.moves.toReversed()) {
    if (!move) return [...heads, null]
    heads.push(move.name)
    const past = move.cwd === place.cwd && move.command && call.past.get(move.command)
    if (past === 'succeeded' || (past === 'ran' && (await cannotFail(place, move)))) return heads
  }
  return [...heads, checkedOut]
}

/**
 * Whether creating the branch is sure to succeed. It is not if a start point is given, because that
 * may be missing or may clash with uncommitted changes.
 */
async function cannotFail(place: Place, { name, start, mentioned }: NewBranch): Promise<boolean> {
  if (start !== undefined || mentioned) return false
  const [valid, listing] = await Promise.all([
    git(place, 'check-ref-format', '--branch', name),
    git(place, 'for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads'),
  ])
  // A branch is a file, so `a` rules out `a/b`, and on some systems `A`.
  const within = (one: string, other: string) =>
    `${one}/`.toLowerCase().startsWith(`${other}/`.toLowerCase())
  const taken = listing?.split('\n').some((each) => within(each, name) || within(name, each))
  return valid === name && !taken
}
