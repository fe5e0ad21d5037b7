/** Every act of trust, by every kind of actor. A new act or role fails here until it is decided. */
import { expect, test } from 'vitest'
import { ACTORS, SCENES } from './acts.ts'

const TABLE = `
                    source owner trusted author pusher ownAgent otherAgent shared listedApp unlistedApp triage outsider deleted
remove-label        yes    yes   yes     no     no     no       no         no     yes       no          no     no       no
dismiss-review      yes    yes   yes     no     no     no       no         no     yes       no          no     no       no
resolve             yes    yes   yes     no     no     no       no         no     yes       no          no     no       no
resolve-after-push  yes    yes   yes     yes    yes    yes      no         no     yes       no          no     no       no
edit-finding        yes    yes   yes     no     no     no       no         no     yes       no          no     no       no
delete-finding      yes    yes   yes     no     no     no       no         no     yes       no          no     no       no
ask-bot-to-resolve  yes    yes   yes     no     no     no       no         no     yes       no          no     no       no
report-ci           yes    yes   yes     no     no     no       yes        yes    yes       yes         yes    yes      no
clear-external      yes    yes   yes     no     no     no       yes        yes    no        no          no     no       no
ask-for-review      yes    yes   yes     yes    yes    yes      yes        yes    no        no          no     no       no
supply-person       yes    yes   yes     no     no     no       no         no     no        no          no     no       no
hold                yes    yes   yes     yes    yes    yes      yes        yes    no        no          no     no       no
release             yes    yes   no      no     no     no       no         no     no        no          no     no       no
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
