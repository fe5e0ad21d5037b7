/** What a pull request changes: its files, and its diff at an exact commit. */

import { digest } from '../../util/digest.ts'
import { DAY } from '../../util/time.ts'
import type { GitHub, RepoName } from '../client/client.ts'
import { Moved, onRefusal } from '../client/errors.ts'
import type { Lookups } from '../client/lookups.ts'
import type { Schema } from '../client/schema.ts'
import { LISTED_COMMITS, MAX_COMMITS } from './query.ts'
import type { LivePull, PullFile } from './read.ts'

/** GitHub lists no more. */
const MAX_FILES = 3000

/**
 * Pages are kept one by one, so that a large list is read over several invocations.
 * GitHub lists the files of whatever is the head now, so `generation` must differ for each arrival.
 */
export async function readFiles(
  github: GitHub,
  lookups: Lookups,
  { repo: { owner, repo }, pull }: LivePull,
  generation: number,
): Promise<PullFile[]> {
  const version = versionOfFiles(pull, generation)
  const files = new Map<string, PullFile>()
  // The stated count can be wrong, so the list is read to its own end.
  for (let page = 1, more = true; more && (page - 1) * 100 < MAX_FILES; page++) {
    const listed = await lookups.get(
      { key: `listed:${version}:${page}`, keep: 7 * DAY },
      async () => {
        const raw = await readFilesPage(github, { owner, repo }, pull.number, page)
        if (pull.state === 'open' && !raw.every((entry) => isOfCommit(entry, pull.head)))
          throw new Moved()
        return raw.map(({ filename, previous_filename, status, additions, deletions }) => ({
          path: filename,
          from: previous_filename,
          lines: additions + deletions,
          deletions,
          status: statusOfFile(status),
        }))
      },
    )
    // A file that a symlink replaces is listed twice, and counted once.
    for (const file of listed) {
      const twin = files.get(file.path)
      const from = file.from ?? twin?.from
      files.set(file.path, {
        ...file,
        from,
        page,
        lines: file.lines + (twin?.lines ?? 0),
        deletions: file.deletions + (twin?.deletions ?? 0),
        status: twin ? 'modified' : file.status,
      })
    }
    more = listed.length === 100
  }
  return [...files.values()]
}

/** The list can lag behind a push, or run ahead. A file's address then names another commit, as a removed file's always does. */
export function isOfCommit({ status, contents_url }: Schema<'diff-entry'>, head: string): boolean {
  const named = /[?&]ref=([0-9a-f]{40})$/.exec(contents_url)?.[1]
  return status === 'removed' || !named || named === head
}

/** Names one state of the list of files. */
export function versionOfFiles(pull: LivePull['pull'], generation: number): string {
  const { head, base, lines, changedFiles } = pull
  return digest(JSON.stringify([head, base, lines, changedFiles, generation])).slice(0, 16)
}

export function readFilesPage(
  github: GitHub,
  name: RepoName,
  number: number,
  page: number,
): Promise<Schema<'diff-entry'>[]> {
  const route = 'GET /repos/{owner}/{repo}/pulls/{number}/files'
  return github.rest(route, { ...name, number, page, per_page: 100 })
}

export function statusOfFile(status: Schema<'diff-entry'>['status']): PullFile['status'] {
  if (status === 'copied') return 'added'
  return status === 'changed' || status === 'unchanged' ? 'modified' : status
}

/** Null when GitHub finds it too large. */
export function readDiff(
  github: GitHub,
  name: RepoName,
  base: string,
  head: string,
): Promise<string | null> {
  const params = { ...name, base, head, mediaType: { format: 'diff' } }
  return github
    .text('GET /repos/{owner}/{repo}/compare/{base}...{head}', params)
    .then(({ text }): string | null => text)
    .catch(onRefusal(null, 406, 422))
}

/** Line numbers and blob ids move with the base. A binary file has only its blob id to go by. */
export function sameDiff(a: string | null, b: string | null): boolean {
  const essence = (diff: string): string =>
    diff.replace(/^index .*\n(?=--- )/gm, '').replace(/^@@ [-+\d, ]+ @@/gm, '@@')
  return !!a && !!b && essence(a) === essence(b)
}

export async function readParents(github: GitHub, name: RepoName, sha: string): Promise<string[]> {
  const { parents } = await github.rest<Schema<'commit'>>(
    'GET /repos/{owner}/{repo}/commits/{sha}',
    { ...name, sha },
  )
  return parents.map((parent) => parent.sha)
}

/** The pull request's commits, if it has at most `MAX_COMMITS`. */
export async function readAllCommits(
  github: GitHub,
  lookups: Lookups,
  { repo: { owner, repo }, pull, baseTip, commits }: LivePull,
): Promise<string[]> {
  // A closed one cannot merge, and GitHub may have lost its commits.
  if (commits.length < LISTED_COMMITS || pull.state !== 'open') return commits
  const route = 'GET /repos/{owner}/{repo}/compare/{base}...{head}'
  const all = new Set(commits)
  for (let page = 1, more = true; more && page * 100 <= MAX_COMMITS - LISTED_COMMITS; page++) {
    const listed = await lookups.get(
      { key: `all-commits:${pull.head}:${pull.base}:${page}`, keep: DAY },
      async () => {
        const params = { owner, repo, base: baseTip, head: pull.head, page, per_page: 100 }
        const answer = await github.rest<Schema<'commit-comparison'>>(route, params)
        return answer.commits.map(({ sha }) => sha)
      },
    )
    more = listed.length === 100 && !listed.some((sha) => all.has(sha))
    for (const sha of listed) all.add(sha)
  }
  return [...all]
}
