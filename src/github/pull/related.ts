/** Reads about other pull requests: the dependencies, those whose commits this one contains, and the one that carried it in. */

import { type Dependency, MAX_DEPENDENCIES } from '../../core/inputs/base.ts'
import type { Pull } from '../../core/inputs/snapshot.ts'
import type { Policy } from '../../policy/index.ts'
import { readDependsOn } from '../../text/dependencies.ts'
import type { GitHub, RepoName } from '../client/client.ts'
import { compare } from './comparisons.ts'
import { isKnownToLast } from './parents.ts'
import type { LivePull } from './read.ts'

// Reads the pull requests that a description depends on, and follows the open ones to find a cycle.

/** Each step costs a request. A longer cycle is not found, and its members go on waiting. */
const MAX_STEPS = 10

type RawDependency = {
  state: 'OPEN' | 'CLOSED' | 'MERGED'
  mergedAt: string | null
  body: string
  baseRefName: string
  headRefName: string
  isCrossRepository: boolean
} | null

export async function readDependencies(
  github: GitHub,
  name: RepoName,
  live: LivePull,
  policy: Policy,
  direct: number[],
): Promise<Dependency[]> {
  const { pull } = live
  if (direct.length > MAX_DEPENDENCIES) return []
  const read = new Map<number, RawDependency>()
  const edges = new Map<number, number[]>()
  let next = direct
  for (let step = 0; step < MAX_STEPS; step++) {
    const numbers = [...new Set(next)]
      .filter((n) => n !== pull.number && !read.has(n))
      .slice(0, MAX_DEPENDENCIES)
    if (numbers.length === 0) break
    const answer = await readPulls(github, name, numbers)
    for (const number of numbers) {
      const raw = answer[`p${number}`] ?? null
      read.set(number, raw)
      if (raw?.state === 'OPEN') edges.set(number, readDependsOn(raw.body, pull.url).numbers)
    }
    next = numbers.flatMap((number) => edges.get(number) ?? [])
  }

  const leadsBack = (from: number): boolean => {
    const reached = new Set([from])
    for (const number of reached) for (const other of edges.get(number) ?? []) reached.add(other)
    return reached.has(pull.number)
  }
  const arrives = (branch: string, mergedAt: string): boolean =>
    branch === pull.base ||
    (!pull.fork && branch === live.branch?.name) ||
    isKnownToLast(branch, live, policy) ||
    direct.some((number) => {
      const other = read.get(number)
      const brings = other?.headRefName === branch && !other.isCrossRepository
      return brings && (other.mergedAt ?? mergedAt) >= mergedAt
    })
  return direct.map((number): Dependency => {
    const raw = read.get(number)
    if (leadsBack(number)) return { number, state: 'cycle' }
    if (!raw) return { number, state: 'missing' }
    if (raw.mergedAt && !arrives(raw.baseRefName, raw.mergedAt))
      return { number, state: 'elsewhere' }
    if (raw.mergedAt) return { number, state: 'merged', mergedAt: Date.parse(raw.mergedAt) }
    return { number, state: raw.state === 'CLOSED' ? 'closed' : 'open' }
  })
}

async function readPulls(
  github: GitHub,
  name: RepoName,
  numbers: number[],
): Promise<Record<string, RawDependency>> {
  const wanted = 'state mergedAt body baseRefName headRefName isCrossRepository'
  const fields = numbers.map((n) => `p${n}: pullRequest(number: ${n}) { ${wanted} }`)
  const { repository } = await github.graphql<{ repository: Record<string, RawDependency> }>(
    `query Dependencies($owner: String!, $repo: String!) { repository(owner: $owner, name: $repo) { ${fields.join(' ')} } }`,
    { ...name },
    numbers.map((n) => ({ field: `p${n}`, type: 'NOT_FOUND' })),
  )
  return repository
}

type RawState = { number: number; state: string; closedAt: string | null; updatedAt: string }
type Answer = { repository: Record<string, RawState | null> }

export interface PullState {
  number: number
  /** Set if it closed unmerged. */
  closedAt: number | null
  updatedAt: number
}

/** How other pull requests stand. One that is gone is left out. */
export async function readStates(
  github: GitHub,
  { owner, repo }: RepoName,
  numbers: number[],
): Promise<PullState[]> {
  const aliases = numbers.map((number) => `pull${number}`)
  const fields = numbers.map(
    (n, i) => `${aliases[i]}: pullRequest(number: ${n}) { number state closedAt updatedAt }`,
  )
  const { repository } = await github.graphql<Answer>(
    `query States($owner: String!, $repo: String!) {
      repository(owner: $owner, name: $repo) { ${fields.join(' ')} }
    }`,
    { owner, repo },
    // GitHub deletes a spammer's pull requests.
    aliases,
  )
  return Object.values(repository)
    .filter((pull) => pull !== null)
    .map(({ number, state, closedAt, updatedAt }) => ({
      number,
      closedAt: state === 'CLOSED' ? Date.parse(closedAt ?? updatedAt) : null,
      updatedAt: Date.parse(updatedAt),
    }))
}

// GitHub marks a pull request as merged once its head is on the base, even if it got there inside another
// pull request's merge commit. It names whoever merged that one, the carrier, and says nothing else about it.

const CARRIERS = `query LatestMerges($owner: String!, $repo: String!, $base: String!) {
  repository(owner: $owner, name: $repo) {
    pullRequests(states: MERGED, baseRefName: $base, first: 100, orderBy: { field: UPDATED_AT, direction: DESC }) {
      nodes { number mergedAt headRefOid mergeCommit { oid message parents(first: 2) { nodes { oid } } } }
    }
  }
}`.replace(/\s+/g, ' ')

interface Merge {
  number: number
  mergedAt: string
  headRefOid: string
  mergeCommit: { oid: string; message: string; parents: { nodes: { oid: string }[] } } | null
}

/** How far apart GitHub may date the two merges. */
const SAME_MOMENT = 60_000
const MAX_COMPARED = 10

/** Gives the carrier's number, if there is one. `byApp`: GitHub says that Clearhead merged it, which it did not. */
export async function findCarrier(
  reader: { github: GitHub; name: RepoName },
  { number, head, base, merged }: Pull,
  byApp: boolean,
): Promise<number | null> {
  if (!merged) return null
  const { repository } = await reader.github.graphql<{
    repository: { pullRequests: { nodes: Merge[] } }
  }>(CARRIERS, { ...reader.name, base })
  const mayCarry = ({ number: other, mergedAt, headRefOid, mergeCommit }: Merge): boolean =>
    other !== number &&
    Math.abs(Date.parse(mergedAt) - merged.at) <= SAME_MOMENT &&
    mergeCommit?.parents.nodes[1]?.oid === headRefOid &&
    // Any other merge commit is the pull request's own.
    [null, head, mergeCommit.oid].includes(merged.sha) &&
    // Of two with one head, only the commit's title tells which a person merged.
    (headRefOid !== head || byApp || new RegExp(`^.*#${other}\\b`).test(mergeCommit.message))
  for (const one of repository.pullRequests.nodes.filter(mayCarry).slice(0, MAX_COMPARED))
    if ((await compare(reader, head, one.headRefOid))?.mergeBase === head) return one.number
  return null
}
