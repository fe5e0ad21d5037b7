import { expect, test } from 'vitest'
import { type Command, readCommand } from '../../src/text/command.ts'

test.each<[string, Command]>([
  ['/clearhead hold', { name: 'hold', reason: '' }],
  ['Wait.\r\n/ClearHead HOLD until  Monday\r\nThanks', { name: 'hold', reason: 'until Monday' }],
  ['> /clearhead hold\n\n/clearhead release\n/clearhead hold', { name: 'release' }],
  ['/clearhead round one more fix', { name: 'round', reason: 'one more fix' }],
  [
    '/clearhead delegate @Rita rounds=1 hours=720',
    { name: 'delegate', login: 'Rita', rounds: 1, hours: 720 },
  ],
  [
    '/clearhead delegate night[bot] Hours=1 rounds=20',
    { name: 'delegate', login: 'night[bot]', rounds: 20, hours: 1 },
  ],
  ['/clearhead revoke @rita', { name: 'revoke', login: 'rita' }],
  ['/clearhead override ABC1234 outage', { name: 'override', sha: 'abc1234', reason: 'outage' }],
  ['/clearhead approve ABC1234', { name: 'approve', sha: 'abc1234' }],
  ['/clearhead judge Changes', { name: 'judge', call: 'changes' }],
  [`/clearhead revert ${'x'.repeat(600)}`, { name: 'revert', reason: `${'x'.repeat(499)}…` }],
])('reads %j', (body, command) => {
  expect(readCommand(body)).toEqual(command)
})

test.each([
  'Looks good',
  'Try /clearhead release',
  '/clearheaded release',
  '`/clearhead release`',
  '`\n/clearhead release\n`',
  '    /clearhead release',
  '- /clearhead release',
  '> /clearhead release',
  '> She wrote:\n/clearhead release',
  '```\n/clearhead release\n```',
  '<!--\n/clearhead release\n-->',
])('%j is no command', (body) => {
  expect(readCommand(body)).toBeNull()
})

test.each([
  ['', 'The command must be'],
  ['zebra', 'The command must be'],
  ['round', 'The reason is missing'],
  ['revert', 'The reason is missing'],
  ['override abc1234', 'The reason is missing'],
  ['override abc123 zebra', '7 to 40 hex digits'],
  [`override ${'a'.repeat(41)} zebra`, '7 to 40 hex digits'],
  ['approve', '7 to 40 hex digits'],
  ['approve zebra', '7 to 40 hex digits'],
  ['delegate rounds=1 hours=1', 'The account'],
  ['delegate @acme/zebra rounds=1 hours=1', 'The account'],
  ['delegate @zebra rounds=0 hours=1', 'from 1 to 20'],
  ['delegate @zebra rounds=21 hours=1', 'from 1 to 20'],
  ['delegate @zebra rounds=1.5 hours=1', 'from 1 to 20'],
  ['delegate @zebra rounds=1 hours=721', 'from 1 to 720'],
  ['delegate @zebra rounds=1 hours=1 rounds=9', 'only its rounds and hours'],
  ['revoke @zebra @rita', 'one account'],
  ['judge zebra', 'merge, changes or close'],
])('"/clearhead %s" is told what is wrong, and is not echoed', (words, problem) => {
  const command = readCommand(`/clearhead ${words}`)
  const usage = command?.name === 'invalid' ? command.usage : ''
  expect(usage).toContain(problem)
  expect(usage).toMatch(/`\/clearhead .+`\.$/)
  expect(usage).not.toContain('zebra')
})
