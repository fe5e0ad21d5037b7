import { describe, expect, test } from 'vitest'
import { postFact } from '../../../src/core/inputs/facts.ts'
import { A, alice, at, B, codex, decided, gate, opened, post, pushed } from '../builders.ts'

test.each([
  ['a small change', {}, 'pass', 'lane-internal', null],
  [
    'an independent approval',
    { policy: { external_review: { lines: 0 } } },
    'pass',
    'external-cleared-by-reviewer',
    null,
  ],
  [
    'no review',
    { policy: { external_review: { lines: 0 } }, posts: [] },
    'wait',
    'external-needs-reviewer',
    'reviewer',
  ],
])('the outcome of %s', (_, changes, status, code, actor) => {
  expect(gate('external-review', changes)).toMatchObject({ status, code, actor })
})

test.each([
  ['names another agent', 'Authoring-Agent: claude', 'pass'],
  ['names this agent', 'Authoring-Agent: codex', 'wait'],
  ['names no known agent', 'Authoring-Agent: nobody', 'wait'],
])("an agent's approval in the external lane, when the description %s", (_, text, status) => {
  const policy = { external_review: { lines: 0 }, agents: { claude: 'acme-claude', codex: 'rita' } }
  expect(gate('external-review', { policy, description: { text, digest: 'd' } }).status).toBe(
    status,
  )
})

describe('a clean answer from Codex', () => {
  const policy = { external_review: { lines: 0 }, bots: { codex: { role: 'clears' } } }
  const clean = post('comment', codex, 5, { reading: { type: 'clean', sha: A } })

  test('is not renewed by an edit that leaves it as it was', () => {
    const request = post('comment', alice, 10, { starts: ['codex'], asks: ['codex'] })
    const posts = [{ ...clean, edited: { at: at(20), by: codex } }, request]
    const facts = [opened(), postFact(clean, 'webhook')]
    expect(gate('external-review', { policy, posts, facts }).status).toBe('wait')
  })

  test.each([
    ['claude', 'pass'],
    ['codex', 'wait'],
  ])('on work by the agent %s', (agent, status) => {
    const agents = { codex: codex.login, claude: 'acme-claude' }
    const description = { text: `Authoring-Agent: ${agent}`, digest: 'd' }
    const changes = { policy: { ...policy, agents }, posts: [clean], description }
    expect(gate('external-review', changes).status).toBe(status)
  })
})

test('a review is not asked for within the second of the push', () => {
  const planAt = (now) =>
    decided({
      policy: { external_review: { lines: 0 }, bots: { codex: { role: 'clears', request: true } } },
      pull: { head: B },
      facts: [opened(), pushed(A, B, 50)],
      posts: [],
      now,
    }).plan
  expect(planAt(50.9)).toMatchObject({ ask: [], nextPassAt: at(51) })
  expect(planAt(51).ask).toEqual(['codex'])
})
