/** Finds the commands inside wrappers. A wrapper is a program that runs another, such as `sudo`. */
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

/** These take a command as one string: always, or after an option that matches. */
const STRING_RUNNERS = new Map<string, RegExp | null>([
  ['parallel', null],
  ['watch', null],
  ['env', /^(-\w*S|--split-string)/],
  ...['pwsh', 'powershell'].map((name) => [name, /^-c/i] as const),
  ['nix-shell', /^--(run|command)/],
  ...['flock', 'mise', 'npx', 'script', 'su'].map((name) => [name, /^(-\w*c|--command)/] as const),
])

/** These programs never run their arguments, so a program's name among them is only text. */
const BYSTANDERS = new Set(
  'ag apropos echo egrep fgrep grep help info man printf rg tldr type whatis which'.split(' '),
)

export const programOf = (word = '') => basename(word).replace(/\.exe$/, '')

const matters = (word: string) =>
  ['gh', 'git', 'eval'].includes(programOf(word)) || SHELLS.has(programOf(word)) || !isKnown(word)

/** Whether these words read as a command that the hook follows, whatever comes before them. */
function looksGuarded([name, ...args]: string[]): boolean {
  const program = programOf(name)
  const has = (pattern: RegExp) => args.some((arg) => pattern.test(arg))
  if (program === 'git') return has(/^(push|checkout|switch)$/)
  if (program === 'gh') return has(/^(pr|api|stack|issue|label|co)$/)
  return SHELLS.has(program) && has(/^-[a-z]*c[a-z]*$/)
}

/** The script in the last of these words, if a program among the others runs it as one. */
function scriptIn(words: string[], runners: ReadonlySet<string>): string | undefined {
  const word = words.at(-1) ?? ''
  if (!/\b(gh|git)\s/.test(word)) return undefined
  const programs = words.slice(0, -1).map((each) => programOf(each))
  if (programs.some((program) => BYSTANDERS.has(program))) return undefined
  const runs = programs.some((program) => {
    const option = STRING_RUNNERS.get(program)
    if (option) return words.slice(-2).some((each) => option.test(each))
    return option === null || runners.has(program)
  })
  return runs ? word.replace(/^(-\w*?[Sc]|--[\w-]+=)/, '') : undefined
}

/**
 * The commands that these words may run. A wrapper's options are not parsed, since each wrapper and
 * each version has its own. After one that we know, such as `sudo` or a function among `runners`,
 * any word that may name a program of interest starts a command. Any other program may be a
 * wrapper too, but there the words must read as a guarded command.
 */
export function unwrap(
  words: string[],
  scope: Scope,
  runners: ReadonlySet<string>,
): { words: string[]; scope: Scope }[] {
  const first = programOf(words[0])
  const known = WRAPPERS.has(first) || runners.has(first)
  const itself = known ? [] : [{ words, scope }]
  if (!known && (['gh', 'git', 'eval'].includes(first) || BYSTANDERS.has(first))) return itself

  // After an option it may be a value, as in `sudo -u man`. And `find` runs several commands.
  const bystander = words.findIndex(
    (word, index) => first !== 'find' && BYSTANDERS.has(word) && !words[index - 1]?.startsWith('-'),
  )
  const wrapped = words.flatMap((word, index) => {
    if (index === 0 || word === MORE || (bystander > 0 && index > bystander)) return []
    const before = words.slice(0, index)
    const quoted = scriptIn([...before, word], runners)
    if (!quoted && !(known ? matters(word) : looksGuarded(words.slice(index)))) return []

    const programs = before.map((each) => programOf(each))
    const moves = before.some((each) =>
      /^(-(?!Command$)[CD]|--chdir|--cwd|--dir|--login|-execdir)/.test(each),
    )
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
  return [...itself, ...wrapped]
}
