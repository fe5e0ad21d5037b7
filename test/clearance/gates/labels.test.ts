import { expect, test } from 'vitest'
import { gate } from '../builders.ts'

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
