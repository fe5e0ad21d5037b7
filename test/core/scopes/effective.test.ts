import { describe, expect, test } from 'vitest'
import { decide } from '../../../src/core/decide.ts'
import { headFact } from '../../../src/core/inputs/facts.ts'
import { labelFact } from '../../../src/core/inputs/labels.ts'
import { parsePolicy } from '../../../src/policy/index.ts'
import {
  A,
  alice,
  approval,
  at,
  B,
  decided,
  finding,
  gate,
  inputs,
  opened,
  post,
  rita,
  us,
} from '../builders.ts'

const paul = { id: 9, login: 'paul' }
const access = { alice: 'write', rita: 'write', paul: 'write' }
const files = (...paths) => paths.map((path) => ({ path, lines: 1 }))
const under = (scopes, more = {}) => ({ access, ...more, policy: { scopes, ...more.policy } })
const byPaul = post('review', paul, 900, { state: 'approved', commit: A })
const labeled = (by, seconds, label = 'risky') => ({
  kind: 'labeled',
  by,
  at: at(seconds),
  label,
  labelId: 'L',
})
const unlabeled = (by, seconds) => ({ ...labeled(by, seconds), kind: 'unlabeled' })
const remembered = (label) => [
  opened(),
  labelFact('L', { kind: 'applied', label, by: rita, at: at(5) }),
]
const pushedBy = (by) => [
  opened(),
  headFact({ sha: B, before: A, at: at(10), source: 'activity', by }),
]
const TWO = { approvals: 2 }
const HIDDEN = { pull: { changedFiles: 3001 } }

describe('a requirement', () => {
  test.each([
    [{ paths: ['pay/**'] }, { files: files('a.ts', 'pay/b.ts') }, 'pay/b.ts is changed'],
    [
      { paths: ['pay/**'] },
      { files: [{ path: 'b', from: 'pay/b', lines: 0 }] },
      'pay/b is changed',
    ],
    [{ paths: ['pay/**'] }, {}, null],
    [{ paths: ['pay/**'] }, HIDDEN, 'is incomplete'],
    [{ only_paths: ['src/**'] }, {}, 'only src/a.ts is changed'],
    [{ only_paths: ['src/**'] }, { files: files('src/a', 'b') }, null],
    [{ only_paths: ['src/**'] }, { files: [{ path: 'src/b', from: 'b', lines: 0 }] }, null],
    [{ only_paths: ['src/**'] }, { files: [] }, null],
    [{ only_paths: ['src/**'] }, HIDDEN, 'is incomplete'],
    [{ bases: ['ma*'] }, {}, 'the base branch is main'],
    [{ bases: ['release/*'] }, {}, null],
    [{ bases: ['main'], paths: ['pay/**'] }, {}, null],
    [{ authors: ['Alice', 'bob'] }, {}, 'the author is alice'],
    [{ authors: ['@acme/new'] }, { teams: { '@acme/new': ['bob'] } }, null],
    [{ authors: ['@acme/new'] }, { teams: { '@acme/new': null } }, 'cannot tell'],
    [{ labels: ['high risk*'] }, { labels: ['High-Risk'] }, 'High-Risk is present'],
    [{ min_lines: 1 }, {}, '1 line is changed'],
    [{ min_lines: 2 }, {}, null],
    [{ min_lines: 2 }, HIDDEN, 'is incomplete'],
    [{ max_lines: 0 }, {}, null],
  ])('with %j and %j applies because: %s', (when, changes, reason) => {
    const { scopes } = decided(under([{ when, require: TWO }], changes))
    expect(scopes.map((scope) => scope.reason)).toEqual(
      reason ? [expect.stringContaining(reason)] : [],
    )
  })

  test('takes the highest count, and never lowers the usual one', () => {
    const scopes = [{ require: { approvals: 3 } }, { require: TWO }]
    expect(gate('approval', under(scopes)).reason).toMatch(/1 of 3.*scope 1 needs 3/)
    expect(gate('approval', under([{ require: { approvals: 0 } }], { posts: [] })).status).toBe(
      'wait',
    )
  })

  const teams = { '@acme/pay': ['paul', 'pia'], '@acme/web': ['wes'] }
  const pay = { name: 'pay', require: { from: ['@acme/pay'] } }
  test.each([
    ['another reviewer', [pay], {}, 'scope-approval-missing'],
    ['a member', [pay], { posts: [byPaul] }, 'approved'],
    [
      'a member, of an older head',
      [pay],
      { posts: [byPaul], facts: pushedBy(alice), pull: { head: B } },
      'scope-approval-missing',
    ],
    [
      'one of two members',
      [{ require: { ...pay.require, from_count: 2 } }],
      { posts: [byPaul] },
      'scope-approval-missing',
    ],
    [
      'one of two teams',
      [pay, { require: { from: ['@acme/web'] } }],
      { posts: [byPaul] },
      'scope-approval-missing',
    ],
    ['nobody but the author', [{ require: { from: ['alice'] } }], {}, 'scope-approval-impossible'],
  ])('for an approval, given %s', (_, scopes, changes, code) => {
    expect(gate('approval', under(scopes, { teams, ...changes })).code).toBe(code)
  })

  test('names every team whose approval is missing', () => {
    const scopes = [pay, { name: 'web', require: { from: ['@acme/web'], person: true } }]
    const { reason } = gate('approval', under(scopes, { teams, posts: [] }))
    expect(reason).toMatch(/person.*scope web.*@acme\/pay.*@acme\/web/)
  })

  test('never passes on a team that cannot be read, which holds no other pull request', () => {
    const scopes = [{ ...pay, when: { paths: ['pay/**'] } }]
    const changes = { teams: { '@acme/pay': null }, posts: [byPaul] }
    const { gates } = decided(under(scopes, { ...changes, files: files('pay/a') }))
    expect(gates[0].code).toBe('policy-team-unreadable')
    expect(gates.find(({ id }) => id === 'approval').status).toBe('wait')
    expect(gate('policy', under(scopes, changes)).status).toBe('pass')
  })

  test('for a person is not met by an agent', () => {
    const policy = { agents: { claude: 'rita' } }
    expect(gate('approval', under([{ require: { person: true } }], { policy })).code).toBe(
      'person-needed',
    )
  })

  test('for a merge by hand leaves the gates alone', () => {
    const { auto_merge, gates } = decided(under([{ require: { manual_merge: true } }]))
    expect(auto_merge).toMatchObject({ eligible: false, code: 'scope-manual' })
    expect(gates.filter(({ status }) => status === 'fail')).toEqual([])
  })
})

