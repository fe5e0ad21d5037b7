import { count, list, short } from '../../text/words.ts'
import type { GateContext } from '../context.ts'
import { inheritedOutcome } from '../inheritance/inherited.ts'
import { awaitingPerson } from './support/person.ts'
import { fail, type GateResult, pass, wait } from './support/result.ts'

/** How long the activity API may take to say who pushed a head that no webhook announced. */
const ACTIVITY_LAG = 60_000

export function approvalGate(c: GateContext): GateResult {
  return inheritedOutcome(c, 'changes', ownApprovals(c))
}

function ownApprovals(c: GateContext): GateResult {
  const { policy, snapshot, heads, approvals, objections, signals } = c
  const head = short(heads.current.sha)

  if (objections.length > 0) {
    const obstacles = objections.flatMap(({ obstacle }) => obstacle ?? [])
    const names = list(objections.map(({ signal }) => signal.by.login))
    const dismissed = obstacles[0]
      ? ` Still standing: ${list(obstacles.map(({ text }) => text))}.`
      : ''
    const next = obstacles[0]
      ? `Ask ${names} to approve, or an owner to comment "/clearhead release".`
      : `Make the changes, then ask ${names} to review again.`
    return { ...fail(`${names} requested changes.${dismissed}`, next), obstacles }
  }
  if (snapshot.pull.reviewRules === 'changes_requested') {
    return fail('GitHub reports that changes are requested.', 'Make the changes, then ask again.')
  }

  const person = awaitingPerson(c)
  if (person) return person
  const needed = c.routine ? 0 : policy.review.approvals
  if (approvals.length < needed) {
    const counted = new Set(approvals.map((approval) => approval.reviewerKey))
    const others = signals.filter((s) => s.kind === 'approval' && !counted.has(s.reviewerKey))
    const stale = others.findLast((signal) => signal.status === 'stale')
    const tally = `${head} has ${approvals.length} of ${count(needed, 'approval')}.`
    if (stale) {
      const reason = `${stale.by.login} approved ${stale.why}.${needed > 1 ? ` ${tally}` : ''}`
      return wait(reason, `Ask ${stale.by.login} to review again.`)
    }
    const discounted = others.at(-1)
    const note = discounted ? ` ${discounted.by.login} approved ${discounted.why}.` : ''
    return wait(`${tally}${note}`, whomToAsk(c, needed))
  }
  if (snapshot.pull.reviewRules === 'unmet') {
    return wait(
      "GitHub's own review rules, such as CODEOWNERS, are not met.",
      'Get the approvals that the base branch requires.',
    )
  }

  const nextPassAt = heads.current.at + ACTIVITY_LAG
  const reported = heads.all.findLastIndex(({ source }) => source === 'activity')
  const unannounced = reported >= 0 && heads.all.slice(reported + 1).find(({ gap }) => gap)
  if (approvals.length + c.approvalsByPerson.length > 0 && unannounced && c.now < nextPassAt) {
    const reason = `GitHub has not said yet who pushed ${short(unannounced.sha)}.`
    return { ...wait(reason, 'Wait for GitHub to catch up.'), lagging: true, nextPassAt }
  }
  if (approvals.length > 0)
    return pass(`${list(approvals.map((a) => a.by.login))} approved ${head}.`)
  return pass(
    c.routine ? 'A routine Dependabot update needs no approval.' : 'No approval is needed.',
  )
}

function whomToAsk({ policy, trust, approvals }: GateContext, needed: number): string {
  const { reviewers } = policy.review
  if (!reviewers) return 'Get an approval from a reviewer.'
  const done = [...trust.contributors, ...approvals.map(({ by }) => by)]
  const left = reviewers.filter((entry) => !done.some(({ login }) => login.toLowerCase() === entry))
  if (left.length + approvals.length >= needed || left.some((entry) => entry.startsWith('@'))) {
    return `Get an approval from ${list(left, 'or')}.`
  }
  return 'Too few of review.reviewers can approve, since authors and pushers cannot. An owner must add one, or override.'
}
