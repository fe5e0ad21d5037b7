/** What happened to a pull request, where only a separate request can tell. */

import { DEPENDABOT, updatesIn } from '../../core/dependabot.ts'
import { type Account, GHOST } from '../../core/inputs/account.ts'
import { descriptionFact, type Fact, headFact } from '../../core/inputs/facts.ts'
import type { CommitSummary, Reaction } from '../../core/inputs/snapshot.ts'
import { allFinished } from '../../util/lists.ts'
import type { GitHub, RepoName } from '../client/client.ts'
import {
  accountOf,
  PAGE,
  type Page,
  type RawActor,
  readPages,
  WHO,
  WHO_FRAGMENT,
} from '../client/graphql.ts'
import type { Schema } from '../client/schema.ts'
import type { LivePull } from './read.ts'

export type Activity = Schema<'activity'>

const NO_COMMIT = /^0+$/
const MAX_PAGES = 5

/** REST's account objects carry far more than the ledger should. */
export function slim(account: Account | null | undefined): Account {
  return account ? { id: account.id, login: account.login } : GHOST
}

/** The server's own record of each push to the head branch, as facts. */
export async function readPushes(
  github: GitHub,
  { branch, pull, commits }: LivePull,
): Promise<Fact[]> {
  if (!branch) return []
  const params = { owner: branch.owner, repo: branch.repo, ref: `refs/heads/${branch.name}` }
  const timeOf = (entry: Activity): number => Date.parse(entry.timestamp)
  // Heads beyond these pages leave a gap, which the ledger treats as unknown.
  const { items: entries } = await github.pages<Activity>(
    'GET /repos/{owner}/{repo}/activity',
    params,
    {
      most: MAX_PAGES,
      enough: (entry) => timeOf(entry) < pull.createdAt,
    },
  )

  const pushes = entries
    .filter(
      (entry) => !NO_COMMIT.test(entry.after) && timeOf(entry) <= (pull.merged?.at ?? Infinity),
    )
    .reverse()
  const created = pushes.findLastIndex(
    (entry) => NO_COMMIT.test(entry.before) && timeOf(entry) <= pull.createdAt,
  )
  const opening = Math.max(
    created,
    pushes.findLastIndex((entry) => timeOf(entry) < pull.createdAt),
  )
  return pushes.flatMap((entry, index): Fact[] => {
    const [at, by] = [timeOf(entry), entry.actor && slim(entry.actor)]
    if (index < opening) {
      return by && commits.includes(entry.after)
        ? [{ kind: 'pusher', key: `pusher:${by.id}`, at, by }]
        : []
    }
    const before = NO_COMMIT.test(entry.before) ? null : entry.before
    const head = { sha: entry.after, before, at, by, source: 'activity', order: entry.id } as const
    return [headFact(index === opening ? { ...head, opening: true } : head)]
  })
}

type RawReaction = Schema<'reaction'>

/** GraphQL hides or misnames an App's reactions, so these come from REST. */
export async function readReactions(
  github: GitHub,
  name: RepoName,
  number: number,
): Promise<Reaction[]> {
  const route = 'GET /repos/{owner}/{repo}/issues/{number}/reactions'
  const read = async (page: number, content?: string): Promise<[RawReaction[], number]> => {
    const params = { ...name, number, per_page: 100, page, content }
    const { data, last } = await github.page<RawReaction[]>(route, params)
    return [data, last]
  }
  // Anyone can react, so of a crowd's reactions only the oldest and the newest are read.
  const ends = async (content: string): Promise<RawReaction[]> => {
    const [first, last] = await read(1, content)
    const pages = [last - 1, last].filter((page) => page > 1)
    const newest = await allFinished(pages.map((page) => read(page, content)))
    return [...first, ...newest.flatMap(([some]) => some)]
  }
  const [all, pages] = await read(1)
  const reactions = pages > 1 ? (await allFinished([ends('+1'), ends('eyes')])).flat() : all
  return reactions.flatMap(({ content, user, created_at }) =>
    (content === '+1' || content === 'eyes') && user?.login.endsWith('[bot]')
      ? { content, by: slim(user), at: Date.parse(created_at) }
      : [],
  )
}

/** One text that the description has had. `text` is null if it was deleted from the history. */
export interface Version {
  at: number
  by: Account
  text: string | null
}

const VERSIONS = `query Versions($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) {
    userContentEdits(first: 100, after: $after) { ${PAGE} nodes { editedAt diff editor ${WHO} } }
  } }
} ${WHO_FRAGMENT}`

/** The description's latest versions, newest first. */
export async function readVersions(
  github: GitHub,
  { owner, repo }: RepoName,
  number: number,
): Promise<Version[]> {
  type Edits = Page<{ editedAt: string; editor: RawActor; diff: string | null }> | null
  type Answer = { repository: { pullRequest: { userContentEdits: Edits } } }
  const { nodes } = await readPages(async (after) => {
    const { repository } = await github.graphql<Answer>(VERSIONS, { owner, repo, number, after })
    return repository.pullRequest.userContentEdits
  }, MAX_PAGES)
  return nodes.map(({ editedAt, editor, diff }) => ({
    at: Date.parse(editedAt),
    by: accountOf(editor),
    text: diff,
  }))
}

/** Each earlier text of the description, in case the webhook of an edit was lost. */
export async function readEdits(github: GitHub, name: RepoName, number: number): Promise<Fact[]> {
  const versions = await readVersions(github, name, number)
  return versions.flatMap(({ text, at, by }) =>
    text === null ? [] : descriptionFact(text, at, by),
  )
}

/** GitHub lists at most 250 commits; a list that stops short does not end in the head. */
export async function readCommits(
  github: GitHub,
  name: RepoName,
  number: number,
): Promise<CommitSummary[]> {
  const commits = await github.list<Schema<'commit'>>(
    'GET /repos/{owner}/{repo}/pulls/{number}/commits',
    {
      ...name,
      number,
    },
  )
  return commits.map(({ sha, author, committer, commit }) => ({
    sha,
    // "Verified" vouches for the committer, and anyone can sign a commit that names another author.
    dependabot:
      author?.login === DEPENDABOT &&
      ['web-flow', DEPENDABOT].includes(committer?.login ?? '') &&
      commit.verification?.verified === true,
    updates: updatesIn(commit.message),
  }))
}