describe('a label that adds a requirement', () => {
  const scopes = [{ when: { labels: ['risky'] }, require: TWO, method: 'rebase' }]
  test.each([
    ['the author removes it', { events: [labeled(rita, 5), unlabeled(alice, 6)] }, 'wait'],
    [
      'it is renamed',
      { events: [labeled(rita, 5, 'safe')], labels: ['safe'], facts: remembered('risky') },
      'wait',
    ],
    ['it is deleted', { facts: remembered('risky') }, 'wait'],
    ['its source removes it', { events: [labeled(rita, 5), unlabeled(rita, 6)] }, 'pass'],
    ['another reviewer removes it', { events: [labeled(rita, 5), unlabeled(paul, 6)] }, 'pass'],
  ])('when %s, approval gives %s', (_, changes, status) => {
    const { gates, plan } = decided(under(scopes, changes))
    expect(gates.find(({ id }) => id === 'approval').status).toBe(status)
    expect(plan.obstacles).toHaveLength(status === 'wait' ? 1 : 0)
    expect(plan.method).toBe('squash')
  })
})

describe('an exception', () => {
  const labels = ['risky']
  test.each([
    ["a reviewer's label", { labels }, { labels, events: [labeled(rita, 5)] }, 'pass'],
    ["the author's label", { labels }, { labels, events: [labeled(alice, 5)] }, 'wait'],
    [
      "a listed author's label",
      { labels, authors: ['alice'] },
      { labels, events: [labeled(alice, 5)] },
      'pass',
    ],
    ['a label of unknown source', { labels }, { labels }, 'wait'],
    [
      'a label from before the push',
      { labels },
      { labels, events: [labeled(rita, 5)], facts: pushedBy(alice), pull: { head: B } },
      'wait',
    ],
    [
      'a label that had another name',
      { labels },
      { labels, events: [labeled(rita, 5)], facts: remembered('bug') },
      'wait',
    ],
    ['the base', { bases: ['main'] }, {}, 'pass'],
    ['every file', { only_paths: ['src/**'] }, {}, 'pass'],
    ['every listed file', { only_paths: ['src/**'] }, HIDDEN, 'wait'],
    [
      'the author, after a foreign push',
      { authors: ['alice'] },
      { facts: pushedBy(paul), pull: { head: B } },
      'wait',
    ],
  ])('for %s', (_, unless, changes, status) => {
    expect(gate('approval', under([{ unless, require: TWO }], changes)).status).toBe(status)
  })
})

