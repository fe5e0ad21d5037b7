import { expect, test } from 'vitest'
import { Heads } from '../../../src/core/heads/heads.ts'
import { postFact } from '../../../src/core/inputs/facts.ts'
import { newFacts } from '../../../src/core/intake/new-facts.ts'
import {
  A,
  alice,
  approval,
  at,
  B,
  C,
  codex,
  decided,
  gate,
  inputs,
  opened,
  post,
  pushed,
  sighted,
  T0,
} from '../builders.ts'

const headsOf = (changes) =>
  decided(changes).evidence.heads.map(
    ({ sha, arrived_at, source }) => `${sha[0]} ${(Date.parse(arrived_at) - T0) / 1000} ${source}`,
  )

test.each([
  [
    'the activity API beats a webhook and a sight',
    B,
    [opened(), sighted(B, 14), pushed(A, B, 12, 'webhook'), pushed(A, B, 10)],
    ['a 0 activity', 'b 10 activity'],
  ],
  [
    'a webhook beats a sight, even an earlier one',
    B,
    [opened(), sighted(B, 11), pushed(A, B, 12, 'webhook')],
    ['a 0 activity', 'b 12 webhook'],
  ],
  [
    'A, B, A are three heads',
    A,
    [pushed(B, A, 20), opened(), pushed(A, B, 10)],
    ['a 0 activity', 'b 10 activity', 'a 20 activity'],
  ],
  [
    'within one second the links give the order',
    C,
    [opened(), pushed(B, C, 10, 'webhook'), pushed(A, B, 10, 'webhook')],
    ['a 0 activity', 'b 10 webhook', 'c 10 webhook'],
  ],
  [
    'a return to the opening commit is not the opening',
    A,
    [opened(A, 'webhook'), pushed(B, A, 0)],
    ['a 0 webhook', 'b 0 activity', 'a 0 activity'],
  ],
  [
    'a missed push is dated late',
    C,
    [opened(), pushed(B, C, 20, 'webhook')],
    ['a 0 activity', 'b 20 webhook', 'c 20 webhook'],
  ],
  [
    'a stale read is no new head',
    B,
    [opened(), pushed(A, B, 10), sighted(A, 12)],
    ['a 0 activity', 'b 10 activity'],
  ],
])('%s', (_, head, facts, expected) => {
  expect(headsOf({ facts, pull: { head } })).toEqual(expected)
  expect(headsOf({ facts: facts.toReversed(), pull: { head } })).toEqual(expected)
})

test('while GitHub shows an older head than it announced, nothing clears', () => {
  const facts = [opened(), pushed(A, B, 995, 'webhook')]
  expect(decided({ facts })).toMatchObject({ state: 'waiting', plan: { lagging: true } })
})

test.each([
  ['after the push', 11, false, 'pass'],
  ['before the push', 9, false, 'wait'],
  ['in the second of the push', 10, false, 'wait'],
  ['in the second of the push, as its own webhook says', 10, true, 'pass'],
])('an approval of B dated %s', (_, seconds, announced, status) => {
  const review = approval(B, seconds)
  const facts = [opened(), pushed(A, B, 10), ...(announced ? [postFact(review, 'webhook')] : [])]
  expect(gate('approval', { facts, pull: { head: B }, posts: [review] }).status).toBe(status)
})

test('a review belongs to the commit that it named when first seen', () => {
  const review = approval(A, 20)
  const facts = [opened(), pushed(A, B, 10), postFact(review, 'read')]
  expect(
    gate('approval', { facts, pull: { head: B }, posts: [{ ...review, commit: B }] }).status,
  ).toBe('wait')
})

test('a change of base that only the ledger shows voids reviews too', () => {
  expect(gate('approval', { pull: { base: 'release' } }).reason).toContain(
    'base branch changed to release',
  )
})

const policy = {
  external_review: { lines: 0 },
  review: { approvals: 0 },
  bots: { codex: { role: 'clears', timeout_seconds: 100 } },
}

test('a short SHA must match one commit', () => {
  const twin = `${A.slice(0, 10)}${B.slice(10)}`
  const said = (sha) => ({
    policy,
    now: 50,
    facts: [opened(), pushed(A, twin, 10)],
    pull: { head: twin },
    posts: [post('comment', codex, 20, { reading: { type: 'clean', sha } })],
  })
  expect(gate('external-review', said(twin.slice(0, 10))).status).toBe('wait')
  expect(gate('external-review', said(twin.slice(0, 11))).status).toBe('pass')
})

const findings = post('review', codex, 5, {
  commit: A,
  state: 'commented',
  reading: { type: 'finding', findings: [{ severity: 'minor', title: 'Hm' }] },
})
const trigger = post('comment', alice, 7, { starts: ['codex'], asks: ['codex'] })
const ready = { kind: 'ready', at: at(3), by: alice }

test.each([
  ['findings, fix, 👍', 20, { posts: [findings] }, 'counted'],
  ['in the second of the push', 10, { posts: [findings] }, 'stale'],
  ['with the first review unanswered', 99, {}, 'ambiguous'],
  ['once that review has timed out', 100, {}, 'counted'],
  ['with a trigger unanswered', 106, { posts: [findings, trigger] }, 'ambiguous'],
  [
    'with a deleted trigger unanswered',
    20,
    { posts: [findings], facts: [opened(), pushed(A, B, 10), postFact(trigger, 'webhook')] },
    'ambiguous',
  ],
  ['with ready-for-review unanswered', 20, { posts: [findings], events: [ready] }, 'ambiguous'],
  [
    'when heads may have been missed',
    20,
    { posts: [findings], facts: [opened(), sighted(B, 10)] },
    'ambiguous',
  ],
])('a 👍 after a push at 10 s: %s', (_, seconds, changes, status) => {
  const reactions = [{ content: '+1', by: codex, at: at(seconds) }]
  const { evidence, state } = decided({
    policy,
    pull: { head: B },
    facts: [opened(), pushed(A, B, 10)],
    posts: [],
    reactions,
    ...changes,
  })
  expect(evidence.signals.find(({ form }) => form === 'reaction').status).toBe(status)
  expect(state === 'cleared').toBe(status === 'counted')
})

test('a base that changes just after it was first read has changed once', () => {
  const [, first] = inputs()
  const facts = newFacts(first, [opened()], at(7))
  const events = [{ kind: 'retargeted', at: at(6), from: 'main', to: 'release' }]
  const [, later] = inputs({ pull: { base: 'release' }, events })
  expect(new Heads(later, [opened(), ...facts], at(9)).retargetedAt).toBe(at(6))
})

test.each([
  ['the head', [sighted(C, 20)], 30, 'wait'],
  ['the head before it', [pushed(B, C, 20, 'webhook')], 30, 'wait'],
  ['the head before it, for a minute', [pushed(B, C, 20, 'webhook')], 80, 'pass'],
  ['nothing', [pushed(A, C, 20, 'webhook')], 30, 'pass'],
])('an approval, when GitHub has not said who pushed %s', (_, pushes, now, status) => {
  const changes = { pull: { head: C }, facts: [opened(), ...pushes], posts: [approval(C, 25)], now }
  expect(gate('approval', changes).status).toBe(status)
})
