/** Decides whether a Dependabot pull request is a routine update under the policy. */
import type { Policy } from '../policy/index.ts'
import type { Heads } from './heads/heads.ts'
import { type Fact, factsOf } from './inputs/facts.ts'
import type { Snapshot } from './inputs/snapshot.ts'
import type { Reason } from './messages/gates/index.ts'
import { pushersOf } from './trust/accounts.ts'
import type { Trust } from './trust/trust.ts'

export const DEPENDABOT = 'dependabot[bot]'

/** Whether the decision depends on the pull request's commits. */
export function needsCommits({ dependabot, merge }: Policy, { author }: Snapshot['pull']): boolean {
  const asks = dependabot.auto.length > 0 || !!merge.rules?.some(({ updates }) => updates)
  return asks && author.login === DEPENDABOT
}

/** The update type of each dependency that a Dependabot commit message lists. */
export function updatesIn(message: string): (string | null)[] {
  return message
    .split(/^- dependency-name:/m)
    .slice(1)
    .map((entry) => /^ +update-type: version-update:semver-(\w+)/m.exec(entry)?.[1] ?? null)
}

/**
 * An update is routine when every commit is Dependabot's own, of a type in `allowed`.
 * A commit can claim any author, so every push that is still part of the branch must be Dependabot's too.
 */
export function judgeUpdate(
  allowed: (string | null)[],
  { pull, commits }: Snapshot,
  facts: Fact[],
  heads: Heads,
  trust: Trust,
): 'routine' | 'pusher-unknown' | 'ordinary' {
  if (pull.author.login !== DEPENDABOT || commits?.at(-1)?.sha !== pull.head) return 'ordinary'
  const ours = new Set(factsOf(facts, 'carry').flatMap((c) => (c.identical ? [c.to] : [])))
  const genuine = commits.every(
    ({ sha, dependabot, updates }) =>
      ours.has(sha) ||
      (dependabot && updates.length > 0 && updates.every((type) => allowed.includes(type))),
  )
  const present = new Set(commits.map(({ sha }) => sha))
  const pushes = heads.all.filter(({ sha }) => present.has(sha))
  const pushers = [...pushes.map(({ by }) => by), ...pushersOf(facts, 'pusher')]
  const foreign = pushers.some((by) => by && by.login !== DEPENDABOT && !trust.isUs(by))
  if (!genuine || foreign) return 'ordinary'
  return pushes.some(({ by, afterGap }) => !by || afterGap) ? 'pusher-unknown' : 'routine'
}

/** Why `dependabot.auto` does not cover an update. Null if the policy has no such exemption for its author. */
export function whyNotRoutine(allowed: string[], { pull, commits }: Snapshot): Reason | null {
  if (allowed.length === 0 || pull.author.login !== DEPENDABOT || !commits) return null
  const own = commits.filter(({ dependabot }) => dependabot)
  if (own.some(({ updates }) => updates.length === 0 || updates.includes(null)))
    return { code: 'update-untyped' }
  const type = own.flatMap(({ updates }) => updates).find((one) => one && !allowed.includes(one))
  return type ? { code: 'update-not-listed', type } : { code: 'update-not-own' }
}
