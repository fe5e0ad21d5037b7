import { expect, test } from 'vitest'
import { readText } from '../../../src/reviewers/index.ts'
import type { Severity } from '../../../src/reviewers/types.ts'
import { comment, finding, findings, inline, none, reads, reply, review } from '../fixtures.ts'

test.each<[string, Severity]>([
  ['**[Critical]** Title', 'critical'],
  ['P0: Title', 'critical'],
  ['🔴 **Major** Title', 'major'],
  ['P1 - Title', 'major'],
  ['**worth-fixing-now**: Title', 'major'],
  ['**issue (security, blocking):** Title', 'major'],
  ['[P2] Title', 'minor'],
  ['### Minor: Title', 'minor'],
  ['Title\n\n**Severity**: Minor', 'minor'],
  ['(nits) Title', 'nit'],
  ['suggestion (non-blocking): Title', 'nit'],
  ['> Critical: theirs\n\nnit: Title', 'nit'],
])('%j is %s wherever it stands', (body, severity) => {
  for (const text of [inline, reply, review, comment]) {
    expect(readText('rita', text(body))).toEqual(finding(severity, 'Title'))
  }
})

test.each([
  'Minor version bump',
  'Critical-path work is done',
  'This is not a P1: relax',
  '**Critical:** none',
  '### Critical issues\n\nNone found.',
  'P1: fixed in 5e1f0c9',
  '```\nCritical: disk full\n```',
  '> Major: theirs',
  "Codex Review: Didn't find any major issues.",
])('the comment %j raises nothing', (body) => {
  expect(readText('rita', comment(body))).toEqual(none)
})

reads('rita', [
  ['a thread with no level', inline('Why?'), finding(null, 'Why?')],
  ['a thread that quotes code', inline('> x = 1', 'Why?'), finding(null, 'Why?')],
  ['a late nit does not lower a thread', inline('Broken', 'nit: also'), finding(null, 'Broken')],
  [
    'a late level raises a thread',
    inline('nit: name', 'Critical: Leak'),
    finding('critical', 'Leak'),
  ],
  ['a reply with no level', reply('Why?'), none],
  ['a quoted badge', inline('> ![P1 Badge](x) Race', 'Done.'), none],
  [
    'a review with several levels',
    review('- Major: none of them retry', '- nit: Name'),
    findings(
      { severity: 'major', title: 'none of them retry' },
      { severity: 'nit', title: 'Name' },
    ),
  ],
])
