/**
 * Reads the summary that a bot keeps in the pull request's description, as if it were a comment of
 * that bot's. The author can edit a description, so GitHub's history of edits says who wrote what.
 */

import { GHOST } from '../../clearance/inputs/account.ts'
import type { Post } from '../../clearance/inputs/snapshot.ts'
import type { Policy } from '../../policy/index.ts'
import { BOT_NAMES, type BotName, botNamed, REVIEWERS, readSummary } from '../../reviewers/index.ts'
import { DAY } from '../../util/durations.ts'
import type { GitHub } from '../client/client.ts'
import type { Lookups } from '../client/lookups.ts'
import { readVersions, type Version } from '../pull/history.ts'
import type { LivePull } from '../pull/read.ts'

/** One version of the description. `text` is null if it was deleted from the history. */
/** How many versions are parsed to learn who changed a summary. Past that, nobody is credited. */
const MAX_COMPARED = 10

export async function readDescriptionPosts(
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
