/** Whether Clearhead itself merges this pull request once it is cleared. None of this is a gate. */
import { type MergeRule, matchesBranch } from '../policy/index.ts'
import { count, list, sentence, when } from '../text/words.ts'
import type { GateContext } from './context.ts'
import { earliest } from './gates/support/result.ts'

export interface AutoMerge {
  eligible: boolean
  reason: string
  nextPassAt?: number | null
  /** Only GitHub's refusal is in the way. */
  retry?: boolean
}

const no = (reason: string): AutoMerge => ({ eligible: false, reason })

export function autoMerge(c: GateContext): AutoMerge {
  const { mode } = c.policy
  if (mode !== 'merge') return no(`The mode is ${mode}, so Clearhead merges nothing.`)
  const allowed = c.override ? { eligible: true, reason: 'An owner overrode it.' } : byPolicy(c)
  return (allowed.eligible && hazard(c)) || allowed
}

function byPolicy(c: GateContext): AutoMerge {
  const { rules, audited_decisions } = c.policy.merge
  if (c.ledger.judged < audited_decisions) {
    return no(
      `Owners have judged ${c.ledger.judged} of the ${count(audited_decisions, 'decision')} that merge.audited_decisions asks for.`,
    )
  }
  if (!rules)
    return {
      eligible: true,
      reason: 'The policy has no merge.rules, so every cleared pull request merges.',
    }
  const tried = rules.map((rule) => ({ rule, ...unmet(rule, c) }))
  const match = tried.find(({ misses }) => misses.length === 0)
  if (match) return { eligible: true, reason: `The rule "${match.rule.name}" matches.` }
  const why = tried.map(({ rule, misses }) => ` "${rule.name}" needs ${list(misses)}.`).join('')
  return {
    ...no(`No rule in merge.rules matches.${why}`),
    nextPassAt: earliest(tried.map((t) => t.nextPassAt)),
  }
}

function unmet(rule: MergeRule, c: GateContext): { misses: string[]; nextPassAt: number | null } {
  const { pull, labels, files } = c.snapshot
  const sized = rule.max_lines !== undefined || rule.max_files !== undefined
  const present = labels.map((label) => label.toLowerCase())
  const absent = (rule.labels ?? []).filter((label) => !present.includes(label.toLowerCase()))
  const oldAt = Math.max(pull.createdAt, c.heads.anchor.at) + (rule.min_age_minutes ?? 0) * 60_000
  const young = !!rule.min_age_minutes && c.now < oldAt
  const misses = [
    absent.length > 0 && `the label ${list(absent)}`,
    rule.authors &&
      !c.trust.listed(rule.authors, pull.author) &&
      `the author ${list(rule.authors, 'or')}`,
    rule.bases && !matchesBranch(rule.bases, pull.base) && `the base ${list(rule.bases, 'or')}`,
    pull.lines > (rule.max_lines ?? Infinity) &&
      `at most ${rule.max_lines} lines (it has ${pull.lines})`,
    pull.changedFiles > (rule.max_files ?? Infinity) &&
      `at most ${rule.max_files} files (it has ${pull.changedFiles})`,
    sized && files.length > pull.changedFiles && 'a size that GitHub states correctly',
    young && `a head ${rule.min_age_minutes} minutes old (at ${when(oldAt)})`,
  ]
  return {
    misses: misses.filter((miss) => typeof miss === 'string'),
    nextPassAt: young ? oldAt : null,
  }
}

/** What makes a merge unsafe or futile although the policy allows it. */
function hazard({
  snapshot: { pull, events },
  ledger,
  heads,
  trust,
}: GateContext): AutoMerge | null {
  const numbers = (all: number[]): string => list(all.map((number) => `#${number}`))
  if (pull.below === 'unknown') {
    return no('It is in a stack that Clearhead cannot read whole, so a person must merge it.')
  }
  if (pull.below?.length) {
    return no(
      `Merging it would also land ${numbers(pull.below)}, below it in its stack. That must merge first.`,
    )
  }
  const maintainers = ledger.sharing.filter(({ outsider }) => !outsider)
  if (trust.authorIsOutsider && maintainers[0]) {
    const others = numbers(maintainers.map(({ number }) => number))
    return no(`Its head is also the head of ${others}, whose check it shows. That one goes first.`)
  }
  const sharing = trust.authorIsOutsider ? ledger.sharing : maintainers
  const uncleared = sharing.filter(({ state }) => state !== 'cleared')
  if (uncleared.length > 0) {
    const others = numbers(uncleared.map(({ number }) => number))
    return no(
      `Its head, and so its check, is shared with ${others}, which must be cleared or closed first.`,
    )
  }
  const ejected = events.some(
    ({ kind, by, at }) => kind === 'dequeued' && !trust.isUs(by) && at >= heads.current.at,
  )
  if (ejected && pull.queue === 'required' && pull.state === 'open') {
    return no('This head was taken out of the merge queue. Push a fix, or queue it again by hand.')
  }
  return ledger.refusal ? { ...no(sentence(ledger.refusal)), retry: true } : null
}
