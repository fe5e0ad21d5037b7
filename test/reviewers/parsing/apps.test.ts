import { comment, finding, inline, none, reads, reply, review } from '../fixtures.ts'

const qodo = (alt: string) => `<img src="badge.svg" alt="${alt}">`

reads('other-reviewer[bot]', [
  ["cubic's level", inline('<!-- metadata -->\nP1: Leak'), finding('major', 'Leak')],
  ["Sourcery's bug", inline('**issue (bug_risk):** Leak'), finding('major', 'Leak')],
  ["Sourcery's security issue", inline('**🚨 issue (security):** Leak'), finding('major', 'Leak')],
  [
    "Sourcery's suggestion",
    inline('**suggestion (testing):** Cover it'),
    finding('minor', 'Cover it'),
  ],
  [
    "Codacy's high risk",
    inline('<sub>:red_circle: HIGH RISK</sub>', 'Leak'),
    finding('major', 'Leak'),
  ],
  ["Codacy's medium risk", inline('🟡 **MEDIUM RISK**', 'Slow'), finding('minor', 'Slow')],
  ["Qodo's required action", inline(qodo('Action required'), 'Leak'), finding('major', 'Leak')],
  ["Qodo's advice", inline(qodo('Remediation recommended'), 'Slow'), finding('minor', 'Slow')],
  ["Amazon Q's stop sign", inline(':stop_sign: **Leak**'), finding('major', 'Leak')],
  ["Devin's bug", inline('<!-- id -->', '🔴 **Leak**'), finding('major', 'Leak')],
  ["Devin's note", inline('📝 **Info: Same order**'), finding('nit', 'Same order')],
  [
    "Seer's field",
    inline('**Bug:** Leak\n<sub>Severity: CRITICAL</sub>'),
    finding('critical', 'Bug: Leak'),
  ],
  ['a word beside a colour', inline('🟡 Major: Leak'), finding('major', 'Leak')],
  ['a thread with no level', inline('Odd'), finding(null, 'Odd')],
  ['a finding in a review', review('**issue (bug_risk):** Leak'), finding('major', 'Leak')],
  ['a coloured report', comment('🔴 Coverage fell'), none],
  ['a coloured reply', reply('🔴 Still running'), none],
  ['its clean sentence', review('No issues found'), none],
])

reads('rita', [["a person's colour", inline('🟡 Leak'), finding(null, '🟡 Leak')]])
