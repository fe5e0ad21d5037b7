/** Compares what two heads of a pull request change, leaving out what came from the base. */
import { type CommitPair, comparisonKey } from '../../core/heads/comparisons.ts'
import type { Fact, FactOf } from '../../core/inputs/facts.ts'
import { digest } from '../../util/digest.ts'
import { allFinished } from '../../util/lists.ts'
import { DAY } from '../../util/time.ts'
import type { GitHub, RepoName } from '../client/client.ts'
import { onRefusal } from '../client/errors.ts'
import type { Lookups } from '../client/lookups.ts'
import type { Schema } from '../client/schema.ts'
import type { LivePull } from './read.ts'

/** One file of a change. */
interface Edit {
  path: string
  /** Its name in the base, if it was renamed. */
  from?: string
  /** The id of its new contents. */
  blob: string
  /** A digest of its added and removed lines. Null if GitHub withheld the patch. */
  lines: string | null
}

/** What one commit changes against the base. */
interface Change {
  mergeBase: string
  edits: Edit[]
  complete: boolean
}

type Difference = Pick<FactOf<'comparison'>, 'differs' | 'paths' | 'unsure'>

const NO_LINES = digestOfLines('')

/** `forkOf` gives the base of a head that stood on a stack's parent, whose work is not its own. */
export function readComparisons(
  reader: Reader,
  { pull, baseTip, baseCommit, events }: LivePull,
  pairs: CommitPair[],
  forkOf: (sha: string) => string | undefined = () => undefined,
): Promise<Fact[]> {
  // After a merge, the base's tip may contain every head.
  const base = pull.merged ? baseCommit : baseTip
  const moves = events.filter(({ kind }) => kind === 'retargeted' || kind === 'base-rewritten')
  const changeAt = (sha: string): Promise<Change | null> =>
    reader.lookups.get({ key: `edits-at:${sha}:${moves.length}`, keep: 7 * DAY }, async () => {
      const {
        mergeBase,
        listed = [],
        files,
      } = (await compare(reader, forkOf(sha) ?? base, sha)) ?? {}
      return mergeBase ? { mergeBase, edits: listed.map(editOf), complete: !!files } : null
    })
  return allFinished(
    pairs.map(async (pair): Promise<Fact> => {
      const [from, to] = await allFinished([changeAt(pair.from), changeAt(pair.to)])
      const at = reader.github.connection.now()
      return {
        kind: 'comparison',
        key: comparisonKey(pair),
        at,
        ...pair,
        ...differenceOf(from, to),
      }
    }),
  )
}

function editOf({
  filename,
  previous_filename,
  status,
  sha,
  patch,
  changes,
}: Schema<'diff-entry'>): Edit {
  const unedited = status === 'renamed' && changes === 0
  return {
    path: filename,
    ...(status === 'renamed' && { from: previous_filename }),
    blob: status === 'removed' ? '' : (sha ?? '').slice(0, 16),
    lines: unedited ? NO_LINES : patch ? digestOfLines(patch) : null,
  }
}

/** Line numbers and the lines around a hunk move with the base, so they are left out. */
function digestOfLines(patch: string): string {
  return digest((patch.match(/^[+-].*/gm) ?? []).join('\n')).slice(0, 16)
}

/** A file is known by the name that it had in `before`. */
export function differenceOf(before: Change | null, after: Change | null): Difference {
  if (!before || !after) return { differs: null, paths: [], unsure: 'all' }
  const answers = new Map<string, boolean | null>()
  const unmatched = new Set(after.edits)
  let renamed = false

  for (const old of before.edits) {
    const now = counterpartOf(old, before, after)
    if (now) unmatched.delete(now)
    renamed ||= !!now && now.path !== old.path
    if (!now) answers.set(old.path, after.complete || null)
    else if (now.blob === old.blob) answers.set(old.path, false)
    else if (before.mergeBase === after.mergeBase) answers.set(old.path, true)
    else answers.set(old.path, old.lines && now.lines ? old.lines !== now.lines : null)
  }
  for (const { path, from, lines } of unmatched) {
    renamed ||= !!from && before.complete
    answers.set(from ?? path, lines === NO_LINES ? false : before.complete || null)
  }

  const where = (answer: boolean | null): string[] =>
    [...answers].flatMap(([path, own]) => (own === answer ? path : []))
  const [paths, unsure] = [where(true), where(null)]
  const complete = before.complete && after.complete
  const same = complete && unsure.length === 0 ? false : null
  return { differs: paths.length > 0 || renamed || same, paths, unsure: complete ? unsure : 'all' }
}

