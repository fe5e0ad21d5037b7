/** Reads the past of a stack whose lower members have merged: where it led, and where the child's own work begins. */
import type { Account } from '../../core/inputs/account.ts'
import { MAX_STACK_DEPTH } from '../../core/inputs/base.ts'
import type { TimelineEvent } from '../../core/inputs/snapshot.ts'
import { DAY, MINUTE } from '../../util/time.ts'
import { accountOf, type RawActor, WHO, WHO_FRAGMENT } from '../client/graphql.ts'
import { mergeBaseOf } from './comparisons.ts'
import { type BranchReader, isKnownToLast, type RawRules, requiresPulls } from './parents.ts'
import { parseEvent } from './parse.ts'
import type { RawEvent } from './query.ts'

const EVENT = `createdAt actor ${WHO}`

// The branch may be gone, so its pull requests are found by its name.
const LANDED = `
query Landed($owner: String!, $repo: String!, $branch: String!, $ref: String!) {
  repository(owner: $owner, name: $repo) {
    ref(qualifiedName: $ref) { refUpdateRule { requiredApprovingReviewCount } }
    pullRequests(states: MERGED, headRefName: $branch, first: 10, orderBy: { field: UPDATED_AT, direction: DESC }) {
      nodes {
        number createdAt mergedAt headRefOid baseRefName isCrossRepository author ${WHO}
        timelineItems(last: 100, itemTypes: [
          BASE_REF_CHANGED_EVENT, AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT, HEAD_REF_FORCE_PUSHED_EVENT
        ]) {
          pageInfo { hasPreviousPage }
          nodes {
            __typename
            ... on BaseRefChangedEvent { ${EVENT} previousRefName currentRefName }
            ... on AutomaticBaseChangeSucceededEvent { ${EVENT} oldBase newBase }
            ... on HeadRefForcePushedEvent { ${EVENT} beforeCommit { oid } afterCommit { oid } }
          }
        }
      }
    }
  }
} ${WHO_FRAGMENT}`.replace(/\s+/g, ' ')

interface RawLanded {
  number: number
  createdAt: string
  mergedAt: string
  headRefOid: string
  baseRefName: string
  isCrossRepository: boolean
  author: RawActor
  timelineItems: { pageInfo: { hasPreviousPage: boolean }; nodes: (RawEvent | null)[] }
}

export interface Landed {
  number: number
  author: Account
  createdAt: number
  mergedAt: number
  head: string
  base: string
  /** Its changes of base and its force-pushes. Null if there are too many to list. */
  events: TimelineEvent[] | null
}

export type Retarget = Extract<TimelineEvent, { kind: 'retargeted' }>

/** How far apart GitHub may date a merge and what it causes. */
const SLACK = MINUTE
/** How many of a parent's replaced heads are searched for the child's starting point. */
const MAX_REPLACED = 3

/** The last pull request that had merged from a branch by that time, unless the branch is long-lived. */
export function readLanded(
  reader: BranchReader,
  branch: string,
  by: number,
): Promise<Landed | null> {
  const { github, lookups, name, live, policy } = reader
  if (isKnownToLast(branch, live, policy)) return Promise.resolve(null)
  return lookups.get({ key: `landed:${branch}:${by}`, keep: 7 * DAY }, async () => {
    const { ref, pullRequests } = (
      await github.graphql<{
        repository: { ref: RawRules | null; pullRequests: { nodes: RawLanded[] } }
      }>(LANDED, { ...name, branch, ref: `refs/heads/${branch}` }, ['refUpdateRule'])
    ).repository
    const [last] = pullRequests.nodes
      .filter(({ isCrossRepository }) => !isCrossRepository)
      .map(landedOf)
      .filter(({ mergedAt }) => mergedAt <= by + SLACK)
      .sort((a, b) => b.mergedAt - a.mergedAt)
    return last && !(await requiresPulls(reader, branch, ref)) ? last : null
  })
}

function landedOf(raw: RawLanded): Landed {
  const { pageInfo, nodes } = raw.timelineItems
  return {
    number: raw.number,
    author: accountOf(raw.author),
    createdAt: Date.parse(raw.createdAt),
    mergedAt: Date.parse(raw.mergedAt),
    head: raw.headRefOid,
    base: raw.baseRefName,
    events: pageInfo.hasPreviousPage ? null : nodes.flatMap((one) => (one ? parseEvent(one) : [])),
  }
}

export interface Route {
  /** Since when it has led there without a break. */
  since: number
  /** The merged pull requests on the way, the nearest first. */
  landed: number[]
}

/**
 * Works out since when a merged pull request led to the base that `move` gave its child. Null if it never
 * did. `followsStack` says whether a change of base only followed a parent that had merged.
 */
export async function routeOf(
  reader: BranchReader,
  pull: Landed,
  move: Retarget,
  followsStack: (event: Retarget) => boolean,
  depth = 1,
): Promise<Route | null> {
  if (!pull.events) return null
  const last = pull.events.findLast((event) => event.kind === 'retargeted')
  const arrivedAt = last?.at ?? pull.createdAt
  const through = async (branch: string, from: number, by: number): Promise<Route | null> => {
    const below = depth < MAX_STACK_DEPTH && (await readLanded(reader, branch, by))
    if (!below || below.mergedAt < from) return null
    return routeOf(reader, below, move, followsStack, depth + 1)
  }
  const from = (at: number, below: Route | null): Route => ({
    since: Math.max(at, below?.since ?? 0),
    landed: [pull.number, ...(below?.landed ?? [])],
  })

  if (pull.base !== move.to) {
    // It merged into a branch that merged in its turn.
    const below = await through(pull.base, pull.mergedAt - SLACK, move.at)
    return below && from(arrivedAt, below)
  }
  if (!last || !followsStack(last)) return from(arrivedAt, null)
  const before = pull.events.findLast((event) => event.kind === 'retargeted' && event !== last)
  const stackedAt = before?.at ?? pull.createdAt
  const below = await through(last.from, stackedAt, last.at)
  return from(below ? stackedAt : arrivedAt, below)
}

/**
 * The last commit of `head` that the parent ever had. It is newer than `shared`, their last common
 * commit, if the parent was rebased and the child was not.
 */
export async function forkPointOf(
  reader: BranchReader,
  parent: Landed,
  head: string,
  shared: string,
): Promise<string> {
  const replaced = (parent.events ?? []).flatMap((event) =>
    event.kind === 'force-pushed' && event.before ? event.before : [],
  )
  let fork = shared
  for (const sha of replaced.slice(-MAX_REPLACED)) {
    const other = await mergeBaseOf(reader, sha, head)
    if (other && other !== fork && (await mergeBaseOf(reader, fork, other)) === fork) fork = other
  }
  return fork
}
