import { describe, expect, test } from 'vitest'
import { decide } from '../../src/clearance/decide.ts'
import { descriptionFact, postFact } from '../../src/clearance/inputs/facts.ts'
import {
  A,
  alice,
  approval,
  at,
  B,
  check,
  codex,
  decided,
  finding,
  gate,
  inputs,
  opened,
  post,
  pushed,
  rita,
  us,
} from './builders.ts'

test('every gate is reported, in order, and the first failure gives the next step', () => {
  const { state, gates, next } = decided({
    labels: ['Do-Not-Merge'],
    pull: { draft: true },
    posts: [],
  })
  expect(gates.map(({ id, status }) => `${id} ${status}`).join(', ')).toBe(
    'policy pass, ready wait, labels fail, hold pass, body pass, ci pass, approval wait, ' +
      'external-review pass, findings pass, rounds pass, second-read off, mergeable pass, settle wait',
  )
  expect([state, next]).toEqual(['blocked', 'Have whoever applied Do-Not-Merge remove it.'])
})

test('deciding changes none of its inputs, and a copy through JSON decides the same', () => {
  const given = inputs({
    posts: [approval(A, 5), post('comment', rita, 6, { reading: finding('major') })],
  })
  const copy = JSON.stringify(given)
  expect(decide(...given)).toEqual(decide(...JSON.parse(copy)))
  expect(JSON.stringify(given)).toBe(copy)
})

test('a command that has not been answered keeps a cleared pull request from merging', () => {
  const hold = post('comment', rita, 901, { command: { name: 'hold', reason: '' } })
  expect(decided()).toMatchObject({ state: 'cleared', plan: { merge: true } })
  expect(decided({ posts: [approval(A, 900), hold] }).plan.merge).toBe(false)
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

test('nothing passes on part of a list', () => {
  const { state, gates } = decided({ overflow: 'It has too many comments.' })
  expect([state, gates.filter(({ status }) => status === 'pass')]).toEqual(['blocked', []])
})

const file = (path, lines = 1, from?) => ({ path, lines, from })
const labeled = (by, label = 'Needs-External-Review') => ({ kind: 'labeled', at: at(5), by, label })

test.each([
  ['299 lines', { files: [file('a.ts', 299)] }, 'internal'],
  ['300 lines', { files: [file('a.ts', 150), file('b.ts', 150)] }, 'external'],
  [
    'lockfiles and minified files',
    { files: [file('web/yarn.lock', 900), file('go.sum', 900), file('x.min.js', 900)] },
    'internal',
  ],
  ['source renamed to a lockfile', { files: [file('a.lock', 300, 'a.ts')] }, 'external'],
  ['a dotfile', { files: [file('.github/.hidden')] }, 'external'],
  ['a root file in another letter case', { files: [file('MY_SECRETS.txt')] }, 'external'],
  ['a cut file list', { pull: { changedFiles: 3001 } }, 'external'],
  [
    'the policy file, whatever the paths',
    { files: [file('.github/Clearhead.yaml')], policy: { external_review: { paths: [] } } },
    'external',
  ],
  ["a person's label, since removed", { events: [labeled(rita)] }, 'external'],
  ['our own label', { events: [labeled(us)], labels: ['needs-external-review'] }, 'internal'],
])('the lane of %s', (_, changes, lane) => {
  expect(decided(changes).lane).toBe(lane)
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

test.each([
  ['nothing reported', { checks: [] }, 'wait'],
  [
    'nothing reported, with allow_none',
    { checks: [], policy: { ci: { allow_none: true } } },
    'pass',
  ],
  ['a head under 60 s old', { now: 59 }, 'wait'],
  ['a head 60 s old', { now: 60 }, 'pass'],
  ['one red among green', { checks: [check('a', 'success'), check('b', 'timed_out')] }, 'fail'],
  ['neutral and skipped', { checks: [check('a', 'neutral'), check('b', 'skipped')] }, 'pass'],
  ['only our own check', { checks: [check('clearhead', 'success', { app: us.id })] }, 'wait'],
  [
    'two jobs of one name at once',
    { checks: [check('a', 'failure', { completedAt: at(9) }), check('a', 'success')] },
    'fail',
  ],
  ["another commit's checks", { checks: null }, 'wait'],
])('ci with nothing required: %s', (_, changes, status) => {
  expect(gate('ci', { required: [], ...changes }).status).toBe(status)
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
    const later = { pull: { head: B }, facts: [opened(), pushed(A, B, 10)] }
    expect(gate('findings', { ...thread('major'), ...later }).status).toBe('fail')
    expect(gate('findings', { ...thread('major', true), ...later }).status).toBe('pass')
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

test('an admission that was edited out ends with a new head', () => {
  const versions = [
    descriptionFact('local verdict: FAIL', at(0), alice),
    descriptionFact('Fine.', at(20), alice),
  ]
  expect(gate('body', { posts: [], facts: [opened(), ...versions] }).status).toBe('fail')
  expect(
    gate('body', { posts: [], pull: { head: B }, facts: [opened(), pushed(A, B, 10), ...versions] })
      .status,
  ).toBe('pass')
})

test.each([
  ['has only begun', null, [], 'wait'],
  ['has lasted 9 s', 991, [], 'wait'],
  ['has lasted 10 s', 990, [], 'pass'],
  [
    'was broken between two passes',
    900,
    [{ kind: 'unlabeled', label: 'human-hold', by: rita, at: at(995) }],
    'wait',
  ],
])('settling that %s', (_, since, events, status) => {
  const changes = {
    policy: { merge: { settle_seconds: 10 } },
    ledger: { passingSince: since && at(since) },
    events,
  }
  expect(gate('settle', changes).status).toBe(status)
})

describe('the second read', () => {
  const subject = `${A}:main:d`
  const policy = { second_read: { enabled: true } }
  const asked = (n) =>
    Array.from({ length: n }, (_, i) => ({
      kind: 'question',
      key: `q${i}`,
      at: at(100 * i + 1),
      subject,
    }))

  test.each([
    [0, 'waiting', subject],
    [2, 'waiting', subject],
    [3, 'escalated', null],
  ])('after %i questions with no answer', (n, state, question) => {
    expect(decided({ policy, facts: [opened(), ...asked(n)] })).toMatchObject({
      state,
      plan: { question },
    })
  })

  test('with no model set it escalates', () => {
    expect(decided({ policy, ledger: { settings: { model: false } } }).state).toBe('escalated')
  })
})

test.each([
  [{ bases: ['release/*'] }, false],
  [{ bases: ['main'], max_files: 1, authors: ['Alice'] }, true],
  [{ min_age_minutes: 17 }, false],
  [{ min_age_minutes: 16 }, true],
])('the merge rule %o', (rule, eligible) => {
  const { auto_merge, plan } = decided({ policy: { merge: { settle_seconds: 0, rules: [rule] } } })
  expect([auto_merge.eligible, plan.merge]).toEqual([eligible, eligible])
  if (rule.min_age_minutes === 17) expect(plan.nextPassAt).toBe(at(17 * 60))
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
