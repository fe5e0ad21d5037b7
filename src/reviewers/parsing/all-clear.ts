/** Recognises an all-clear: a sentence in which a bot says that it found nothing. */
import { withoutCode } from '../../text/markdown.ts'
import { plain } from './reading.ts'

const RESERVATION =
  /\b(?:but|however|except|although|though|unless|until|apart from|aside from|other than|besides|beyond|must|should|needs? to|remains? open|still|wrong|incorrect|untrue|false|P[0-3])\b/i
const NOT_ASSERTED =
  /\b(?:not|cannot|never|if|once|would|wish|say|said|says|claim\w*|wrote|reported|earlier|previous\w*|otherwise)\b|n't\b|['‘:] ?$/i

export function hasReservation(text: string): boolean {
  return RESERVATION.test(text)
}

/** What a reviewer says before its folded details, without the words that it only quotes. */
export function ownWords(lines: readonly string[]): string {
  const folded = lines.findIndex((line) => line.startsWith('<details'))
  return lines
    .slice(0, folded < 0 ? undefined : folded)
    .map((line) => withoutCode(line.length > 2000 ? line : plain(line)))
    .join('\n')
    .replace(/"[^"]*"|“[^“”]*”/g, '…')
}

/** Whether free prose asserts `phrase`, and takes nothing back in that sentence or after it. */
export function asserts(words: string, phrase: RegExp): boolean {
  const match = phrase.exec(words)
  if (!match) return false
  const before =
    words
      .slice(0, match.index)
      .split(/[.!?]\s|\n/)
      .at(-1) ?? ''
  return !NOT_ASSERTED.test(before) && !hasReservation(before + words.slice(match.index))
}
