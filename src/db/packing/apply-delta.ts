/**
 * Applies a delta in Fossil's format (https://fossil-scm.org/home/doc/tip/www/delta_format.wiki).
 * The library's own function copies byte by byte, at 50 ms a megabyte, and an export applies hundreds.
 * The delta's checksum is not read, since each receipt's digests already cover the result.
 */
const DIGITS = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz~'

export function applyDelta(base: Uint8Array, delta: Uint8Array): Uint8Array {
  let position = 0
  /** Reads a number, and the character that ends it. */
  const next = (): [value: number, end: string] => {
    for (let value = 0; ; ) {
      const character = String.fromCharCode(delta[position++] ?? 0)
      const digit = DIGITS.indexOf(character)
      if (digit < 0) return [value, character]
      value = value * 64 + digit
    }
  }

  const result = new Uint8Array(next()[0])
  for (let written = 0; ; ) {
    const [length, command] = next()
    if (command === ';' && written === result.length) return result
    if (command === '@') {
      const [offset] = next()
      result.set(base.subarray(offset, offset + length), written)
    } else if (command === ':') {
      result.set(delta.subarray(position, position + length), written)
      position += length
    } else throw new Error('A stored difference is damaged.')
    written += length
  }
}
