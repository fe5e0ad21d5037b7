import { expect, test } from 'vitest'
import { prose } from '../../src/text/markdown.ts'

test.each<[string, string, string[]]>([
  ['a fence', 'a\n```\nb\n```\nc', ['a', 'c']],
  ['a shorter fence inside a longer one', '````\n```\nb\n```\n````\nc', ['c']],
  ['backticks inside tildes', '~~~\n```\nb\n~~~\nc', ['c']],
  ['an unclosed fence', 'a\n```\nb', ['a']],
  ['a fence that ends with its list item', '- ```\n  b\nc', ['c']],
  ['indented code', 'a\n\n    b\n\nc', ['a', 'c']],
  ['a paragraph indented in a list', '1. a\n\n    b', ['a', 'b']],
  ['a quote and the line that continues it', '> a\nb\n\nc', ['c']],
  ['a heading under a quote', '> a\n# b', ['# b']],
  ['a quote in a list', '- > a', []],
  ['a comment over several paragraphs', '<!--\na\n\nb\n-->\nc', ['c']],
  ['a comment that opens in a sentence', 'a <!-- b\nc --> d', ['a  d']],
  ['an unclosed comment', '<!-- a\n\nb', []],
  ['an unclosed comment in a sentence', 'a <!-- b\n\nc', ['a <!-- b', 'c']],
  ['a comment opener in a code span', '`<!--` a\nb `-->`', ['`<!--` a', 'b `-->`']],
  ['a code span over several lines', 'a `\nb\n` c', ['a ` b ` c']],
  ['HTML that shows text', '<pre>\na\n</pre>\n<blockquote>\n\nb\n</blockquote>\nc', ['c']],
  ['a byte order mark and old line ends', '\uFEFFa\r\nb\rc', ['a', 'b', 'c']],
  ['30,000 nested list markers', `${'- '.repeat(30_000)}a\n\nb`, ['a', 'b']],
])('finds the prose around %s', (_, body, expected) => {
  expect(prose(body)).toEqual(expected)
})
