// What `npm start` tells of each pull request. test/e2e/base/on-workerd.test.ts plays its train.
import { stripVTControlCharacters } from 'node:util'
import { expect, test, vi } from 'vitest'
import { useVirtualClearhead } from '../harness/virtual/index.ts'
import { POLICY, play } from './stories.ts'

const { world, worker } = useVirtualClearhead()

const STORIES = [
  /a clean merge.*signed webhook, and the Worker answers 202\..*merged by squash/s,
  /a skipped job.*blocked at ci: unit failed .* ci was skipped .*received 0 merge calls/s,
  /an empty fix.*blocked at findings: .*without a push that fixes it.*received 0 merge calls.*merged by/s,
  /a deleted test.*waiting at guard: .*is never below zero.*An owner can .*received 0 merge calls/s,
  /a stale 👍.*waiting at external-review.*merged by/s,
  /an agent, the brief.*blocked at ci.*reads in the brief.*merged by/s,
  /the label race.*blocked at labels.*received 0 merge calls/s,
  /an App's shortcut.*blocked at labels.*received 0 merge calls/s,
  /left for an owner.*escalated at hold/s,
  /left waiting.*waiting at external-review/s,
]

test("each of the demo's stories ends as its heading says", async () => {
  const lines: string[] = []
  const repo = await world.repo({ policy: POLICY, quirks: { conflicts: true } })
  const log = vi.spyOn(console, 'log').mockImplementation((line) => lines.push(line))
  await play({ world, worker, repo }).finally(() => log.mockRestore())
  const told = stripVTControlCharacters(lines.join('\n')).trim().split('\n\n')
  expect(told).toEqual(STORIES.map((story) => expect.stringMatching(story)))
})
