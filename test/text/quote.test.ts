import fc from 'fast-check'
import MarkdownIt from 'markdown-it'
import { expect, test } from 'vitest'
import { REVIEWERS, triggersIn } from '../../src/reviewers/index.ts'
import { readCommand } from '../../src/text/command.ts'
import { excerpt, inert } from '../../src/text/quote.ts'

const markdown = new MarkdownIt({ html: true })
const requests = Object.values(REVIEWERS).flatMap(({ request }) =>
  'comment' in request ? request.comment : [],
)
const hostile = fc.string({
  maxLength: 14,
  unit: fc.constantFrom(
    ...requests,
    ...requests.flatMap((request) => request.split(' ')),
    ...'` ``` ~~~ \\ | @ rita &#64; &commat; <b> <!-- < > [a] ]( [a]: (b) ! # - 1. * _ ='.split(
      ' ',
    ),
    ...[' ', '\n', '\u200b', '\x1b[0m', 'cursor', 'https://a.test', 'www.a.test'],
    '/clearhead hold',
  ),
})
const runs = { seed: 7, numRuns: 1500 }

test.each([
  [' a\r\n\tb ', 200, 'a b'],
  ['\x1b[31mred\x1b[0m\x1b]0;title\x07', 200, 'red'],
  ['a\u202eb\u2066c\0d\ud800', 200, 'abcd'],
  ['👩‍💻', 200, '👩‍💻'],
  ['abcde', 5, 'abcde'],
  ['abcdef', 5, 'abcd…'],
  ['abc👍def', 5, 'abc…'],
])('excerpt(%j, %i) is %j', (text, max, expected) => {
  expect(excerpt(text, max)).toBe(expected)
})

test('an excerpt is one well-formed line within its limit', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), fc.nat(12), (text, max) => {
      const line = excerpt(text, max)
      expect(line.length).toBeLessThanOrEqual(max)
      expect(line).not.toMatch(/[\p{Cc}\p{Cs}\u2028\u2029]/u)
    }),
    runs,
  )
})

test.each([
  'rita approved 3f9c2ab, but the head is now 81d04e7.',
  "coderabbitai[bot] found 2 issues in src/order_total.ts (P1), and Codex's 👍 is stale.",
  'An owner can comment `/clearhead release`.',
  'It touches `**/auth/**`.',
])('inert leaves %j alone', (sentence) => {
  expect(inert(sentence)).toBe(sentence)
})

test.each(['**/auth/** and __init__.py', 'Ask @rita about <b> & [a](b)', 'C:\\dir\\*', '# 1 ` 2'])(
  'inert text still renders as %j',
  (text) => {
    const shown = markdown.renderInline(inert(text)).replaceAll('\u200b', '')
    expect(shown).toBe(markdown.utils.escapeHtml(text))
  },
)

test('inert text mentions, triggers and commands nobody', () => {
  fc.assert(
    fc.property(hostile, (text) => {
      const line = inert(text)
      expect(triggersIn(line)).toEqual([])
      expect(readCommand(line)).toBeNull()
      expect(markdown.render(line)).not.toMatch(/@\w|:\/\/|www\./)
    }),
    runs,
  )
})

test('inert text forms nothing but code spans, even beside other inert text', () => {
  fc.assert(
    fc.property(hostile, hostile, (first, second) => {
      const html = markdown.render(`${inert(first)} ${inert(second)}\n\nend`)
      expect(html.replace(/<\/?(?:p|code)>/g, '')).not.toContain('<')
      expect(html).toMatch(/<p>end<\/p>\n$/)
    }),
    runs,
  )
})

test('inert text stays in its table cell', () => {
  fc.assert(
    fc.property(hostile, (text) => {
      expect(markdown.render(`|a|b|\n|-|-|\n|${inert(text)}|end|`)).toMatch(/<td>end<\/td>\n<\/tr>/)
    }),
    runs,
  )
})
