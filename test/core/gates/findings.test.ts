import { describe, expect, test } from 'vitest'
import {
  A,
  alice,
  approval,
  B,
  changed,
  codex,
  finding,
  gate,
  opened,
  post,
  pushed,
  rita,
} from '../builders.ts'

test.each([
  ['no finding', {}, 'pass', 'no-findings', null],
  [
    'a minor finding',
    { posts: [post('comment', rita, 5, { reading: finding('minor') })] },
    'pass',
    'only-warnings',
    null,
  ],
  [
    'a major finding',
    { posts: [post('comment', rita, 5, { reading: finding('major') })] },
    'fail',
    'finding-unthreaded',
    'author',
  ],
])('the outcome of %s', (_, changes, status, code, actor) => {
  expect(gate('findings', changes)).toMatchObject({ status, code, actor })
})

describe('findings', () => {
  const thread = (severity, resolved = false) => {
    const root = post('inline', rita, 5, { reading: finding(severity), commit: A, path: 'a.ts' })
    const threads = [
      { id: root.id, resolved, resolvedBy: resolved ? alice : null, truncated: false },
    ]
    return { posts: [{ ...root, thread: root.id }], threads }
  }

  test.each([
    ['minor', {}, 'pass'],
    ['major', {}, 'fail'],
    ['minor', { block_at: 'minor' }, 'fail'],
    ['major', { block_at: 'critical' }, 'pass'],
    [null, {}, 'fail'],
    [null, { unlabelled: 'nit' }, 'pass'],
  ])('a %s thread under %o', (severity, review, status) => {
    expect(gate('findings', { ...thread(severity), policy: { review } }).status).toBe(status)
  })

  test('a thread stays open when it is outdated, and closes when resolved after a push', () => {
    const later = { pull: { head: B }, facts: [opened(), pushed(A, B, 10), changed(A, B, 'a.ts')] }
    expect(gate('findings', { ...thread('major'), ...later }).status).toBe('fail')
    expect(gate('findings', { ...thread('major', true), ...later }).status).toBe('pass')
  })

  test.each([
    ['no comparison has been read', []],
    ['GitHub could not compare', [{ ...changed(A, B), differs: null, unsure: 'all' }]],
    ['its patch was withheld', [{ ...changed(A, B, 'b.ts'), unsure: ['a.ts'] }]],
  ])('a push is no fix if %s', (_, comparisons) => {
    const later = { pull: { head: B }, facts: [opened(), pushed(A, B, 10), ...comparisons] }
    expect(gate('findings', { ...thread('major', true), ...later }).status).toBe('fail')
  })

  test('a reply can raise the severity of its thread', () => {
    const { posts, threads } = thread('nit')
    const reply = post('reply', rita, 6, { reading: finding('critical'), thread: threads[0].id })
    expect(gate('findings', { posts: [...posts, reply], threads }).reason).toContain('critical')
  })

  test('a finding raised after the last push cannot be resolved away, whatever commit it names', () => {
    const changes = { pull: { head: B }, facts: [opened(), pushed(A, B, 2)] }
    expect(gate('findings', { ...thread('major', true), ...changes }).status).toBe('fail')
  })

  test('a reviewer who pushed the fix withdraws their finding by approving', () => {
    const facts = [opened(), { ...pushed(A, B, 10), by: rita }]
    const posts = [post('comment', rita, 5, { reading: finding('major') }), approval(B, 20)]
    const policy = { review: { reviewers: ['rita'] } }
    expect(gate('findings', { policy, facts, posts, pull: { head: B } }).status).toBe('pass')
    expect(gate('approval', { policy, facts, posts, pull: { head: B } }).next).toMatch(/^Too few/)
  })

  const rabbit = { id: 9, login: 'coderabbitai[bot]' }
  const policy = { bots: { coderabbit: { role: 'blocks' } } }
  const outside = post('review', rabbit, 15, {
    state: 'commented',
    commit: B,
    reading: finding('major'),
  })
  const summary = (sha) => post('comment', rabbit, 20, { reading: { type: 'clean', sha } })
  const request = post('comment', alice, 17, { starts: ['coderabbit'], asks: ['coderabbit'] })

  test.each([
    ["the same review's summary", [summary(B)], 'fail'],
    ['a late review of an older head', [request, summary(A)], 'fail'],
    ['a review that was asked for since', [request, summary(B)], 'pass'],
  ])('a finding outside any thread, after %s', (_, later, status) => {
    const changes = { policy, pull: { head: B }, facts: [opened(), pushed(A, B, 10)] }
    expect(gate('findings', { ...changes, posts: [outside, ...later] }).status).toBe(status)
  })

  test('a bot that the policy does not name raises none', () => {
    expect(
      gate('findings', { posts: [post('comment', codex, 5, { reading: finding('critical') })] })
        .status,
    ).toBe('pass')
  })
})
