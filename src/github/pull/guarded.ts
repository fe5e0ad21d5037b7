/**
 * Reads what the guard needs of a pull request's diff, and keeps only the result.
 *
 * Patches come from a comparison of two commits, so no push can change them. It lists 300 files. The
 * rest come from the pull request's own list, which names no commit, so the head is read again after it.
 */

import type { Status } from '../../core/decision.ts'
import type { Guarded } from '../../core/inputs/snapshot.ts'
import { change } from '../../guard/change.ts'
import { type DiffFile, guardedChanges, needs } from '../../guard/index.ts'
import { matchesPath, type Policy } from '../../policy/index.ts'
import { digest } from '../../util/digest.ts'
import { chunks } from '../../util/lists.ts'
import { DAY } from '../../util/time.ts'
import type { GitHub, RepoName } from '../client/client.ts'
import { Moved, OutOfRequests } from '../client/errors.ts'
import type { Lookups } from '../client/lookups.ts'
import type { Schema } from '../client/schema.ts'
import { isOfCommit, readFilesPage, statusOfFile, versionOfFiles } from './changes.ts'
import { compare } from './comparisons.ts'
import type { LivePull, PullFile } from './read.ts'

interface Reader {
  github: GitHub
  lookups: Lookups
  name: RepoName
}

/** Every change counts, but only so many are stored, and fewer with their lines. */
const MAX_CHANGES = 100
const MAX_WITH_LINES = 20

/** A file past one of these limits has no patch or text, and the guard says that it could not judge it. */
const MAX_PATCH_CHARACTERS = 16_000_000
const MAX_BLOBS = 400
const BLOBS_PER_QUERY = 100
/** How many invocations may try to read the pages of a long list, before those that are left go unread. */
const MAX_TRIES = 3

/** `generation` must differ for each arrival of a head. */
export async function readGuarded(
  reader: Reader,
  live: LivePull,
  listed: PullFile[],
  { paths, ignore }: Policy['guard'],
  generation: number,
): Promise<Guarded> {
  const judge = (files: DiffFile[]): Guarded => bounded(guardedChanges(files, { paths, ignore }))
  const outline = listed.map(outlineOf)
  // A closed one cannot merge, and GitHub may have lost its commits.
  if (live.pull.state === 'closed')
    return judge(outline.filter((file) => needs(file) === 'nothing'))
  const isIgnored = ({ path, previousPath = path }: DiffFile): boolean =>
    matchesPath(ignore, path) && matchesPath(ignore, previousPath)
  if (outline.every((file) => needs(file) === 'nothing' || isIgnored(file))) return judge(outline)

  const settings = digest(JSON.stringify([paths, ignore])).slice(0, 8)
  const key = `guarded:${versionOfFiles(live.pull, generation)}:${settings}`
  return reader.lookups.get({ key, keep: 7 * DAY }, async () => {
    const { pull, baseTip, baseCommit } = live
    // After a merge, the base's tip contains the head.
    const compared = await compare(reader, pull.merged ? baseCommit : baseTip, pull.head)
    const counted = new Map(outline.map((file) => [file.path, file]))
    const files =
      compared?.files?.map((entry) => diffFileOf(entry, counted.get(entry.filename))) ??
      (await withPatches(reader, live, listed, compared?.listed ?? [], key))
    if (compared) await addBlobs(reader, files, compared.mergeBase, pull.head)
    return judge(files)
  })
}

function outlineOf({ path, from, status, lines, deletions }: PullFile): DiffFile {
  return { path, previousPath: from, status, additions: lines - deletions, deletions }
}

/** Where a comparison withholds a patch, it may count no lines either. */
function diffFileOf(entry: Schema<'diff-entry'>, counted?: DiffFile): DiffFile {
  const { filename, previous_filename, status, additions, deletions, patch } = entry
  return {
    path: filename,
    previousPath: previous_filename,
    status: statusOfFile(status),
    additions: patch ? additions : Math.max(additions, counted?.additions ?? 0),
    deletions: patch ? deletions : Math.max(deletions, counted?.deletions ?? 0),
    patch,
  }
}

/** Reads only the pages that hold a file whose patch is needed, and is not among those `compared`. */
async function withPatches(
  { github, lookups, name }: Reader,
  { pull }: LivePull,
  listed: PullFile[],
  compared: Schema<'diff-entry'>[],
  key: string,
): Promise<DiffFile[]> {
  const files = listed.map(outlineOf)
  // A removed test may have moved to a file that is new, or that has lost no line.
  const edited = (file: DiffFile): DiffFile => ({ ...file, status: 'modified', deletions: 1 })
  const wanted = files.some((file) => needs(file) === 'patch')
    ? files.filter((file) => needs(file) === 'patch' || needs(edited(file)) === 'patch')
    : []
  const lacking = new Map(wanted.map((file) => [file.path, file]))
  let room = MAX_PATCH_CHARACTERS
  const take = (entries: Schema<'diff-entry'>[]): void => {
    for (const { filename, patch } of entries) {
      const file = lacking.get(filename)
      lacking.delete(filename)
      if (!file || !patch || patch.length > room) continue
      file.patch = patch
      room -= patch.length
    }
  }
  take(compared)

  const pages = new Set(listed.flatMap(({ path, page = 1 }) => (lacking.has(path) ? page : [])))
  if (pages.size === 0) return files
  const tries = (lookups.recall<number>(`tries:${key}`, DAY) ?? 0) + 1
  // Patches are too large to store, so all of them must be read in one invocation.
  const affordable = github.budget.left - 1 - MAX_BLOBS / BLOBS_PER_QUERY
  if (pages.size > affordable && tries < MAX_TRIES) {
    lookups.remember(`tries:${key}`, tries)
    throw new OutOfRequests()
  }
  for (const page of [...pages].slice(0, Math.max(0, affordable))) {
    const entries = await readFilesPage(github, name, pull.number, page)
    take(entries.filter((entry) => isOfCommit(entry, pull.head)))
  }
  await confirmHead(github, name, pull)
  return files
}

