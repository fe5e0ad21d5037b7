/** Counts who reviewed, which bots answered and which checks ran in some merged pull requests. Pure. */
import { DEPENDABOT } from '../../clearance/change/dependabot.ts'
import { type Account, isApp } from '../../clearance/inputs/account.ts'
import { CHECK_NAME, passed } from '../../clearance/inputs/checks.ts'
import type { Snapshot } from '../../clearance/inputs/snapshot.ts'
import { botNamed, botOfCheck } from '../../reviewers/index.ts'

/** In how many pull requests each thing was seen, the commonest first. */
export type Counts = [name: string, pulls: number][]

export interface Habits {
  /** How many merges were read, and how many of those were not Dependabot's. */
  merges: number
  authored: number
  /** For each pull request that was not Dependabot's, how many people with write access approved. */
  approvals: number[]
  approvers: Counts
  /** By built-in name. */
  bots: Counts
  /** By login. */
  otherBots: Counts
  checksRan: Counts
  checksPassed: Counts
  /** Dependabot's pull requests, and those of them that no person approved. */
  updates: { all: number; unapproved: number }
}

export function habitsOf(snapshots: Snapshot[]): Habits {
  const authored = snapshots.filter(({ pull }) => pull.author.login !== DEPENDABOT)
  const updates = snapshots.filter(({ pull }) => pull.author.login === DEPENDABOT)
  const checksOf = ({ checks, pull }: Snapshot) =>
    (checks ?? []).filter(
      ({ name, startedAt }) =>
        name !== CHECK_NAME && !botOfCheck(name) && (startedAt ?? 0) <= (pull.merged?.at ?? 0),
    )
  const botsOf = (snapshot: Snapshot): string[] => reviewingApps(snapshot).map(({ login }) => login)
  return {
    merges: snapshots.length,
    authored: authored.length,
    approvals: authored.map((snapshot) => approversOf(snapshot).length),
    approvers: count(authored, approversOf),
    bots: count(authored, (one) => botsOf(one).flatMap((login) => botNamed(login) ?? [])),
    otherBots: count(authored, (one) => botsOf(one).filter((login) => !botNamed(login))),
    checksRan: count(snapshots, (one) => checksOf(one).map(({ name }) => name)),
    checksPassed: count(snapshots, (one) =>
      checksOf(one).flatMap((check) => (passed(check) ? check.name : [])),
    ),
    updates: {
      all: updates.length,
      unapproved: updates.filter((one) => !approversOf(one)[0]).length,
    },
  }
}

function approversOf({ posts, access, pull }: Snapshot): string[] {
  const approvers = posts
    .filter(({ state, at }) => state === 'approved' && at <= (pull.merged?.at ?? 0))
    .map(({ author }) => author.login)
    .filter((login) => ['write', 'admin'].includes(access[login.toLowerCase()] ?? ''))
  return [...new Set(approvers)]
}

/** An unknown App counts only if it submitted a review, since many Apps comment without reviewing. */
function reviewingApps({ posts, reactions, pull }: Snapshot): Account[] {
  const reviews = posts.filter(
    ({ author, kind, reading }) =>
      kind === 'review' || (botNamed(author.login) && reading.type !== 'none'),
  )
  const reacted = (reactions ?? []).flatMap(({ by }) => (botNamed(by.login) ? by : []))
  return [...reviews.map(({ author }) => author), ...reacted].filter(
    (account) => isApp(account) && account.id !== pull.author.id,
  )
}

function count(snapshots: Snapshot[], namesOf: (snapshot: Snapshot) => string[]): Counts {
  const counts = new Map<string, number>()
  for (const name of snapshots.flatMap((one) => [...new Set(namesOf(one))]))
    counts.set(name, (counts.get(name) ?? 0) + 1)
  return [...counts].sort(([a, m], [b, n]) => n - m || a.localeCompare(b, 'en'))
}
