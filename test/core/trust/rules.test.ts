/** Every act of trust, by every kind of actor. A new act or role fails here until it is decided. */
import { expect, test } from 'vitest'
import { ACTS, ROLES } from '../../../src/core/trust/rules.ts'
import { ACTORS, SCENES } from './acts.ts'

const TABLE = `
                    source owner trusted author pusher ownAgent otherAgent shared listedApp unlistedApp triage outsider deleted ownerWhoPushed reporterWhoPushed
remove-label        yes    yes   yes     no     no     no       no         no     yes       no          no     no       no      yes            no
dismiss-review      yes    yes   yes     no     no     no       no         no     yes       no          no     no       no      yes            no
resolve             yes    yes   yes     no     no     no       no         no     yes       no          no     no       no      yes            no
resolve-after-push  yes    yes   yes     yes    yes    yes      no         no     yes       no          no     no       no      yes            yes
edit-finding        yes    yes   yes     no     no     no       no         no     yes       no          no     no       no      yes            no
delete-finding      yes    yes   yes     no     no     no       no         no     yes       no          no     no       no      yes            no
ask-bot-to-resolve  yes    yes   yes     no     no     no       no         no     yes       no          no     no       no      yes            no
report-ci           yes    yes   yes     no     no     no       yes        yes    yes       yes         yes    yes      no      no             yes
clear-external      yes    yes   yes     no     no     no       yes        yes    no        no          no     no       no      no             no
ask-for-review      yes    yes   yes     yes    yes    yes      yes        yes    yes       no          no     no       no      yes            yes
supply-person       yes    yes   yes     no     no     no       no         no     no        no          no     no       no      no             no
hold                yes    yes   yes     yes    yes    yes      yes        yes    yes       no          no     no       no      yes            yes
release             yes    yes   no      no     no     no       no         no     no        no          no     no       no      yes            no
`
// GitHub takes a status only from someone with write access, so "report-ci" does not ask again.

const [actors, ...rows] = TABLE.trim()
  .split('\n')
  .map((line) => line.trim().split(/ +/))

test('the table has a yes or a no for every scene and every actor', () => {
  expect(actors).toEqual(Object.keys(ACTORS))
  expect(rows.map(([act]) => act)).toEqual(Object.keys(SCENES))
  for (const [, ...cells] of rows) {
    expect(cells).toEqual(actors.map(() => expect.stringMatching(/^(yes|no)$/)))
  }
})

/** The rows that try each act of the trust module. */
const ROWS_OF = {
  lift: [
    'remove-label',
    'dismiss-review',
    'resolve',
    'edit-finding',
    'delete-finding',
    'ask-bot-to-resolve',
  ],
  'resolve-after-push': ['resolve-after-push'],
  'report-ci': ['report-ci'],
  'clear-external-lane': ['clear-external'],
  'ask-for-review': ['ask-for-review'],
  'supply-person': ['supply-person'],
  hold: ['hold'],
  'release-own-hold': ['release'],
}

/** A column that holds each role of the trust module. */
const COLUMN_OF = {
  source: 'source',
  'same-login': 'source',
  'trusted-person': 'trusted',
  'listed-app': 'listedApp',
  'allowed-owner': 'ownerWhoPushed',
  'author-side': 'author',
  independent: 'unlistedApp',
  writer: 'shared',
  'ci-reporter': 'reporterWhoPushed',
}

test('the table covers every act and every role of the trust module', () => {
  expect(Object.keys(ROWS_OF)).toEqual(ACTS)
  expect(Object.values(ROWS_OF).flat().sort()).toEqual(Object.keys(SCENES).sort())
  expect(Object.keys(COLUMN_OF)).toEqual(ROLES)
  expect(actors).toEqual(expect.arrayContaining(Object.values(COLUMN_OF)))
})

test.each(rows)('who counts for %s', (act, ...cells) => {
  const counted = actors.filter((actor) => SCENES[act](ACTORS[actor]))
  expect(counted).toEqual(actors.filter((_, column) => cells[column] === 'yes'))
})

test.each([
  [29, false],
  [31, true],
])("a bot's resolution %i minutes after the author asked is its own: %s", (minutes, own) => {
  expect(SCENES['ask-bot-to-resolve'](ACTORS.author, 300 - minutes * 60)).toBe(own)
})