/** The same file in the later change: under its name, or under a new one. */
function counterpartOf(old: Edit, before: Change, after: Change): Edit | undefined {
  const isNew = ({ path }: Edit): boolean => !before.edits.some((one) => one.path === path)
  const moved = (now: Edit): boolean =>
    now.from === (old.from ?? old.path) || (!!old.blob && now.blob === old.blob && isNew(now))
  const named = after.edits.find(({ path }) => path === old.path)
  return named?.blob ? named : (after.edits.find(moved) ?? named)
}

// Compares what two commits change, by the ids of whole files. A diff would not do: it shortens
// those ids, and the same hunk can land in another place.

export interface Reader {
  github: GitHub
  lookups: Lookups
  name: RepoName
}
type Tree = Pick<Schema<'git-tree'>, 'tree' | 'truncated'>

/** GitHub lists no more files in a comparison. */
const MAX_COMPARED = 300

interface Comparison {
  mergeBase: string
  /** Null when the list may be incomplete. */
  files: Schema<'diff-entry'>[] | null
  /** The files that GitHub lists, even if there are more. */
  listed: Schema<'diff-entry'>[]
}

/** What `head` has changed since it left `base`. Null if GitHub cannot compare them. */
export async function compare(
  { github, name }: Omit<Reader, 'lookups'>,
  base: string,
  head: string,
): Promise<Comparison | null> {
  const route = 'GET /repos/{owner}/{repo}/compare/{base}...{head}'
  const answer = await github
    .rest<Schema<'commit-comparison'>>(route, { ...name, base, head, per_page: 1 })
    .catch(onRefusal(null, 404, 422))
  if (!answer) return null
  const { files, merge_base_commit } = answer
  return {
    mergeBase: merge_base_commit.sha,
    files: files && files.length < MAX_COMPARED ? files : null,
    listed: files ?? [],
  }
}

/** The last common commit of two. Null if GitHub cannot compare them. */
export function mergeBaseOf(reader: Reader, a: string, b: string): Promise<string | null> {
  return reader.lookups.get(
    { key: `merge-base:${a}:${b}`, keep: DAY },
    async () => (await compare(reader, a, b))?.mergeBase ?? null,
  )
}

/** Whether `ancestor` is known to be in the history of `commit`. */
export async function contains(reader: Reader, commit: string, ancestor: string): Promise<boolean> {
  return (await mergeBaseOf(reader, ancestor, commit)) === ancestor
}

/**
 * Whether both commits change the same files, from the same bytes to the same bytes. `from` stood on
 * `earlierTip`, if that was another base.
 */
export async function changeSameFiles(
  reader: Reader,
  baseTip: string,
  [from, to]: [string, string],
  earlierTip = baseTip,
): Promise<boolean> {
  const [a, b] = await allFinished([
    outline(reader, earlierTip, from),
    outline(reader, baseTip, to),
  ])
  // Most pushes change the result, which the outlines show without the cost of reading trees.
  if (!a || !b || a.results !== b.results) return false
  const before = await fingerprint(reader, a.mergeBase, from)
  return before !== null && before === (await fingerprint(reader, b.mergeBase, to))
}

function outline(
  reader: Reader,
  baseTip: string,
  head: string,
): Promise<{ mergeBase: string; results: string } | null> {
  return reader.lookups.get({ key: `outline:${baseTip}:${head}`, keep: DAY }, async () => {
    const { mergeBase, files } = (await compare(reader, baseTip, head)) ?? {}
    if (!mergeBase || !files) return null
    const results = files.map((file) => [file.filename, file.status !== 'removed' && file.sha])
    return { mergeBase, results: digest(JSON.stringify(results.sort())) }
  })
}

function fingerprint(reader: Reader, before: string, after: string): Promise<string | null> {
  const read = (sha: string): Promise<Tree | null> =>
    reader.github
      .rest<Tree>('GET /repos/{owner}/{repo}/git/trees/{sha}', {
        ...reader.name,
        sha,
        recursive: 1,
      })
      .catch(onRefusal(null, 404, 409, 422))
  return reader.lookups.get({ key: `change:${before}:${after}`, keep: DAY }, async () =>
    digestOfChange(...(await allFinished([read(before), read(after)]))),
  )
}

/** Covers each changed path, with its mode and id on both sides. Null if nothing is known to change. */
export function digestOfChange(before: Tree | null, after: Tree | null): string | null {
  if (before?.truncated !== false || after?.truncated !== false) return null
  const filesOf = ({ tree }: Tree): Map<string, string> =>
    new Map(tree.filter(({ type }) => type !== 'tree').map((f) => [f.path, `${f.mode} ${f.sha}`]))
  const [old, now] = [filesOf(before), filesOf(after)]
  const changed = [...new Set([...old.keys(), ...now.keys()])]
    .filter((path) => old.get(path) !== now.get(path))
    .sort()
  const change = changed.map((path) => [path, old.get(path), now.get(path)])
  return changed.length > 0 ? digest(JSON.stringify(change)) : null
}
