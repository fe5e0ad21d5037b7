import { expect, test } from 'vitest'
import { readDependsOn } from '../../src/text/dependencies.ts'

const read = (text) => readDependsOn(text, 'https://github.com/acme/widgets/pull/1')

test.each([
  ['Depends-On: #12', [12]],
  ['depends on: #12, #13 and #12', [12, 13]],
  ['\ufeffDEPENDS-ON: #12\r\nDepends-On: #13\r\n', [12, 13]],
  ['**Depends-On:** #12 (version 2 of the schema)', [12]],
  ['- Depends-On: #12', [12]],
  ['Depends-On:\n- #12\n* #13\n\nSee #14\n- #15', [12, 13]],
  ['Depends-On:\n\n- [ ] #12\n', [12]],
  ['Depends-On:\n#12', [12]],
  ['Depends-On:\n\nFixes #14', []],
  ['Depends-On: none\n- #14', []],
  ['Depends-On: Acme/Widgets#12 https://github.com/acme/widgets/pull/13/files', [12, 13]],
  ['Depends-On: N/A', []],
  ['This depends on #12.', []],
  ['> Depends-On: #12', []],
  ['```\nDepends-On: #12\n```', []],
  ['<!--\nDepends-On: #12\n-->', []],
])('%j names %j', (text, numbers) => expect(read(text)).toEqual({ numbers, unreadable: null }))

test.each([
  '12',
  '#12, 13',
  'the schema change',
  'other/repo#12',
  '#12, https://github.com/other/repo/pull/13',
  '#99999999999',
])('Depends-On: %s cannot be followed', (value) =>
  expect(read(`Depends-On: ${value}`).unreadable).toBe(value),
)

test('a very long line is refused', () =>
  expect(read(`Depends-On: ${'#1 '.repeat(20_000)}`)).toEqual({
    numbers: [],
    unreadable: expect.stringContaining('#1 #1'),
  }))
