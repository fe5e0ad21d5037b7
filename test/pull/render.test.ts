import fc from 'fast-check'
import MarkdownIt from 'markdown-it'
import { expect, test } from 'vitest'
import { unread } from '../../src/core/status/status.ts'
import { checkOf, commentOf, faultCheck } from '../../src/pull/check-text.ts'

const REPO = 'https://github.com/acme/widgets'
const markdown = new MarkdownIt({ html: true, linkify: true })
// GitHub links a bare domain only if it begins with "www.", which REFERENCE covers.
markdown.linkify.set({ fuzzyLink: false })
/** What GitHub links after it has rendered the Markdown. */
const REFERENCE = /@\w|#\d|gh-\d|www\.|:\/\//i

const linksIn = (text) =>
  [...markdown.render(text).matchAll(/(?:href|src)="(.*?)"/g)].map((m) => m[1])
const proseOf = (text) => markdown.render(text).replace(/<(a|code)\b.*?<\/\1>/g, ' ')

function checkSaying(text, url = null) {
  const status = unread(7, 'a'.repeat(40), 0)
  const finding = { severity: 'major', by: 'stranger', title: text, blocking: false, url }
  return checkOf(
    {
      ...status,
      url: `${REPO}/pull/7`,
      next: text,
      gates: [{ id: 'findings', status: 'fail', reason: text, next: text }],
      auto_merge: { eligible: false, reason: text },
      evidence: { ...status.evidence, findings: [finding] },
    },
    [],
    null,
  )
}

const FOREIGN = [
  'https://evil.test/login',
  'www.evil.test',
  'help@evil.test',
  '@rita and @acme/core',
  'other/repo#12',
  'GH-12',
  'other/repo@3f9c2ab',
  '![a](https://evil.test/a.png)',
  '<img src="//evil.test/a.png">',
  'a\n\n# https://evil.test',
  `${REPO}-evil/pull/1`,
  `${REPO}/pull/1/../../../../evil/repo`,
  `${REPO}/raw/3f9c2ab/setup.sh`,
  'https://githubxcom/acme/widgets/pull/1',
]

test.each(FOREIGN)('%j is only text in a check and a comment', (text) => {
  const memory = { address: {} }
  const checks = [checkSaying(text), faultCheck(text, memory)]
  for (const shown of [...checks.map(({ summary }) => summary), commentOf([text], null)]) {
    expect(linksIn(shown)).toEqual([])
    expect(proseOf(shown)).not.toMatch(REFERENCE)
  }
  for (const { title } of checks) expect(title).not.toMatch(REFERENCE)
})

test("no mixture of foreign text links anywhere but to this repository's pull requests", () => {
  const pieces = [
    ...FOREIGN,
    ...'`\\|<>[]()!@#&*_ \n',
    `${REPO}/pull/3`,
    '@codex review',
    'www',
    '.',
  ]
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 6 }), (text) => {
      const { summary } = checkSaying(text)
      for (const link of linksIn(summary))
        expect(link.replace(REPO, '')).toMatch(/^\/pull\/\d+(#[\w-]+)?$/)
      expect(proseOf(summary)).not.toMatch(REFERENCE)
      expect(markdown.render(summary).match(/<li>/g)).toHaveLength(2)
    }),
    { seed: 3, numRuns: 500 },
  )
})

test.each(['/pull/3', '/pull/3#issuecomment-41', '/pull/3#discussion_r41', '/pull/3/files#r41'])(
  "a link to this repository's %s stays live",
  (path) => {
    const links = linksIn(checkSaying(`It was held (${REPO}${path}).`).summary)
    expect(new Set(links)).toEqual(new Set([REPO + path]))
  },
)

test('a listed finding links to its text, if that is on GitHub', () => {
  const url = `${REPO}/pull/7#discussion_r41`
  expect(linksIn(checkSaying('A leak', url).summary)).toEqual([url])
  expect(linksIn(checkSaying('A leak', 'https://evil.test/a').summary)).toEqual([])
})

test("a bot's trigger and a command can be copied from the check", () => {
  const { title, summary } = checkSaying('Comment "@codex review" or /clearhead release.')
  for (const shown of [title, summary]) expect(shown).toMatch(/@codex review.*\/clearhead release/)
})

test('a title stays within what GitHub accepts', () => {
  expect(checkSaying('@a'.repeat(500)).title.length).toBeLessThanOrEqual(255)
})
