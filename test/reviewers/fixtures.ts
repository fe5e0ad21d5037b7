// The texts in these tests are invented in each bot's format, and model-labelled.
import { expect, test } from 'vitest'
import { readText } from '../../src/reviewers/index.ts'
import type { Reading, Severity, StatedFinding, Text } from '../../src/reviewers/types.ts'

export const SHA = '5e1f0c9a7b3d2e4f6a8c0b1d3e5f7a9c2b4d6e8f'
export const BASE = '0a1b2c3d4e5f60718293a4b5c6d7e8f901234567'

const textOf =
  (kind: Exclude<Text['kind'], 'check'>) =>
  (...paragraphs: string[]): Text => ({ kind, body: paragraphs.join('\n\n') })
export const inline = textOf('inline')
export const reply = textOf('reply')
export const review = textOf('review')
export const comment = textOf('comment')
export const checkNamed =
  (name: string) =>
  (conclusion: string | null, body = ''): Text => ({ kind: 'check', name, conclusion, body })

export const none: Reading = { type: 'none' }
export const wrapper: Reading = { type: 'none', wrapper: true }
export const clean: Reading = { type: 'clean' }
export const progress: Reading = { type: 'progress' }
export const at = (reading: Reading, sha = SHA): Reading => ({ ...reading, sha })
export const findings = (...list: StatedFinding[]): Reading => ({ type: 'finding', findings: list })
export const finding = (severity: Severity | null, title: string, where = {}) =>
  findings({ severity, title, ...where })
export const unavailable = (reason: string, retryAfterSeconds?: number): Reading => ({
  type: 'unavailable',
  reason,
  retryAfterSeconds,
})

export function details(summary: string, ...paragraphs: string[]): string {
  return [`<details>\n<summary>${summary}</summary>`, ...paragraphs, '</details>'].join('\n\n')
}

export function reads(login: string, rows: [name: string, text: Text, reading: Reading][]) {
  test.each(rows)('%s', (_, text, reading) => {
    expect(readText(login, text)).toEqual(reading)
  })
}

/** Rows for notices whose reason is their own text. */
export function refusals(as: (body: string) => Text, ...bodies: string[]) {
  return bodies.map((body): [string, Text, Reading] => [body, as(body), unavailable(body)])
}
