import fc from 'fast-check'
import { expect, test } from 'vitest'
import { applyDelta, compress, expand } from '../../src/store/packing/compress.ts'

test('any edit of any bytes comes back from its difference', () => {
  const piece = fc.uint8Array({ maxLength: 200, size: 'max' })
  const edits = fc.array(fc.tuple(piece, fc.constantFrom('both', 'both', 'base', 'data')))
  fc.assert(
    fc.property(edits, (pieces) => {
      const side = (other) =>
        Buffer.concat(pieces.flatMap(([bytes, where]) => (where === other ? [] : [bytes])))
      const [base, data] = [side('data'), side('base')]
      expect(data.equals(expand(compress(data, base), base))).toBe(true)
    }),
    { seed: 1, numRuns: 300 },
  )
})

test.each(['', '3\n3:ab', '3\n2:ab0;', '1\n2:ab0;', '3\n3?abc0;'])(
  'the damaged difference %j is refused',
  (delta) => {
    expect(() => applyDelta(Buffer.from('base'), Buffer.from(delta))).toThrow()
  },
)
