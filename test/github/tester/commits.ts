import { addCommit } from '../state/git.ts'
import { account, nextId } from '../state/hub.ts'
import { lineCount } from '../state/trees.ts'
import type { Account, Change, Commit, Hub } from '../state/types.ts'

/** A number of added lines, the whole new text, null to delete it, or the details. */
type FileEdit =
  number | string | null | { additions?: number; deletions?: number; from?: string; text?: string }

export type Files = Record<string, FileEdit> | string[]

export interface CommitOptions {
  files?: Files
  message?: string
  /** What the commit claims, which need not be who pushed it, or when. */
  commitAuthor?: string
  date?: number
  verified?: boolean
  sha?: string
}

function changeOf(hub: Hub, parent: Commit | undefined, path: string, edit: FileEdit): Change {
  const before = parent?.tree.get(path)
  if (edit === null) {
    return { path, status: 'removed', additions: 0, deletions: lineCount(before) || 1, text: '' }
  }
  const status = before === undefined ? 'added' : 'modified'
  if (typeof edit === 'string') {
    return { path, status, additions: lineCount(edit), deletions: lineCount(before), text: edit }
  }
  const details = typeof edit === 'number' ? { additions: edit } : edit
  const { additions = 0, deletions = 0, from, text = `change ${nextId(hub)}\n` } = details
  return { path, status: from ? 'renamed' : status, previousPath: from, additions, deletions, text }
}

export function commitFiles(
  hub: Hub,
  parent: Commit | undefined,
  by: Account,
  { files = [], message = 'Make a change', commitAuthor, date, verified, sha }: CommitOptions,
) {
  const edits = Array.isArray(files)
    ? files.map((path) => [path, 1] as const)
    : Object.entries(files)
  return addCommit(hub, {
    parents: parent ? [parent] : [],
    changes: edits.map(([path, edit]) => changeOf(hub, parent, path, edit)),
    author: commitAuthor ? account(hub, commitAuthor) : by,
    committer: verified ? account(hub, 'web-flow') : undefined,
    message,
    date,
    verified,
    sha,
  })
}

/** What to give `repo.open` or `pull.push` for an update that Dependabot made. */
export function dependabot(level: 'patch' | 'minor' | 'major', name = 'left-pad') {
  const to = { patch: '1.2.4', minor: '1.3.0', major: '2.0.0' }[level]
  const title = `Bump ${name} from 1.2.3 to ${to}`
  const message = [
    `${title}\n\nBumps [${name}](https://github.com/example/${name}) from 1.2.3 to ${to}.\n`,
    '---\nupdated-dependencies:',
    `- dependency-name: ${name}\n  dependency-version: ${to}`,
    '  dependency-type: direct:production',
    `  update-type: version-update:semver-${level}\n...\n`,
    'Signed-off-by: dependabot[bot] <support@github.com>',
  ].join('\n')
  const files = { 'package.json': 1, 'package-lock.json': 8 }
  const author = 'dependabot[bot]'
  return { author, by: author, title, body: `Bumps ${name}.`, message, files, verified: true }
}
