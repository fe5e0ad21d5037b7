import type { Policy } from '../policy/index.ts'
import { type Fact, factsOf } from './facts.ts'
import type { Heads } from './heads.ts'
import type { People } from './people.ts'
import type { Snapshot } from './snapshot.ts'

export const DEPENDABOT = 'dependabot[bot]'

/** The update type of each dependency that a Dependabot commit message lists. */
export function updatesIn(message: string): (string | null)[] {
  return message
    .split(/^- dependency-name:/m)
    .slice(1)
    .map((entry) => /^ +update-type: version-update:semver-(\w+)/m.exec(entry)?.[1] ?? null)
}

/** Whether every commit is Dependabot's own, and every update of a type that the policy lets by. */
export function isRoutineUpdate(
  policy: Policy,
  { pull, commits }: Snapshot,
  facts: Fact[],
  heads: Heads,
  people: People,
): boolean {
  if (pull.author.login !== DEPENDABOT || commits?.at(-1)?.sha !== pull.head) return false
  // A commit can claim any author, so the pushes must be Dependabot's too.
  const pusher = heads.anchor.by
  if (pusher && pusher.login !== DEPENDABOT && !people.isUs(pusher)) return false
  const ours = new Set(factsOf(facts, 'carry').flatMap((c) => (c.identical ? [c.to] : [])))
  const allowed: (string | null)[] = policy.dependabot.auto
  return commits.every(
    ({ sha, dependabot, updates }) =>
      ours.has(sha) ||
      (dependabot && updates.length > 0 && updates.every((type) => allowed.includes(type))),
  )
}
