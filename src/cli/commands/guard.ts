/** `clearhead guard`: the guard's rules, on commits in this clone. It never uses the network. */
import { type GuardedChange, guardedChanges } from '../../guard/index.ts'
import {
  DEFAULT_POLICY,
  POLICY_PATHS,
  type Policy,
  parentOf,
  parsePolicy,
} from '../../policy/index.ts'
import { fileAt, readDiff } from '../local/diff.ts'
import { git } from '../local/git.ts'
import { EXIT, type Io } from '../terminal/io.ts'
import { hang, paint, printJson, printParagraphs, safe } from '../terminal/render.ts'

/** Where the default branch may be, most reliable first. A fork's pull requests go to `upstream`. */
const DEFAULT_BRANCHES = ['upstream/', 'origin/', ''].flatMap((remote) =>
  [...(remote ? ['HEAD'] : []), 'main', 'master'].map((name) => remote + name),
)

export async function run(io: Io, options: { json?: boolean }, range = ''): Promise<number> {
  if (!(await git(io, 'rev-parse', '--git-dir'))) throw new Error('Run this in a Git clone.')
  const [baseName, headName, ...more] = range.split(/\.{2,3}/)
  if (more.length > 0) throw new Error(`"${range}" is not a range. Write it as BASE..HEAD.`)
  const base = baseName ? await commitNamed(io, baseName) : await defaultBranch(io)
  const head = await commitNamed(io, headName || 'HEAD')
  const fork = await git(io, 'merge-base', base, head)
  if (!fork)
    throw new Error(
      'The two commits share no history here. In a shallow clone, run "git fetch --unshallow".',
    )

  const guard = await guardAt(io, base)
  const changes = guard.enabled ? guardedChanges(await readDiff(io, fork, head), guard) : []
  if (!headName && (await git(io, '--no-optional-locks', 'status', '--porcelain')))
    io.err('Warning: only commits are judged, and this clone has uncommitted changes.\n')

  if (options.json)
    printJson(io, { changes: changes.map(({ kind, path, text }) => ({ kind, path, text })) })
  else if (!guard.enabled) io.out("The base's policy turns the guard off.\n")
  else print(io, changes)
  return changes.length > 0 ? EXIT.blocked : EXIT.ok
}

const commitOrNull = (io: Io, name: string) =>
  git(io, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`)

async function commitNamed(io: Io, name: string): Promise<string> {
  const commit = await commitOrNull(io, name)
  if (!commit) throw new Error(`This clone has no commit or branch "${name}".`)
  return commit
}

async function defaultBranch(io: Io): Promise<string> {
  for (const name of DEFAULT_BRANCHES) {
    const commit = await commitOrNull(io, name)
    if (commit) return commit
  }
  throw new Error(
    'This clone does not show its default branch. Name it, as in "clearhead guard origin/trunk..HEAD".',
  )
}

/** The base's settings, because a change cannot write the rules that judge it. */
async function guardAt(io: Io, base: string): Promise<Policy['guard']> {
  for (const path of POLICY_PATHS) {
    if (!(await git(io, 'ls-tree', '--full-tree', base, '--', path))) continue
    const text = await fileAt(io, base, path)
    const parent = parentOf(text)
    if (parent)
      io.err(
        `Warning: the policy extends ${safe(parent)}, whose guard settings are not read here.\n`,
      )
    // An empty parent stands in for the real one, so that the child can only make the guard stricter.
    const parsed = parsePolicy(text, parent ? '' : undefined)
    if (!parsed.ok) throw new Error(`The base's ${path} is not valid. ${parsed.problem}`)
    return parsed.policy.guard
  }
  return DEFAULT_POLICY.guard
}

function print(io: Io, changes: readonly GuardedChange[]): void {
  if (changes.length === 0) {
    io.out('These commits change nothing that judges them.\n')
    return
  }
  printParagraphs(
    io,
    ...changes.map(({ kind, path, text, lines }) => [
      `${paint(io, 'bold', safe(path))} ${paint(io, 'yellow', kind)}`,
      hang(io, '  ', text),
      ...lines.map((line) => `    ${paint(io, line[0] === '+' ? 'green' : 'red', safe(line))}`),
    ]),
    [
      'A person must approve these changes. Undo any that the task does not need, and explain the rest in the description.',
    ],
  )
}
