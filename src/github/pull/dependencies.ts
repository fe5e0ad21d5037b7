/** Reads the pull requests that a description depends on, and follows the open ones to find a cycle. */
import { MAX_DEPENDENCIES } from '../../clearance/base/uses.ts'
import type { Dependency } from '../../clearance/inputs/base.ts'
import type { Policy } from '../../policy/index.ts'
import { readDependsOn } from '../../text/dependencies.ts'
import type { GitHub, RepoName } from '../client/client.ts'
import { isKnownToLast } from './finished.ts'
import type { LivePull } from './read.ts'

/** Each step costs a request. A longer cycle is not found, and its members go on waiting. */
const MAX_STEPS = 10

type Raw = {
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
  const read = new Map<number, Raw>()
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
): Promise<Record<string, Raw>> {
  const wanted = 'state mergedAt body baseRefName headRefName isCrossRepository'
  const fields = numbers.map((n) => `p${n}: pullRequest(number: ${n}) { ${wanted} }`)
  const { repository } = await github.graphql<{ repository: Record<string, Raw> }>(
    `query Dependencies($owner: String!, $repo: String!) { repository(owner: $owner, name: $repo) { ${fields.join(' ')} } }`,
    { ...name },
    numbers.map((n) => ({ field: `p${n}`, type: 'NOT_FOUND' })),
  )
  return repository
}
