/** Whether Clearhead itself merges this pull request once it is cleared. None of this is a gate. */

import { type MergeRule, matchesBranch } from '../policy/index.ts'
import { iso } from '../text/words.ts'
import { earliest } from '../util/time.ts'
import type { GateContext } from './context.ts'
import { judgeUpdate } from './dependabot.ts'
import type { Actor } from './gates/gate.ts'
import { isTrainBranch } from './inputs/base.ts'
import { trunkOf } from './inputs/snapshot.ts'
import { commentCounts, mergeRequest } from './merge-request.ts'
import type { Condition, MergingReason } from './messages/merging.ts'

export interface AutoMerge {
  eligible: boolean
  reason: MergingReason
  /** Who can bring the merge about, once the pull request is cleared. */
  actor: Actor
  nextPassAt?: number | null
  /** Only GitHub's refusal is in the way. */
  retry?: boolean
  /** A merge by hand would void the train's runs, so it is not cleared until a person asks for the merge. */
  awaitsRequest?: boolean
}

/** What Clearhead's own merge waits for. Code outside the core acts on this, as on a gate's needs. */
const NEEDS = {
  'not-read': 'first-read',
  'no-rule-matches': 'merge-rule',
  'too-few-judged': 'judgements',
  'head-shared': 'twin',
} as const satisfies Partial<Record<MergingReason['code'], string>>

export function mergeWaitsFor(
  { code }: { code: string },
  need: (typeof NEEDS)[keyof typeof NEEDS],
): boolean {
  return (NEEDS as Record<string, string>)[code] === need
}

const yes = (reason: MergingReason): AutoMerge => ({ eligible: true, reason, actor: 'machine' })
const no = (actor: Actor, reason: MergingReason): AutoMerge => ({ eligible: false, reason, actor })

export function autoMerge(c: GateContext): AutoMerge {
  const { mode } = c.policy
  if (mode !== 'merge') return no('owner', { code: 'mode', mode })
  const allowed = c.override ? yes({ code: 'overridden' }) : orByRequest(c, byPolicy(c))
  return (allowed.eligible && hazard(c)) || allowed
}

function orByRequest(c: GateContext, policy: AutoMerge): AutoMerge {
  if (policy.eligible) return policy
  // Absent without a train, and in receipts that are older than the request.
  const { train } = c.ledger.settings
  if (train && !train.mayBuild) return no('owner', { code: 'train-cannot-carry' })
  const request = mergeRequest(c, policy.reason)
  if (request) return yes({ code: 'asked', by: request.by.login })
  if (!train || policy.actor !== 'owner') return policy
  const { base, below } = c.snapshot.pull
  const canAsk = train.buttons || commentCounts(c, policy.reason)
  return { ...policy, awaitsRequest: canAsk && !isTrainBranch(base) && below !== 'unknown' }
}

function byPolicy(c: GateContext): AutoMerge {
  const { rules, audited_decisions: needed } = c.policy.merge
  const { judged } = c.ledger
  if (judged < needed) return no('owner', { code: 'too-few-judged', judged, needed })
  const { manualMerge } = c.policy.scoped
  if (manualMerge) return no('owner', { code: 'scope-manual', ...manualMerge })
  if (!rules) return yes({ code: 'no-rules' })
  const tried = rules.map((rule) => ({ rule: rule.name, unmet: unmetConditions(rule, c) }))
  const match = tried.find(({ unmet }) => unmet.length === 0)
  if (match) return yes({ code: 'rule-matches', rule: match.rule })
  const onlyYoung = tried.some(({ unmet }) => unmet.every(({ code }) => code === 'age'))
  const ages = tried.flatMap(({ unmet }) => unmet.filter((one) => one.code === 'age'))
  return {
    ...no(onlyYoung ? 'machine' : 'owner', { code: 'no-rule-matches', rules: tried }),
    nextPassAt: earliest(ages.map(({ at }) => Date.parse(at))),
  }
}

function unmetConditions(rule: MergeRule, c: GateContext): Condition[] {
  const { pull, labels, files } = c.snapshot
  const {
    authors,
    bases,
    updates,
    max_lines = Infinity,
    max_files = Infinity,
    min_age_minutes: minutes = 0,
  } = rule
  const present = labels.map((label) => label.toLowerCase())
  const absent = (rule.labels ?? []).filter((label) => !present.includes(label.toLowerCase()))
  const oldAt = Math.max(pull.createdAt, c.heads.oldestCovered.at) + minutes * 60_000
  const unmet: (Condition | false | undefined)[] = [
    absent.length > 0 && { code: 'labels', names: absent },
    authors && !c.trust.listed(authors, pull.author) && { code: 'authors', names: authors },
    bases && !matchesBranch(bases, trunkOf(pull)) && { code: 'bases', names: bases },
    updates &&
      judgeUpdate(updates, c.snapshot, c.ledger.facts, c.heads, c.trust) !== 'routine' && {
        code: 'updates',
        names: updates,
      },
    pull.lines > max_lines && { code: 'lines', max: max_lines, actual: pull.lines },
    pull.changedFiles > max_files && { code: 'files', max: max_files, actual: pull.changedFiles },
    Math.min(max_lines, max_files) < Infinity &&
      files.length > pull.changedFiles && { code: 'known-size' },
    minutes > 0 && c.now < oldAt && { code: 'age', minutes, at: iso(oldAt) },
  ]
  return unmet.filter((condition) => !!condition)
}

/** What makes a merge unsafe or futile although the policy allows it. */
function hazard({
  snapshot: { pull, events },
  ledger,
  heads,
  trust,
}: GateContext): AutoMerge | null {
  const numbersOf = (pulls: { number: number }[]): number[] => pulls.map(({ number }) => number)
  if (isTrainBranch(pull.base)) return no('author', { code: 'base-is-train' })
  if (pull.below === 'unknown') return no('owner', { code: 'stack-unreadable' })
  if (pull.below?.length) return no('machine', { code: 'stack-below', numbers: pull.below })
  const maintainers = ledger.sharing.filter(({ outsider }) => !outsider)
  if (trust.authorIsOutsider && maintainers[0])
    return no('machine', { code: 'head-is-maintainers', numbers: numbersOf(maintainers) })
  const sharing = trust.authorIsOutsider ? ledger.sharing : maintainers
  const uncleared = sharing.filter(({ state }) => state !== 'cleared')
  if (uncleared[0]) return no('author', { code: 'head-shared', numbers: numbersOf(uncleared) })
  const ejected = events.some(
    ({ kind, by, at }) => kind === 'dequeued' && !trust.isUs(by) && at >= heads.current.at,
  )
  if (ejected && pull.queue === 'required' && pull.state === 'open')
    return no('author', { code: 'dequeued' })
  return ledger.refusal
    ? { ...no('owner', { code: 'refused', message: ledger.refusal }), retry: true }
    : null
}
