import {
  at,
  BASE,
  checkNamed,
  clean,
  comment,
  finding,
  inline,
  none,
  reads,
  refusals,
  SHA,
  unavailable,
  wrapper,
} from '../fixtures.ts'

const check = checkNamed('Greptile Review')
const badge = (level: string) => `<img alt="${level}" src="badge.svg">`
const FOOTER = `<sub>Last reviewed commit: ["See /commit/${BASE}"](https://github.com/o/r/commit/${SHA})</sub>`
const summary = (score: number, ...lines: string[]) =>
  comment('<!-- greptile_summary -->', `<h3>Confidence Score: ${score}/5</h3>`, ...lines, FOOTER)
const OUTSIDE = '<!-- greptile_outside_diff -->'

reads('greptile-apps[bot]', [
  ['a badge', inline(`<a href="#">${badge('P0')}</a> **Leak**`), finding('critical', 'Leak')],
  ['five of five', summary(5, '**[Critical risk]** Changes billing.'), at(clean)],
  ['four of five', summary(4), at(none)],
  [
    'five of five with a finding',
    summary(5, `1. ${badge('P1')} **Race** <a href="#discussion_r8">▶</a>`),
    at(finding('major', 'Race', { comment: 8 })),
  ],
  ['five of five with findings that cannot be read', summary(5, '<h2>Findings</h2>'), at(wrapper)],
  [
    'a finding outside the diff',
    comment(OUTSIDE, `- ${badge('P2')} **Slow** \`lib/tax.ts:3\``),
    finding('minor', 'Slow', { path: 'lib/tax.ts' }),
  ],
  ['an unreadable one', comment(OUTSIDE, '?'), finding(null, 'Comments outside the diff')],
  [
    'comments with no badge',
    comment('<details><summary>Additional Comments (2)</summary>', '?'),
    finding(null, 'Comments outside the diff'),
  ],
  ['a low score', summary(2), at(finding(null, 'Confidence Score: 2/5', { negative: true }))],
  [
    'a status notice',
    comment('<!-- greptile-status -->', 'Drafts are left out.'),
    unavailable('Drafts are left out.'),
  ],
  ['a clean check', check('success', '4 files reviewed, 0 comments added'), clean],
  ['a check with ten comments', check('success', '4 files reviewed, 10 comments added'), wrapper],
  ['a green check', check('success'), none],
  ...refusals(
    comment,
    'No reviewable files.',
    'Greptile encountered an error.',
    'Your trial has ended.',
    'You hit your credit limit.',
  ),
])