const HEAD_QUERY = `query Head($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) { headRefOid baseRefName } }
}`

async function confirmHead(github: GitHub, name: RepoName, pull: LivePull['pull']): Promise<void> {
  type Answer = { repository: { pullRequest: { headRefOid: string; baseRefName: string } } }
  const answer = await github.graphql<Answer>(HEAD_QUERY, { ...name, number: pull.number })
  const { headRefOid, baseRefName } = answer.repository.pullRequest
  if (headRefOid !== pull.head || baseRefName !== pull.base) throw new Moved()
}

/**
 * Gives each manifest its text before and after the change. GitHub lists a binary file just as one that
 * is only renamed, with no lines and no patch, so the ids of its contents tell which it is.
 */
async function addBlobs(
  { github, name }: Reader,
  files: DiffFile[],
  mergeBase: string,
  head: string,
): Promise<void> {
  const isManifest = (file: DiffFile): boolean => needs(file) === 'texts'
  const mayBeUnedited = (file: DiffFile): boolean =>
    ['renamed', 'modified'].includes(file.status) &&
    file.additions + file.deletions === 0 &&
    needs(file) === 'patch'
  const wanted = [...files.filter(isManifest), ...files.filter(mayBeUnedited)].slice(0, MAX_BLOBS)
  for (const some of chunks(wanted, BLOBS_PER_QUERY)) {
    const places = some.flatMap((file) =>
      [`${mergeBase}:${file.previousPath ?? file.path}`, `${head}:${file.path}`].map((place) => ({
        place,
        fields: isManifest(file) ? 'text isTruncated' : 'oid',
      })),
    )
    const blobs = await readBlobs(github, name, places)
    for (const [index, file] of some.entries()) {
      const [before, after] = [blobs[2 * index], blobs[2 * index + 1]]
      if (isManifest(file)) [file.before, file.after] = [textOf(before), textOf(after)]
      else if (before?.oid && before.oid === after?.oid) file.patch = ''
    }
  }
}

type Blob = { oid?: string; text?: string | null; isTruncated?: boolean } | null | undefined

/** A file that is missing, binary or cut short has no text. */
function textOf(blob: Blob): string | undefined {
  return blob?.isTruncated ? undefined : (blob?.text ?? undefined)
}

/** Each place is `COMMIT:PATH`. */
async function readBlobs(
  github: GitHub,
  name: RepoName,
  places: { place: string; fields: string }[],
): Promise<Blob[]> {
  const ids = places.map((_, index) => `file${index}`)
  const objects = ids.map(
    (id, index) => `${id}: object(expression: $${id}) { ... on Blob { ${places[index]?.fields} } }`,
  )
  const query = `query Manifests($owner: String!, $repo: String!, ${ids.map((id) => `$${id}: String!`).join(', ')}) {
    repository(owner: $owner, name: $repo) { ${objects.join(' ')} }
  }`
  const variables = Object.fromEntries(ids.map((id, index) => [id, places[index]?.place]))
  const { repository } = await github.graphql<{ repository: Record<string, Blob> }>(query, {
    ...name,
    ...variables,
  })
  return ids.map((id) => repository[id])
}

function bounded(all: Guarded['changes']): Guarded {
  const changes = all
    .slice(0, MAX_CHANGES)
    .map((one, index) => (index < MAX_WITH_LINES ? one : { ...one, lines: [] }))
  return { changes, total: all.length }
}

/**
 * The lines of each change that a status lists. A file that counts by its name alone costs a pass no
 * request, so its lines are read here, when someone wants to see them.
 */
export async function readGuardedLines(
  github: GitHub,
  name: RepoName,
  { guard = [], evidence, base, head, state }: Status,
): Promise<string[][]> {
  const stored = guard.map((_, index) => evidence.guard?.lines[index] ?? [])
  if (state === 'merged' || stored.every((lines) => lines.length > 0)) return stored
  const compared = await compare({ github, name }, base, head.sha)
  const patches = new Map(compared?.listed.map(({ filename, patch }) => [filename, patch]))
  return guard.map(({ path }, index) =>
    stored[index]?.[0] ? stored[index] : linesOf(path, patches.get(path)),
  )
}

function linesOf(path: string, patch = ''): string[] {
  return change('paths', path, '', patch.match(/^[+-].*/gm) ?? []).lines
}
