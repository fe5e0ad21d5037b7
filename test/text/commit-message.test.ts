import { expect, test } from 'vitest'
import { parsePolicy } from '../../src/policy/index.ts'
import { bodyOf, coauthorsOf, fillMessage } from '../../src/text/commit-message.ts'

test.each([
  ['Fixes #12', 'Fixes #12'],
  ['A<!-- note -->B\r\n\r\n<!--\nmore\n-->\r\n\r\nC', 'AB\n\nC'],
  ['Shown\n<!-- never closed\nHidden', 'Shown'],
  ['Write `<!--` to hide text.', 'Write `<!--` to hide text.'],
  [
    '[skip ci] [CI Skip] [no ci] [skip actions] [actions skip]',
    '(skip ci) (CI Skip) (no ci) (skip actions) (actions skip)',
  ],
  ['[skip <!-- -->ci] [ski\u200bp ci]', '(skip ci) (skip ci)'],
  ['***NO_CI***\n\nskip-checks: true', '(NO_CI)\n\n(skip-checks) true'],
  [
    'Done.\n\nApproved-by: owen\nreviewed-by : rita',
    'Done.\n\n> Approved-by owen\n> reviewed-by rita',
  ],
  ['{approvers} $& [docs](url)', '{approvers} $& [docs](url)'],
])('the description %j is inserted as %j', (description, expected) => {
  expect(fillMessage('{body}', { body: bodyOf(description) })).toBe(expected)
})

test("the template's own directives and trailers stay, and none can be assembled", () => {
  const values = { title: 'Go [skip', body: 'ci]', approvers: 'rita' }
  expect(fillMessage('{title} {body} [no ci]\n\nApproved-by: {approvers}', values)).toBe(
    'Go (skip ci) [no ci]\n\nApproved-by: rita',
  )
})

test('a marker picks a part of the description, if it stands there twice', () => {
  expect(bodyOf('Before\n==MSG==\nInside\n==MSG==\nAfter', '==MSG==')).toBe('Inside')
  expect(bodyOf('All of it', '==MSG==')).toBe('All of it')
})

test('each co-author is named once, on one line, and the author is not', () => {
  const commit = (name, message = '') => ({
    name,
    email: `${name[0]}@x.test`,
    message,
    byAuthor: name === 'al',
  })
  const trailers = 'Fix\n\nCo-authored-by: Cy <c@x.test>\nco-authored-by: Al <A@x.test>'
  expect(coauthorsOf([commit('bo\nApproved-by: <x>', trailers), commit('bo'), commit('al')])).toBe(
    'Co-authored-by: bo Approved-by: x <b@x.test>\nCo-authored-by: Cy <c@x.test>',
  )
})

test.each([
  [
    "title: '{titel}'",
    'Line 3: merge.message.title has the unknown placeholder "{titel}". Did you mean "title"?',
  ],
  ["body: '{{title}}'", 'belongs to no placeholder'],
  ["body: '{constructor}'", 'unknown placeholder'],
  ['title: {title}', 'must be text in quotes'],
  ["title: '{body}'", 'must be one line'],
  ["title: ''", 'is empty'],
])('the template %s is refused', (line, words) => {
  expect(parsePolicy(`merge:\n  message:\n    ${line}`).problem).toContain(words)
})
