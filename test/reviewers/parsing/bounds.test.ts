import { expect, test } from 'vitest'
import { readText } from '../../../src/reviewers/index.ts'
import { comment, review } from '../fixtures.ts'

function findingsOf(login: string, text) {
  const reading = readText(login, text)
  return reading.type === 'finding' ? reading.findings : []
}
const COPILOT = 'copilot-pull-request-reviewer[bot]'
const graded = (level: string, count: number, from: number) =>
  Array.from(
    { length: count },
    (_, at) => `- <img alt="${level} severity"> [A](#discussion_r${from + at})`,
  )

test("a person's text holds five findings, and the worst comes first", () => {
  const findings = findingsOf('rita', comment(`${'P1:x\n'.repeat(13_000)}P0: Leak`))
  expect(findings).toHaveLength(5)
  expect(findings[0]).toEqual({ severity: 'critical', title: 'Leak' })
  expect(findings[4]).toEqual({
    severity: 'major',
    title: 'More findings in the same text (12997)',
  })
})

test('grades that do not fit still count, and a negative verdict is kept', () => {
  const body = [...graded('Low', 5, 1), ...graded('High', 40, 100), '### Needs a closer look']
  const findings = findingsOf(COPILOT, review(...body))
  expect(findings).toHaveLength(30)
  expect(findings.filter(({ comment }) => !comment)).toMatchObject([
    { negative: true },
    { severity: 'major' },
  ])
})

test('a finding with no severity is not lost behind graded ones', () => {
  const findings = findingsOf(
    COPILOT,
    review(...graded('High', 40, 1), '### Previously missed (1)'),
  )
  expect(findings).toHaveLength(30)
  expect(findings.slice(-2).map(({ severity }) => severity)).toEqual(['major', null])
})

test('titles and paths are cut short', () => {
  const long = 'x'.repeat(5000)
  const [finding] = findingsOf(
    'gemini-code-assist[bot]',
    review(`### ${long} (3)`, `![high](a) ${long}`),
  )
  expect([finding?.title.length, finding?.path?.length]).toEqual([200, 300])
})
