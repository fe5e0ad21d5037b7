/** Reports what Apps wrote on recent pull requests that Clearhead did not count. */

import { desc, eq } from 'drizzle-orm'
import { listedBot, type Policy } from '../policy/index.ts'
import { botNamed, isBuiltIn } from '../reviewers/index.ts'
import type { Db } from '../store/db.ts'
import { evidenceList } from '../store/decode.ts'
import { pulls } from '../store/schema.ts'
import { list, verb } from '../text/words.ts'
import { type BotActivity, type Problem, warning } from './setup.ts'

const MAX_PULLS = 50

/** Newest first. Only two small fields of each stored status leave the database. */
export function readBotActivity(db: Db, repoId: number): Promise<BotActivity[]> {
  return db
    .select({
      number: pulls.number,
      otherApps: evidenceList('other_apps'),
      unrecognised: evidenceList('unrecognised'),
    })
    .from(pulls)
    .where(eq(pulls.repoId, repoId))
    .orderBy(desc(pulls.number))
    .limit(MAX_PULLS)
}

export function* botProblems(policy: Policy, activity: BotActivity[]): Generator<Problem> {
  // A status that is no longer updated can be older than the policy.
  const unnamed = [...new Set(activity.flatMap(({ otherApps }) => otherApps))].filter(
    (login) => !botPolicy(policy, login) && !policy.review.reviewers?.includes(login.toLowerCase()),
  )
  if (unnamed.length > 0) {
    const entries = new Map(unnamed.map((login) => entryFor(policy, login)))
    const effect =
      policy.review.other_bots === 'block'
        ? 'Clearhead does not wait for a review, and a finding with no severity only warns'
        : 'the findings only warn'
    yield warning(
      'other-apps',
      `${list(unnamed)} raised findings on recent pull requests. The policy does not name ${verb(unnamed, 'that App', 'those Apps')}, so ${effect}.`,
      `To await each review and count every finding, add ${list([...entries.keys()])} under "bots": bots: { ${[...entries.values()].join(', ')} }`,
    )
  }

  const told = new Set<string>()
  for (const { number, unrecognised } of activity) {
    for (const { by, url } of unrecognised) {
      if (told.has(by) || (botPolicy(policy, by)?.role ?? 'advises') === 'advises') continue
      told.add(by)
      yield warning(
        'unrecognised',
        `On #${number}, ${by} posted something that Clearhead does not recognise as an answer${url ? `: ${url}` : '.'}`,
        'Read it, and ask the bot to review again. If the bot has changed its layout, upgrade Clearhead.',
      )
    }
  }
}

/** The name of an App under `bots`, and its entry as YAML. */
function entryFor({ bots }: Policy, login: string): [name: string, entry: string] {
  const builtIn = botNamed(login)
  if (builtIn) return [builtIn, `${builtIn}: { role: blocks }`]
  const slug = login.toLowerCase().replace('[bot]', '')
  const usable = /^[a-z]/.test(slug) && !isBuiltIn(slug) && !Object.hasOwn(bots, slug)
  const name = usable ? slug : `app-${slug}`
  return [name, `${name}: { login: '${login}', role: blocks }`]
}

function botPolicy(policy: Policy, login: string) {
  const name = listedBot(policy, login)
  return name ? policy.bots[name] : undefined
}
