/** What a review bot says outside the conversation: in its own check, and in the description. */

import { GHOST } from '../../core/inputs/account.ts'
import { type Check, hasFailed } from '../../core/inputs/checks.ts'
import type { Post } from '../../core/inputs/snapshot.ts'
import { type Policy, reviewOfCheck } from '../../policy/index.ts'
import {
  BOT_NAMES,
  type BotName,
  botNamed,
  REVIEWERS,
  readSummary,
  readText,
} from '../../reviewers/index.ts'
import { allFinished } from '../../util/lists.ts'
import { DAY } from '../../util/time.ts'
import type { GitHub } from '../client/client.ts'
import type { Lookups } from '../client/lookups.ts'
import type { Schema } from '../client/schema.ts'
import { readVersions, type Version } from '../pull/history.ts'
import type { LivePull } from '../pull/read.ts'

export async function readCheckPosts(
  github: GitHub,
  lookups: Lookups,
  live: LivePull,
  policy: Policy,
): Promise<Post[]> {
  const readers = [readChecks, readDescriptionPosts]
  return (await allFinished(readers.map((read) => read(github, lookups, live, policy)))).flat()
}

function readChecks(
  github: GitHub,
  lookups: Lookups,
  { ci, pull, repo: { owner, repo } }: LivePull,
  policy: Policy,
): Promise<Post[]> {
  const own = (ci.checks ?? []).filter((check) => {
    // Checks belong to commits, so one that began earlier reviewed another pull request.
    const ours = (check.startedAt ?? Infinity) >= pull.createdAt
    return ours && reviewOfCheck(policy, check)
  })
  const readingOf = async (check: Check): Promise<Post['reading']> => {
    const { kind, id, name, by, title, conclusion, completedAt } = check
    if (!botNamed(by.login)) return plainReading(conclusion)
    const read = (body: string): Post['reading'] => {
      const reading = readText(by.login, { kind: 'check', body, name, conclusion })
      const explains =
        reading.type === 'finding' ||
        reading.type === 'unavailable' ||
        (reading.type === 'none' && reading.wrapper)
      return hasFailed(check) && !explains ? endedAs(conclusion) : reading
    }
    if (kind === 'status' || !conclusion) return read(title)
    return lookups.get({ key: `check:${id}:${completedAt}`, keep: 7 * DAY }, async () => {
      const route = 'GET /repos/{owner}/{repo}/check-runs/{id}'
      const { output } = await github.rest<Schema<'check-run'>>(route, {
        owner,
        repo,
        id,
      })
      return read([output.title, output.summary, output.text].filter(Boolean).join('\n\n'))
    })
  }
  return allFinished(
    own.map(async (check): Promise<Post> => {
      const at = check.completedAt ?? check.startedAt ?? pull.createdAt
      const reading = await readingOf(check)
      return { kind: 'check', id: check.id, author: check.by, at, commit: pull.head, reading }
    }),
  )
}

/** A configured bot's check says only how far its review has come. */
function plainReading(conclusion: string | null): Post['reading'] {
  if (!conclusion) return { type: 'progress' }
  if (['success', 'neutral', 'failure'].includes(conclusion)) return { type: 'none' }
  return endedAs(conclusion)
}

function endedAs(conclusion: string | null): Post['reading'] {
  return { type: 'unavailable', reason: `its check ended as "${conclusion}"` }
}

// Reads the summary that a bot keeps in the pull request's description, as if it were a comment of
// that bot's. The author can edit a description, so GitHub's history of edits says who wrote what.

/** One version of the description. `text` is null if it was deleted from the history. */
/** How many versions are parsed to learn who changed a summary. Past that, nobody is credited. */
const MAX_COMPARED = 10

async function readDescriptionPosts(
  github: GitHub,
  lookups: Lookups,
  live: LivePull,
  policy: Policy,
): Promise<Post[]> {
  const { edited, text, digest } = live.description
  const bots = BOT_NAMES.filter((name) => policy.bots[name] && REVIEWERS[name].inDescription)
  if (!edited || bots.length === 0) return []
  const current = { ...edited, text }
  const key = `summaries:${bots}:${edited.at}:${digest}`
  return lookups.get({ key, keep: 7 * DAY }, async () => {
    const known = bots.every((bot) => botNamed(edited.by.login) === bot)
    const versions = known ? [current] : await readVersions(github, live.repo, live.pull.number)
    return bots.flatMap((bot) => postsOf(bot, current, versions, live))
  })
}

/** The bot's last summary, followed by what someone else has made of it, if that reads otherwise. */
function postsOf(
  bot: BotName,
  current: Version,
  newestFirst: Version[],
  { pull }: LivePull,
): Post[] {
  const last = newestFirst.findIndex(({ by, text }) => text !== null && botNamed(by.login) === bot)
  const own = newestFirst[last]
  if (!own) return []
  const postOf = ({ at, by, text }: Version): Post => ({
    kind: 'comment',
    // See `isInDescription`.
    id: -own.by.id,
    author: own.by,
    at: pull.createdAt,
    edited: { at, by },
    url: pull.url,
    reading: readSummary(bot, text ?? ''),
  })
  const readingOf = (version: Version): string => JSON.stringify(postOf(version).reading)
  const now = readingOf(current)
  if (readingOf(own) === now) return [postOf(own)]
  // If the author removes the summary and a reviewer then mends a typo, the author removed it.
  const later = newestFirst.slice(0, Math.min(last, MAX_COMPARED))
  const before = later.findIndex((one) => one.text !== null && readingOf(one) !== now)
  const change = later[(before < 0 ? last : before) - 1] ?? { ...current, by: GHOST }
  return [postOf(own), postOf({ ...change, text: current.text })]
}
