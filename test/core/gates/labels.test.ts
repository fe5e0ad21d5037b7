import { expect, test } from 'vitest'
import { alice, at, gate, rita } from '../builders.ts'

test.each([
  ['do-not-merge/*', 'do-not-merge/hold', 'fail'],
  ['do-not-merge/*', 'Do Not Merge/a/b', 'fail'],
  ['do-not-merge/*', 'do-not-merge', 'pass'],
  ['*wip*', '🚧 WIP 🚧', 'fail'],
  ['needs qa', 'NEEDS_QA', 'fail'],
  ['needs qa', 'needsqa', 'pass'],
  ['wip', 'wiped', 'pass'],
  ['v1.?', 'v1.2', 'pass'],
  ['[hold]', '[hold]', 'fail'],
  ['[hold]', 'h', 'pass'],
])('under the blocking label %j, the label %j gives %s', (pattern, label, status) => {
  const policy = { labels: { block: [pattern] } }
  expect(gate('labels', { policy, labels: [label] }).status).toBe(status)
})

test.each(['do not merge', 'DO_NOT_MERGE', 'do-not-merge/work-in-progress'])(
  '%j blocks by default',
  (label) => {
    expect(gate('labels', { labels: [label] }).status).toBe('fail')
  },
)

test.each([
  ['no label', {}, 'pass', 'no-blocking-label', null],
  [
    "a reviewer's label",
    {
      labels: ['do-not-merge'],
      events: [{ kind: 'labeled', at: at(5), by: rita, label: 'do-not-merge' }],
    },
    'fail',
    'label-blocks',
    'owner',
  ],
  [
    "the author's own label",
    {
      labels: ['do-not-merge'],
      events: [{ kind: 'labeled', at: at(5), by: alice, label: 'do-not-merge' }],
    },
    'fail',
    'label-blocks',
    'author',
  ],
])('the outcome of %s', (_, changes, status, code, actor) => {
  expect(gate('labels', changes)).toMatchObject({ status, code, actor })
})
