/**
 * Compresses with the runtime's own zlib. Unlike `CompressionStream`, it takes a dictionary, which
 * halves a short text, and it is synchronous, so no event can arrive while it works.
 */
import { Buffer } from 'node:buffer'
import { deflateRawSync, inflateRawSync } from 'node:zlib'
import { createDelta } from 'fossil-delta'
import { DICTIONARIES } from './dictionary.ts'

const dictionaries = DICTIONARIES.map((text) => Buffer.from(text))
/** The first byte of all compressed data. It names the method, and the dictionary by its place from 1. */
const FORMAT = dictionaries.length

/** With `base`, only the difference from it is kept, and `expand` needs the same base. */
export function compress(data: Uint8Array, base?: Uint8Array): Uint8Array {
  const dictionary = dictionaries[FORMAT - 1]
  const deflated = deflateRawSync(base ? createDelta(base, data) : data, { dictionary })
  return Buffer.concat([Buffer.of(FORMAT), deflated])
}

export function expand(stored: Uint8Array, base?: Uint8Array): Uint8Array {
  const dictionary = dictionaries[(stored[0] ?? 0) - 1]
  if (!dictionary) throw new Error(`Stored data has the unknown format ${stored[0]}.`)
  const data = inflateRawSync(stored.subarray(1), { dictionary })
  return base ? applyDelta(base, data) : data
}

export const bytesOf = (text: string): Uint8Array => Buffer.from(text)
export const textOf = (bytes: Uint8Array): string => new TextDecoder().decode(bytes)

/** Compresses a value into text that can stand inside JSON. */
export function compressJson(value: unknown): string {
  return Buffer.from(compress(bytesOf(JSON.stringify(value)))).toString('base64')
}

export function expandJson<T>(text: string): T {
  return JSON.parse(textOf(expand(Buffer.from(text, 'base64'))))
}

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
