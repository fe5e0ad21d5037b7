// Moves a known finding of each bot into layouts that no parser knows.
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { type BotName, REVIEWERS, readText } from '../../../src/reviewers/index.ts'
import { SEVERITIES } from '../../../src/reviewers/types.ts'
import { details, SAMPLES } from '../fixtures.ts'

const PLACES: ((mark: string, title: string) => string)[] = [
  (mark, title) => `${mark} ${title}`,
  (mark, title) => `${mark}\n\n${title}`,
  (mark, title) => `### ${mark} ${title}`,
  (mark, title) => `#### ${title}\n\n${mark}\n\nIt happens on every retry.`,
  (mark, title) => `### ${mark}\n\n- ${title}`,
  (mark, title) => `<h4>${mark}: ${title}</h4>`,
  (mark, title) => `**${title}** — ${mark}`,
  (mark, title) => `- ${title} (${mark})`,
  (mark, title) => `\`lib/tax.ts:3\` · ${mark} · ${title}`,
  (mark, title) => `| # | Level | Finding |\n|---|---|---|\n| 1 | ${mark} | ${title} |`,
  (mark, title) => `Finding | Level | Line\n--- | --- | ---\n${title} | ${mark} | 12`,
  (mark, title) => `<table><tr><td>${title}</td><td>${mark}</td></tr></table>`,
  (mark, title) => `<table>\n<tr>\n<td>${mark}</td>\n<td>${title}</td>\n</tr>\n</table>`,
  (mark, title) => `<ul><li>${mark}: ${title}</li></ul>`,
  (mark, title) => details(`${mark} · ${title}`, 'It happens on every retry.'),
]

const indent = (first: string, text: string) =>
  first + text.replaceAll('\n', `\n${' '.repeat(first.length)}`)
const WRAPPERS: ((text: string) => string)[] = [
  (text) => text.replace(/^/gm, '> '),
  (text) => `> [!WARNING]\n${text.replace(/^/gm, '> ')}`,
  (text) => `<blockquote>\n\n${text}\n\n</blockquote>`,
  (text) => indent('- ', text),
  (text) => indent('1. ', text),
  (text) => details('More remarks', text),
  (text) => details('Additional comments: 1', text),
  (text) => `## Worth a look\n\n${text}`,
  (text) => `**Other remarks (1)**\n\n${text}`,
  (text) => `${details('Resolved (1)', '- An old remark')}\n\n${text}`,
  (text) => `### Resolved\n\n- An old remark\n\n### Open\n\n${text}`,
  (text) => `> \`\`\`\n> a fence that its quote closes\n\n${text}`,
]

test.each(Object.keys(SAMPLES) as BotName[])('no layout makes a finding of %s milder', (bot) => {
  const { kind, marks, mild, clean } = SAMPLES[bot]
  const read = (body: string) => readText(REVIEWERS[bot].logins[0] ?? '', { kind, body })
  expect(read(clean).type).toBe('clean')
  expect(read(mild)).toMatchObject({ findings: [{ severity: 'nit' }] })
  fc.assert(
    fc.property(
      fc.constantFrom(...marks),
      fc.constantFrom(...PLACES),
      fc.array(fc.constantFrom(...WRAPPERS), { maxLength: 4 }),
      fc.constantFrom('', mild, clean),
      fc.boolean(),
      ([mark, severity], place, wrappers, beside, first) => {
        const moved = wrappers.reduce((text, wrap) => wrap(text), place(mark, 'The lock leaks'))
        const body = (first ? [moved, beside] : [beside, moved]).join('\n\n')
        const reading = read(body)
        const findings = reading.type === 'finding' ? reading.findings : []
        const worst = SEVERITIES.find((one) => findings.some((found) => found.severity === one))
        expect(worst, body).toBe(severity)
      },
    ),
    { seed: 11, numRuns: 600 },
  )
})
