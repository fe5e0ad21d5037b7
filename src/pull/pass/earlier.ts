/** Finds the other pull requests with the same work, and what each passes on. */

import { INHERITED_FOR } from '../../core/inheritance.ts'
import { type Earlier, type Fact, factsOf } from '../../core/inputs/facts.ts'
import type { GitHub, RepoName } from '../../github/client/client.ts'
import type { Lookups } from '../../github/client/lookups.ts'
import { readAllCommits } from '../../github/pull/changes.ts'
import { contains } from '../../github/pull/comparisons.ts'
import type { LivePull } from '../../github/pull/read.ts'
import { type PullState, readStates } from '../../github/pull/related.ts'
import { wakeNumbers } from '../../services/fan-out.ts'
import type { Services } from '../../services/services.ts'
import type { PullKey, Write } from '../../store/db.ts'
import { OPEN } from '../../store/pulls.ts'
import {
  addWork,
  containsKey,
  findRelatives,
  lastMergedAt,
  type Relative,
  readLeftBehind,
} from '../../store/related.ts'
import { DAY } from '../../util/time.ts'
import type { Memory } from '../memory.ts'

/** What these reads need of a pass. */
interface Reader {
  services: Services
  memory: Memory
  key: PullKey
  name: RepoName
  github: GitHub
  lookups: Lookups
  facts: Fact[]
  began: number
}

export interface RelatedPulls {
  /** The other pull requests whose obstacles this one may inherit, with those of their heads that it contains. */
  relatives: (Relative & { shared: string[] })[]
  /** The open ones that would inherit from this one. */
  successors: number[]
  /** What the index lacks about this one. */
  writes: Write[]
}

/** What an open pull request passes on may be as old as this, although it has changed since. */
const FRESH_FOR = 5000

export async function readRelated(
  { services, key, facts, github, lookups }: Reader,
  live: LivePull,
): Promise<RelatedPulls> {
  const { branch, pull } = live
  const name = branch ? `${branch.owner}/${branch.repo}:${branch.name}` : ''
  const heads = [...new Set([pull.head, ...factsOf(facts, 'head').map(({ sha }) => sha)])]
  if (pull.state === 'merged') return { relatives: [], successors: [], writes: [] }
  const commits = new Set([pull.head, ...(await readAllCommits(github, lookups, live))])
  const current = new Set([...heads, ...commits])
  const all = await findRelatives(services.db, key.repoId, name, [...current])
  const indexed = all.find(({ number }) => number === key.number)?.keys.split(' ') ?? []
  const found = all.filter(({ number }) => number !== key.number)
  const others = found.filter(
    ({ state, leftBehind, sameBranch, keys }) =>
      (state !== 'merged' || leftBehind) &&
      (sameBranch || keys.split(' ').some((one) => current.has(one))),
  )
  const relatives = others.flatMap((other) => {
    // Anyone can open a pull request at someone else's commit, and must not plant obstacles that way.
    const trusted = !other.outsider || other.author === pull.author.login
    const shared = trusted ? other.keys.split(' ').filter((one) => commits.has(one)) : []
    // One that merged passes on only its fixed findings, to work that was built on it before the fix.
    if (other.state === 'merged' && (shared.includes(other.headSha) || shared.length === 0))
      return []
    return trusted || other.sameBranch ? { ...other, shared } : []
  })
  const contained = relatives.filter(
    ({ state, shared }) => OPEN.includes(state) && shared.length > 0,
  )
  const unlisted = contained
    .map(({ number }) => containsKey(number))
    .filter((one) => !lookups.recall(one, DAY))
  for (const one of unlisted) lookups.remember(one, true)
  return {
    relatives,
    successors: others.flatMap(({ number, state }) => (OPEN.includes(state) ? number : [])),
    writes: addWork(services.db, key, [
      ...[name, ...heads].filter((one) => one && !indexed.includes(one)),
      ...unlisted,
    ]),
  }
}

/** One that has not been read since it last changed is woken, and is unknown until it has been. */
export async function readEarlier(
  pass: Reader,
  live: LivePull,
  relatives: RelatedPulls['relatives'],
): Promise<Earlier[]> {
  const { services, key, lookups, github, name } = pass
  const closings = new Map(live.closedBefore.map(({ number, closedAt }) => [number, closedAt]))
  const left = new Map(relatives.map(({ number, leftBehind }) => [number, leftBehind]))

  // A webhook may be lost, so GitHub is asked about those that seem open.
  const open = relatives.flatMap(({ number, state }) =>
    OPEN.includes(state) && !closings.has(number) ? number : [],
  )
  const read = (): Promise<PullState[]> => readStates(github, name, open)
  const asks = open.length > 0 && live.pull.state === 'open'
  const states = asks ? await lookups.get({ key: `states:${open.join()}` }, read) : []
  for (const { number, closedAt } of states) if (closedAt) closings.set(number, closedAt)
  for (const { number, state, since, leftBehind } of relatives) {
    if (state === 'closed' && !closings.has(number))
      closings.set(number, leftBehind?.closedAt ?? since)
  }

  const sharedHeads = new Map([
    ...relatives.map(({ number, shared }) => [number, shared] as const),
    ...live.closedBefore.flatMap(({ number, head }) =>
      hasCommit(live, head) ? [[number, [head] as string[]] as const] : [],
    ),
  ])
  const closed: [number, number][] = []
  for (const [number, at] of closings) {
    const recent = at >= live.pull.createdAt - INHERITED_FOR
    if (recent || (await isUnlanded(pass, live, sharedHeads.get(number) ?? [], at)))
      closed.push([number, at])
  }
  const unindexed = closed.flatMap(([number]) => (left.has(number) ? [] : number))
  for (const row of unindexed[0] ? await readLeftBehind(services.db, key.repoId, unindexed) : [])
    left.set(row.number, row.leftBehind)
  const earlier = closed.map(([number, closedAt]): Earlier => {
    const known = left.get(number)
    return { number, left: known && known.closedAt >= closedAt ? known : null }
  })
  earlier.push(...(await readBeyond(pass, earlier)))
  for (const { number, state, shared, leftBehind, updatedAt, lookedAt } of relatives) {
    const now = states.find((one) => one.number === number)
    if (shared.length === 0 || closings.has(number) || !(now || state === 'merged')) continue
    const changed = !!now && now.updatedAt > (updatedAt ?? 0) && lookedAt < pass.began - FRESH_FOR
    const known = changed ? null : leftBehind
    if (!known || known.obstacles.length > 0) earlier.push({ number, left: known, shared })
  }
  const unread = earlier.flatMap(({ number, left }) => (left ? [] : number))
  if (live.pull.state === 'open') await wakeNumbers(services, pass.memory.address, unread)
  return earlier.sort((a, b) => a.number - b.number)
}

/**
 * Whether any of a closed pull request's heads has yet to be merged by a later one. A branch that is
 * squashed again and again keeps its old commits, and their obstacles were dealt with the first time.
 */
async function isUnlanded(
  pass: Reader,
  live: LivePull,
  heads: string[],
  closedAt: number,
): Promise<boolean> {
  if (heads.length === 0) return false
  const merged = await lastMergedAt(pass.services.db, pass.key.repoId, live.commits)
  if (!merged || merged.since < closedAt) return true
  for (const head of heads) if (!(await contains(pass, merged.headSha, head))) return true
  return false
}

function hasCommit({ pull, commits }: LivePull, sha: string): boolean {
  return sha === pull.head || commits.includes(sha)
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
