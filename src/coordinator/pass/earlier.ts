/** Finds the closed pull requests with the same work, and what each left behind. */

import { INHERITED_FOR } from '../../clearance/inheritance/inherited.ts'
import { type Earlier, type Fact, factsOf } from '../../clearance/inputs/facts.ts'
import type { PullKey, Write } from '../../db/db.ts'
import { addWork, findRelatives, type Relative, readLeftBehind } from '../../db/work.ts'
import type { GitHub, RepoName } from '../../github/client/client.ts'
import type { Lookups } from '../../github/client/lookups.ts'
import { readClosings } from '../../github/pull/closings.ts'
import type { LivePull } from '../../github/pull/read.ts'
import { wakeNumbers } from '../../services/fan-out.ts'
import type { Services } from '../../services/services.ts'
import type { Memory } from '../state/memory.ts'

/** What these reads need of a pass. */
interface Reader {
  services: Services
  memory: Memory
  key: PullKey
  name: RepoName
  github: GitHub
  lookups: Lookups
  facts: Fact[]
}

export interface RelatedPulls {
  /** The other unmerged pull requests whose obstacles this one would inherit. */
  relatives: Relative[]
  /** The open ones that would inherit from this one. */
  successors: number[]
  /** What the index lacks about this one. */
  writes: Write[]
}

export async function readRelated(
  { services, key, facts }: Reader,
  live: LivePull,
): Promise<RelatedPulls> {
  const { branch, pull, commits } = live
  const name = branch ? `${branch.owner}/${branch.repo}:${branch.name}` : ''
  const heads = [...new Set([pull.head, ...factsOf(facts, 'head').map(({ sha }) => sha)])]
  if (pull.state === 'merged') return { relatives: [], successors: [], writes: [] }
  const all = await findRelatives(services.db, key.repoId, name, [...heads, ...commits])
  const indexed = all.find(({ number }) => number === key.number)?.keys.split(' ') ?? []
  const others = all.filter(({ number }) => number !== key.number)
  return {
    // Anyone can open a pull request at someone else's commit, and must not plant obstacles that way.
    relatives: others.filter(
      ({ sameBranch, outsider, author }) => sameBranch || !outsider || author === pull.author.login,
    ),
    successors: others.flatMap(({ number, state }) => (state === 'closed' ? [] : number)),
    writes: addWork(
      services.db,
      key,
      [name, ...heads].filter((one) => one && !indexed.includes(one)),
    ),
  }
}

/** One that has not been read since it closed is woken, and is unknown until it has been. */
export async function readEarlier(
  pass: Reader,
  live: LivePull,
  relatives: Relative[],
): Promise<Earlier[]> {
  const { services, key, lookups, github, name } = pass
  const closings = new Map(live.closedBefore.map(({ number, closedAt }) => [number, closedAt]))
  const left = new Map(relatives.map(({ number, leftBehind }) => [number, leftBehind]))

  // The webhook of a closing may be lost, so GitHub is asked about those that seem open.
  const open = relatives.flatMap(({ number, state }) =>
    state === 'closed' || closings.has(number) ? [] : number,
  )
  if (open[0] && live.pull.state === 'open') {
    const read = (): ReturnType<typeof readClosings> => readClosings(github, name, open)
    for (const one of await lookups.get({ key: `closings:${open.join()}` }, read))
      closings.set(one.number, one.closedAt)
  }
  for (const { number, state, since, leftBehind } of relatives) {
    if (state === 'closed' && !closings.has(number))
      closings.set(number, leftBehind?.closedAt ?? since)
  }

  const recent = [...closings].filter(([, at]) => at >= live.pull.createdAt - INHERITED_FOR)
  const unindexed = recent.flatMap(([number]) => (left.has(number) ? [] : number))
  for (const row of unindexed[0] ? await readLeftBehind(services.db, key.repoId, unindexed) : [])
    left.set(row.number, row.leftBehind)
  const earlier = recent.map(([number, closedAt]): Earlier => {
    const known = left.get(number)
    return { number, left: known && known.closedAt >= closedAt ? known : null }
  })
  earlier.push(...(await readBeyond(pass, earlier)))
  const unread = earlier.flatMap(({ number, left }) => (left ? [] : number))
  if (live.pull.state === 'open') await wakeNumbers(services, pass.memory.address, unread)
  return earlier.sort((a, b) => a.number - b.number)
}

/** The pull requests that were unread when one of `known` closed, and so on back. */
async function readBeyond(pass: Reader, known: Earlier[]): Promise<Earlier[]> {
  const { services, key } = pass
  const seen = new Set([key.number, ...known.map(({ number }) => number)])
  const numbers = [...new Set(known.flatMap(({ left }) => left?.unread ?? []))].filter(
    (number) => !seen.has(number),
  )
  if (numbers.length === 0) return []
  const rows = await readLeftBehind(services.db, key.repoId, numbers)
  const found = numbers.map((number) => ({
    number,
    left: rows.find((row) => row.number === number)?.leftBehind ?? null,
  }))
  return [...found, ...(await readBeyond(pass, [...known, ...found]))]
}
