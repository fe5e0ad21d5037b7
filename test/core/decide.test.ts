import { expect, test } from 'vitest'
import { decide } from '../../src/core/decide.ts'
import { A, approval, at, decided, finding, inputs, post, rita, us } from './builders.ts'

test('every gate is reported, in order, and the first failure gives the next step', () => {
  const { state, gates, next } = decided({
    labels: ['Do-Not-Merge'],
    pull: { draft: true },
    posts: [],
  })
  expect(gates.map(({ id, status }) => `${id} ${status}`).join(', ')).toBe(
    'policy pass, ready wait, labels fail, hold pass, body pass, ci pass, approval wait, ' +
      'external-review pass, findings pass, rounds pass, second-read off, mergeable pass, settle wait',
  )
  expect([state, next]).toEqual(['blocked', 'Have whoever applied Do-Not-Merge remove it.'])
})

test('deciding changes none of its inputs, and a copy through JSON decides the same', () => {
  const given = inputs({
    posts: [approval(A, 5), post('comment', rita, 6, { reading: finding('major') })],
  })
  const copy = JSON.stringify(given)
  expect(decide(...given)).toEqual(decide(...JSON.parse(copy)))
  expect(JSON.stringify(given)).toBe(copy)
})

test('a command that has not been answered keeps a cleared pull request from merging', () => {
  const hold = post('comment', rita, 901, { command: { name: 'hold', reason: '' } })
  expect(decided()).toMatchObject({ state: 'cleared', plan: { merge: true } })
  expect(decided({ posts: [approval(A, 900), hold] }).plan.merge).toBe(false)
})

test('nothing passes on part of a list', () => {
  const { state, gates } = decided({ overflow: 'It has too many comments.' })
  expect([state, gates.filter(({ status }) => status === 'pass')]).toEqual(['blocked', []])
})

const file = (path, lines = 1, from?) => ({ path, lines, from })
const labeled = (by, label = 'Needs-External-Review') => ({ kind: 'labeled', at: at(5), by, label })

test.each([
  ['299 lines', { files: [file('a.ts', 299)] }, 'internal'],
  ['300 lines', { files: [file('a.ts', 150), file('b.ts', 150)] }, 'external'],
  [
    'lockfiles and minified files',
    { files: [file('web/yarn.lock', 900), file('go.sum', 900), file('x.min.js', 900)] },
    'internal',
  ],
  ['source renamed to a lockfile', { files: [file('a.lock', 300, 'a.ts')] }, 'external'],
  ['a dotfile', { files: [file('.github/.hidden')] }, 'external'],
  ['a root file in another letter case', { files: [file('MY_SECRETS.txt')] }, 'external'],
  ['a cut file list', { pull: { changedFiles: 3001 } }, 'external'],
  [
    'the policy file, whatever the paths',
    { files: [file('.github/Clearhead.yaml')], policy: { external_review: { paths: [] } } },
    'external',
  ],
  ["a person's label, since removed", { events: [labeled(rita)] }, 'external'],
  ['our own label', { events: [labeled(us)], labels: ['needs-external-review'] }, 'internal'],
])('the lane of %s', (_, changes, lane) => {
  expect(decided(changes).lane).toBe(lane)
})

test.each([
  [{ bases: ['release/*'] }, false],
  [{ bases: ['main'], max_files: 1, authors: ['Alice'] }, true],
  [{ min_age_minutes: 17 }, false],
  [{ min_age_minutes: 16 }, true],
])('the merge rule %o', (rule, eligible) => {
  const { auto_merge, plan } = decided({ policy: { merge: { settle_seconds: 0, rules: [rule] } } })
  expect([auto_merge.eligible, plan.merge]).toEqual([eligible, eligible])
  if (rule.min_age_minutes === 17) expect(plan.nextPassAt).toBe(at(17 * 60))
})
