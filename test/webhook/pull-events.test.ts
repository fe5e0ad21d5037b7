import { expect, test } from 'vitest'
import { PULL_EVENTS } from '../../src/webhook/pull-events.ts'
import { A, alice, gate, opened } from '../core/builders.ts'

test("Copilot's finding, which comes from a login without [bot], stands when the author deletes it", () => {
  const comment = {
    id: 7,
    user: { id: 8, login: 'Copilot', type: 'Bot' },
    body: 'This can be null.',
    created_at: '2026-01-05T00:00:05Z',
    updated_at: '2026-01-05T00:00:05Z',
    path: 'a.ts',
    original_commit_id: A,
  }
  const payload = { comment, pull_request: { number: 1 } }
  const { facts } = PULL_EVENTS.pull_request_review_comment({
    action: 'deleted',
    sender: alice,
    payload,
    now: 0,
  })
  const policy = { bots: { copilot: { role: 'blocks' } } }
  expect(gate('findings', { policy, facts: [opened(), ...facts] })).toMatchObject({
    status: 'fail',
    reason: expect.stringContaining('is gone from GitHub, and still stands'),
  })
})