describe('a waiver', () => {
  const waive = ['body', 'approval', 'external-review']
  const own = { name: 'own', when: { authors: ['alice'] }, waive }
  const policy = { body: { require_sections: ['Why'] }, external_review: { lines: 0 } }
  const holding = (changes, scopes = [own]) =>
    decided(under(scopes, { policy, posts: [], ...changes }))
      .gates.filter(({ id, status }) => id !== 'settle' && ['wait', 'fail'].includes(status))
      .map(({ id }) => id)
  const onB = (facts) => ({ facts, pull: { head: B } })
  const carry = (identical) => ({ kind: 'carry', key: 'c', at: at(11), from: A, to: B, identical })
  const retarget = (by) => ({
    pull: { base: 'v1' },
    events: [{ kind: 'retargeted', by, at: at(5), from: 'main', to: 'v1' }],
  })

  test.each([
    ['the author alone pushed', onB(pushedBy(alice)), []],
    ['Clearhead made an identical update', onB([...pushedBy(us), carry(true)]), []],
    ['the author retargeted it', retarget(alice), []],
    ['someone else pushed', onB(pushedBy(paul)), waive],
    ['someone else rebased it cleanly', onB([...pushedBy(paul), carry(true)]), waive],
    [
      'someone else pushed before it opened',
      { facts: [opened(), { kind: 'pusher', key: 'p', at: 0, by: paul }] },
      waive,
    ],
    ['the pusher is unknown', onB(pushedBy(null)), waive],
    ["Clearhead's update changed the diff", onB([...pushedBy(us), carry(false)]), waive],
    ['someone else retargeted it', retarget(paul), waive],
    ['the file list is incomplete', HIDDEN, waive],
    [
      'it changes the policy',
      { files: files('.github/clearhead.yml') },
      ['approval', 'external-review'],
    ],
    [
      'a reviewer asked for an external review',
      { events: [labeled(rita, 5, 'needs-external-review')] },
      ['external-review'],
    ],
    [
      'that label shows before the timeline says who applied it',
      { labels: ['needs-external-review'] },
      ['external-review'],
    ],
    [
      'changes are requested',
      { posts: [post('review', rita, 5, { state: 'changes_requested', commit: A })] },
      ['approval'],
    ],
    [
      'a finding is open',
      { posts: [post('comment', rita, 5, { reading: finding('critical') })] },
      ['findings'],
    ],
  ])('when %s, leaves %j', (_, changes, left) => {
    expect(holding(changes)).toEqual(left)
  })

  test.each([{ approvals: 1 }, { from: ['rita'] }, { person: true }])(
    'never beats %j',
    (require) => {
      expect(holding({}, [own, { require }])).toEqual(['approval'])
      expect(holding({ posts: [approval(A, 900)] }, [own, { require }])).toEqual([])
    },
  )

  test('says why it does not apply', () => {
    const [scope] = decided(under([own], onB(pushedBy(paul)))).scopes
    expect(scope.effect).toBe('Waives nothing, because paul pushed to the branch.')
  })

  test.each([
    ["the child's, on the parent's protected path", [], [own], 'infra/a', 'wait'],
    ["the child's, elsewhere", [], [own], 'src/a', 'pass'],
    [
      "the parent's, on its protected path",
      [own],
      [{ when: own.when, waive: ['body'] }],
      'infra/a',
      'pass',
    ],
    [
      "the child's, against a parent's scope of the same name",
      [{ name: 'own', require: TWO }],
      [own],
      'src/a',
      'wait',
    ],
    ["none, where the child empties the parent's list", [{ require: TWO }], [], 'src/a', 'wait'],
  ])('under extends: %s', (_, ofParent, ofChild, path, status) => {
    const { policy } = parsePolicy(
      JSON.stringify({ extends: 'acme/.github', scopes: ofChild }),
      JSON.stringify({ external_review: { paths: ['infra/**'] }, scopes: ofParent }),
    )
    const [, ...rest] = inputs({ files: files(path), posts: [] })
    const { gates } = decide({ policy, problem: null }, ...rest)
    expect(gates.find(({ id }) => id === 'approval').status).toBe(status)
  })
})

test('the first matching method wins', () => {
  const scopes = [
    { when: { bases: ['v1'] }, method: 'squash' },
    { method: 'merge' },
    { method: 'rebase' },
  ]
  const decision = decided(under(scopes))
  expect(decision.plan.method).toBe('merge')
  expect(decision.scopes.map(({ method }) => method)).toEqual(['merge', undefined])
})

test('a decision under a policy without scopes has no such field', () => {
  expect(decided()).not.toHaveProperty('scopes')
})
