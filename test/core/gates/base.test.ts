import { expect, test } from 'vitest'
import { A, at, B, C, decided, gate } from '../builders.ts'

const merge = (keys) => ({ merge: { settle_seconds: 0, ...keys } })
const freeze = {
  key: 'k',
  by: 'rita',
  byId: 2,
  via: 'comment',
  reason: '',
  at: at(1),
  expiresAt: null,
}
const frozen = (fields) => ({ ledger: { base: { freezes: [{ ...freeze, ...fields }] } } })
const dependsOn = (state) => ({
  policy: merge({ depends_on: true }),
  description: { text: 'Depends-On: #2', digest: 'd' },
  dependencies: state ? [{ number: 2, state }] : [],
})
const viewed = (keys, view, base = {}) => ({
  policy: merge(keys),
  ledger: { base: { tip: B, view, ...base } },
})
const onTrain = (view) => viewed({ train: { enabled: true } }, { train: 'on', ...view })
const paused = (view, base) => viewed({ pause_on_red: true }, { train: 'off', ...view }, base)
const permit = { head: A, tip: B, tested: true }
const place = { place: 2, ahead: [7] }
const red = { names: ['ci'], merges: ['#7'] }
const run = { names: ['ci'], url: null }

test('the gate is absent where nothing about the base applies', () => {
  expect(gate('base')).toBeUndefined()
  expect(gate('base', { policy: merge({ depends_on: true }) })).toBeUndefined()
})

test.each([
  ["a person's freeze", frozen(), 'wait', 'frozen', 'owner'],
  ["a pipeline's freeze", frozen({ via: 'api', expiresAt: at(1001) }), 'wait', 'frozen', 'machine'],
  ['a freeze that has expired', frozen({ expiresAt: at(1000) }), 'pass', 'base-clear', null],
  ['a merged dependency', dependsOn('merged'), 'pass', 'base-clear', null],
  ['an open dependency', dependsOn('open'), 'wait', 'dependency-open', 'machine'],
  ['a closed dependency', dependsOn('closed'), 'fail', 'dependency-closed', 'author'],
  ['a missing dependency', dependsOn('missing'), 'fail', 'dependency-missing', 'author'],
  ['a cycle', dependsOn('cycle'), 'fail', 'dependency-cycle', 'author'],
  ['a dependency that was not read', dependsOn(null), 'fail', 'dependencies-too-many', 'author'],
  [
    'a base that is not read yet',
    onTrain({ train: null, permit }),
    'wait',
    'base-unread',
    'machine',
  ],
  ['an unreadable base', onTrain({ problem: 'No.', permit }), 'wait', 'base-unreadable', 'machine'],
  ['a place in line', onTrain({ place }), 'wait', 'in-line', 'machine'],
  ['a permit', onTrain({ permit }), 'pass', 'train-passed', null],
  [
    'a permit for another head',
    onTrain({ place, permit: { ...permit, head: C } }),
    'wait',
    'in-line',
    'machine',
  ],
  [
    'a permit for another tip',
    onTrain({ place, permit: { ...permit, tip: C } }),
    'wait',
    'in-line',
    'machine',
  ],
  [
    'a failure on the train',
    onTrain({ setback: { code: 'train-failed', ...run } }),
    'fail',
    'train-failed',
    'author',
  ],
  [
    'a timeout',
    onTrain({ setback: { code: 'train-timeout', minutes: 60, ...run } }),
    'wait',
    'train-timeout',
    'owner',
  ],
  ['a red base', paused({ red, permit }), 'wait', 'base-red', 'owner'],
  [
    'a red base whose tip it contains',
    paused({ red, permit: { ...permit, tested: false } }, { containsTip: true }),
    'pass',
    'may-land',
    null,
  ],
  [
    'a base whose runs GitHub hides',
    paused({ hidden: true, permit }),
    'wait',
    'base-runs-hidden',
    'owner',
  ],
])('the outcome of %s', (_, changes, status, code, actor) => {
  expect(gate('base', changes)).toMatchObject({ status, code, actor })
  expect(!!decided(changes).plan.merge).toBe(status === 'pass')
})

test('a pull request that another gate holds does not ask for a place', () => {
  const changes = { ...onTrain({ permit }), posts: [] }
  expect(gate('base', changes)).toMatchObject({ status: 'off', code: 'base-later' })
  expect(decided(changes).plan.candidate).toBeFalsy()
})

test.each([
  ['src/a.ts', false],
  ['.github/workflows/ci.yml', true],
])('a change of %s rides alone: %s', (path, alone) => {
  const changes = { ...onTrain({ place }), files: [{ path, lines: 1 }] }
  expect(decided(changes).plan.candidate).toMatchObject({ lands: true, alone })
})
