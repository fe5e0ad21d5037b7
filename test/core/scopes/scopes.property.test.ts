import fc from 'fast-check'
import { expect, test } from 'vitest'
import { decide } from '../../../src/core/decide.ts'
import { headFact } from '../../../src/core/inputs/facts.ts'
import { scopes as scopesSchema } from '../../../src/policy/scopes.ts'
import { A, alice, at, B, check, inputs, opened, post, rita } from '../builders.ts'

const RUNS = { seed: 7, numRuns: 300 }
const paul = { id: 9, login: 'paul' }
const some = (...items) => fc.subarray(items, { minLength: 1 })
const partial = (shape) => fc.record(shape, { requiredKeys: [] })
const nonEmpty = (shape) =>
  fc
    .subarray(Object.keys(shape), { minLength: 1, maxLength: 2 })
    .chain((keys) => fc.record(Object.fromEntries(keys.map((key) => [key, shape[key]]))))

const globs = some('docs/**', 'pay/**', '**/*.ts')
const authors = some('alice', 'bob', '@acme/pay')
const guards = { only_paths: globs, authors }
const labels = some('risky', 'small')
const bases = some('main', 'release/*')
const conditions = nonEmpty({ ...guards, paths: globs, labels, bases, min_lines: fc.nat(3) })
const unless = nonEmpty({ ...guards, labels, bases })
const require = nonEmpty({
  approvals: fc.nat(2),
  from: some('rita', '@acme/pay'),
  checks: some('ci', 'e2e', 'test*'),
  person: fc.boolean(),
  manual_merge: fc.boolean(),
})
const waiver = fc.record({
  when: nonEmpty(guards),
  waive: some('body', 'approval', 'external-review'),
})
const scope = fc
  .tuple(
    fc.oneof(waiver, fc.record({ when: conditions, require })),
    partial({ unless, method: fc.constantFrom('merge', 'rebase') }),
  )
  .map(([main, rest]) => ({ ...main, ...rest }))
const scopes = fc.array(scope, { minLength: 1, maxLength: 4 })

const mostly = (usual, ...others) => fc.constantFrom(usual, usual, usual, usual, ...others)
const change = fc
  .record({
    paths: some('docs/a.md', 'pay/a.ts', 'src/b.ts'),
    approvers: fc.subarray([rita, paul]),
    labels: fc.subarray(['risky', 'small']),
    labeller: fc.constantFrom(rita, alice),
    pusher: mostly(alice, paul),
    team: mostly(['paul'], ['alice', 'rita'], null),
    e2e: mostly('success', 'failure', null),
    required: fc.constantFrom([], [{ name: 'ci', app: null }]),
    lines: mostly(300, 0),
    hidden: mostly(0, 5),
  })
  .map(({ paths, approvers, labels, labeller, pusher, team, e2e, required, lines, hidden }) => ({
    policy: { merge: { settle_seconds: 0 }, external_review: { lines } },
    pull: { head: B, changedFiles: paths.length + hidden },
    files: paths.map((path) => ({ path, lines: 1 })),
    facts: [opened(), headFact({ sha: B, before: A, at: at(10), source: 'activity', by: pusher })],
    posts: approvers.map((by) => post('review', by, 900, { state: 'approved', commit: B })),
    labels,
    events: labels.map((label) => ({ kind: 'labeled', label, by: labeller, at: at(20) })),
    teams: { '@acme/pay': team },
    access: { alice: 'write', rita: 'write', paul: 'write' },
    checks: [check('ci', 'success'), check('e2e', e2e)],
    required,
  }))

/** Reading YAML would take most of the time, so the scopes go straight to the schema. */
function under(scopes, changes) {
  const [{ policy }, ...rest] = inputs(changes)
  return decide(
    { policy: { ...policy, scopes: scopesSchema.parse(scopes) }, problem: null },
    ...rest,
  )
}
const passing = ({ gates }) =>
  gates.filter(({ status }) => status === 'pass' || status === 'off').map(({ id }) => id)

test('the order of scopes never changes whether a pull request may merge', () => {
  const shuffled = scopes.chain((all) =>
    fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
  )
  const outcomes = new Set()
  fc.assert(
    fc.property(shuffled, change, (orders, changes) => {
      const [first, second] = orders.map((order) => under(order, changes))
      expect([passing(second), second.plan.merge]).toEqual([passing(first), first.plan.merge])
      outcomes.add(first.plan.merge)
    }),
    RUNS,
  )
  expect(outcomes.size).toBe(2)
})

test('adding a requirement, in a new scope or an old one, never lets more through', () => {
  let stopped = 0
  fc.assert(
    fc.property(scopes, conditions, require, change, (all, when, added, changes) => {
      const before = under(all, changes)
      const [first, ...rest] = all
      const grown = { ...first, require: { ...added, ...first.require } }
      for (const stricter of [
        [{ when, require: added }, ...all],
        [grown, ...rest],
      ]) {
        const after = under(stricter, changes)
        expect(passing(before)).toEqual(expect.arrayContaining(passing(after)))
        expect(after.plan.merge && !before.plan.merge).toBe(false)
        if (before.plan.merge && !after.plan.merge) stopped++
      }
    }),
    RUNS,
  )
  expect(stopped).toBeGreaterThan(10)
})

test('a waiver never applies to an incomplete file list', () => {
  const waives = (decision) => decision.gates.some(({ code }) => code === 'scope-waives')
  let waived = 0
  fc.assert(
    fc.property(waiver, scopes, change, fc.constantFrom(-1, 1, 3000), (one, all, changes, off) => {
      const counting = (changedFiles) =>
        under([one, ...all], { ...changes, pull: { ...changes.pull, changedFiles } })
      expect(waives(counting(changes.files.length + off))).toBe(false)
      if (waives(counting(changes.files.length))) waived++
    }),
    RUNS,
  )
  expect(waived).toBeGreaterThan(10)
})
