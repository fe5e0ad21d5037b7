import { basename } from 'node:path'
import { assign, assignmentsIn, forget, type Scope } from './scope.ts'
import { isKnown, MORE, UNKNOWN } from './words.ts'

export const SHELLS = new Set(['bash', 'sh', 'zsh', 'dash', 'ksh'])

/** These add arguments of their own to the command that they run. */
const FEEDERS = new Set(['xargs', 'find', 'parallel'])
const WRAPPERS = new Set([
  ...FEEDERS,
  ...'builtin caffeinate command direnv doas env exec flock ionice mise nice nohup op'.split(' '),
  ...'setsid stdbuf sudo time timeout watch'.split(' '),
])

export const programOf = (word = '') => basename(word).replace(/\.exe$/, '')

const matters = (word: string) =>
  ['gh', 'git', 'eval'].includes(programOf(word)) || SHELLS.has(programOf(word)) || !isKnown(word)

/**
 * The commands that a wrapper such as `sudo` may run. Its options are not parsed, since each
 * wrapper and each version has its own: any word that names a program of interest starts one.
 */
export function unwrap(words: string[], scope: Scope): { words: string[]; scope: Scope }[] {
  if (!WRAPPERS.has(programOf(words[0]))) return [{ words, scope }]

  return words.flatMap((word, index) => {
    // `env -S` and `watch` take the command as one string.
    const quoted = /^(?:-S|--split-string=)?((?:\w+=\S* +)*(?:gh|git) .*)/s.exec(word)?.[1]
    if (index === 0 || word === MORE || !(quoted || matters(word))) return []

    const before = words.slice(0, index)
    const programs = before.map((each) => programOf(each))
    const moves = before.some((each) => /^(-[CD]|--chdir|--login|-execdir)/.test(each))
    const clears =
      programs.some((program) => program === 'sudo' || program === 'doas') ||
      before.some((each) => /^(-[iu]|--unset|--ignore-env|-$)/.test(each))
    const lost = [...(moves ? ['PWD'] : []), ...(clears && scope.get('GH_REPO') ? ['GH_REPO'] : [])]

    const rest = words.slice(index + 1)
    if (programs.some((program) => FEEDERS.has(program))) {
      rest.splice(0, rest.length, ...rest.map((each) => each.replaceAll('{}', UNKNOWN)), MORE)
    }
    return {
      words: quoted ? ['eval', quoted, ...rest] : [word, ...rest],
      scope: assign(forget(scope, lost), assignmentsIn(before)),
    }
  })
}
