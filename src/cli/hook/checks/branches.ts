/** Works out which branch may be checked out partway through a command line. */
import { git } from '../../local/git.ts'
import type { Place } from '../../terminal/io.ts'
import { parseFlags } from '../flags.ts'
import type { Earlier, NewBranch } from '../place.ts'
import type { Call } from '../shell/calls.ts'
import { isKnown } from '../shell/words.ts'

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
