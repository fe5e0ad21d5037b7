import { at, clean, comment, finding, none, reads, review, SHA } from '../fixtures.ts'

const fenced = (json: string) => `\`\`\`json\n${json}\n\`\`\``
const verdict = (fields = {}) =>
  fenced(JSON.stringify({ gate: 'code', verdict: 'SHIP', blockers: [], headSha: SHA, ...fields }))
const blockers = [{ rule: 'locks', note: 'Never freed', file: 'lib/tax.ts' }]
const HOLD = verdict({ verdict: 'HOLD', blockers })
const held = finding('major', 'locks: Never freed', { path: 'lib/tax.ts' })
const unreadable = finding('major', 'HOLD, with no readable blocker')

reads('rita', [
  ['SHIP', review(verdict({ headSha: SHA.toUpperCase() })), at(clean)],
  ['SHIP with no commit', review(verdict({ headSha: undefined })), none],
  ['SHIP with a short commit', review(verdict({ headSha: 'abc123' })), none],
  ['SHIP with blockers', review(verdict({ blockers })), none],
  ['SHIP with no list of blockers', review(verdict({ blockers: undefined })), none],
  ['SHIP before another block', review(verdict(), fenced('{}')), none],
  ['SHIP in a quote', review(verdict().replace(/^/gm, '> ')), none],
  ['SHIP shown in a longer fence', review(`~~~~\n${verdict()}\n~~~~`), none],
  ['SHIP beside a nit', comment('nit: Name', verdict()), at(clean)],
  ['SHIP beside a major finding', comment('Major: Leak', verdict()), finding('major', 'Leak')],
  ['NOT_APPLICABLE', review(verdict({ verdict: 'NOT_APPLICABLE' })), none],
  ['HOLD after SHIP', comment(verdict(), HOLD), at(held)],
  ['HOLD before another block', comment(HOLD, fenced('{}')), at(held)],
  ['HOLD with nothing else', review(fenced('{"verdict":"HOLD"}')), unreadable],
  ['HOLD, cut off', review('```json\n{"verdict": "HOLD", "blo'), unreadable],
])

reads('claude[bot]', [
  ["a bot's SHIP", comment(verdict()), at(clean)],
  ["a bot's SHIP beside its own nit", comment('🟡 Name', verdict()), finding('nit', 'Name')],
  ["a bot's clean words beside a HOLD", review('No bugs found.', HOLD), at(held)],
  ["a bot's clean words beside a bad SHIP", review('No bugs found.', verdict({ blockers })), none],
])
