import { expect, test } from 'vitest'
import { WEBHOOK_EVENTS } from '../../../src/github/setup/manifest.ts'
import { COMMIT_EVENTS } from '../../../src/webhook/commit-events.ts'
import { PULL_EVENTS } from '../../../src/webhook/pull-events.ts'

test('the App subscribes to the events that have a handler, and to no others', () => {
  const handled = [...Object.keys(PULL_EVENTS), ...COMMIT_EVENTS, 'push', 'repository']
  expect(WEBHOOK_EVENTS.toSorted()).toEqual(handled.toSorted())
})
