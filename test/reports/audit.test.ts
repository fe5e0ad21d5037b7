import { expect, test } from 'vitest'
import { auditIssue } from '../../src/jobs/weekly-audit.ts'
import { agreementOf, tally } from '../../src/reports/tally.ts'

const step = (number, seconds, state, waiting = [], failing = [], rounds = 0) => ({
  kind: 'decision',
  number,
  at: seconds * 1000,
  state,
  waiting,
  failing,
  rounds,
})
const command = (name, more) => ({
  kind: 'command',
  name,
  accepted: true,
  delegated: false,
  ...more,
})

test('the arithmetic of a known story', () => {
  const story = [
    step(1, 0, 'waiting', ['ci', 'settle']),
    step(2, 5, 'waiting', ['ci', 'settle']),
    step(1, 60, 'blocked', ['settle'], ['findings'], 1),
    step(1, 70, 'escalated', ['settle'], ['findings', 'rounds'], 2),
    command('round', { delegated: true }),
    command('override', { accepted: false }),
    command('release'),
    step(1, 100, 'waiting', ['settle'], [], 2),
    step(1, 110, 'merged', [], ['ready'], 2),
    { kind: 'outcome', outcome: 'cleared', by: 'clearhead[bot]' },
    { kind: 'outcome', outcome: 'around', by: 'owen' },
    { kind: 'fault' },
  ]
  expect(tally(story, 205_000)).toMatchObject({
    pulls: 2,
    merges: { cleared: 1, around: 1 },
    rounds: { max: 2, histogram: [1, 0, 1] },
    held: [
      { gate: 'ci', seconds: 260, count: 2, median: 130, max: 200 },
      { gate: 'findings', seconds: 40 },
      { gate: 'rounds', seconds: 30 },
      { gate: 'settle', seconds: 10 },
    ],
    stops: [
      { gate: 'findings', blocked: 1, escalated: 0 },
      { gate: 'rounds', blocked: 0, escalated: 1 },
    ],
    faults: 1,
    interventions: {
      total: 2,
      commands: { release: 1 },
      merged_by_hand: 1,
      delegated_rounds: 1,
      refused: 1,
    },
  })
  expect(tally([], 0).rounds).toEqual({
    count: 0,
    median: null,
    p90: null,
    max: null,
    histogram: [],
  })
})

test('disagreement has a direction', () => {
  const calls = [
    { owner: true, signal: true, n: 5 },
    { owner: false, signal: true, n: 2 },
    { owner: true, signal: false, n: 1 },
  ]
  expect(agreementOf(calls)).toEqual({ judged: 8, disagreed: 3, too_lenient: 2, too_strict: 1 })
})

const cleared = {
  number: 1,
  title: 'Fix',
  merged_by: 'owen',
  outcome: 'cleared',
  failing: [],
  open_threads: 0,
}
const quiet = {
  since: '2026-01-01T00:00:00.000Z',
  until: '2026-01-08T00:00:00.000Z',
  counts: { cleared: 1, overridden: 0, raced: 0, around: 0 },
  merges: [cleared],
  direct_pushes: [],
  late_findings: [],
  incomplete: [],
}

test('a quiet week has no issue, but one that could not be read whole does', () => {
  expect(auditIssue(quiet)).toBeNull()
  expect(auditIssue({ ...quiet, incomplete: ['Pushes are hidden.'] }).body).toContain('hidden')
})

test("a crowded week fits GitHub's limit, and says what it leaves out", () => {
  const long = '<'.repeat(1000)
  const many = (item) => Array(500).fill(item)
  const { body } = auditIssue({
    ...quiet,
    merges: ['around', 'raced', 'overridden'].flatMap((outcome) =>
      many({ ...cleared, outcome, title: long, merged_by: long, admin_over_threads: true }),
    ),
    direct_pushes: many({ by: long, branch: long, sha: 'a'.repeat(40) }),
    late_findings: many({ number: 1, severity: 'major', by: long, title: long }),
  })
  expect(body.length).toBeLessThan(65_536)
  expect(body).toContain('And 485 more')
})
