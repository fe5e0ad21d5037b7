import { expect, test } from 'vitest'
import { decide, RULES_VERSION } from '../../src/core/decide.ts'
import { verdictOf } from '../../src/core/decision.ts'
import { FORMAT, pack } from '../../src/receipts/format.ts'
import { withAssumptionsOf } from '../../src/receipts/older-rules.ts'
import { replay } from '../../src/receipts/replay.ts'
import { A, at, codex, finding, inputs, post, rita } from '../core/builders.ts'

/** Replays a receipt of a pull request that awaits an approval, after `change` has altered it. */
function replayed(change = (_receipt, _approvalGate) => {}) {
  const [policy, snapshot, ledger, now] = inputs({ posts: [] })
  const { refs, blobs } = pack({ policy, snapshot, ledger, now })
  const decision = verdictOf(decide(policy, snapshot, ledger, now))
  const receipt = { format: FORMAT, kind: 'decision', rules: RULES_VERSION, decision, inputs: refs }
  change(
    receipt,
    decision.gates.find(({ id }) => id === 'approval'),
  )
  return replay({ seq: 1, number: 1, kind: 'decision', receipt }, blobs)
}

test.each([
  ['nothing has changed', () => {}, 'same'],
  [
    'a sentence was worded differently',
    (_, gate) => Object.assign(gate, { reason: 'No.', next: 'Ask.' }),
    'same',
  ],
  [
    'a gate had another code',
    (_, gate) => Object.assign(gate, { code: 'approval-stale' }),
    'different',
  ],
  ['a gate had another status', (_, gate) => Object.assign(gate, { status: 'pass' }), 'different'],
  [
    'the state was another',
    ({ decision }) => Object.assign(decision, { state: 'cleared' }),
    'different',
  ],
  [
    'newer rules made it',
    (receipt) => Object.assign(receipt, { rules: RULES_VERSION + 1 }),
    'unreplayable',
  ],
])('when %s', (_, change, result) => {
  expect(replayed(change).result).toBe(result)
})

test.each([
  ['wait', true],
  ['pass', false],
])('a receipt that names no rules is from older ones, when they said %s', (status, agrees) => {
  const result = replayed((receipt, gate) => {
    receipt.rules = undefined
    Object.assign(gate, { status, code: undefined })
  })
  expect(result).toMatchObject({ result: 'older-rules', rules: 1, agrees })
})

test.each([
  [false, 'escalated'],
  [true, 'waiting'],
])('under older rules, an unavailable bot with request: %s leaves it %s', (request, state) => {
  const posts = [post('comment', codex, 5, { reading: { type: 'unavailable', reason: 'Limit' } })]
  const [policy, snapshot, ledger, now] = inputs({
    policy: { bots: { codex: { request } } },
    posts,
  })
  const old = withAssumptionsOf(2, { policy, snapshot, ledger, now })
  expect(decide(policy, snapshot, ledger, now).state).toBe('waiting')
  expect(decide(old.policy, old.snapshot, old.ledger, now).state).toBe(state)
})

test("under older rules, a bot's answer counts for the base of its moment", () => {
  const [policy, snapshot, ledger, now] = inputs({
    policy: { review: { approvals: 0 }, bots: { codex: { role: 'blocks' } } },
    pull: { base: 'develop' },
    events: [{ kind: 'retargeted', at: at(60), from: 'main', to: 'develop' }],
    posts: [post('comment', codex, 120, { reading: { type: 'clean', sha: A } })],
  })
  const old = withAssumptionsOf(2, { policy, snapshot, ledger, now })
  expect(decide(policy, snapshot, ledger, now).state).toBe('waiting')
  expect(decide(old.policy, old.snapshot, old.ledger, now).state).toBe('cleared')
})

test.each([
  ['a person', rita],
  ['a review bot', codex],
])('under older rules, nothing waits for the unlisted thread of %s', (_, author) => {
  const review = post('review', author, 590, { state: 'commented', commit: A, comments: 2 })
  const nit = post('inline', author, 590, { review: review.id, commit: A, reading: finding('nit') })
  const [policy, snapshot, ledger] = inputs({
    policy: { review: { approvals: 0 }, bots: { codex: { role: 'blocks' } } },
    posts: [post('comment', codex, 120, { reading: { type: 'clean', sha: A } }), review, nit],
  })
  const now = at(650)
  const old = withAssumptionsOf(2, { policy, snapshot, ledger, now })
  expect(decide(policy, snapshot, ledger, now).state).toBe('waiting')
  expect(decide(old.policy, old.snapshot, old.ledger, now).state).toBe('cleared')
})
