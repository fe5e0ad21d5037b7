import { expect, test } from 'vitest'
import { hashOf, RETENTION, verifyChain } from '../../src/receipts/chain.ts'
import { digest } from '../../src/util/digest.ts'

const AT = Date.UTC(2026, 0, 1)
const [YOUNG, OLD] = [AT + RETENTION, AT + RETENTION + 1]

function chain() {
  let hash = ''
  return ['decision', 'merge', 'action', 'fault'].map((kind, index) => {
    const [at, receipt] = [new Date(AT).toISOString(), { format: 1, kind }]
    const link = { seq: index + 1, kind, number: 7, at, keyed: kind === 'merge' }
    const line = { ...link, digest: digest(JSON.stringify(receipt)), receipt }
    hash = hashOf(hash, line)
    return { ...line, hash }
  })
}

const edit = (seq, fields) => (lines) => lines.with(seq - 1, { ...lines[seq - 1], ...fields })
const forged = { receipt: {}, digest: digest('{}') }
const rehashed = (lines) => edit(2, { hash: hashOf(lines[0].hash, lines[1]) })(lines)

test.for([
  ['nothing', (lines) => lines, YOUNG, []],
  ['a body', edit(2, { receipt: {} }), YOUNG, ['2 changed']],
  ['a body and its digest', edit(2, forged), YOUNG, ['2 changed']],
  ['those and its hash', (lines) => rehashed(edit(2, forged)(lines)), YOUNG, ['3 changed']],
  ['a number', edit(3, { number: 8 }), YOUNG, ['3 changed']],
  ['the first is gone', (lines) => lines.slice(1), YOUNG, ['1 missing']],
  ['two are gone', (lines) => lines.toSpliced(1, 2), YOUNG, ['2 missing']],
  [
    'one is gone, and the gap closed',
    ([a, b, , d]) => [a, b, { ...d, seq: 3 }],
    YOUNG,
    ['3 changed'],
  ],
  ['two change places', ([a, b, c, d]) => [a, c, b, d], YOUNG, ['2 reordered']],
  ['one is doubled', ([a, ...rest]) => [a, a, ...rest], YOUNG, ['1 reordered']],
  ['an old decision expires', edit(1, { receipt: null }), OLD, []],
  ['a young one does', edit(1, { receipt: null }), YOUNG, ['1 expired']],
  ['it is backdated first', edit(1, { receipt: null, at: '2020-01-01' }), YOUNG, ['1 changed']],
  ['a merge expires', edit(2, { receipt: null }), OLD, ['2 expired']],
  [
    'it is disguised first',
    edit(2, { receipt: null, kind: 'fault', keyed: false }),
    OLD,
    ['2 changed'],
  ],
  ['an action expires', edit(3, { receipt: null }), OLD, ['3 expired']],
  ['the newest is cut off, which cannot show', (lines) => lines.slice(0, -1), YOUNG, []],
])('tampering: %s', ([, tamper, now, expected]) => {
  const problems = verifyChain(tamper(chain()), { now })
  expect(problems.map(({ seq, problem }) => `${seq} ${problem}`)).toEqual(expected)
})

test('a later page is verified from a hash that was kept', () => {
  const [, after, ...rest] = chain()
  expect(verifyChain(rest, { after })).toEqual([])
  expect(verifyChain(rest, { after: { ...after, hash: 'other' } })).toMatchObject([{ seq: 3 }])
})
